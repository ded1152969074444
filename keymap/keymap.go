// Package keymap holds every action with its keys and help text. It is the
// only place that names a key: dispatch, footers, help and docs are made from it.
package keymap

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Map binds keys to actions. The zero Map has the default keys.
type Map struct {
	configured map[Action][]string
}

// Error is a fault in the keys that were given for one action.
type Error struct {
	Action  Action
	Problem string
}

func (e *Error) Error() string { return fmt.Sprintf("keys.%s: %s", e.Action, e.Problem) }

// New returns the default keys with those of some actions replaced. An empty
// list unbinds an action. A configured key is taken from any action that has it
// by default, so that a new default breaks no config. The error is an *Error.
func New(configured map[Action][]string) (Map, error) {
	m := Map{configured}
	for _, action := range slices.Sorted(maps.Keys(configured)) {
		problem := m.check(action)
		if problem != "" {
			return Map{}, &Error{action, problem}
		}
	}
	return m, nil
}

// firstScreens are those of the first release. A config from then may give one key to
// two actions that meet only on a later screen. There, the earlier in the table has it.
const firstScreens = List | Object | Review | Overlap | History | Drafts | Text | Input

// promptExits are the actions without which a prompt could not be left.
var promptExits = []Action{Accept, Back, Interrupt}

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
			if other.action == action || !slices.Contains(m.Keys(other.action), key) {
				continue
			}
			shared := d.claims() & other.claims()
			if d.scope&firstScreens != 0 && other.scope&firstScreens != 0 {
				shared &= firstScreens
			}
			if shared != 0 && m.isConfigured(other.action) {
				return fmt.Sprintf("%q is also the key of %s (%s); give one of them another key", key, other.action, shared)
			}
			if shared&Input != 0 && slices.Contains(promptExits, other.action) && m.Key(Input, other.action) == "" {
				return fmt.Sprintf("%q is the key of %s, without which a prompt could not be left; give %[2]s another key", key, other.action)
			}
		}
	}
	if slices.Contains(promptExits, action) && m.Key(Input, action) == "" {
		return "it needs a key that does not print, or a prompt could not be left"
	}
	return ""
}

// claims returns the screens on which d's keys can be taken from another
// action. Go-to was released as a key of the list alone, and configs from then
// may use its key for something else on other screens. So it is with undo in the list.
func (d definition) claims() Scope {
	switch d.action {
	case GoTo:
		return List
	case Undo:
		return d.scope &^ List
	}
	return d.scope
}

func (m Map) isConfigured(action Action) bool {
	_, ok := m.configured[action]
	return ok
}

// Keys returns an action's keys as configured, or else its default ones.
func (m Map) Keys(action Action) []string {
	if m.isConfigured(action) {
		return m.configured[action]
	}
	d, _ := define(action)
	return strings.Fields(d.keys)
}

// KeysIn returns the keys that do an action on one screen.
func (m Map) KeysIn(in Scope, action Action) []string {
	d, _ := define(action)
	if d.scope&in == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(m.Keys(action)), func(key string) bool {
		return in == Input && prints(key) || m.isTaken(in, d, key)
	})
}

// isTaken reports whether, on one screen, a key of d belongs to another action.
func (m Map) isTaken(in Scope, d definition, key string) bool {
	if len(m.configured) == 0 {
		return false // the defaults do not clash
	}
	givesWay := d.claims()&in == 0
	isEarlier := true
	return slices.ContainsFunc(table, func(other definition) bool {
		isEarlier = isEarlier && other.action != d.action
		wins := givesWay || m.isConfigured(other.action) && (isEarlier || !m.isConfigured(d.action))
		return wins && other.action != d.action && other.claims()&in != 0 && slices.Contains(m.Keys(other.action), key)
	})
}

// Key returns the first key that does an action on one screen, or "".
func (m Map) Key(in Scope, action Action) string {
	keys := m.KeysIn(in, action)
	if len(keys) == 0 {
		return ""
	}
	return keys[0]
}
