// Package picker is the dialog that chooses a row by typing part of it.
package picker

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// Options describe a picker.
type Options struct {
	Title string
	// Label stands before the typed text, and Note beside the title.
	Label string
	Note  views.Line
	Rows  []views.Choice
	// Selected is the value that the cursor starts on.
	Selected string
	// Other, if set, offers the typed text as a last row with this detail.
	Other string
	// Loading holds the accept key back until SetRows is called.
	Loading bool
	// Reply makes the message for the screen that opened the picker. If the
	// user goes back, or the reply is nil, that screen is sent a screen.ResumedMsg.
	Reply func(value string) tea.Msg
}

// Model is a picker that fills the window.
type Model struct {
	screen.Base
	options Options
	picker  *views.Picker
	page    views.Page
}

// New returns a picker.
func New(env screen.Env, o Options) *Model {
	m := &Model{Base: screen.Base{Env: env}, options: o, picker: views.NewPicker(o.Label, o.Rows)}
	m.picker.Other = o.Other
	m.picker.Select(o.Selected)
	return m
}

// SetRows replaces the rows. A cursor that was moved stays on its value.
func (m *Model) SetRows(rows []views.Choice) {
	m.picker.SetChoices(rows)
	if m.options.Loading && m.Query() == "" {
		m.picker.Select(m.options.Selected)
	}
	m.options.Loading = false
	m.layout()
}

// SetNote replaces the note beside the title.
func (m *Model) SetNote(note views.Line) { m.options.Note = note }

// Query returns the typed text.
func (m *Model) Query() string { return m.picker.Query() }

// State implements screen.Model.
func (m *Model) State() screen.State { return screen.State{Loading: m.options.Loading} }

// Waits implements screen.Model.
func (m *Model) Waits(action keymap.Action) bool { return m.options.Loading && action == keymap.Accept }

// Bindings implements screen.Model.
func (m *Model) Bindings() keymap.Bindings {
	chosen, ok := m.picker.Chosen()
	accept := keymap.On(keymap.Accept, func() { m.Request(screen.Close{Reply: m.options.Reply(chosen.Value)}) })
	return m.Bind(keymap.Input, slices.Concat(
		[]keymap.Handler{accept.DisabledIf(!ok, "There is no row to accept.")},
		m.picker.Handlers(),
		[]keymap.Handler{keymap.On(keymap.Back, m.Close)},
	)...)
}

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case screen.WindowMsg:
		m.Window = msg
	case tea.KeyMsg:
		cmd = m.Press(m.Bindings(), msg, m.typeKey)
	}
	m.layout()
	return m, cmd
}

// typeKey takes a colon before any text for the go-to key. A go-to key that is
// configured otherwise could start a row's name, and stays text.
func (m *Model) typeKey(key tea.KeyMsg) {
	const colon = ":"
	if key.String() == colon && m.Query() == "" && slices.Contains(m.Env.Keys.KeysIn(keymap.List, keymap.GoTo), colon) {
		m.Request(screen.ShowGoTo{})
		return
	}
	m.picker.Type(key)
}

func (m *Model) layout() { m.page = m.picker.Layout(m.BodySize()) }

// View implements tea.Model.
func (m *Model) View() string {
	p := m.page
	p.Title, p.Aside = views.Text(views.Bold, m.options.Title), m.options.Note
	if m.options.Loading {
		p.Aside = m.Spinning(views.Muted, "loading")
	}
	return m.Draw(p)
}
