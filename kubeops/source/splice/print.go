package splice

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
)

// printer writes new values in a file's style.
type printer struct {
	style
	// quoted are the strings that must not be written as blocks.
	quoted map[string]bool
}

// fresh is a value to print.
type fresh struct {
	value any
	path  object.Path
	// like is a value of the file whose quotes, brackets and order of keys to follow, or nil.
	like *node
}

// part is a field or an item to print.
type part struct {
	fresh
	// name is the field's key, and likeKey a key of the file to write it like.
	name    string
	likeKey *node
	isItem  bool
}

// parts returns the fields or items of v in the order in which they are written.
func (v fresh) parts() []part {
	var parts []part
	switch value := v.value.(type) {
	case []any:
		for i, item := range value {
			parts = append(parts, v.item(i, item))
		}
	case object.Object:
		parts = v.fields(manifest.KeysOf(value, v.path))
	}
	return parts
}

// item returns a new item of the list v, to be written like the one before it.
func (v fresh) item(i int, value any) part {
	p := part{fresh: fresh{value: value, path: v.path.Item(i)}, isItem: true}
	if v.like != nil && len(v.like.entries) > 0 && v.like.entries[0].key == nil {
		p.like = v.like.entries[min(max(i-1, 0), len(v.like.entries)-1)].value.aliased()
	}
	return p
}

// fields returns some fields of the map v. Those that v.like has take its order.
func (v fresh) fields(names []string) []part {
	m, _ := v.value.(object.Object)
	var likeKey, likeValue *node
	known := map[string]entry{}
	if v.like != nil && len(v.like.entries) > 0 && v.like.entries[0].key != nil {
		for _, e := range v.like.entries {
			known[e.name()] = e
		}
		likeKey = quotedAlike(v.like.entries, func(e entry) *node { return e.key })
		likeValue = quotedAlike(v.like.entries, func(e entry) *node { return e.value })
	}
	ordered := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return known[name].key == nil })
	slices.SortFunc(ordered, func(a, b string) int { return known[a].start - known[b].start })
	parts := make([]part, len(names))
	for i, name := range names {
		p := part{fresh: fresh{like: likeValue}, name: name, likeKey: likeKey}
		if known[name].key != nil {
			p.name, ordered = ordered[0], ordered[1:]
			p.likeKey, p.like = known[p.name].key, known[p.name].value.aliased()
		}
		p.value, p.path = m[p.name], v.path.Field(p.name)
		parts[i] = p
	}
	return parts
}

// quotedAlike returns a string that is quoted by choice, if no string beside it is bare.
func quotedAlike(entries []entry, pick func(entry) *node) *node {
	var found *node
	for _, e := range entries {
		n := pick(e)
		_, isString := n.content.(string)
		switch {
		case chosenMark(n) != 0:
			found = n
		case isString && n.Style == 0:
			return nil
		}
	}
	return found
}

// markLike returns the quote mark for v in the manner of like, or 0.
func markLike(like *node, v any) byte {
	if s, ok := v.(string); ok && like != nil && like.Value == s {
		return like.quoteMark()
	}
	return chosenMark(like)
}

// chosenMark returns the quote mark of a string that could do without, or 0.
func chosenMark(n *node) byte {
	if n == nil || n.quoteMark() == 0 || !canBeBare(n.Value, n.inFlow) {
		return 0
	}
	return n.quoteMark()
}

func canBeBare(s string, inFlow bool) bool {
	return manifest.Scalar(s) == s && (!inFlow || !strings.ContainsAny(s, ",[]{}?"))
}

// scalar returns a value with no entries on one line. A string gets mark if
// that is not 0, and else the file's mark if it needs one.
func (p printer) scalar(v any, mark byte, inFlow bool) string {
	s, isString := v.(string)
	switch {
	case !isString:
		return manifest.Scalar(v)
	case p.json:
		var out strings.Builder
		encoder := json.NewEncoder(&out)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(s) // any string can be encoded
		return strings.TrimSuffix(out.String(), "\n")
	case mark != 0:
		return manifest.Quote(s, mark)
	case canBeBare(s, inFlow):
		return s
	case strings.ContainsAny(s, `"\`):
		return manifest.Quote(s, '\'')
	case strings.Contains(s, "'"):
		return manifest.Quote(s, '"')
	}
	return manifest.Quote(s, p.quote)
}

// isBlockText reports whether v is a string to write after a |.
func (p printer) isBlockText(v any) bool {
	s, ok := v.(string)
	return ok && manifest.FitsBlock(s) && !p.quoted[s]
}

// takesLines reports whether v is written with lines of its own outside brackets.
func (p printer) takesLines(v fresh) bool {
	likeFlow := v.like != nil && v.like.isFlow() && len(v.like.entries) > 0 && v.like.Kind == kindOf(v.value)
	return size(v.value) > 0 && !likeFlow || p.isBlockText(v.value)
}

// block returns what follows the key or dash of at: the rest of that line, and
// the lines below it. A marked item has an anchor or a tag, and so starts below.
func (p printer) block(v fresh, at place, marked bool) (head, below string) {
	s, isString := v.value.(string)
	switch {
	case !p.takesLines(v) && size(v.value) > 0:
		return " " + p.flow(v, "", false), ""
	case !p.takesLines(v):
		return " " + p.scalar(v.value, markLike(v.like, v.value), false), ""
	case isString:
		step := min(p.mapIndent, maxHeaderIndent)
		if at.inItem {
			step = min(p.dashWidth, maxHeaderIndent)
		}
		return " " + header{mark: "|"}.fit(s, step).String(), indented(s, max(at.indent, 0)+step)
	case at.indent < 0:
		return "", p.entries(v.parts(), 0)
	case at.inItem && !marked:
		head, below, _ = strings.Cut(p.entries(v.parts(), at.indent+p.dashWidth)[at.indent+1:], "\n")
		return head, below
	case at.inItem:
		return "", p.entries(v.parts(), at.indent+p.dashWidth)
	}
	if _, isList := v.value.([]any); isList {
		return "", p.entries(v.parts(), at.indent+p.listIndent)
	}
	return "", p.entries(v.parts(), at.indent+p.mapIndent)
}

// entries returns the lines of fields or items that start at column.
func (p printer) entries(parts []part, column int) string {
	// A parser looks no further than 1024 characters for the colon of a key.
	const longestKey = 1000
	var out strings.Builder
	for _, e := range parts {
		lead := "-"
		if !e.isItem {
			lead = p.scalar(e.name, chosenMark(e.likeKey), false)
			if len(lead) > longestKey {
				lead = "? " + lead + "\n" + spaces(column)
			}
			lead += ":"
		}
		head, below := p.block(e.fresh, place{indent: column, inItem: e.isItem}, false)
		out.WriteString(spaces(column) + lead + head + "\n" + below)
	}
	return out.String()
}

// flow returns v between brackets: on one line, or else with an entry a line,
// where margin is that of the line on which v starts.
func (p printer) flow(v fresh, margin string, lined bool) string {
	if size(v.value) == 0 {
		return p.scalar(v.value, markLike(v.like, v.value), true)
	}
	if v.like != nil && len(v.like.entries) > 0 {
		lined = lined && v.like.lined
	}
	open, end, pad := "{", "}", p.pad
	if _, isList := v.value.([]any); isList {
		open, end, pad = "[", "]", ""
	}
	var entries []string
	for _, e := range v.parts() {
		entries = append(entries, p.flowEntry(e, margin+p.unit, lined))
	}
	if lined {
		line := "\n" + margin + p.unit
		return open + line + strings.Join(entries, ","+line) + "\n" + margin + end
	}
	return open + pad + strings.Join(entries, p.comma) + pad + end
}

func (p printer) flowEntry(e part, margin string, lined bool) string {
	value := p.flow(e.fresh, margin, lined)
	if e.isItem {
		return value
	}
	return p.scalar(e.name, chosenMark(e.likeKey), true) + p.colon + value
}

// document returns the lines of a whole document.
func (p printer) document(v any, lined bool) string {
	if p.json {
		return p.flow(fresh{value: v}, "", lined) + "\n"
	}
	head, below := p.block(fresh{value: v}, place{indent: -1}, false)
	if head == "" {
		return below
	}
	return head[1:] + "\n" + below
}
