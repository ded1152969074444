package manifest

import (
	"bytes"
	"errors"
	"io"
	"sort"

	"go.yaml.in/yaml/v3"
)

func parseYAML(p piece) ([]*yaml.Node, *Error) {
	if i := bytes.IndexFunc(p.text, isForbidden); i >= 0 {
		return nil, fault(p.lineAt(i), `a raw control character is not allowed; write it as an escape such as \x1b, in double quotes`)
	}
	roots, read, err := readYAML(p.text)
	if err != nil {
		return nil, explainPasted(p, locate(p, read, err))
	}
	breaks := oddBreaks(p.text)
	for _, root := range roots {
		renumber(root, p.line, breaks)
	}
	return roots, nil
}

func isForbidden(r rune) bool {
	return r < ' ' && r != '\t' && r != '\n' || r >= 0x7f && r < 0xa0 && r != 0x85 || r == 0xfffe || r == 0xffff
}

// firstLine is the parser's number for the first line of a text. It is given a
// blank line ahead, as it words an error differently on its own first line.
const firstLine = 2

// readYAML returns the documents in text, and how many bytes the parser took.
func readYAML(text []byte) (roots []*yaml.Node, read int, err error) {
	in := lineReader{text: text}
	dec := yaml.NewDecoder(io.MultiReader(bytes.NewReader([]byte("\n")), &in))
	for {
		var doc yaml.Node
		switch err := dec.Decode(&doc); {
		case errors.Is(err, io.EOF):
			return roots, in.read, nil
		case err != nil:
			return nil, in.read, err
		case len(roots) > 0:
			return nil, in.read, errors.New("did not find expected <document start>")
		}
		roots = append(roots, doc.Content...)
	}
}

// lineReader gives out a line at a time, so that read says where a parser stopped.
type lineReader struct {
	text []byte
	read int
}

func (r *lineReader) Read(b []byte) (int, error) {
	next := r.text[r.read:min(r.read+len(b), len(r.text))]
	if len(next) == 0 {
		return 0, io.EOF
	}
	if i := bytes.IndexByte(next, '\n'); i >= 0 {
		next = next[:i+1]
	}
	r.read += len(next)
	return copy(b, next), nil
}

// oddBreaks returns the parser's numbers for the lines that follow a Unicode
// line separator, which it counts and an editor does not.
func oddBreaks(text []byte) []int {
	var lines []int
	line := firstLine
	for _, r := range string(text) {
		switch r {
		case '\n':
			line++
		case 0x85, 0x2028, 0x2029:
			line++
			lines = append(lines, line)
		}
	}
	return lines
}

func renumber(n *yaml.Node, first int, breaks []int) {
	n.Line += first - firstLine - sort.SearchInts(breaks, n.Line+1)
	for _, c := range n.Content {
		renumber(c, first, breaks)
	}
}
