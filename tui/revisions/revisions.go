// Package revisions has the screens of a workload's revisions: their table, and the diff of one.
package revisions

import (
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/kubeops/workload"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

const isCurrent = "This is the current revision. Choose the one to go back to."

// Model is the table of revisions.
type Model struct {
	screen.Loader
	target  cluster.Target
	history workload.History
	err     error
	table   views.Table
	page    views.Page
}

type (
	loadedMsg struct {
		load    int
		history workload.History
		err     error
	}
	// rollbackMsg is the number of the revision to go back to.
	rollbackMsg int64
)

// New returns the table of a workload's revisions.
func New(env screen.Env, target cluster.Target) *Model {
	name := target.Ref().String()
	return &Model{
		Loader: screen.Loader{Base: screen.Base{Env: env}}, target: target,
		table: views.Table{Title: "Revisions of " + name, Empty: "The cluster keeps no revision of " + name + "."},
	}
}

// Init implements tea.Model.
func (m *Model) Init() tea.Cmd { return m.load() }

func (m *Model) load() tea.Cmd {
	env, target, load := m.Env, m.target, m.StartLoad()
	return func() tea.Msg {
		history, err := workload.ReadHistory(env.Ctx, env.Client, target)
		return loadedMsg{load, history, err}
	}
}

// State implements screen.Model.
func (m *Model) State() screen.State {
	s := m.Loader.State()
	s.Namespace = m.target.Namespace
	return s
}

// Bindings implements screen.Model.
func (m *Model) Bindings() keymap.Bindings {
	const none, notOpen = "No revision is chosen.", "Open a revision to step through its changes."
	var chosen workload.Revision
	at, ok := m.table.Chosen()
	if ok {
		chosen = m.history.Revisions[at]
	}
	return m.Bind(m.table.Filter.Scope(keymap.Revisions), m.table.Handlers(m.Close,
		keymap.On(keymap.Open, func() { m.Request(screen.Open{Model: newRevision(m.Env, chosen)}) }).DisabledIf(!ok, none),
		keymap.On(keymap.Rollback, func() { m.rollBack(chosen.Number) }).DisabledIf(!ok, none).DisabledIf(chosen.Current, isCurrent),
		keymap.OnCmd(keymap.Reload, m.load).ListedIf(!ok),
		keymap.On(keymap.Next, nil).DisabledIf(true, notOpen), keymap.On(keymap.Previous, nil).DisabledIf(true, notOpen),
	)...)
}

func (m *Model) rollBack(number int64) {
	rollback, err := m.history.Rollback(number)
	if err != nil {
		m.Complain(err)
		return
	}
	m.Request(screen.Review{Intent: rollback})
}

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case screen.WindowMsg:
		m.Window = msg
	case tea.KeyMsg:
		cmd = m.Press(m.Bindings(), msg, m.table.Filter.Type)
	case loadedMsg:
		latest := m.FinishLoad(msg.load)
		if latest {
			m.history, m.err = msg.history, msg.err
		}
	case rollbackMsg:
		m.rollBack(int64(msg))
	case screen.ResumedMsg:
		cmd = m.load()
	}
	width, height := m.BodySize()
	m.page = m.table.Layout(views.Revisions(m.history.Revisions, time.Now()), width, height)
	return m, cmd
}

// View implements tea.Model.
func (m *Model) View() string {
	p := m.page
	switch {
	case !m.HasLoaded():
		p.Title, p.Body = views.Text(views.Bold, m.table.Title), m.LoadingBody("Loading")
	case m.err != nil:
		problem := views.Notice(views.Bad, text.Sentence(m.Env.Explain(m.err)))
		p.Title, p.Body = views.Text(views.Bold, m.table.Title), append([]views.Line{nil}, views.Remark(problem, m.Window.Width)...)
	}
	return m.Draw(p)
}
