// Package checklist is the dialog in which objects are left out of a change, and put back.
package checklist

import (
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// Row is one object.
type Row struct {
	Ref    object.Ref
	Kept   bool
	Detail views.Line
}

// Options describe a checklist.
type Options struct {
	Title string
	Rows  []Row
	// Chosen is the index of the row that the cursor starts on.
	Chosen int
	// Reply makes the message for the screen that opened the checklist, from whether
	// each row is kept. If none has changed, that screen is sent a screen.ResumedMsg.
	Reply func(kept []bool) tea.Msg
}

// Model is a checklist. Both ways of leaving it keep the ticks as they are shown.
type Model struct {
	screen.Base
	options     Options
	kept, first []bool
	table       views.Table
	page        views.Page
}

// New returns a checklist.
func New(env screen.Env, o Options) *Model {
	m := &Model{Base: screen.Base{Env: env}, options: o, table: views.Table{Title: o.Title}}
	for _, row := range o.Rows {
		m.kept = append(m.kept, row.Kept)
	}
	m.first = slices.Clone(m.kept)
	m.table.Choose(o.Chosen)
	m.layout()
	return m
}

// Bindings implements screen.Model.
func (m *Model) Bindings() keymap.Bindings {
	at, ok := m.table.Chosen()
	return m.Bind(m.table.Filter.Scope(keymap.Checklist), m.table.Handlers(m.finish,
		keymap.On(keymap.LeaveOut, func() { m.kept[at] = !m.kept[at] }).DisabledIf(!ok, "No row is chosen."),
		keymap.On(keymap.ToReview, m.finish),
	)...)
}

func (m *Model) finish() {
	switch {
	case !slices.Contains(m.kept, true):
		m.Request(screen.DropKeys{})
		m.Say(views.Warn, "Nothing would be left to push. Put an object back.")
	case slices.Equal(m.kept, m.first):
		m.Close()
	default:
		m.Request(screen.Close{Reply: m.options.Reply(m.kept)})
	}
}

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case screen.WindowMsg:
		m.Window = msg
	case tea.KeyMsg:
		cmd = m.Press(m.Bindings(), msg, m.table.Filter.Type)
	}
	m.layout()
	return m, cmd
}

func (m *Model) layout() {
	heading := func(s string) views.Line { return views.Text(views.Muted|views.Bold, s) }
	grid, kept := views.Grid{{heading("PUSH"), heading("OBJECT"), heading("NAMESPACE"), heading("REVIEW")}}, 0
	for i, row := range m.options.Rows {
		box, detail := views.Text(views.Muted, "[ ]"), views.Text(views.Warn, "left out")
		if m.kept[i] {
			box, detail, kept = views.Text(views.Good, "[x]"), row.Detail, kept+1
		}
		grid = append(grid, []views.Line{box, views.Text(views.Plain, row.Ref.String()), views.Text(views.Plain, row.Ref.Namespace), detail})
	}
	width, height := m.BodySize()
	m.page = m.table.Layout(grid, max(width, 20), height)
	m.page.Title = views.Text(views.Bold, m.options.Title).Add(views.Muted, fmt.Sprintf(" %d of %d", kept, len(m.kept)))
}

// View implements tea.Model.
func (m *Model) View() string { return m.Draw(m.page) }
