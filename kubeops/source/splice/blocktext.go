package splice

import (
	"cmp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/textdiff"
)

// maxHeaderIndent is the most that the one digit of a header can say.
const maxHeaderIndent = 9

// header is what starts a block of text, such as |2-.
type header struct {
	// mark is | or >, and chomp is -, + or empty.
	mark, chomp string
	indent      int
	chompFirst  bool
}

func readHeader(line string) header {
	h := header{mark: line[:1]}
	for _, c := range line[1:] {
		switch {
		case c == '-' || c == '+':
			h.chomp, h.chompFirst = string(c), h.indent == 0
		case c >= '1' && c <= '9':
			h.indent = int(c - '0')
		default:
			return h
		}
	}
	return h
}

func (h header) String() string {
	switch {
	case h.indent == 0:
		return h.mark + h.chomp
	case h.chompFirst:
		return h.mark + h.chomp + strconv.Itoa(h.indent)
	}
	return h.mark + strconv.Itoa(h.indent) + h.chomp
}

// fit returns h changed only as it must be to hold s, whose lines are step columns in.
func (h header) fit(s string, step int) header {
	if first := strings.TrimLeft(s, "\n")[0]; first == ' ' || first == '\t' {
		h.indent = step
	}
	switch {
	case !strings.HasSuffix(s, "\n"):
		h.chomp = "-"
	case strings.HasSuffix(s, "\n\n"):
		h.chomp = "+"
	case h.chomp == "-":
		h.chomp = ""
	}
	return h
}

func linesOf(s string) []string { return strings.Split(strings.TrimSuffix(s, "\n"), "\n") }

// indented returns the lines of s, moved to column.
func indented(s string, column int) string {
	var out strings.Builder
	for _, line := range linesOf(s) {
		if line != "" {
			out.WriteString(spaces(column))
		}
		out.WriteString(line + "\n")
	}
	return out.String()
}

// retyped returns the body of the scalar n with s for its value. It keeps the
// lines of a string that has many, and reports false for any other, or where the
// style cannot hold s.
func (e *editor) retyped(n *node, s string) (string, bool) {
	switch {
	case !n.isBlockText():
		return e.rewrapped(n, s)
	case !manifest.FitsBlock(s + "\n"):
		return "", false
	}
	first := e.text.rest(n.body)
	old := readHeader(first)
	column := cmp.Or(n.blockIndent, max(n.indent, 0)+e.mapIndent)
	h := old.fit(s, column-max(n.indent, 0))
	if h.indent > maxHeaderIndent {
		return "", false
	}
	written := strings.TrimPrefix(string(e.text[n.body+len(first):n.end]), "\n")
	comment := first[len(old.String()):]
	if n.Style&yaml.FoldedStyle != 0 {
		if lines, ok := refolded(written, n.Value, s, h, column); ok {
			return h.String() + comment + "\n" + lines, true
		}
		h.mark, written = "|", ""
	}
	return h.String() + comment + "\n" + relined(written, s, column), true
}

// relined returns s as the lines of a | block, with no last newline. Those that
// the block has already keep their bytes, which for a blank line may be spaces.
func relined(written, s string, column int) string {
	before := strings.Split(written, "\n")
	meant := make([]string, len(before))
	for i, line := range before {
		meant[i] = line[min(column, len(line)):]
	}
	var after []string
	for _, line := range textdiff.Compare(meant, linesOf(s)) {
		switch {
		case line.New < 0:
		case line.Old >= 0:
			after = append(after, before[line.Old])
		default:
			after = append(after, strings.TrimSuffix(indented(line.Text, column), "\n"))
		}
	}
	return strings.Join(after, "\n")
}
