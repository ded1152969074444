// Package page has the screens for what is only read: a text, such as the help, or a diff.
package page

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// Model scrolls and searches lines under a title.
type Model struct {
	screen.Base
	title  string
	isHelp bool
	pager  views.Pager
	page   views.Page
}

// New returns a page whose long lines break wherever they are full, as YAML wants.
func New(env screen.Env, title string, lines []views.Line) *Model {
	m := &Model{Base: screen.Base{Env: env}, title: title}
	m.pager.SetLines(lines)
	return m
}

// Prose returns a page whose long lines break at spaces.
func Prose(env screen.Env, title string, lines []views.Line) *Model {
	m := New(env, title, lines)
	m.pager.Words = true
	return m
}

// Help returns the page of all keys, with those of one screen first.
func Help(env screen.Env, first keymap.Scope) *Model {
	m := Prose(env, "Keys", views.Help(env.Keys.Help(first)))
	m.isHelp = true
	return m
}

// Bindings implements screen.Model.
func (m *Model) Bindings() keymap.Bindings {
	own := []keymap.Handler{m.pager.Search(), m.pager.Back(m.Close)}
	if m.isHelp {
		own = append(own, keymap.On(keymap.Help, m.Close).Unlisted())
	}
	return m.Bind(m.pager.Scope(keymap.Text), m.pager.Handlers(own...)...)
}

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case screen.WindowMsg:
		m.Window = msg
	case tea.KeyMsg:
		cmd = m.Press(m.Bindings(), msg, m.pager.Type)
	}
	m.page = m.pager.Layout(m.BodySize())
	return m, cmd
}

// View implements tea.Model.
func (m *Model) View() string {
	p := m.page
	p.Title = views.Text(views.Bold, m.title)
	return m.Draw(p)
}
