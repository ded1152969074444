package keymap

import (
	"fmt"
	"slices"
	"strings"
)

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
// work anywhere, as they are on first, then the rest.
func (m Map) Help(first Scope) []Section {
	sections := []Section{m.section(first, first), m.section(anywhere, first)}
	for _, n := range scopeNames {
		if n.scope != first {
			sections = append(sections, m.section(n.scope, n.scope))
		}
	}
	return slices.DeleteFunc(sections, func(s Section) bool { return len(s.Entries) == 0 })
}

// section lists the actions of a scope, with the keys that they have on one screen.
func (m Map) section(of, on Scope) Section {
	s := Section{Title: of.String()}
	for _, d := range table {
		if d.scope&of != 0 && (d.scope&anywhere == anywhere) == (of == anywhere) {
			s.Entries = append(s.Entries, Entry{d.action, m.KeysIn(on, d.action), d.help})
		}
	}
	return s
}

// Markdown returns the key tables of the docs.
func (m Map) Markdown() string {
	sections := m.Help(List)
	sections[0], sections[1] = sections[1], sections[0]
	var b strings.Builder
	for _, s := range sections {
		fmt.Fprintf(&b, "\n## %s\n\n| keys | action | does |\n| --- | --- | --- |\n", s.Title)
		for _, e := range s.Entries {
			fmt.Fprintf(&b, "| `%s` | `%s` | %s |\n", strings.Join(e.Keys, "` `"), e.Action, e.Help)
		}
	}
	return b.String()
}
