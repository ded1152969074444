package tui

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/kubeops/tidy"
	"github.com/kamend/kamend/views"
)

// Edit starts with the targets in the editor, or with the offer of their drafts.
func Edit(targets []cluster.Target, view tidy.View) Start {
	return func(a *app) {
		a.dark = true
		a.handle(editRequest{targets: targets, view: string(view)})
	}
}

// Session starts with the review of s, or with its editor. It closes s.
func Session(s *edit.Session, editFirst bool) Start {
	return func(a *app) {
		if a.dark = editFirst; !editFirst {
			a.light()
			a.terminal.dropTypeahead()
		}
		a.newFlow().adopt(s, editFirst)
	}
}

// flow is the screen that takes one session through editor, review and push.
type flow struct {
	app *app
	// ctx ends when the screen closes.
	ctx  context.Context
	stop context.CancelFunc
	// alone is set if the program ends with this screen.
	alone   bool
	session *edit.Session
	job     *job
	// leaving is set once the user has asked to go, and gone once the screen has closed.
	leaving, gone bool

	intents  push.Batch
	options  strategy.Options
	revealed bool
	// trials is nil unless there is a review.
	trials *trials
	// shown is what the review draws, and seen what the terminal was last sent.
	shown, seen []*push.Trial
	changes     views.Changes
	// armed is what the user saw when they asked for a push that waits for its dry run.
	armed []*push.Trial
	// results are those of the last push, until the change is checked again.
	results []push.Result
	// written are those of a push that changed the cluster but did not finish.
	written []push.Result
	// accounted is set once Done has been told how the session ends.
	accounted bool

	// remarks stay under the review, and question over a prompt.
	remarks  []string
	question views.Line
	// parting is said as the screen closes.
	parting     string
	partingTone views.Style
}

// job is background work that has the session to itself.
type job struct {
	label  string
	pushes bool
	cancel context.CancelFunc
	done   chan struct{}
	then   func()
}

func (a *app) newFlow() *flow {
	f := &flow{app: a, alone: len(a.stack) == 0, options: a.Push, revealed: a.ShowSecrets}
	f.ctx, f.stop = context.WithCancel(a.ctx)
	a.open(f)
	return f
}

// begin opens a flow for the session that open makes in the background.
func (a *app) begin(editFirst bool, open func(context.Context, edit.Workspace) (*edit.Session, error)) {
	f, workspace := a.newFlow(), edit.NewWorkspace(a.Client)
	f.run(f.ctx, "Opening…", func(ctx context.Context) func() {
		s, err := open(ctx, workspace)
		return func() {
			if err != nil {
				f.fail(err)
			} else {
				f.adopt(s, editFirst)
			}
		}
	})
}

// run starts a job. The function that work returns is called whatever happens,
// if need be as the screen closes.
func (f *flow) run(ctx context.Context, label string, work func(context.Context) func()) {
	j := &job{label: label, done: make(chan struct{})}
	ctx, j.cancel = context.WithCancel(ctx)
	f.job = j
	f.app.background(func(context.Context) func() {
		defer close(j.done)
		j.then = work(ctx)
		return func() {
			if f.job != j {
				return
			}
			f.job = nil
			if j.then(); f.leaving {
				f.app.close(f)
			}
		}
	})
}

func (f *flow) ending() bool { return f.leaving || f.gone || f.ctx.Err() != nil }

func (f *flow) adopt(s *edit.Session, editFirst bool) {
	switch f.session = s; {
	case f.ending():
	case editFirst:
		f.edit(nil)
	default:
		f.read(nil)
	}
}

// edit lends the terminal to the editor, with the errors among the findings on top of the buffer.
func (f *flow) edit(findings []finding.Finding) {
	reviewed := f.trials != nil
	cmd, err := f.session.Editor(findings)
	if err != nil && reviewed {
		f.app.complain(err)
		return
	} else if err != nil {
		f.fail(err)
		return
	}
	f.forget()
	f.app.execute(cmd, func(runErr error) {
		if f.gone {
			return
		}
		changed, err := f.session.Edited(runErr)
		f.remarks, f.changes = nil, views.Changes{}
		if notice := f.session.Notice(); notice != "" {
			f.remarks = append(f.remarks, notice)
		}
		switch {
		case f.ending():
			return
		case err != nil && !changed && !reviewed:
			f.fail(edit.Refusal(err.Error() + ", so nothing was pushed"))
			return
		case err != nil:
			f.remarks = append(f.remarks, f.app.explain(err)+". This is what was last saved.")
		}
		if !changed && finding.Has(findings, finding.Syntax) {
			f.read(func(syntax *manifest.Error) {
				f.fail(edit.Refusal("the buffer cannot be read, so nothing was pushed: " + syntax.Error()))
			})
		} else {
			f.read(nil)
		}
	})
}

// read turns the buffer into a review. A buffer at fault goes back to the
// editor, or to giveUp if that is set.
func (f *flow) read(giveUp func(*manifest.Error)) {
	s, options := f.session, f.options
	f.run(f.ctx, "Reading the change…", func(ctx context.Context) func() {
		intents, err := s.Batch(ctx, options)
		return func() {
			var syntax *manifest.Error
			switch {
			case f.ending():
			case errors.As(err, &syntax) && giveUp != nil:
				giveUp(syntax)
			case errors.As(err, &syntax):
				f.edit([]finding.Finding{intent.SyntaxFinding(syntax)})
			case errors.Is(err, edit.ErrUnchanged) && s.FromFile():
				f.cancel("Cancelled: " + err.Error() + ". " + text.Program + " apply -f pushes a file as it is.")
			case errors.Is(err, edit.ErrUnchanged), errors.Is(err, edit.ErrEmpty):
				f.cancel("Cancelled: " + err.Error() + ".")
			case err != nil:
				f.fail(err)
			default:
				f.intents = intents.WithChoicesFrom(f.intents)
				f.prepare()
			}
		}
	})
}

func (f *flow) cancel(sentence string) {
	if f.alone {
		f.app.farewell = append(f.app.farewell, sentence)
	}
	f.done(nil)
	f.accounted = true
	f.part(views.Plain, sentence)
}

func (f *flow) fail(err error) {
	switch {
	case f.ending():
	case f.alone:
		f.app.quit(err)
	default:
		f.part(views.Bad, strings.TrimSuffix(f.app.explain(err), ".")+".")
	}
}

// part closes the screen with a last word.
func (f *flow) part(tone views.Style, sentence string) {
	f.partingTone, f.parting = tone, sentence
	f.app.close(f)
}

// leave closes the screen once no job has the session.
func (f *flow) leave() {
	if f.job == nil {
		f.app.close(f)
		return
	}
	f.leaving = true
	f.job.cancel()
}

func (f *flow) mayQuit(action keymap.Action) bool {
	switch j := f.job; {
	case j == nil:
		return true
	case j.pushes && action != keymap.Interrupt:
		f.app.say(views.Warn, "A push is under way. "+f.key(keymap.Interrupt)+" interrupts it.")
	case j.pushes:
		j.label = "Interrupted. Finding out what state the cluster is in…"
		fallthrough
	default:
		f.leave()
	}
	return false
}

// awaitJob finishes the job of a screen that a signal closes. A push is let go
// on for a while, since it is better finished than interrupted.
func (f *flow) awaitJob() {
	const patience = 10 * time.Second
	j := f.job
	if j == nil {
		return
	}
	defer time.AfterFunc(patience, j.cancel).Stop()
	<-j.done
	if f.job = nil; j.then != nil {
		j.then()
	}
}

func (f *flow) closed() {
	f.gone = true
	f.stop()
	f.awaitJob()
	if f.session == nil {
		return
	}
	a, said := f.app, []string{f.parting}
	if f.shown == nil && f.alone && !f.accounted && f.written == nil {
		a.err = cmp.Or(a.err, error(edit.Refusal("nothing was pushed")))
	} else if f.shown != nil {
		f.abandon()
		if f.parting == "" && f.written == nil {
			said[0] = "Nothing was pushed."
			if f.alone {
				a.farewell = append(a.farewell, said[0])
			}
		}
	}
	a.unsay(f.session.DraftID())
	notices := f.session.Close()
	a.farewell = append(a.farewell, notices...)
	if sentence := strings.TrimSpace(strings.Join(append(said, notices...), " ")); sentence != "" {
		a.say(f.partingTone, sentence)
	}
}

// abandon accounts for a review that the user leaves.
func (f *flow) abandon() {
	results := f.results
	if results == nil {
		results = push.Review{Trials: f.shown}.Results()
	}
	if f.checked() && f.written == nil {
		f.session.Conclude(results)
	}
	f.done(results)
}

func (f *flow) done(results []push.Result) {
	if f.app.Done != nil {
		f.app.Done(slices.Concat(f.written, results))
	}
}

// unsay takes back what was to be printed about a draft that has moved on.
func (a *app) unsay(draftID string) {
	a.farewell = slices.DeleteFunc(a.farewell, func(line string) bool { return draftID != "" && strings.Contains(line, " resume "+draftID) })
}
