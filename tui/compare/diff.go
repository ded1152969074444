package compare

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/compare"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// diff is the screen of one object's two sides in full.
type diff struct {
	screen.Base
	title   string
	sides   views.Sides
	changes views.Changes
	page    views.Page
}

func newDiff(env screen.Env, p compare.Pair, sides views.Sides, revealed bool) *diff {
	m := &diff{Base: screen.Base{Env: env}, title: p.Ref.String(), sides: sides}
	m.changes.SetDiffs(views.NewDiff(p.Diff(revealed)))
	return m
}

func (m *diff) Bindings() keymap.Bindings {
	return m.Bind(m.changes.Scope(keymap.Text), m.changes.Handlers(m.changes.Next(), m.changes.Back(m.Close))...)
}

func (m *diff) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case screen.WindowMsg:
		m.Window = msg
	case tea.KeyMsg:
		cmd = m.Press(m.Bindings(), msg, m.changes.Type)
	}
	width, height := m.BodySize()
	legend := append(m.sides.Legend(" - here   ", " + there  "), nil)
	m.page = m.changes.Layout(width, max(height-len(legend), 1))
	m.page.Title, m.page.Body = views.Text(views.Bold, m.title), append(legend, m.page.Body...)
	return m, cmd
}

func (m *diff) View() string { return m.Draw(m.page) }
