package manifest

import (
	"cmp"

	"go.yaml.in/yaml/v3"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

// Document is one object of a file, parsed but not yet given its types.
type Document struct {
	File string
	// root is a map with no aliases or merge keys left under it.
	root   *yaml.Node
	lookup lookup
}

// Ref returns the identity that the document spells, each part as it was typed.
func (d *Document) Ref() object.Ref {
	metadata := child(d.root, "metadata")
	return object.Ref{
		APIVersion: textOf(child(d.root, "apiVersion")),
		Kind:       textOf(child(d.root, "kind")),
		Namespace:  textOf(child(metadata, "namespace")),
		Name:       textOf(child(metadata, "name")),
	}
}

// Start returns the document's first line.
func (d *Document) Start() int { return d.root.Line }

// Line returns the line of the key or item at path, or else that of its
// nearest ancestor in the document.
func (d *Document) Line(path object.Path) int {
	_, line := d.find(path)
	return line
}

// TextStart returns the line on which the text at path starts, if that is written
// line for line, after a |. Otherwise it returns 0.
func (d *Document) TextStart(path object.Path) int {
	if n, _ := d.find(path); n.Style&yaml.LiteralStyle != 0 {
		return n.Line + 1
	}
	return 0
}

// Has reports whether the document spells the field at path, which names no list item.
func (d *Document) Has(path object.Path) bool {
	n := d.root
	for _, step := range path {
		n = child(n, step.Field)
	}
	return n != nil
}

// Comment returns the comment that follows a bare scalar at path, or "". The
// user may have meant it as part of the value.
func (d *Document) Comment(path object.Path) string {
	if n, _ := d.find(path); n.Kind == yaml.ScalarNode && n.Style == 0 {
		return n.LineComment
	}
	return ""
}

func (d *Document) find(path object.Path) (n *yaml.Node, line int) {
	n, line = d.root, d.Start()
	for _, step := range path {
		start, value := d.lookup.entry(n, step.Field)
		if step.Item {
			value = d.lookup.item(n, step)
			start = value
		}
		if value == nil {
			break
		}
		n, line = value, start.Line
	}
	return n, line
}

// Decode returns the object that kubectl would read, with these differences.
// A key is always the text that was typed. So is a bare scalar other than null
// where s wants a string, and in names, labels and annotations of any kind; and
// so is a quantity with more digits than a number keeps. An unknown tag on a
// scalar is an error. If s is nil, a built-in kind is read by its Go type.
func (d *Document) Decode(s *schema.Schema) (object.Object, error) {
	if s == nil {
		s = schema.BuiltIn(d.Ref().GVK())
	}
	o, err := decodeMap(d.root, s, everyObject)
	if err != nil {
		return nil, err.in(d.File)
	}
	return o, nil
}

// everyObject describes the strings that objects of all kinds have.
var everyObject = func() *schema.Schema {
	word := &schema.Schema{Type: schema.String}
	words := &schema.Schema{Type: schema.Object, Values: word}
	return &schema.Schema{Properties: map[string]*schema.Schema{
		"apiVersion": word, "kind": word,
		"metadata": {Properties: map[string]*schema.Schema{
			"name": word, "generateName": word, "namespace": word, "resourceVersion": word, "uid": word,
			"labels": words, "annotations": words,
		}},
	}}
}()

// decode follows the kind's schema s and everyObject's side by side.
func decode(n *yaml.Node, s, common *schema.Schema) (any, *Error) {
	switch n.Kind {
	case yaml.MappingNode:
		return decodeMap(n, s, common)
	case yaml.SequenceNode:
		list := make([]any, len(n.Content))
		for i, c := range n.Content {
			var err *Error
			if list[i], err = decode(c, s.Item(), nil); err != nil {
				return nil, err
			}
		}
		return list, nil
	default:
		if known := cmp.Or(common, s); known != nil {
			return scalarValue(n, known.Type)
		}
		return scalarValue(n, schema.Any)
	}
}

func decodeMap(n *yaml.Node, s, common *schema.Schema) (object.Object, *Error) {
	m := make(object.Object, len(n.Content)/2)
	for i := 0; i < len(n.Content); i += 2 {
		key := n.Content[i].Value
		v, err := decode(n.Content[i+1], s.Field(key), common.Field(key))
		if err != nil {
			return nil, err
		}
		if v == nil && n.Content[i+1].Value == "" && (holdsText(s, key) || holdsText(common, key)) {
			v = ""
		}
		m[key] = v
	}
	return m, nil
}

// holdsText reports whether key is an entry of a map of strings. There "KEY:" is
// an empty value, as the server stores it, and only a spelled-out null removes.
func holdsText(s *schema.Schema, key string) bool {
	return s != nil && s.Properties[key] == nil && s.Values.Is(schema.String) && !s.Values.Nullable
}

// entry returns the nodes of a map's field, or nil if n is no such map.
func entry(n *yaml.Node, name string) (key, value *yaml.Node) {
	if n == nil || n.Kind != yaml.MappingNode {
		return nil, nil
	}
	for i := 0; i < len(n.Content); i += 2 {
		if n.Content[i].Value == name {
			return n.Content[i], n.Content[i+1]
		}
	}
	return nil, nil
}

func child(n *yaml.Node, name string) *yaml.Node {
	_, value := entry(n, name)
	return value
}

// item returns the item of the list n that step names, or nil.
func item(n *yaml.Node, step object.Step) *yaml.Node {
	if n.Kind != yaml.SequenceNode {
		return nil
	}
	at := step.Index
	if len(step.Keys) > 0 {
		keys := make([]any, len(n.Content))
		for i, c := range n.Content {
			keys[i] = keyValues(c, step.Keys)
		}
		at = step.Find(keys)
	}
	if at < 0 || at >= len(n.Content) {
		return nil
	}
	return n.Content[at]
}

// keyValues returns the fields of an item that keys name. With no schema at
// hand, each matches either as it was typed or as kubectl reads it.
func keyValues(n *yaml.Node, keys []object.Key) object.Object {
	m := object.Object{}
	for _, k := range keys {
		switch v := child(n, k.Name); {
		case v == nil:
		case v.Value == k.Value:
			m[k.Name] = v.Value
		default:
			m[k.Name], _ = decode(v, nil, nil)
		}
	}
	return m
}

// textOf returns a scalar as a string field takes it, or "".
func textOf(n *yaml.Node) string {
	if n == nil || n.Kind != yaml.ScalarNode {
		return ""
	}
	v, _ := scalarValue(n, schema.String)
	s, _ := v.(string)
	return s
}
