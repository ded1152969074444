package schema

import (
	"encoding/json"

	"github.com/kamend/kamend/kubeops/object"
)

// FromDefinition returns the schema that the server will publish for the
// openAPIV3Schema of a CustomResourceDefinition. Metadata is the schema of any
// kind's metadata. It returns nil if the definition's cannot be read.
func FromDefinition(openAPI object.Object, metadata *Schema) *Schema {
	var root *node
	data, _ := json.Marshal(openAPI) // content is JSON by construction
	if json.Unmarshal(data, &root) != nil || root == nil {
		return nil
	}
	s := (&resolver{done: map[string]*Schema{}}).resolve(root)
	s.Custom = true
	addTypeAndMetadata(s, root, metadata, true)
	return s
}

// addTypeAndMetadata gives a resource, and each that is embedded in it, the
// fields that every resource has.
func addTypeAndMetadata(s *Schema, n *node, metadata *Schema, isResource bool) {
	if s == nil || n == nil {
		return
	}
	for name, property := range n.Properties {
		addTypeAndMetadata(s.Properties[name], property, metadata, false)
	}
	addTypeAndMetadata(s.Items, n.Items, metadata, false)
	if !isResource && !n.Embedded {
		return
	}
	if s.Properties == nil {
		s.Properties = map[string]*Schema{}
	}
	s.Properties["apiVersion"], s.Properties["kind"] = &Schema{Type: String}, &Schema{Type: String}
	s.Properties["metadata"] = metadata
}
