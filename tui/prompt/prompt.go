// Package prompt is the dialog that takes a line of text, under the screen that asks for it.
package prompt

import (
	"errors"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// Options describe a prompt.
type Options struct {
	// Question stands over the line that is typed. It may be nil.
	Question     views.Line
	Label, Value string
	// Complete, if set, returns what the typed text may go on to be.
	Complete func(typed string) []string
	// Reply makes the message for the screen that opened the prompt. An error
	// is shown, and the prompt stays. If the user goes back, that screen is
	// sent a screen.ResumedMsg.
	Reply func(text string) (tea.Msg, error)
}

// Model is a prompt.
type Model struct {
	screen.Base
	options Options
	input   *views.Prompt
}

// New returns a prompt.
func New(env screen.Env, o Options) *Model {
	return &Model{Base: screen.Base{Env: env}, options: o, input: views.NewPrompt(o.Label, o.Value)}
}

// CopyName asks for the name of a copy, and replies with a screen.Copy.
func CopyName(env screen.Env, target cluster.Target) *Model {
	return New(env, Options{Label: "copy as: ", Value: target.Name + "-copy", Reply: func(name string) (tea.Msg, error) {
		if name == "" || name == target.Name {
			return nil, errors.New("the copy needs a name of its own")
		}
		return screen.Copy{Target: target, Name: name}, nil
	}})
}

// State implements screen.Model.
func (m *Model) State() screen.State { return screen.State{Inline: true} }

// Bindings implements screen.Model.
func (m *Model) Bindings() keymap.Bindings {
	handlers := []keymap.Handler{keymap.On(keymap.Accept, m.accept), keymap.On(keymap.Back, m.Close)}
	if m.options.Complete != nil {
		handlers = append(handlers, keymap.On(keymap.Complete, m.complete))
	}
	return m.Bind(keymap.Input, handlers...)
}

// complete types as much as all the choices share, and names them if there are several.
func (m *Model) complete() {
	choices := m.options.Complete(m.input.Value())
	if len(choices) == 0 {
		return
	}
	shared := []rune(choices[0])
	for _, choice := range choices {
		for !strings.HasPrefix(choice, string(shared)) {
			shared = shared[:len(shared)-1]
		}
	}
	m.input = views.NewPrompt(m.options.Label, string(shared))
	if len(choices) > 1 {
		m.Say(views.Muted, text.List(choices))
	}
}

func (m *Model) accept() {
	reply, err := m.options.Reply(strings.TrimSpace(m.input.Value()))
	if err != nil {
		m.Complain(err)
		return
	}
	m.Request(screen.Close{Reply: reply})
}

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case screen.WindowMsg:
		m.Window = msg
	case tea.KeyMsg:
		return m, m.Press(m.Bindings(), msg, m.input.Type)
	}
	return m, nil
}

// View implements tea.Model. It takes only the rows that it needs.
func (m *Model) View() string {
	width := m.Window.Width
	lines := slices.Concat(views.Remark(m.options.Question, width), views.Remark(m.Window.Notice, width))
	lines = append(lines[:min(len(lines), max(m.Window.Height-1, 0))], views.Join(views.Indent(1), m.input.Line(width-1)))
	for i, l := range lines {
		lines[i] = l.Clip(width)
	}
	return m.Env.Theme.RenderAll(lines)
}
