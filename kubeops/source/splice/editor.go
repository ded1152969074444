package splice

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

// editor copies a text from start to end, and changes it on the way.
type editor struct {
	printer
	text text
	// at is how much of text has been copied or dropped.
	at  int
	out []byte
	// kept is where, in out, the last |+ block ends with its newline, or 0.
	kept int
	anchors
}

// goal is what a node should come to say.
type goal struct {
	want   any
	path   object.Path
	schema *schema.Schema
	// lined is set inside brackets that have an entry a line.
	lined bool
}

// edited returns the text in which a document reads as want.
func (f *file) edited(document int, want any, s *schema.Schema, p printer) string {
	root := f.roots[document]
	if root == nil {
		return f.filled(document, want, p)
	}
	moving := map[*node]bool{}
	for {
		// That an anchor must move shows only at its aliases, after it was copied.
		known := len(moving)
		e := editor{printer: p, text: f.text, out: make([]byte, 0, len(f.text)), anchors: newAnchors(moving)}
		e.change(root, goal{want: want, schema: s, lined: p.json})
		if len(moving) == known {
			e.copyTo(len(f.text))
			return string(e.out)
		}
	}
}

func (e *editor) copyTo(end int) {
	if end > e.at {
		e.write(string(e.text[e.at:end]))
		e.at = end
	}
}

// write leaves out blank lines directly below a |+ block, which would take them in.
func (e *editor) write(s string) {
	if len(e.out) == e.kept-1 && s != "" {
		e.out, s = append(e.out, s[0]), s[1:]
	}
	for e.kept > 0 && len(e.out) == e.kept && text(s).isBlank(0) {
		s = s[text(s).nextLine(0):]
	}
	e.out = append(e.out, s...)
}

// endBlock notes the end of a block that was just written, and that starts with header.
func (e *editor) endBlock(header string) {
	if readHeader(header).chomp == "+" {
		e.kept = len(e.out) + len("\n")
	}
}

// leave passes n, which stays as it is.
func (e *editor) leave(n *node) {
	if last := n.last(); last.isBlockText() {
		e.copyTo(last.end)
		e.endBlock(e.text.rest(last.body))
	}
}

// put writes s in the place of text[from:to].
func (e *editor) put(from, to int, s string) {
	e.copyTo(from)
	e.write(s)
	e.at = to
}

// change makes n read as g.want.
func (e *editor) change(n *node, g goal) {
	same := object.Equal(n.content, g.want)
	switch {
	case same && !n.shares && len(e.quoted) == 0:
		e.leave(n)
		return
	case n.Kind == yaml.AliasNode:
		e.alias(n, g)
		return
	}
	anchor := e.define(n, g.want)
	switch {
	case same && len(n.entries) == 0 && anchor == n.Anchor && (!n.isBlockText() || !e.quoted[n.Value]):
		e.leave(n)
	case len(n.entries) > 0 && n.Kind == kindOf(g.want) && (same || e.staysOpen(n, g.want)):
		e.mark(n, anchor, n.tag)
		e.collection(n, g)
	default:
		e.replace(n, g, anchor, nil)
	}
}

// staysOpen reports whether the collection n can be changed entry by entry.
func (e *editor) staysOpen(n *node, want any) bool {
	if size(want) == 0 {
		return n.lined && strings.Contains(string(e.text[n.body:n.entries[len(n.entries)-1].start]), "#") && !e.json
	}
	return !n.isUnbraced()
}

func (e *editor) collection(n *node, g goal) {
	var slots []slot
	if list, ok := g.want.([]any); ok {
		slots = planItems(n, list, g)
	} else {
		slots = e.planFields(n, g)
	}
	if n.isFlow() && !n.lined {
		e.inline(n, slots)
	} else {
		e.lines(n, slots)
	}
}

// mark gives n another anchor and tag.
func (e *editor) mark(n *node, anchor, tag string) {
	if anchor == n.Anchor && tag == n.tag {
		return
	}
	marks := strings.TrimPrefix(marksOf(anchor, tag), " ")
	switch {
	case n.start == n.body:
		e.put(n.start, n.start, marks+" ")
	case marks != "":
		e.put(n.start, n.marked, marks)
	case e.text.endsLine(n.marked):
		e.put(len(strings.TrimRight(string(e.text[:n.start]), " \t")), n.marked, "")
	default:
		e.put(n.start, e.text.skipSpaces(n.marked), "")
	}
}

// marksOf spells an anchor and a tag, each after a space.
func marksOf(anchor, tag string) string {
	var marks string
	if anchor != "" {
		marks = " &" + anchor
	}
	if tag != "" {
		marks += " " + tag
	}
	return marks
}

// tagFor returns the tag of n if it suits v too.
func tagFor(n *node, v any) string {
	var suits bool
	switch v.(type) {
	case string:
		suits = n.Tag == "!!str"
	case int64:
		suits = n.Tag == "!!int" || n.Tag == "!!float"
	case float64:
		suits = n.Tag == "!!float"
	case bool:
		suits = n.Tag == "!!bool"
	case nil:
		suits = n.Tag == "!!null"
	default:
		suits = n.Kind == kindOf(v)
	}
	if !suits {
		return ""
	}
	return n.tag
}
