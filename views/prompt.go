package views

import (
	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"
)

// Prompt is one line of typed text, with a shell's editing keys.
type Prompt struct {
	label string
	input textinput.Model
}

// NewPrompt returns a prompt that holds value behind label.
func NewPrompt(label, value string) *Prompt {
	input := textinput.New()
	input.CharLimit = 1024
	input.KeyMap.Paste.SetEnabled(false) // it would run a clipboard program
	input.Cursor.SetMode(cursor.CursorStatic)
	input.Focus()
	input.SetValue(value)
	return &Prompt{label, input}
}

// Value returns the text.
func (p *Prompt) Value() string { return p.input.Value() }

// Type edits the text with a key.
func (p *Prompt) Type(key tea.KeyMsg) { p.input, _ = p.input.Update(key) }

// Line draws the prompt with its cursor in sight.
func (p *Prompt) Line(width int) Line {
	runes, at := []rune(p.Value()+" "), p.input.Position()
	l := Text(Accent|Bold, p.label).Add(Plain, string(runes[:at]))
	if over := l.Width() + 3 - width; over > 0 {
		_, l = l.Cut(over + 1)
		l = Join(Text(Muted, "…"), l)
	}
	return l.Add(Inverse, string(runes[at])).Add(Plain, string(runes[at+1:])).Clip(width)
}
