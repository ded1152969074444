package keymap

import "slices"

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
