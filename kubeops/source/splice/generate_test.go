package splice_test

import (
	"encoding/json"
	"fmt"
	"strings"

	"pgregory.net/rapid"

	"github.com/kamend/kamend/kubeops/object"
)

// span is the lines of an entry, from 0, the last included.
type span struct{ first, last int }

// author writes a file in a style drawn at random. It shares no code with the
// package, and leaves it to a parser to say what the file means.
type author struct {
	*rapid.T
	strings.Builder
	mapIndent, listIndent, dashWidth int
	// serial makes every key, value and comment differ from the others.
	serial int
	// spans holds each entry's lines by its path, and bracketed the paths of brackets.
	spans     map[string]span
	bracketed map[string]bool
	// shares allows anchors. Those of maps are in both lists.
	shares              bool
	anchors, mapAnchors []string
}

func newAuthor(t *rapid.T, shares bool) *author {
	a := &author{T: t, shares: shares}
	a.mapIndent, a.listIndent, a.dashWidth = pick(t, 2, 2, 4, 1, 3), pick(t, 0, 2, 4), pick(t, 2, 2, 4)
	return a
}

func pick[T any](t *rapid.T, choices ...T) T {
	return choices[rapid.IntRange(0, len(choices)-1).Draw(t, "")]
}

func (a *author) oneIn(n int) bool { return rapid.IntRange(1, n).Draw(a.T, "") == n }

func (a *author) line() int { return strings.Count(a.String(), "\n") }

// unique replaces each @ by a new number.
func (a *author) unique(pattern string) string {
	a.serial++
	return strings.ReplaceAll(pattern, "@", fmt.Sprint(a.serial))
}

func (a *author) put(pattern string, column int) {
	a.WriteString(strings.ReplaceAll(a.unique(pattern), "→", strings.Repeat(" ", column)))
}

func (a *author) endLine() { a.put(pick(a.T, "\n", "\n", "\n", " # c@\n", "   # é: [@\n", " \n"), 0) }

func (a *author) document() {
	a.spans, a.bracketed, a.anchors, a.mapAnchors = map[string]span{}, map[string]bool{}, nil, nil
	switch pick(a.T, "map", "map", "map", "list", "brackets") {
	case "map":
		a.fields(nil, 0, false)
	case "list":
		a.items(nil, 0, false)
	default:
		a.brackets(nil, 0, true)
		a.endLine()
	}
}

func (a *author) entry(path object.Path, column int, afterDash bool, lead string) {
	if !afterDash {
		a.put(pick(a.T, "", "", "", "\n", "→# c@\n", "# c@\n", "\n→# c@\n\n")+"→", column)
	}
	first := a.line()
	a.WriteString(lead)
	a.value(path, column)
	a.spans[path.String()] = span{first, a.line() - 1}
}

func (a *author) key() (name, spelled string) {
	name = a.unique(pick(a.T, "k@", "k@", "ключ@", "a.b/c @"))
	return name, fmt.Sprintf(pick(a.T, "%s", "%s", "%s", "'%s'", `"%s"`), name)
}

func (a *author) fields(path object.Path, column int, afterDash bool) {
	if len(a.mapAnchors) > 0 && a.oneIn(2) {
		if !afterDash {
			a.put("→", column)
		}
		one, other := pick(a.T, a.mapAnchors...), pick(a.T, a.mapAnchors...)
		a.WriteString(pick(a.T, "<<: *"+one, "<<: [*"+one+", *"+other+"]"))
		a.endLine()
		afterDash = false
	}
	for i := range pick(a.T, 1, 2, 3, 4) {
		name, spelled := a.key()
		a.entry(path.Field(name), column, afterDash && i == 0, spelled+pick(a.T, ":", ":", ":", " :"))
	}
}

func (a *author) items(path object.Path, column int, afterDash bool) {
	for i := range pick(a.T, 1, 2, 3) {
		a.entry(path.Item(i), column, afterDash && i == 0, "-")
	}
}

// value writes what follows a key or a dash at column, to the end of its last line.
func (a *author) value(path object.Path, column int) {
	if len(a.anchors) > 0 && a.oneIn(3) {
		a.WriteString(" *" + pick(a.T, a.anchors...))
		a.endLine()
		return
	}
	kind := pick(a.T, "scalar", "scalar", "map", "map", "list", "brackets", "text", "block", "empty")
	if len(path) > 3 {
		kind = "scalar"
	}
	anchored := a.shares && a.oneIn(2)
	if anchored {
		name := a.unique("a@")
		a.WriteString(" &" + name)
		defer func() {
			a.anchors = append(a.anchors, name)
			if kind == "map" {
				a.mapAnchors = append(a.mapAnchors, name)
			}
		}()
	}
	inner := column + a.mapIndent
	switch kind {
	case "map", "list":
		a.nested(path, column, kind == "list", anchored)
	case "brackets":
		a.WriteString(" ")
		a.brackets(path, column+1, true)
		a.endLine()
	case "text":
		a.put(pick(a.T, " one@ two\n→three", " 'it''s @\n\n→  two'", " \"a@\\n\\\n→\\ b c\n→d\"", "\n→below@", " # c@\n→'below@'"), inner)
		a.endLine()
	case "block":
		a.WriteString(pick(a.T, " |", " |-", " |+", " >", " >-", " !!str |", fmt.Sprintf(" |%d", a.mapIndent)))
		a.endLine()
		a.put(pick(a.T, "→l@\n", "→a: @\n→# text\n\n→  b: c\n", "→one @\n→two\n→\n→three\n", "\n→l@\n→ \n"), inner)
	case "empty":
		a.WriteString(pick(a.T, "", " {}", " []", " ~", " null", " ''"))
		a.endLine()
	default:
		a.WriteString(" " + a.scalar())
		a.endLine()
	}
}

func (a *author) nested(path object.Path, column int, isList, anchored bool) {
	write, indent := a.fields, a.mapIndent
	if isList {
		write, indent = a.items, a.listIndent
	}
	inItem := path[len(path)-1].Item
	if inItem {
		indent = a.dashWidth
	}
	afterDash := inItem && !anchored && !a.oneIn(5)
	if afterDash {
		a.put("→", indent-1)
	} else {
		a.endLine()
	}
	write(path, column+indent, afterDash)
}

func (a *author) scalar() string {
	return a.unique(pick(a.T, "v@", "v@", "@", "@.5", "0x@", "'s@'", `"d@ # \" ,"`, "'@'", "日本@", "!!str @", "a@#b", "img:@"))
}

func (a *author) brackets(path object.Path, column int, mayBreak bool) {
	a.bracketed[path.String()] = true
	isList := a.oneIn(2)
	layouts := [][3]string{{"", ", ", ""}, {" ", " , ", " "}, {"", ",", ""}}
	if mayBreak {
		layouts = append(layouts, [][3]string{
			{"\n→  ", ",\n→  ", "\n→"}, {" # c@\n→  ", ", # c@\n→  # c@\n→  ", ",\n→"},
			{"", ", # c@\n→ ", ""}, {" ", "\n→, ", " # c@\n→"},
		}...)
	}
	layout := pick(a.T, layouts...)
	open, end := "{", "}"
	if isList {
		open, end = "[", "]"
	}
	a.put(open+layout[0], column)
	for i := range pick(a.T, 1, 2, 3, 4) {
		if i > 0 {
			a.put(layout[1], column)
		}
		first, at := a.line(), path.Item(i)
		if !isList {
			name, spelled := a.key()
			at = path.Field(name)
			a.WriteString(spelled + ": ")
		}
		switch {
		case len(a.anchors) > 0 && a.oneIn(3):
			a.WriteString("*" + pick(a.T, a.anchors...) + " ")
		case len(path) < 3 && a.oneIn(4):
			a.brackets(at, column+2, strings.Contains(layout[1], "\n"))
		default:
			a.WriteString(a.scalar())
		}
		a.spans[at.String()] = span{first, a.line()}
	}
	a.put(layout[2]+end, column)
}

var anyString = rapid.OneOf(
	rapid.SampledFrom([]string{"", "word", "yes", "No", "1e3", "0o17", "010", "1:30", "~", "<<", "2001-01-01", "1.0", "=", "a: b", "- a"}),
	rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
		"\n", "\n", "\n", " ", " ", "\t", "one", "two", "three", "#", ":", ",", "'", `"`, `\`, "---", "é", "\r", "{", "*", "?", "\u2028",
	}), 1, 7), func(s []string) string { return strings.Join(s, "") }),
)

func anyValue(t *rapid.T, depth int) any {
	switch kind := pick(t, "string", "string", "other", "map", "list"); {
	case kind == "string" || depth == 0:
		return anyString.Draw(t, "")
	case kind == "map":
		m := object.Object{}
		for range pick(t, 0, 1, 2) {
			m[anyKey(t)] = anyValue(t, depth-1)
		}
		return m
	case kind == "list":
		list := []any{}
		for range pick(t, 0, 1, 2) {
			list = append(list, anyValue(t, depth-1))
		}
		return list
	}
	return pick[any](t, nil, true, false, int64(-7), int64(1<<53+1), -0.25, 1e-9)
}

func anyKey(t *rapid.T) string { return pick(t, "name", "new", "other", anyString.Draw(t, "")) }

func anyJSON(t *rapid.T) string {
	v := object.Object{"a": anyValue(t, 3), "b": []any{anyValue(t, 2), anyValue(t, 2)}}
	text, _ := json.Marshal(v)
	if unit := pick(t, "", "  ", "\t", "    "); unit != "" {
		text, _ = json.MarshalIndent(v, "", unit)
	}
	return string(text)
}
