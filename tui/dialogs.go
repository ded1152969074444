package tui

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/views"
)

const helpTitle = "Keys"

// textScreen is a page to read.
type textScreen struct {
	app   *app
	title string
	pager views.Pager
}

// read opens a page of prose.
func (a *app) read(title string, lines []views.Line) *textScreen {
	s := &textScreen{app: a, title: title, pager: views.Pager{Words: true}}
	s.pager.SetLines(lines)
	a.open(s)
	return s
}

func (s *textScreen) scope() keymap.Scope { return s.pager.Scope(keymap.Text) }

func (s *textScreen) press(action keymap.Action, key tea.KeyMsg) {
	if !s.pager.Press(action, key) && action == keymap.Back {
		s.app.close(s)
	}
}

func (s *textScreen) page(width, height int) views.Page {
	p := s.pager.Page(width, height)
	p.Title = views.Text(views.Bold, s.title)
	p.Hints = s.app.Keys.Hints(s.scope(), keymap.Accept, keymap.Search, keymap.Back)
	return p
}

// pickScreen chooses a row. Its picker's rows may be replaced while it is open.
type pickScreen struct {
	app    *app
	title  string
	picker *views.Picker
	// loading holds Accept back until the rows have come.
	loading bool
	// instant reports whether typed text needs none of the rows to come. It may be nil.
	instant func(query string) bool
	// note stands beside the title.
	note   views.Line
	accept func(views.Choice)
}

// pick opens a picker, which closes before accept is called.
func (a *app) pick(title string, picker *views.Picker, accept func(views.Choice)) *pickScreen {
	s := &pickScreen{app: a, title: title, picker: picker, accept: accept}
	a.open(s)
	return s
}

func (s *pickScreen) scope() keymap.Scope { return keymap.Input }

func (s *pickScreen) waits(action keymap.Action) bool {
	return s.loading && action == keymap.Accept && (s.instant == nil || !s.instant(s.picker.Query()))
}

func (s *pickScreen) press(action keymap.Action, key tea.KeyMsg) {
	switch chosen, ok := s.picker.Chosen(); {
	case action == keymap.Back:
		s.app.close(s)
	case s.picker.Query() == "" && key.String() == ":" && s.app.Keys.Lookup(keymap.List, key) == keymap.GoTo:
		s.app.goTo()
	case action == keymap.Accept && ok:
		s.app.close(s)
		s.accept(chosen)
	default:
		s.picker.Press(action, key)
	}
}

func (s *pickScreen) page(width, height int) views.Page {
	p := s.picker.Page(width, height)
	p.Title, p.Aside = views.Text(views.Bold, s.title), s.note
	if s.loading {
		p.Aside = views.Text(views.Muted, "loading…")
	}
	p.Hints = s.app.Keys.Hints(keymap.Input, keymap.Accept, keymap.Complete, keymap.Back)
	return p
}

// askScreen takes a line of text, over the page of the screen below it.
type askScreen struct {
	app    *app
	below  screen
	prompt *views.Prompt
	accept func(string) error
}

// ask opens a prompt, which closes before accept is called. If that returns an
// error, the prompt comes back with its text and the error is shown.
func (a *app) ask(label, value string, accept func(string) error) {
	a.open(&askScreen{a, a.top(), views.NewPrompt(label, value), accept})
}

func (s *askScreen) scope() keymap.Scope { return keymap.Input }

func (s *askScreen) press(action keymap.Action, key tea.KeyMsg) {
	switch action {
	case keymap.Back:
		s.app.close(s)
	case keymap.Accept:
		s.app.close(s)
		if err := s.accept(strings.TrimSpace(s.prompt.Value())); err != nil {
			s.app.open(s)
			s.app.complain(err)
		}
	default:
		s.prompt.Type(key)
	}
}

func (s *askScreen) page(width, height int) views.Page {
	p := s.below.page(width, height)
	p.Status = s.prompt.Line(width - 1)
	p.Hints = s.app.Keys.Hints(keymap.Input, keymap.Accept, keymap.Back)
	return p
}
