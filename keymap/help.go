package keymap

import (
	"fmt"
	"slices"
	"strings"
)

// Hint is a key and a word for what it does, as a footer shows them.
type Hint struct {
	Action     Action
	Key, Label string
}

// Hints returns a hint for each of the actions that has a key in the scope.
// With no actions it takes those that are the scope's own.
func (m Map) Hints(in Scope, actions ...Action) []Hint {
	if len(actions) == 0 {
		for _, e := range m.section(in).Entries {
			actions = append(actions, e.Action)
		}
		actions = append(actions, Back)
	}
	var hints []Hint
	for _, action := range actions {
		if d, _ := define(action); d.scope&in != 0 && m.Key(in, action) != "" {
			hints = append(hints, Hint{action, m.Key(in, action), d.label})
		}
	}
	return hints
}

// Section is the help for one screen.
type Section struct {
	Title   string
	Entries []Entry
}

// Entry is the help for one action.
type Entry struct {
	Action Action
	Keys   []string
	Help   string
}

// Help returns the help for every screen: that of first, then the keys that
// work anywhere, then the rest.
func (m Map) Help(first Scope) []Section {
	sections := []Section{m.section(first), m.section(anywhere)}
	for _, n := range scopeNames {
		if n.scope != first {
			sections = append(sections, m.section(n.scope))
		}
	}
	return slices.DeleteFunc(sections, func(s Section) bool { return len(s.Entries) == 0 })
}

func (m Map) section(in Scope) Section {
	s := Section{Title: in.String()}
	for _, d := range table {
		if d.scope&in != 0 && (d.scope&anywhere == anywhere) == (in == anywhere) {
			s.Entries = append(s.Entries, Entry{d.action, m.Keys(d.action), d.help})
		}
	}
	return s
}

// Markdown returns the key tables of the docs.
func (m Map) Markdown() string {
	var b strings.Builder
	for _, s := range m.Help(0) {
		fmt.Fprintf(&b, "\n## %s\n\n| keys | action | does |\n| --- | --- | --- |\n", s.Title)
		for _, e := range s.Entries {
			fmt.Fprintf(&b, "| `%s` | `%s` | %s |\n", strings.Join(e.Keys, "` `"), e.Action, e.Help)
		}
	}
	return b.String()
}
