package review

// This file has the phases from the push key to the push's results.

import (
	"context"
	"slices"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/follow"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

const notPushedForError = "Not pushed, because of the error in the review."

// pushResults is the result of a push.
type pushResults struct {
	review  push.Review
	results []push.Result
	// caveat is said with the results. It may be empty.
	caveat string
}

// requestPush answers the push key.
func (m *Model) requestPush() tea.Cmd {
	s := m.display.shown
	switch {
	case m.display.drawn == nil:
		m.Say(views.Warn, "Not pushed: the key came before the review was on the screen.")
	case m.phase == unfinished:
		return m.prepare()
	case m.session.SavedAgain():
		m.dropReview(reading)
		m.Say(views.Warn, "Not pushed: the buffer was saved again. This is the review of its new text.")
		return m.readBuffer()
	case s.overlapping() >= 0:
		m.askAboutOverlap()
	case s.vanished() >= 0:
		m.Request(screen.Open{Model: vanishedPicker(m.Env, s, s.vanished())})
	default:
		m.phase, m.display.agreed = awaitingDryRun, m.display.drawn
		if s.checked {
			return m.pushIfSeen()
		}
	}
	return nil
}

// pushIfSeen goes on with a push whose dry run is in, unless that shows
// anything that the user had not seen when they asked for it.
func (m *Model) pushIfSeen() tea.Cmd {
	s, agreed := m.display.shown, m.display.agreed
	unseen := s.warningsNotIn(agreed)
	refusal, refused := finding.FirstError(s.findings())
	if !refused && len(unseen) == 0 && s.hasDiffsOf(agreed) {
		return m.confirm(newConfirmation(s.Review, push.Policy{Protects: m.Env.IsProtected}))
	}
	m.phase = reviewing
	m.Request(screen.DropKeys{}) // they may be a confirmation
	if refused {
		m.display.changes.Seek(refusal)
		m.Say(views.Bad, notPushedForError)
		return nil
	}
	if len(unseen) > 0 {
		m.display.changes.Seek(unseen[0])
	}
	m.Say(views.Warn, "Not pushed: the dry run has more to show. "+m.key(keymap.Push)+" pushes this.")
	return nil
}

// confirm asks the next question, and pushes once none is left.
func (m *Model) confirm(c confirmation) tea.Cmd {
	if len(c.open) > 0 {
		m.phase = confirming
		m.Request(screen.Open{Model: c.nextDialog(m.Env)})
		return nil
	}
	session := m.session
	return m.start(pushing, newWriteJob(m.Env.Ctx, "Pushing", func(ctx context.Context, progress func(string)) tea.Msg {
		return pushResults{review: c.review, results: session.Push(ctx, c.review, c.consent, progress)}
	}))
}

func (m *Model) adoptResults(p pushResults) tea.Cmd {
	if gravest(p.results).Done() {
		m.dropReview(pushing)
		whole := append(withStatus(m.account.written, report.Pushed), p.results...)
		if m.leftOut != nil {
			said := "Left out: " + m.leftOut.names() + "."
			m.account.print(text.Safe(said))
			p.caveat = strings.TrimSpace(p.caveat + " " + said)
		}
		m.account.complete(p.results, m.session.RecordIDs(whole), p.caveat)
		if follow.Rolls(whole) && !m.source.followed && !m.isEnding() {
			hotfixes := withStatus(push.Hotfixes(whole), report.Pushed)
			m.Request(screen.Follow{
				Items: follow.Results(hotfixes), Pushed: time.Now(), RecordIDs: m.session.RecordIDs(whole),
				IsUndo: slices.ContainsFunc(hotfixes, push.Result.IsUndo), AtOdds: slices.ContainsFunc(hotfixes, lacksInSource),
			})
		}
		return nil
	}
	m.account.fallShort(p.results, m.isEnding())
	m.phase = unfinished
	if slices.ContainsFunc(p.results, wrote) {
		// The rest includes any restarts, which are still due once their config is in.
		m.batch = nil
		for _, r := range p.results {
			if r.Status != report.Pushed {
				m.batch = append(m.batch, r.Trial.Plan.Item)
			}
		}
	}
	m.show(&shown{Review: p.review, checked: true, results: p.results})
	overtaken := slices.ContainsFunc(m.display.shown.findings(), func(f finding.Finding) bool {
		return f.Kind == finding.ConcurrentChange && f.Severity == finding.Error
	})
	if m.isEnding() || !overtaken || slices.ContainsFunc(p.results, wrote) {
		return nil
	}
	m.Say(views.Warn, "Not pushed: the object changed since the review. This is the change as it stands now.")
	return m.prepare()
}
