package keymap

import (
	"slices"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"
)

// Handler is what an action does on a screen in its present state.
type Handler struct {
	Action Action
	Run    func() tea.Cmd
	// Disabled is a sentence that says why the action does not apply now, or "".
	Disabled string
	unlisted bool
}

// On handles an action that only changes the screen's state.
func On(action Action, do func()) Handler {
	return OnCmd(action, func() tea.Cmd {
		do()
		return nil
	})
}

// OnCmd handles an action that may start background work.
func OnCmd(action Action, run func() tea.Cmd) Handler { return Handler{Action: action, Run: run} }

// DisabledIf disables h for a reason. The first reason that holds is kept.
func (h Handler) DisabledIf(condition bool, reason string) Handler {
	if condition && h.Disabled == "" {
		h.Disabled = reason
	}
	return h
}

// ListedIf leaves h out of the footer unless the condition holds. Its key works either way.
func (h Handler) ListedIf(condition bool) Handler {
	h.unlisted = h.unlisted || !condition
	return h
}

// Unlisted leaves h out of the footer.
func (h Handler) Unlisted() Handler { return h.ListedIf(false) }

// Binding is an action's keys and label, with its handler.
type Binding struct {
	key.Binding
	Handler
}

// Bindings are all the keys of a screen in its present state.
type Bindings struct {
	Scope Scope
	list  []Binding
}

// Bind gives handlers their keys on one screen. Their order is the footer's.
// Of two handlers for one action, the first counts.
func (m Map) Bind(in Scope, handlers ...Handler) Bindings {
	b := Bindings{Scope: in}
	for _, h := range handlers {
		if !slices.ContainsFunc(b.list, func(earlier Binding) bool { return earlier.Action == h.Action }) {
			b.list = append(b.list, Binding{m.Binding(in, h.Action), h})
		}
	}
	return b
}

// Binding returns an action's keys and label on one screen. It is disabled if there are no keys.
func (m Map) Binding(in Scope, action Action) key.Binding {
	keys := m.KeysIn(in, action)
	if len(keys) == 0 {
		return key.NewBinding(key.WithDisabled())
	}
	d, _ := define(action)
	label := key.WithHelp(keys[0], d.label)
	for i, name := range keys {
		if name == "space" {
			keys[i] = tea.KeySpace.String()
		}
	}
	return key.NewBinding(key.WithKeys(keys...), label)
}

// Match returns the handler of a key, disabled or not. Pasted text matches none.
func (b Bindings) Match(pressed tea.KeyMsg) (Handler, bool) {
	for _, binding := range b.list {
		if key.Matches(pressed, binding.Binding) {
			return binding.Handler, true
		}
	}
	return Handler{}, false
}

// ShortHelp returns the footer's keys: those that apply now. The way back is given apart, as it has a fixed place.
func (b Bindings) ShortHelp() (listed []key.Binding, back key.Binding) {
	for _, binding := range b.list {
		switch {
		case !binding.Enabled() || binding.Disabled != "" || binding.unlisted:
		case binding.Action == Back:
			back = binding.Binding
		default:
			listed = append(listed, binding.Binding)
		}
	}
	return listed, back
}
