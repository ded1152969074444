package views

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
)

// Filter is the text that narrows a table's rows, and the prompt in which it
// is typed. The zero Filter is empty and ready.
type Filter struct {
	Text   string
	prompt *Prompt
}

// Scope returns Input while the filter is typed, and otherwise the given scope.
func (f *Filter) Scope(otherwise keymap.Scope) keymap.Scope {
	if f.prompt != nil {
		return keymap.Input
	}
	return otherwise
}

// Handlers returns a screen's own handlers, or while the filter is typed the prompt's.
func (f *Filter) Handlers(own ...keymap.Handler) []keymap.Handler {
	if f.prompt == nil {
		return own
	}
	return []keymap.Handler{
		keymap.On(keymap.Accept, func() { f.prompt = nil }),
		keymap.On(keymap.Back, func() { *f = Filter{} }),
	}
}

// Search opens the prompt, empty.
func (f *Filter) Search() keymap.Handler {
	return keymap.On(keymap.Search, func() { *f = Filter{prompt: NewPrompt("/", "")} })
}

// Back clears the filter, or if there is none calls leave.
func (f *Filter) Back(leave func()) keymap.Handler {
	if f.Text == "" {
		return keymap.On(keymap.Back, leave)
	}
	return keymap.On(keymap.Back, func() { f.Text = "" })
}

// Type gives the prompt, if it is open, a key that has no handler.
func (f *Filter) Type(key tea.KeyMsg) {
	if f.prompt != nil {
		f.prompt.Type(key)
		f.Text = f.prompt.Value()
	}
}

// Status returns the prompt if it is open, and otherwise the given line.
func (f *Filter) Status(width int, otherwise Line) Line {
	if f.prompt != nil {
		return f.prompt.Line(width - 1)
	}
	return otherwise
}
