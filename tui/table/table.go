// Package table is what the screens share that list what they have read, and
// read it again whenever the user comes back to them.
package table

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// Screen is embedded by such a screen, which adds Bindings, and an Update that
// calls Handle and then Layout. T is what it reads.
type Screen[T any] struct {
	screen.Loader
	Table views.Table
	// Data is what was last read.
	Data T
	// Page is the result of Layout, which a screen may add to.
	Page views.Page

	read func(screen.Env) (T, error)
	err  error
}

// LoadedMsg is the result of one read. An error is shown in place of the table.
type LoadedMsg[T any] struct {
	Load int
	Data T
	Err  error
}

// New returns a Screen that calls read in the background.
func New[T any](env screen.Env, t views.Table, read func(screen.Env) (T, error)) Screen[T] {
	return Screen[T]{Loader: screen.Loader{Base: screen.Base{Env: env}}, Table: t, read: read}
}

// Init implements tea.Model.
func (s *Screen[T]) Init() tea.Cmd { return s.Load() }

// Load starts a read.
func (s *Screen[T]) Load() tea.Cmd {
	env, read, load := s.Env, s.read, s.StartLoad()
	return func() tea.Msg {
		data, err := read(env)
		return LoadedMsg[T]{load, data, err}
	}
}

// BindTable is Bind with the keys that move about the table, filter it and close it.
func (s *Screen[T]) BindTable(in keymap.Scope, own ...keymap.Handler) keymap.Bindings {
	return s.Bind(s.Table.Filter.Scope(in), s.Table.Handlers(s.Close, own...)...)
}

// Handle deals with the messages that all tables get, and ignores any other.
func (s *Screen[T]) Handle(msg tea.Msg, bindings func() keymap.Bindings) tea.Cmd {
	switch msg := msg.(type) {
	case screen.WindowMsg:
		s.Window = msg
	case tea.KeyMsg:
		return s.Press(bindings(), msg, s.Table.Filter.Type)
	case LoadedMsg[T]:
		latest := s.FinishLoad(msg.Load)
		if latest {
			s.Data, s.err = msg.Data, msg.Err
		}
	case screen.ResumedMsg:
		return s.Load()
	}
	return nil
}

// Layout fits a grid to the whole body of the window.
func (s *Screen[T]) Layout(grid views.Grid) {
	width, height := s.BodySize()
	s.Page = s.Table.Layout(grid, width, height)
}

// View implements tea.Model.
func (s *Screen[T]) View() string {
	p := s.Page
	switch {
	case !s.HasLoaded():
		p.Title, p.Body = views.Text(views.Bold, s.Table.Title), s.LoadingBody("Loading")
	case s.err != nil:
		problem := views.Notice(views.Bad, text.Sentence(s.Env.Explain(s.err)))
		p.Title, p.Body = views.Text(views.Bold, s.Table.Title), append([]views.Line{nil}, views.Remark(problem, s.Window.Width)...)
	}
	return s.Draw(p)
}

// Chosen returns the row under the cursor, of those that the table was laid out from.
func Chosen[R any](t *views.Table, rows []R) (row R, ok bool) {
	at, ok := t.Chosen()
	if ok {
		row = rows[at]
	}
	return row, ok
}
