// Package keymap holds every action with its keys and help text. It is the
// only place that names a key: footers, help and docs are made from it.
package keymap

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	tea "github.com/charmbracelet/bubbletea"
)

// Map binds keys to actions. The zero Map has the default keys.
type Map struct {
	overrides map[Action][]string
}

// Error is a fault in the keys that were given for one action.
type Error struct {
	Action  Action
	Problem string
}

func (e *Error) Error() string { return fmt.Sprintf("keys.%s: %s", e.Action, e.Problem) }

// New returns the default keys with those of some actions replaced. An empty
// list unbinds an action. Its error is an *Error.
func New(overrides map[Action][]string) (Map, error) {
	m := Map{overrides}
	for _, action := range slices.Sorted(maps.Keys(overrides)) {
		if problem := m.check(action); problem != "" {
			return Map{}, &Error{action, problem}
		}
	}
	return m, nil
}

func (m Map) check(action Action) (problem string) {
	d, ok := define(action)
	if !ok {
		return "there is no such action"
	}
	for _, key := range m.Keys(action) {
		if !prints(key) && !slices.Contains(KeyNames(), key) {
			return fmt.Sprintf("%q is not a key; give one character, or a name such as enter, space, f5 or ctrl+e", key)
		}
		for _, other := range table {
			shared := d.scope & other.scope & d.released() & other.released()
			if other.action != action && shared != 0 && slices.Contains(m.Keys(other.action), key) {
				return fmt.Sprintf("%q is also the key of %s (%s); give one of them another key", key, other.action, shared)
			}
		}
	}
	if (action == Accept || action == Back || action == Interrupt) && m.Key(Input, action) == "" {
		return "it needs a key that does not print, or a prompt could not be left"
	}
	return ""
}

// Actions returns the name of every action.
func Actions() []string {
	names := make([]string, len(table))
	for i, d := range table {
		names[i] = string(d.action)
	}
	return names
}

// KeyNames returns the names of the keys that are not one character.
func KeyNames() []string {
	names := []string{"space"}
	for t := tea.KeyF20; t <= tea.KeyBackspace; t++ {
		if name := t.String(); t != tea.KeyRunes && t != tea.KeyCtrlJ && len(name) > 1 {
			names = append(names, name)
		}
	}
	return names
}

// Keys returns the keys of an action.
func (m Map) Keys(action Action) []string {
	if keys, ok := m.overrides[action]; ok {
		return keys
	}
	d, _ := define(action)
	return strings.Fields(d.keys)
}

// Key returns the first key that does action in a scope, or "".
func (m Map) Key(in Scope, action Action) string {
	for _, key := range m.Keys(action) {
		if in != Input || !prints(key) {
			return key
		}
	}
	return ""
}

// Lookup returns what a key does in a scope.
func (m Map) Lookup(in Scope, pressed tea.KeyMsg) Action {
	key := pressed.String()
	if key == " " {
		key = "space"
	}
	if pressed.Paste || in == Input && prints(key) {
		return None
	}
	for _, d := range table {
		if d.scope&in != 0 && slices.Contains(m.Keys(d.action), key) {
			return d.action
		}
	}
	return None
}

// Split returns the keys in a message one by one. Keys that arrive in one
// packet are read as a word, and esc with the next key as an alt chord, which
// nothing is bound to. Pasted text stays whole, so that it never acts.
func Split(msg tea.KeyMsg) []tea.KeyMsg {
	var keys []tea.KeyMsg
	if msg.Alt {
		keys, msg.Alt = append(keys, tea.KeyMsg{Type: tea.KeyEsc}), false
	}
	switch {
	case msg.Type == tea.KeyCtrlJ:
		// Enter, typed while the terminal was still in line mode.
		return append(keys, tea.KeyMsg{Type: tea.KeyEnter})
	case msg.Type != tea.KeyRunes || msg.Paste:
		return append(keys, msg)
	}
	for _, r := range msg.Runes {
		keys = append(keys, tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}})
	}
	return keys
}

// String names the screens of s.
func (s Scope) String() string {
	if s&anywhere == anywhere {
		return "Anywhere"
	}
	var names []string
	for _, n := range scopeNames {
		if s&n.scope != 0 {
			names = append(names, n.name)
		}
	}
	return strings.Join(names, ", ")
}

// released returns the screens on which a config's keys for d can clash. Go-to
// began as a key of the list alone, and elsewhere gives way to any other action.
func (d definition) released() Scope {
	if d.action == GoTo {
		return List
	}
	return d.scope
}

func define(action Action) (definition, bool) {
	for _, d := range table {
		if d.action == action {
			return d, true
		}
	}
	return definition{}, false
}

func prints(key string) bool {
	r, size := utf8.DecodeRuneInString(key)
	return key == "space" || size == len(key) && r != utf8.RuneError && r != ' ' && unicode.IsPrint(r)
}
