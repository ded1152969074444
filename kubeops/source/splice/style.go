package splice

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// style is how a file writes what YAML and JSON leave open.
type style struct {
	json bool
	// mapIndent and listIndent are the columns from a key to the entries under
	// it, and dashWidth those from a dash to its item.
	mapIndent, listIndent, dashWidth int
	quote                            byte
	// colon and comma follow a key and an entry between brackets, pad lies inside
	// braces on one line, and unit is a level of brackets on many lines.
	colon, comma, pad, unit string
}

// tally counts how often each choice is made.
type tally[T cmp.Ordered] map[T]int

func (t tally[T]) most(otherwise T) T {
	best := otherwise
	for _, choice := range slices.Sorted(maps.Keys(t)) {
		if t[choice] > t[best] {
			best = choice
		}
	}
	return best
}

// survey collects the habits of a file.
type survey struct {
	text                             text
	weight                           int
	mapIndent, listIndent, dashWidth tally[int]
	quote                            tally[byte]
	colon, comma, pad, unit          tally[string]
}

// styleOf returns the habits of a document, and the file's where it shows none.
func (f *file) styleOf(document int) style {
	s := survey{
		text: f.text, mapIndent: tally[int]{}, listIndent: tally[int]{}, dashWidth: tally[int]{}, quote: tally[byte]{},
		colon: tally[string]{}, comma: tally[string]{}, pad: tally[string]{}, unit: tally[string]{},
	}
	for i, root := range f.roots {
		s.weight = 1
		if i == document {
			s.weight = 1000
		}
		if root != nil {
			s.visit(root)
		}
	}
	found := style{
		json: f.isJSON(document), mapIndent: s.mapIndent.most(max(s.listIndent.most(0), 2)), dashWidth: s.dashWidth.most(2),
		quote: s.quote.most('"'), colon: s.colon.most(": "), pad: s.pad.most(""), unit: s.unit.most("  "),
	}
	// Those who indent by more than two mostly indent their lists too.
	if found.mapIndent > 2 {
		found.listIndent = found.mapIndent
	}
	found.listIndent = s.listIndent.most(found.listIndent)
	if !found.json && !strings.HasSuffix(found.colon, " ") {
		found.colon = ": "
	}
	found.comma = s.comma.most("," + strings.TrimLeft(found.colon, " ")[1:])
	return found
}

func (s *survey) visit(n *node) {
	switch {
	case n.quoteMark() != 0:
		// A mark that the text itself forces shows no habit.
		if !strings.ContainsAny(n.Value, "\"'\\\n") {
			s.quote[n.quoteMark()] += s.weight
		}
	case len(n.entries) == 0, n.isUnbraced():
	case n.isFlow():
		s.brackets(n)
	case n.indent < 0:
	case n.inItem:
		if !s.text.startsLine(n.body) {
			s.dashWidth[s.text.column(n.body)-n.indent] += s.weight
		}
	case n.Kind == yaml.MappingNode:
		s.mapIndent[s.text.column(n.body)-n.indent] += s.weight
	default:
		s.listIndent[s.text.column(n.body)-n.indent] += s.weight
	}
	for _, e := range n.entries {
		s.visit(e.value)
	}
}

func (s *survey) brackets(n *node) {
	count := func(t tally[string], from, to int, mark string) {
		if between := string(s.text[from:to]); strings.Trim(between, " ") == mark {
			t[between] += s.weight
		}
	}
	first := n.entries[0]
	if first.key != nil {
		count(s.colon, first.key.end, first.value.start, ":")
		count(s.pad, n.body+1, first.start, "")
	}
	if len(n.entries) > 1 {
		count(s.comma, first.value.end, n.entries[1].start, ",")
	}
	if s.text.startsLine(first.start) {
		if unit, ok := strings.CutPrefix(s.text.margin(first.start), s.text.margin(n.body)); ok {
			s.unit[unit] += s.weight
		}
	}
}
