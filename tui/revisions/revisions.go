// Package revisions has the screens of a workload's revisions: their table, and the diff of one.
package revisions

import (
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/workload"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/tui/table"
	"github.com/kamend/kamend/views"
)

const isCurrent = "This is the current revision. Choose the one to go back to."

// Model is the table of revisions.
type Model struct {
	table.Screen[workload.History]
	namespace string
}

// rollbackMsg is the number of the revision to go back to.
type rollbackMsg int64

// New returns the table of a workload's revisions.
func New(env screen.Env, target cluster.Target) *Model {
	name := target.Ref().String()
	t := views.Table{Title: "Revisions of " + name, Empty: "The cluster keeps no revision of " + name + "."}
	read := func(env screen.Env) (workload.History, error) {
		return workload.ReadHistory(env.Ctx, env.Client, target)
	}
	return &Model{table.New(env, t, read), target.Namespace}
}

// State implements screen.Model.
func (m *Model) State() screen.State {
	s := m.Loader.State()
	s.Namespace = m.namespace
	return s
}

// Bindings implements screen.Model.
func (m *Model) Bindings() keymap.Bindings {
	const none, notOpen = "No revision is chosen.", "Open a revision to step through its changes."
	chosen, ok := table.Chosen(&m.Table, m.Data.Revisions)
	return m.BindTable(keymap.Revisions,
		keymap.On(keymap.Open, func() { m.Request(screen.Open{Model: newRevision(m.Env, chosen)}) }).DisabledIf(!ok, none),
		keymap.On(keymap.Rollback, func() { m.rollBack(chosen.Number) }).DisabledIf(!ok, none).DisabledIf(chosen.Current, isCurrent),
		keymap.OnCmd(keymap.Reload, m.Load).ListedIf(!ok),
		keymap.On(keymap.Next, nil).DisabledIf(true, notOpen), keymap.On(keymap.Previous, nil).DisabledIf(true, notOpen),
	)
}

func (m *Model) rollBack(number int64) {
	rollback, err := m.Data.Rollback(number)
	if err != nil {
		m.Complain(err)
		return
	}
	m.Request(screen.Review{Intent: rollback})
}

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if number, ok := msg.(rollbackMsg); ok {
		m.rollBack(int64(number))
	}
	cmd := m.Handle(msg, m.Bindings)
	m.Layout(views.Revisions(m.Data.Revisions, time.Now()))
	return m, cmd
}
