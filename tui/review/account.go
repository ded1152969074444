package review

import (
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// account tells the user what came of a review: on the screen that it goes
// back to, in the terminal's scrollback, and through the exit status.
type account struct {
	screen *screen.Base
	// alone is set if there is no screen to go back to.
	alone bool
	// written are the results of a push that changed the cluster but did not finish.
	written []push.Result
	// ended is set once the change has been pushed or cancelled.
	ended bool
	// lastWord is said as the screen closes.
	lastWord string
	tone     views.Style
}

func (a *account) setLastWord(tone views.Style, sentence string) { a.tone, a.lastWord = tone, sentence }

func (a *account) print(lines ...string) { a.screen.Request(screen.PrintOnExit{Lines: lines}) }

func (a *account) report(results []push.Result) {
	a.screen.Request(screen.Report{Results: slices.Concat(a.written, results)})
}

// cancel closes the review of an edit that the user gave up in the editor.
func (a *account) cancel(sentence string) {
	if a.alone {
		a.print(sentence)
	}
	a.report(nil)
	a.ended = true
	a.setLastWord(views.Plain, sentence)
	a.screen.Close()
}

// complete closes the review of a push that went through.
func (a *account) complete(results []push.Result, recordIDs []string, caveat string) {
	a.written, a.ended = nil, true
	a.screen.Request(screen.Report{Results: results, Completed: true})
	a.print(statement(results, a.screen.Env.Client.Info)...)
	for _, p := range push.PausesLifted(results) {
		a.screen.Request(screen.ForgetHint{Command: views.LiftCommand(p, a.screen.Env.Client.Info.FlagsFor)})
	}
	a.setLastWord(views.Good, outcome(results))
	warnings := append(news(results), caveat)
	if warnings[0] != "" {
		a.setLastWord(views.Warn, outcome(results)+" "+warnings[0])
	}
	if slices.ContainsFunc(results, push.Result.IsUndo) || slices.ContainsFunc(results, isReplaced) {
		recordIDs = nil
	}
	a.screen.Request(screen.Close{Reply: screen.ResumedMsg{Pushed: true, ToUndo: recordIDs}})
}

// fallShort accounts for a push that did not go through. Unless the screen is closing, it shows the results itself.
func (a *account) fallShort(results []push.Result, closing bool) {
	a.report(results)
	wroteAny := slices.ContainsFunc(results, wrote)
	if wroteAny || closing {
		a.print(statement(results, a.screen.Env.Client.Info)...)
	}
	if wroteAny {
		a.written = results
	}
	if closing {
		a.setLastWord(views.Bad, strings.Join(slices.Concat([]string{summary(results)}, news(results)), " "))
	}
}

// close ends the session. Last is the review that the user leaves, or nil.
func (a *account) close(session *edit.Session, last *shown) {
	switch {
	case last != nil:
		a.abandon(session, last)
	case a.alone && !a.ended && a.written == nil:
		a.screen.Request(screen.ExitWith{Err: edit.Refusal("nothing was pushed")})
	}
	a.screen.Request(screen.ForgetDraft{ID: session.DraftID()})
	notices := session.Close()
	a.print(notices...)
	said := strings.TrimSpace(a.lastWord + " " + strings.Join(notices, " "))
	if said != "" {
		a.screen.Say(a.tone, said)
	}
}

func (a *account) abandon(session *edit.Session, last *shown) {
	results := last.results
	if results == nil {
		results = last.Results()
	}
	if last.checked && a.written == nil {
		session.Conclude(results)
	}
	a.report(results)
	if a.lastWord != "" || a.written != nil {
		return
	}
	a.lastWord = "Nothing was pushed."
	if a.alone {
		a.print(a.lastWord)
	}
}
