// Package follow is the screen that shows how objects fare: after a push, or
// when the user asks why one is not healthy.
package follow

import (
	"context"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/follow"
	"github.com/kamend/kamend/kubeops/health"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/tidy"
	"github.com/kamend/kamend/tui/page"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// Model is the follow screen.
type Model struct {
	screen.Base
	followed screen.Follow
	stop     context.CancelFunc
	news     chan []follow.Progress

	// all is nil until the first news, which needs no server.
	all []follow.Progress
	now time.Time
	// staleSince is when the link was lost, or zero.
	staleSince time.Time

	cursor views.Cursor
	// steered is set once the user has moved the cursor. Until then it goes to the worst object.
	steered bool
	// superseded is set while a review is open whose push takes the place of this one.
	superseded bool
	rows       []views.Line
}

type newsMsg struct {
	all []follow.Progress
	at  time.Time
}

// New returns the screen for a request.
func New(env screen.Env, followed screen.Follow) *Model {
	m := &Model{followed: followed, news: make(chan []follow.Progress)}
	env.Ctx, m.stop = context.WithCancel(env.Ctx)
	m.Env = env
	return m
}

// Init implements tea.Model.
func (m *Model) Init() tea.Cmd {
	env, items, news := m.Env, m.followed.Items, m.news
	return tea.Batch(m.nextNews(), func() tea.Msg {
		follow.Watch(env.Ctx, env.Client, items, func(all []follow.Progress) {
			select {
			case news <- all:
			case <-env.Ctx.Done():
			}
		})
		return nil
	})
}

func (m *Model) nextNews() tea.Cmd {
	ctx, news := m.Env.Ctx, m.news
	return func() tea.Msg {
		select {
		case all := <-news:
			return newsMsg{all, time.Now()}
		case <-ctx.Done():
			return nil
		}
	}
}

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case screen.WindowMsg:
		m.Window = msg
	case tea.KeyMsg:
		at := m.cursor.At
		cmd = m.Press(m.Bindings(), msg, func(tea.KeyMsg) {})
		m.steered = m.steered || m.cursor.At != at
	case newsMsg:
		m.adopt(msg)
		cmd = m.nextNews()
	case screen.ResumedMsg:
		if msg.Pushed && m.superseded {
			m.all = nil // its state is no longer worth printing
			m.Request(screen.Close{Reply: msg})
		}
		m.superseded, m.followed.AtOdds = false, m.followed.AtOdds && !msg.Backported
	case screen.ClosedMsg:
		m.stop()
		m.leaveAccount()
	}
	m.layout()
	return m, cmd
}

func (m *Model) adopt(news newsMsg) {
	m.all, m.now = news.all, news.at
	if m.linkError() == nil {
		m.staleSince = time.Time{}
	} else if m.staleSince.IsZero() {
		m.staleSince = m.now
	}
	if !m.steered {
		order := []views.Style{views.Good, views.Accent, views.Warn, views.Bad}
		gravity := func(i int) int { return slices.Index(order, views.Progress{Progress: m.all[i]}.Tone()) }
		for i := range m.all {
			if gravity(i) > gravity(m.cursor.At) {
				m.cursor.At = i
			}
		}
	}
}

func (m *Model) linkError() error {
	for _, p := range m.all {
		if p.Err != nil && !p.Held {
			return p.Err
		}
	}
	return nil
}

// leaveAccount puts how a push stood in the terminal's scrollback.
func (m *Model) leaveAccount() {
	if m.followed.Pushed.IsZero() {
		return
	}
	var lines []string
	for _, p := range views.Progresses(m.all, m.now, "") {
		if p.Read && (len(m.all) == 1 || p.State != report.Healthy) {
			lines = append(lines, "Last seen: "+p.Summary())
		}
	}
	m.Request(screen.PrintOnExit{Lines: lines})
}

func (m *Model) chosen() follow.Progress {
	if m.all == nil {
		return follow.Progress{}
	}
	return m.all[m.cursor.At]
}

// isStuck reports whether only deleting a Pod gets the chosen object any further.
func (m *Model) isStuck() bool { return m.chosen().Reason == health.Stuck }

// Bindings implements screen.Model.
func (m *Model) Bindings() keymap.Bindings {
	p, target := m.chosen(), m.followed.Items[m.cursor.At].Target
	push, noPush := "", "There is no push on record here. "+m.key(keymap.ShowHistory)+" lists past pushes."
	if m.followed.RecordIDs != nil {
		push = m.followed.RecordIDs[0]
	}
	works := push != "" && p.State == report.Healthy && !m.followed.IsUndo
	replaceBy := func(action keymap.Action, r screen.Request) keymap.Handler {
		return keymap.On(action, func() {
			m.superseded = true
			m.Request(r)
		})
	}
	return m.Bind(keymap.Follow, append([]keymap.Handler{
		keymap.On(keymap.Delete, m.deleteBlocker).DisabledIf(!m.isStuck(), "No Pod needs deleting here."),
		replaceBy(keymap.Undo, screen.Undo{RecordIDs: m.followed.RecordIDs}).
			DisabledIf(m.followed.Pushed.IsZero(), "Nothing was pushed from here. "+m.key(keymap.ShowHistory)+" lists past pushes.").
			DisabledIf(m.followed.RecordIDs == nil, "This push is not in the history, so it cannot be undone.").ListedIf(p.CanBeUndone() && !m.followed.IsUndo),
		replaceBy(keymap.Edit, screen.Edit{Targets: []cluster.Target{target}, View: tidy.Clean}),
		replaceBy(keymap.Push, screen.Replay{RecordID: push, Batch: true, Here: true}).DisabledIf(push == "", noPush).
			DisabledIf(p.State != report.Reverted, "This is pushed already.").Unlisted(),
		m.Ask(keymap.ShowBackport, screen.Backport{RecordID: push, Batch: true}).DisabledIf(push == "", noPush).Unlisted(),
		m.Ask(keymap.Replay, screen.Replay{RecordID: push, Batch: true}).DisabledIf(push == "", noPush).ListedIf(works),
		keymap.On(keymap.Details, m.showInFull).DisabledIf(!p.Read, "It has not been read yet."),
		m.AskPods(target),
		m.AskRevisions(target).ListedIf(!works),
		m.Ask(keymap.ShowHistory, screen.ShowHistory{Target: &target}).ListedIf(m.followed.Pushed.IsZero()),
		keymap.On(keymap.Back, m.Close),
		keymap.On(keymap.Search, nil).DisabledIf(true, m.key(keymap.Details)+" opens a page that can be searched."),
	}, m.cursor.Handlers(len(m.all))...)...)
}

func (m *Model) key(action keymap.Action) string { return m.Env.Keys.Key(keymap.Follow, action) }

func (m *Model) showInFull() {
	p := views.Progress{Progress: m.chosen(), Now: m.now}
	m.Request(screen.Open{Model: page.Prose(m.Env, p.Ref.String()+" at "+m.now.Format(time.TimeOnly), p.InFull(m.Window.Width))})
}

func (m *Model) deleteBlocker() {
	p := m.chosen()
	pod := p.Status.Pods[slices.IndexFunc(p.Status.Pods, func(pod health.Pod) bool { return pod.Name == p.Status.Blocker })]
	m.Request(screen.Review{Followed: true, Intent: intent.Delete{
		Ref: object.Ref{APIVersion: "v1", Kind: "Pod", Namespace: p.Ref.Namespace, Name: pod.Name}, UID: string(pod.UID),
		Why: "This deletes the Pod. " + p.Ref.String() + " then makes it anew from its present template, with the same claims.",
	}})
}
