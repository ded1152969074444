package schema

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
)

// Manual is a Document with its descriptions. They are most of its size and only
// help needs them, so they are read apart from it.
type Manual struct {
	kinds Kinds
	named map[string]*prose
}

// prose is the part of an OpenAPI schema that leads to its descriptions.
type prose struct {
	Description string            `json:"description"`
	Ref         string            `json:"$ref"`
	AllOf       []*prose          `json:"allOf"`
	Properties  map[string]*prose `json:"properties"`
	Additional  json.RawMessage   `json:"additionalProperties"`
	Items       *prose            `json:"items"`

	Kinds []runtimeschema.GroupVersionKind `json:"x-kubernetes-group-version-kind"`
}

// ParseManual reads the OpenAPI v3 document of one group version.
func ParseManual(document []byte) (Manual, error) {
	kinds, err := Parse(document)
	if err != nil {
		return Manual{}, err
	}
	var doc struct {
		Components struct{ Schemas map[string]*prose }
	}
	if err := json.Unmarshal(document, &doc); err != nil {
		return Manual{}, fmt.Errorf("reading the OpenAPI document: %w", err)
	}
	return Manual{kinds, doc.Components.Schemas}, nil
}

// Entry is a schema with its description. Its Schema is nil if nothing is known.
type Entry struct {
	Schema *Schema
	// Description is that of the field, or else that of its type.
	Description string
	// TypeName is the name of a definition that fields share, or "".
	TypeName string

	named map[string]*prose
	prose prose
}

// Kind returns the entry of a whole object.
func (m Manual) Kind(gvk runtimeschema.GroupVersionKind) Entry {
	for name, p := range m.named {
		if p != nil && len(p.Kinds) > 0 && m.kinds[gvk] != nil && m.kinds[p.Kinds[0]] == m.kinds[gvk] {
			return Entry{named: m.named}.child(m.kinds[gvk], &prose{Ref: name})
		}
	}
	return Entry{}
}

// Field returns the entry of an object's field.
func (e Entry) Field(name string) Entry {
	if p, ok := e.prose.Properties[name]; ok {
		return e.child(e.Schema.Field(name), p)
	}
	return e.Values()
}

// Values returns the entry of each value of a map whose keys are free.
func (e Entry) Values() Entry {
	if e.Schema == nil {
		return Entry{}
	}
	var p prose
	_ = json.Unmarshal(e.prose.Additional, &p) // it may also be absent, true or false
	return e.child(e.Schema.Values, &p)
}

// Item returns the entry of a list's items.
func (e Entry) Item() Entry { return e.child(e.Schema.Item(), e.prose.Items) }

func (e Entry) child(s *Schema, p *prose) Entry {
	child := Entry{Schema: s, named: e.named}
	if p == nil {
		return child
	}
	ref := p.Ref
	if len(p.AllOf) == 1 && p.AllOf[0] != nil {
		ref = cmp.Or(ref, p.AllOf[0].Ref)
	}
	child.prose, child.Description = *p, p.Description
	name := strings.TrimPrefix(ref, "#/components/schemas/")
	if target := e.named[name]; target != nil {
		child.prose, child.TypeName = *target, name
		// A quantity's own description is pages of grammar.
		if child.Description == "" && !s.Is(Quantity) {
			child.Description = target.Description
		}
	}
	return child
}
