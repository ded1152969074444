package manifest

import (
	"encoding/json"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

// Guesses returns a remark for each bare value that Decode(nil) does not give
// back as it was typed, and whose field only the cluster knows: 1.10 in a custom
// resource becomes 1.1, which is wrong if the field is a string.
func (d *Document) Guesses() []*Error {
	var found []*Error
	var walk func(n *yaml.Node, at object.Path, s, common *schema.Schema)
	walk = func(n *yaml.Node, at object.Path, s, common *schema.Schema) {
		switch {
		case n.Kind == yaml.MappingNode:
			for pair := range slices.Chunk(n.Content, 2) {
				key := pair[0].Value
				walk(pair[1], at.Field(key), s.Field(key), common.Field(key))
			}
		case n.Kind == yaml.SequenceNode:
			for i, item := range n.Content {
				walk(item, at.Item(i), s.Item(), nil)
			}
		case s == nil && common == nil && isRespelled(n):
			remark := fault(n.Line, "%s is not kept as typed: with no cluster to ask, it is read as a number or a boolean; put it in quotes if it is text", at)
			remark.File = d.File
			found = append(found, remark)
		}
	}
	walk(d.root, nil, schema.BuiltIn(d.Ref().GVK()), everyObject)
	return found
}

// isRespelled reports whether n is a number or a boolean that JSON spells otherwise.
func isRespelled(n *yaml.Node) bool {
	v, typed := resolve(n.Value)
	if n.Style != 0 || !typed || v == nil {
		return false
	}
	spelled, _ := json.Marshal(v) // it fails only for a value that Decode refuses
	return string(spelled) != n.Value
}
