package manifest

import (
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/text"
)

// Kind is what a line holds after its key.
type Kind int

// The kinds of line.
const (
	Nested  Kind = iota // nothing: the value is on the lines below
	String              // a plain or quoted string
	Number              // an integer or a float
	Keyword             // true, false or null
	Empty               // {} or []
	Block               // the header or a body line of a literal block
	Comment             // the comment that guards a final block's blank lines
)

// Line is one line of a printed object.
type Line struct {
	// Text has no newline.
	Text string
	// Path is the deepest path that starts on this line, with items by index.
	// The body of a block has the path of its string.
	Path object.Path
	// Body is set inside a literal block.
	Body bool
	// Text[KeyStart:KeyEnd] is the key without its colon, and Text[ValueStart:]
	// the value. Either may be empty.
	KeyStart, KeyEnd, ValueStart int
	Kind                         Kind
}

const (
	// longestKey is how far a YAML parser looks for a key's colon, less a margin.
	longestKey = 1000
	// blockGuard ends a document whose last lines are blank lines of a string,
	// which an editor might otherwise trim or add to.
	blockGuard = "# The blank lines above are part of the text."
)

// Print returns o as one YAML document.
func Print(o object.Object) []byte { return PrintCommented(o, nil) }

// PrintCommented is Print with a comment after each field or item for which
// comment returns one. Where several start on a line, the deepest wins.
func PrintCommented(o object.Object, comment func(object.Path) string) []byte {
	var out []byte
	walk(o, func(line []byte, l Line) {
		out = append(out, line...)
		if comment != nil && !l.Body && l.Kind != Comment {
			if c := commentOn(line[:l.KeyStart], l, comment); c != "" {
				out = append(append(out, "  # "...), strings.Map(dropUnprintable, text.Safe(c))...)
			}
		}
		out = append(out, '\n')
	})
	return out
}

// commentOn asks about the line's field, and then about each item whose dash is in lead.
func commentOn(lead []byte, l Line, comment func(object.Path) string) string {
	starts := strings.Count(string(lead), "-")
	if l.KeyEnd > l.KeyStart {
		starts++
	}
	for i := range starts {
		if c := comment(slices.Clone(l.Path[:len(l.Path)-i])); c != "" {
			return c
		}
	}
	return ""
}

func dropUnprintable(r rune) rune {
	if needsEscape(r) {
		return -1
	}
	return r
}

// Lines returns the lines of Print(o).
func Lines(o object.Object) []Line {
	var lines []Line
	walk(o, func(line []byte, l Line) {
		l.Text = string(line)
		if l.Body {
			l.Path = lines[len(lines)-1].Path
		} else {
			l.Path = slices.Clip(slices.Clone(l.Path))
		}
		lines = append(lines, l)
	})
	return lines
}

// walk gives emit each line of o. The text and path are valid only during the call.
func walk(o object.Object, emit func([]byte, Line)) {
	p := printer{emit: emit}
	if len(o) == 0 {
		p.scalar(o, Line{}, 0)
	}
	p.fields(o, 0)
	if p.endsBlank {
		emit([]byte(blockGuard), Line{Kind: Comment})
	}
}

type printer struct {
	emit      func([]byte, Line)
	line      []byte
	path      object.Path
	endsBlank bool
}

func (p *printer) pad(column int) {
	for len(p.line) < column {
		p.line = append(p.line, ' ')
	}
}

func (p *printer) flush(l Line) {
	l.Path = p.path
	p.emit(p.line, l)
	p.line, p.endsBlank = p.line[:0], false
}

func (p *printer) fields(m object.Object, column int) {
	for _, key := range KeysOf(m, p.path) {
		p.path = append(p.path, object.Step{Field: key})
		l := p.key(key, column)
		switch v := m[key]; {
		case isLeaf(v):
			p.line = append(p.line, ' ')
			p.scalar(v, l, column)
		default:
			l.ValueStart = len(p.line)
			p.flush(l)
			if list, ok := v.([]any); ok {
				p.items(list, column)
			} else {
				p.collection(v, column+2)
			}
		}
		p.path = p.path[:len(p.path)-1]
	}
}

// key writes a key and its colon.
func (p *printer) key(key string, column int) Line {
	p.pad(column)
	p.line = appendString(p.line, key)
	l := Line{KeyStart: column, KeyEnd: len(p.line)}
	if l.KeyEnd-l.KeyStart > longestKey {
		p.line = slices.Insert(p.line, column, '?', ' ')
		p.flush(Line{KeyStart: column + 2, KeyEnd: len(p.line), ValueStart: len(p.line)})
		p.pad(column)
		l.KeyEnd = column
	}
	p.line = append(p.line, ':')
	return l
}

func (p *printer) items(list []any, column int) {
	for i, v := range list {
		p.path = append(p.path, object.Step{Item: true, Index: i})
		p.pad(column)
		p.line = append(p.line, "- "...)
		if isLeaf(v) {
			p.scalar(v, Line{KeyStart: len(p.line), KeyEnd: len(p.line)}, column)
		} else {
			p.collection(v, column+2)
		}
		p.path = p.path[:len(p.path)-1]
	}
}

func (p *printer) collection(v any, column int) {
	switch v := v.(type) {
	case object.Object:
		p.fields(v, column)
	case []any:
		p.items(v, column)
	}
}

func isLeaf(v any) bool {
	switch v := v.(type) {
	case object.Object:
		return len(v) == 0
	case []any:
		return len(v) == 0
	}
	return true
}

// scalar ends the line with v, whose key or dash is at column.
func (p *printer) scalar(v any, l Line, column int) {
	l.ValueStart = len(p.line)
	if s, ok := v.(string); ok && FitsBlock(s) {
		p.block(s, l, column+2)
		return
	}
	p.line, l.Kind = appendScalar(p.line, v)
	p.flush(l)
}

func (p *printer) block(s string, header Line, column int) {
	p.line = append(p.line, '|')
	if c := strings.TrimLeft(s, "\n")[0]; c == ' ' || c == '\t' {
		p.line = append(p.line, '2')
	}
	switch {
	case strings.HasSuffix(s, "\n\n"):
		p.line = append(p.line, '+')
	case !strings.HasSuffix(s, "\n"):
		p.line = append(p.line, '-')
	}
	header.Kind = Block
	p.flush(header)
	for line := range strings.SplitSeq(strings.TrimSuffix(s, "\n"), "\n") {
		if line != "" {
			p.pad(column)
		}
		start := len(p.line)
		p.line = append(p.line, line...)
		p.flush(Line{Body: true, Kind: Block, KeyStart: start, KeyEnd: start, ValueStart: start})
		p.endsBlank = strings.TrimSpace(line) == ""
	}
}
