package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// parseJSON reads a run of JSON values into the nodes that YAML would give.
func parseJSON(p piece) ([]*yaml.Node, *Error) {
	r := jsonReader{Decoder: json.NewDecoder(bytes.NewReader(p.text)), text: p.text, line: p.line}
	r.UseNumber()
	var roots []*yaml.Node
	for {
		rest := piece{p.text[r.offset:], r.line}
		if len(rest.body().text) == 0 {
			return roots, nil
		}
		if len(roots) == maxDocuments {
			return nil, tooManyDocuments(r.line)
		}
		root, err := r.value(0)
		if limit, ok := errors.AsType[*Error](err); ok {
			return nil, limit
		}
		if err != nil {
			return nil, jsonFault(rest)
		}
		roots = append(roots, root)
	}
}

type jsonReader struct {
	*json.Decoder
	text []byte
	// offset and line are where the last token ended.
	offset, line int
}

func (r *jsonReader) next() (json.Token, error) {
	token, err := r.Token()
	end := int(r.InputOffset())
	r.line += bytes.Count(r.text[r.offset:end], []byte("\n"))
	r.offset = end
	return token, err
}

func (r *jsonReader) value(depth int) (*yaml.Node, error) {
	token, err := r.next()
	if err != nil {
		return nil, err
	}
	switch token := token.(type) {
	case string:
		return stringNode(token, r.line), nil
	case json.Delim:
		return r.collection(token, depth)
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Line: r.line}, nil
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(token), Line: r.line}, nil
	}
}

func (r *jsonReader) collection(open json.Delim, depth int) (*yaml.Node, error) {
	if depth > MaxDepth {
		return nil, tooDeep(r.line)
	}
	n := &yaml.Node{Kind: yaml.SequenceNode, Line: r.line}
	if open == '{' {
		n.Kind = yaml.MappingNode
	}
	for r.More() {
		c, err := r.value(depth + 1)
		if err != nil {
			return nil, err
		}
		n.Content = append(n.Content, c)
	}
	_, err := r.next()
	return n, err
}

// jsonFault explains why p does not start with a JSON value. The decoder's own
// message quotes the text, and its offset is exact only in Unmarshal.
func jsonFault(p piece) *Error {
	p.text = bytes.TrimRight(p.text, " \t\n")
	syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(p.text, new(json.RawMessage)))
	if !ok {
		return fault(p.line, "this is not valid JSON")
	}
	at := max(int(syntax.Offset)-1, 0)
	switch said := syntax.Error(); {
	case strings.Contains(said, "end of JSON"):
		return fault(p.lineAt(at), "the JSON ends before every { and [ is closed")
	case strings.Contains(said, "after object key:value"), strings.Contains(said, "after array element"):
		previous := len(bytes.TrimRight(p.text[:at], " \t\n"))
		return fault(p.lineAt(previous), "a comma or a closing bracket is missing in the JSON")
	case strings.Contains(said, "after object key"):
		return fault(p.lineAt(at), "a colon is missing after a key in the JSON")
	case strings.Contains(said, "escape"):
		return fault(p.lineAt(at), `a JSON string has an unknown escape; write a backslash as \\`)
	case strings.Contains(said, "in string"):
		return fault(p.lineAt(at), "a JSON string is not closed, or holds a raw control character")
	}
	return fault(p.lineAt(at), "this is not valid JSON: a quoted key or a value should be here")
}
