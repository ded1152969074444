package tui

import (
	"context"
	"fmt"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/views"
)

// records is a table of what the store holds, with a cursor and a filter. The
// history and the drafts are each one of these.
type records[T any] struct {
	app          *app
	title, empty string
	in           keymap.Scope
	// load runs in the background.
	load func() ([]T, []error)
	grid func(rows []T, width int) views.Grid
	act  func(keymap.Action, T)

	all, rows []T
	damaged   []error
	loads     int
	loading   bool
	cursor    views.Cursor
	filter    string
	prompt    *views.Prompt
}

func (s *records[T]) open() {
	s.app.open(s)
	s.resumed()
}

func (s *records[T]) resumed() {
	s.loads++
	s.loading = true
	load := s.loads
	s.app.background(func(context.Context) func() {
		all, damaged := s.load()
		return func() {
			if load == s.loads {
				s.all, s.damaged, s.loading = all, damaged, false
				s.setFilter(s.filter)
			}
		}
	})
}

func (s *records[T]) setFilter(filter string) {
	s.filter, s.rows = filter, nil
	for _, i := range s.grid(s.all, s.app.width).Matching(filter) {
		s.rows = append(s.rows, s.all[i])
	}
}

func (s *records[T]) scope() keymap.Scope {
	if s.prompt != nil {
		return keymap.Input
	}
	return s.in
}

func (s *records[T]) waits(keymap.Action) bool { return s.loading }

func (s *records[T]) press(action keymap.Action, key tea.KeyMsg) {
	switch {
	case s.cursor.Move(action, len(s.rows)):
	case action == keymap.Back && (s.prompt != nil || s.filter != ""):
		s.prompt = nil
		s.setFilter("")
	case action == keymap.Back:
		s.app.close(s)
	case action == keymap.Accept:
		s.prompt = nil
	case s.prompt != nil:
		s.prompt.Type(key)
		s.setFilter(s.prompt.Value())
	case action == keymap.Search:
		s.prompt = views.NewPrompt("/", "")
		s.setFilter("")
	case len(s.rows) > 0:
		s.act(action, s.rows[s.cursor.At])
	}
}

func (s *records[T]) page(width, height int) views.Page {
	p := views.Page{Title: views.Text(views.Bold, s.title).Add(views.Muted, fmt.Sprintf(" %d", len(s.rows)))}
	switch {
	case len(s.rows) > 0:
		p.Body = s.grid(s.rows, width).Window(&s.cursor, width, height)
	case s.filter != "":
		p.Body = views.Paragraph(views.Muted, "\n Nothing matches.", width)
	case !s.loading:
		p.Body = views.Paragraph(views.Muted, "\n "+s.empty, width)
	}
	if s.filter != "" {
		p.Aside = views.Text(views.Accent|views.Bold, "/"+s.filter)
	}
	if s.prompt != nil {
		p.Status = s.prompt.Line(width - 1)
	} else if len(s.damaged) > 0 {
		p.Status = views.Notice(views.Warn, text.Count(len(s.damaged), "record")+" cannot be read: "+s.damaged[0].Error())
	}
	p.Hints = s.app.Keys.Hints(s.scope(), keymap.Accept, keymap.Open, keymap.Undo, keymap.Resume, keymap.Discard, keymap.Search, keymap.Back)
	return p
}
