// Package find is the screen that searches the cluster for a text, and lists the lines that hold it.
package find

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/edit"
	kubefind "github.com/kamend/kamend/kubeops/find"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/match"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// Options are what a search starts out with.
type Options struct {
	// Text is asked for if it is empty.
	Text string
	// Namespace is the one to search, or "" for all, and Home the one to go back to from all.
	Namespace, Home string
	ShowSecrets     bool
}

// Model is the screen of a search.
type Model struct {
	screen.Base
	options  Options
	revealed bool

	// search has no pattern until the user has given a text.
	search kubefind.Search
	// run is nil unless the search is under way.
	run  *kubefind.Run
	stop context.CancelFunc
	gaps kubefind.Gaps
	err  error

	results results
	body    []views.Line
}

// foundMsg has the hits of a run since its last message. The last one has how it ended.
type foundMsg struct {
	from  *kubefind.Run
	hits  []kubefind.Hit
	ended bool
	gaps  kubefind.Gaps
	err   error
}

// New returns the screen of a search.
func New(env screen.Env, o Options) *Model {
	m := &Model{Base: screen.Base{Env: env}, options: o, revealed: o.ShowSecrets, stop: func() {}}
	m.search.Query.Namespace = o.Namespace
	return m
}

// Init implements tea.Model.
func (m *Model) Init() tea.Cmd {
	pattern, err := match.Compile(m.options.Text, false)
	if err != nil {
		m.askText()
		return nil
	}
	m.search.Pattern = pattern
	return m.start()
}

// start searches afresh.
func (m *Model) start() tea.Cmd {
	m.stop()
	var ctx context.Context
	ctx, m.stop = context.WithCancel(m.Env.Ctx)
	m.run, m.gaps, m.err = kubefind.Start(ctx, m.Env.Client, m.search, m.Env.Go), kubefind.Gaps{}, nil
	m.results.clear()
	return next(m.run)
}

func next(run *kubefind.Run) tea.Cmd {
	return func() tea.Msg {
		hits, more := run.Next()
		msg := foundMsg{from: run, hits: hits, ended: !more}
		if msg.ended {
			msg.gaps, msg.err = run.Wait()
		}
		return msg
	}
}

func (m *Model) adopt(msg foundMsg) tea.Cmd {
	if msg.from != m.run {
		return nil
	}
	m.results.add(msg.hits)
	if !msg.ended {
		return next(m.run)
	}
	m.run, m.gaps, m.err = nil, msg.gaps, msg.err
	return nil
}

// State implements screen.Model.
func (m *Model) State() screen.State {
	s := screen.State{Namespace: m.search.Query.Namespace, Loading: m.run != nil}
	if s.Namespace == "" {
		s.Namespace = "(all)"
	}
	return s
}

// Waits implements screen.Model. A replacement is of all matches, so it waits for the last.
func (m *Model) Waits(action keymap.Action) bool {
	switch action {
	case keymap.Replace, keymap.Bottom:
		return m.run != nil
	case keymap.Open, keymap.Edit, keymap.Down:
		return m.run != nil && len(m.results.rows) == 0
	}
	return false
}

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case screen.WindowMsg:
		m.Window = msg
	case tea.KeyMsg:
		cmd = m.Press(m.Bindings(), msg, m.results.filter.Type)
		m.results.refilter()
	case foundMsg:
		cmd = m.adopt(msg)
	case kubefind.Search:
		m.search = msg
		cmd = m.start()
	case match.Replacement:
		m.review(msg)
	case screen.ResumedMsg:
		if m.search.Pattern == nil {
			m.Close()
		} else if msg.Pushed {
			cmd = m.start()
		}
	case screen.ClosedMsg:
		m.stop()
	}
	m.layout()
	return m, cmd
}

func (m *Model) review(replacement match.Replacement) {
	how := intent.Replace{Replacement: replacement, Minor: m.Env.Client.KnownMinor()}
	intents := kubefind.Replacing(m.results.shown, how, m.gaps.Sentences(false)...)
	m.Request(screen.ReviewSession{Session: edit.NewWorkspace(m.Env.Client).Run(intents...)})
}
