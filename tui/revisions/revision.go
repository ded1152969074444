package revisions

import (
	"fmt"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/workload"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// revision is the screen of what one revision changed.
type revision struct {
	screen.Base
	revision workload.Revision
	changes  views.Changes
	page     views.Page
}

func newRevision(env screen.Env, r workload.Revision) *revision {
	m := &revision{Base: screen.Base{Env: env}, revision: r}
	m.changes.SetDiffs(views.RevisionDiff(r))
	return m
}

func (m *revision) Bindings() keymap.Bindings {
	return m.Bind(m.changes.Scope(keymap.Revisions), m.changes.Handlers(
		m.Ask(keymap.Rollback, screen.Close{Reply: rollbackMsg(m.revision.Number)}).DisabledIf(m.revision.Current, isCurrent),
		m.changes.Next(), m.changes.Back(m.Close),
	)...)
}

func (m *revision) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case screen.WindowMsg:
		m.Window = msg
	case tea.KeyMsg:
		cmd = m.Press(m.Bindings(), msg, m.changes.Type)
	}
	m.page = m.changes.Layout(m.BodySize())
	return m, cmd
}

func (m *revision) View() string {
	p, r := m.page, m.revision
	p.Title = views.Text(views.Bold, fmt.Sprintf("Revision %d", r.Number)).Add(views.Muted, " of "+r.Object.String())
	if r.Against > 0 {
		p.Title = p.Title.Add(views.Muted, fmt.Sprintf(", against %d", r.Against))
	}
	return m.Draw(p)
}
