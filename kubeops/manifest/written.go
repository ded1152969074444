package manifest

import (
	"bytes"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/kamend/kamend/kubeops/schema"
)

// Written is one document of any content, for those who change a file's text.
type Written struct {
	// Content is what kubectl reads, with no schema.
	Content any
	// Root is the document as it is written, aliases and merge keys included.
	// It is nil if there is nothing but comments.
	Root *yaml.Node
	// Start and End bound the text from the document's marker to the next. The
	// values of a JSON stream share them.
	Start, End int
	// Line is where the content starts, or else the document.
	Line int
	JSON bool
}

// ParseWritten returns data as [Normalize] does, and its documents, empty ones too.
// There is at least one. Its errors are of type [*Error].
func ParseWritten(name string, data []byte) ([]byte, []Written, error) {
	text, err := normalize(data)
	if err != nil {
		return nil, nil, err.in(name)
	}
	var documents []Written
	x := expander{anchors: map[*yaml.Node]extent{}}
	for p := range pieces(text) {
		// A piece is a slice of text, so what it has room for tells where it starts.
		found, err := x.documents(p, cap(text)-cap(p.text))
		if err != nil {
			return nil, nil, err.in(name)
		}
		documents = append(documents, found...)
	}
	if len(documents) == 0 {
		documents = []Written{{End: len(text), Line: 1}}
	}
	return text, documents, nil
}

func (x *expander) documents(p piece, start int) ([]Written, *Error) {
	if err := x.admit(p); err != nil {
		return nil, err
	}
	roots, err := p.parseAny()
	if err != nil {
		return nil, err
	}
	documents := make([]Written, len(roots))
	for i, root := range roots {
		// Only the YAML parser counts columns.
		s := Written{Start: start, End: start + len(p.text), Line: p.line, JSON: root.Column == 0}
		if s.JSON || !isNull(root) || root.Value != "" || root.Anchor != "" {
			s.Root, s.Line = copyNode(root), root.Line
		}
		nameKeys(root)
		if _, err := x.expand(root, 0); err != nil {
			return nil, err
		}
		if s.Content, err = decode(root, nil, nil); err != nil {
			return nil, err
		}
		documents[i] = s
	}
	return documents, nil
}

// parseAny is parse for a document that may be a JSON list.
func (p piece) parseAny() ([]*yaml.Node, *Error) {
	if body := p.body(); bytes.HasPrefix(body.text, []byte("[")) {
		roots, err := parseJSON(body)
		if err == nil || err.Limit {
			return roots, err
		}
	}
	return p.parse()
}

func copyNode(n *yaml.Node) *yaml.Node {
	c := *n
	c.Content = make([]*yaml.Node, len(n.Content))
	for i, child := range n.Content {
		c.Content[i] = copyNode(child)
	}
	return &c
}

// nameKeys gives each key under n the name that kubectl reads.
func nameKeys(n *yaml.Node) {
	for i, c := range n.Content {
		nameKeys(c)
		if n.Kind == yaml.MappingNode && i%2 == 0 && c.Kind == yaml.ScalarNode {
			c.Value = KeyName(c)
		}
	}
}

// KeyName returns what kubectl reads a key of a [Written] as: a bare on is "true".
func KeyName(n *yaml.Node) string {
	if n.Style != 0 {
		return n.Value
	}
	switch v := ScalarValue(n).(type) {
	case bool, int64:
		return Scalar(v)
	case float64:
		return strconv.FormatFloat(v, 'g', -1, 32)
	}
	return n.Value
}

// ScalarValue returns what kubectl reads a scalar of a [Written] as.
func ScalarValue(n *yaml.Node) any {
	v, _ := scalarValue(n, schema.Any) // ParseWritten has refused a faulty one that counts
	return v
}
