package splice

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kamend/kamend/kubeops/manifest"
)

// scanner finds where each value starts and ends, which the parser does not
// tell. It decides nothing: the parser's nodes say what comes next.
type scanner struct {
	text    text
	at      int
	json    bool
	anchors map[string]*node
	// lost is set once the text is not what the nodes promise.
	lost bool
}

func (s *scanner) document(root *yaml.Node) *node {
	s.anchors = map[string]*node{}
	if s.text.isMarker(s.at, "---") {
		s.at += len("---")
	}
	s.at = s.next()
	return s.node(root, place{lead: s.at, indent: -1})
}

// next returns where the next token starts.
func (s *scanner) next() int {
	at := s.at
	for at < len(s.text) {
		switch c := s.text[at]; {
		case c == '#':
			at = s.text.nextLine(at)
		case isSpace(c):
			at++
		default:
			return at
		}
	}
	return at
}

// accept passes the next token if it starts with mark.
func (s *scanner) accept(mark string) bool {
	at := s.next()
	if !s.text.has(at, mark) {
		return false
	}
	s.at = at + len(mark)
	return true
}

func (s *scanner) expect(mark string) { s.lost = s.lost || !s.accept(mark) }

func (s *scanner) node(y *yaml.Node, p place) *node {
	n := &node{Node: y, place: p, shares: y.Anchor != ""}
	if s.lost {
		return n
	}
	if s.json && n.isCollection() {
		y.Style = yaml.FlowStyle
	}
	if s.json && y.Kind == yaml.ScalarNode && y.Style == 0 && y.Value == "" {
		y.Value = "null"
	}
	empty := y.Kind == yaml.ScalarNode && y.Value == "" && y.Style&^yaml.TaggedStyle == 0
	s.marks(n, empty)
	if y.Anchor != "" {
		s.anchors[y.Anchor] = n
	}
	switch {
	case y.Kind == yaml.AliasNode:
		s.expect("*" + y.Value)
		n.target, n.shares = s.anchors[y.Value], true
		n.content, n.target.lastAlias = n.target.content, n
	case n.isCollection():
		s.collection(n)
		n.content = n.gather()
	default:
		s.scalar(n)
		n.content = manifest.ScalarValue(y)
	}
	n.end = s.at
	return n
}

// marks passes the anchor and the tag of n, and stops at its body.
func (s *scanner) marks(n *node, empty bool) {
	first := s.next()
	n.marked = s.at
	anchored := n.Anchor != ""
	// The parser does not report a bare !.
	tagged := n.Style&yaml.TaggedStyle != 0 || n.Kind == yaml.ScalarNode && !empty
	for range 2 {
		switch at := s.next(); {
		case anchored && s.accept("&"+n.Anchor):
			anchored = false
		case tagged && s.accept("!"):
			s.at = at + strings.IndexAny(string(s.text[at:]), " \t\n")
			n.tag, tagged = string(s.text[at:s.at]), false
		}
	}
	n.start = first
	if empty && s.at == n.marked {
		n.start = s.at
	}
	n.marked = s.at
	if !empty {
		s.at = s.next()
	}
	n.body = s.at
}

func (s *scanner) collection(n *node) {
	open, end := "[", "]"
	step := 1
	if n.Kind == yaml.MappingNode {
		open, end, step = "{", "}", 2
	}
	braced := n.isFlow() && s.accept(open)
	lined := len(n.Content) > 0
	inside := place{indent: n.indent, inFlow: n.isFlow(), inItem: step == 1}
	n.entries = make([]entry, 0, len(n.Content)/step)
	for i := 0; i < len(n.Content) && !s.lost; i += step {
		e := entry{start: s.next()}
		switch {
		case n.isFlow():
		case i == 0:
			inside.indent = s.text.column(e.start)
		case !s.text.startsLine(e.start):
			// The parser also ends a line at a Unicode separator.
			s.lost = true
		}
		switch {
		case n.Kind == yaml.MappingNode:
			e.key = s.key(n.Content[i], inside)
			inside.noColon = !s.accept(":")
			n.shares = n.shares || e.key.shares
		case n.isFlow():
			s.at = e.start
		default:
			s.expect("-")
		}
		inside.lead = s.at
		e.value = s.node(n.Content[i+step-1], inside)
		n.entries, n.shares = append(n.entries, e), n.shares || e.value.shares
		if braced {
			strayComma := s.accept(",") && s.text.spansLines(e.value.end, s.at)
			lined = lined && !strayComma && s.text.startsLine(e.start) && s.text.endsLine(s.at)
		}
	}
	if braced {
		s.expect(end)
		n.lined = lined && s.text.startsLine(s.at-1)
	}
}

func (s *scanner) key(y *yaml.Node, p place) *node {
	if at := s.next(); s.text.has(at, "?") && (p.inFlow || isSpace(s.text[at+1])) {
		s.at = at + 1
	}
	return s.node(y, p)
}

func (s *scanner) scalar(n *node) {
	switch mark := n.quoteMark(); {
	case mark != 0:
		s.quoted(mark)
	case n.isBlockText():
		s.block(n)
	default:
		s.plain(n.Value)
	}
}

func (s *scanner) quoted(mark byte) {
	s.expect(string(mark))
	for ; s.at < len(s.text); s.at++ {
		switch c := s.text[s.at]; {
		case mark == '"' && c == '\\', mark == '\'' && s.text.has(s.at, "''"):
			s.at++
		case c == mark:
			s.at++
			return
		}
	}
	s.lost = true
}

// plain passes a bare scalar, whose words are those of its value.
func (s *scanner) plain(value string) {
	if s.text.has(s.at, value) && !strings.Contains(value, "\n") {
		s.at += len(value)
		return
	}
	for _, word := range gap.Split(value, -1) {
		s.at = len(s.text) - len(strings.TrimLeft(string(s.text[s.at:]), " \t\n"))
		if !s.text.has(s.at, word) {
			s.lost = true
			return
		}
		s.at += len(word)
	}
}

// block passes a | or > block. Blank lines at its end are part of it only after a +.
func (s *scanner) block(n *node) {
	h := readHeader(s.text.rest(s.at))
	if h.indent > 0 {
		n.blockIndent = max(n.indent, 0) + h.indent
	}
	s.at = s.text.lineEnd(s.at)
	for at := s.at + 1; at < len(s.text); at = s.text.nextLine(at) {
		line := s.text.rest(at)
		depth := len(line) - len(strings.TrimLeft(line, " "))
		blank := depth == len(line)
		if !blank && n.blockIndent == 0 && depth > max(n.indent, 0) {
			n.blockIndent = depth
		}
		switch {
		case !blank && (n.blockIndent == 0 || depth < n.blockIndent):
			return
		case h.chomp == "+", n.blockIndent > 0 && len(line) > n.blockIndent:
			s.at = at + len(line)
		}
	}
}
