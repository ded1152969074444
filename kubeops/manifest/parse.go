package manifest

import (
	"bytes"
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Parse returns the objects in a YAML or JSON file. It skips empty documents
// and replaces a List by its items. Its errors are of type [*Error].
func Parse(name string, data []byte) ([]*Document, error) {
	docs, err := parse(data)
	if err != nil {
		return nil, err.in(name)
	}
	for _, d := range docs {
		d.File = name
	}
	return docs, nil
}

func parse(data []byte) ([]*Document, *Error) {
	data, err := normalize(data)
	if err != nil {
		return nil, err
	}
	var docs []*Document
	x := expander{anchors: map[*yaml.Node]extent{}}
	for p := range pieces(data) {
		if err := x.admit(p); err != nil {
			return nil, err
		}
		roots, err := p.parse()
		if err != nil {
			return nil, err
		}
		for _, root := range roots {
			if _, err := x.expand(root, 0); err != nil {
				return nil, err
			}
			if isNull(root) {
				continue
			}
			if docs, err = appendObjects(docs, root); err != nil {
				return nil, err
			}
		}
	}
	return docs, nil
}

// piece is the text from one document marker to the next. Parsing pieces one
// by one bounds the memory that a file can claim before it is refused.
type piece struct {
	text []byte
	line int
}

func pieces(data []byte) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		start, first, end, number := 0, 1, 0, 1
		for line := range bytes.Lines(data) {
			version := bytes.HasPrefix(line, []byte("%YAML "))
			if version || isMarker(line) {
				if end > start && !yield(piece{data[start:end], first}) {
					return
				}
				start, first = end, number
			}
			end, number = end+len(line), number+1
			if version {
				start, first = end, number
			}
		}
		if end > start {
			yield(piece{data[start:end], first})
		}
	}
}

func isMarker(line []byte) bool {
	return len(line) > 3 && string(line[:3]) == "---" && isBlank(line[3])
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\n' }

// mostValues bounds from above the nodes and comments that parsing text can
// make: each is announced by punctuation.
func mostValues(text []byte) int {
	n := 1
	for i, c := range text {
		switch c {
		case ':', '?', ',', '{', '#':
			n += 2
		case '[':
			n++
		case '-':
			// Some of YAML's line breaks are not ASCII. Text ends in a newline.
			if next := text[i+1]; isBlank(next) || next >= 0x80 {
				n++
			}
		}
	}
	return n
}

// parse reads JSON as JSON, some of which YAML refuses, and all else as YAML.
func (p piece) parse() ([]*yaml.Node, *Error) {
	body := p.body()
	if !bytes.HasPrefix(body.text, []byte("{")) {
		return parseYAML(p)
	}
	roots, jsonErr := parseJSON(body)
	if jsonErr == nil || jsonErr.Limit {
		return roots, jsonErr
	}
	roots, err := parseYAML(p)
	if err != nil && bytes.HasPrefix(bytes.TrimSpace(body.text[1:]), []byte(`"`)) {
		return nil, jsonErr
	}
	return roots, err
}

// body returns p without its marker and leading comments.
func (p piece) body() piece {
	rest := p.text
	if isMarker(rest) {
		rest = rest[3:]
	}
	for {
		if rest = bytes.TrimLeft(rest, " \t\n"); !bytes.HasPrefix(rest, []byte("#")) {
			return piece{rest, p.lineAt(len(p.text) - len(rest))}
		}
		_, rest, _ = bytes.Cut(rest, []byte("\n"))
	}
}

func (p piece) lineAt(offset int) int { return p.line + bytes.Count(p.text[:offset], []byte("\n")) }

func isNull(n *yaml.Node) bool {
	if n.Kind != yaml.ScalarNode || n.Style != 0 {
		return false
	}
	v, typed := resolve(n.Value)
	return typed && v == nil
}

// appendObjects adds the object n, or its items if it is a List.
func appendObjects(docs []*Document, n *yaml.Node) ([]*Document, *Error) {
	if n.Kind != yaml.MappingNode {
		return nil, fault(n.Line, "this is not a Kubernetes object, which is a map with apiVersion and kind")
	}
	d := &Document{root: n}
	ref := d.Ref()
	switch {
	case ref.APIVersion == "" && ref.Kind == "":
		return nil, fault(n.Line, "the document has no apiVersion and no kind")
	case ref.Kind == "":
		return nil, fault(n.Line, "the document has no kind")
	case ref.APIVersion == "":
		return nil, fault(n.Line, "the document has no apiVersion")
	}
	// A custom kind such as AllowList is an object: it has a name.
	itemKind, list := strings.CutSuffix(ref.Kind, "List")
	key, items := entry(n, "items")
	switch {
	case !list, itemKind != "" && (items == nil || ref.Name != ""):
		return append(docs, d), nil
	case items == nil || isNull(items):
		return docs, nil
	case items.Kind != yaml.SequenceNode:
		return nil, fault(key.Line, "the items of a List must be a list")
	}
	for _, item := range items.Content {
		if itemKind != "" && item.Kind == yaml.MappingNode {
			inherit(item, "apiVersion", ref.APIVersion)
			inherit(item, "kind", itemKind)
		}
		var err *Error
		if docs, err = appendObjects(docs, item); err != nil {
			return nil, err
		}
	}
	return docs, nil
}

func inherit(n *yaml.Node, key, value string) {
	if child(n, key) == nil {
		n.Content = append(slices.Clip(n.Content), stringNode(key, n.Line), stringNode(value, n.Line))
	}
}

func stringNode(s string, line int) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: s, Line: line}
}
