package page

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// DiffOptions describe a page of diffs.
type DiffOptions struct {
	Title views.Line
	// Legend stays above the diffs as they scroll.
	Legend []views.Line
	Diffs  []*views.Diff
	Scope  keymap.Scope
	// Handlers returns the keys that act on what is shown. It may be nil.
	Handlers func(on *screen.Base) []keymap.Handler
}

type diff struct {
	screen.Base
	options DiffOptions
	changes views.Changes
	page    views.Page
}

// Diff returns a page that scrolls, folds and searches diffs.
func Diff(env screen.Env, o DiffOptions) screen.Model {
	m := &diff{Base: screen.Base{Env: env}, options: o}
	m.changes.SetDiffs(o.Diffs...)
	return m
}

func (m *diff) Bindings() keymap.Bindings {
	var own []keymap.Handler
	if m.options.Handlers != nil {
		own = m.options.Handlers(&m.Base)
	}
	return m.Bind(m.changes.Scope(m.options.Scope), m.changes.Handlers(append(own, m.changes.Next(), m.changes.Back(m.Close))...)...)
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
	m.page = m.changes.Layout(width, max(height-len(m.options.Legend), 1))
	m.page.Title, m.page.Body = m.options.Title, slices.Concat(m.options.Legend, m.page.Body)
	return m, cmd
}

func (m *diff) View() string { return m.Draw(m.page) }
