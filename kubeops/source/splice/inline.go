package splice

import (
	"slices"
	"strings"
)

// inline rewrites a collection between brackets whose entries share lines. An
// entry keeps the comma, comment and line break that follow it.
func (e *editor) inline(n *node, slots []slot) {
	last := len(n.entries) - 1
	after := func(i int) string { return string(e.text[n.entries[i].value.end:n.entries[i+1].start]) }
	kept := make([]bool, len(n.entries))
	for _, s := range slots {
		if s.old >= 0 {
			kept[s.old] = true
		}
	}
	usual := e.usualComma(n)
	e.copyTo(n.entries[0].start)
	for i := 0; i < last && !kept[i]; i++ {
		e.write(commentLines(after(i)))
	}
	for i, s := range slots {
		between := usual
		if s.old < 0 {
			e.write(e.flowEntry(s.added, e.marginNow(s.added), s.added.like != nil && s.added.like.lined))
		} else {
			en := n.entries[s.old]
			e.at = en.start
			e.change(en.value, s.goal)
			e.copyTo(en.value.end)
			if s.old < last {
				between = after(s.old)
			}
			for gone := s.old + 1; gone < last && !kept[gone]; gone++ {
				// A removed entry leaves the line break after it, and the comments on lines of their own.
				_, below, broken := strings.Cut(after(gone), "\n")
				switch {
				case strings.Contains(between, "\n"):
					between += commentLines(after(gone))
				case broken && !strings.HasPrefix(strings.TrimSpace(below), ","):
					between = ",\n" + below
				}
			}
		}
		switch {
		case i < len(slots)-1:
			e.write(between)
		case strings.Contains(between, "#"):
			e.write(strings.TrimPrefix(between, ","))
		}
	}
	e.at = n.entries[last].value.end
}

// usualComma returns what goes between an entry of n and a new one.
func (e *editor) usualComma(n *node) string {
	rest := n.entries[1:]
	switch {
	case len(rest) == 0:
		return e.comma
	case !slices.ContainsFunc(rest, func(en entry) bool { return !e.text.startsLine(en.start) }):
		return ",\n" + e.text.margin(rest[0].start)
	}
	if between := string(e.text[n.entries[0].value.end:rest[0].start]); !strings.Contains(between, "#") {
		return between
	}
	return e.comma
}

// marginNow returns the margin for the lines of a new entry that is like one with many.
func (e *editor) marginNow(p part) string {
	if p.like == nil || !p.like.lined {
		return ""
	}
	return e.text.margin(p.like.end - 1)
}

// commentLines returns the comments that have lines of their own between two
// entries, up to the start of the second.
func commentLines(between string) string {
	_, below, _ := strings.Cut(between, "\n")
	if below = strings.TrimLeft(below, " \t\n"); strings.HasPrefix(below, "#") {
		return below
	}
	return ""
}
