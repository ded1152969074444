package explain

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/kamend/kamend/kubeops/schema"
)

// jsonSchema is the part of JSON Schema, draft 7, that kamend writes.
type jsonSchema struct {
	Comment     string                 `json:"$comment,omitempty"`
	Draft       string                 `json:"$schema,omitempty"`
	Ref         string                 `json:"$ref,omitempty"`
	Description string                 `json:"description,omitempty"`
	Type        []schema.Type          `json:"type,omitempty"`
	Enum        []any                  `json:"enum,omitempty"`
	Default     any                    `json:"default,omitempty"`
	Required    []string               `json:"required,omitempty"`
	Properties  map[string]*jsonSchema `json:"properties,omitempty"`
	// Additional is false, or a *jsonSchema.
	Additional  any                    `json:"additionalProperties,omitempty"`
	Items       *jsonSchema            `json:"items,omitempty"`
	If          *jsonSchema            `json:"if,omitempty"`
	Then        *jsonSchema            `json:"then,omitempty"`
	Definitions map[string]*jsonSchema `json:"definitions,omitempty"`
}

// JSONSchema returns the root f as a schema for a YAML language server. It starts
// with the comment, and holds only the definitions that the kind leads to.
//
// It must pass whatever kamend would push. So a document of another kind is not
// judged, and null, which removes a field, is allowed. Required fields and bounds
// are only described: a manifest may be partial, a stored value may predate its
// bounds, and the editor's dialect of patterns is not the server's.
func (f Field) JSONSchema(comment string) []byte {
	t := translator{definitions: map[string]*jsonSchema{}, names: map[string]string{}}
	root := jsonSchema{
		Comment: comment, Draft: "http://json-schema.org/draft-07/schema#", Definitions: t.definitions,
		If: &jsonSchema{Required: []string{"apiVersion", "kind"}, Properties: map[string]*jsonSchema{
			"apiVersion": {Enum: []any{f.kind.APIVersion}}, "kind": {Enum: []any{f.kind.Kind}},
		}},
		Then: t.translate(f),
	}
	data, _ := json.Marshal(root) // its values came from JSON
	return data
}

type translator struct {
	definitions map[string]*jsonSchema
	// names holds each type's key in definitions, which needs no escaping in a reference.
	names map[string]string
}

func (t translator) translate(f Field) *jsonSchema {
	if f.Schema == nil {
		return &jsonSchema{}
	}
	description := f.Description
	if len(f.Path) > 0 && !f.Path[len(f.Path)-1].Item {
		// A definition is shared, and a built-in default belongs to one place.
		facts := f
		facts.kind.Kind = ""
		description = strings.TrimSpace(description + "\n\n(" + facts.facts() + ")")
	}
	if f.TypeName == "" || len(f.Schema.Properties) == 0 {
		out := t.body(f)
		out.Description = description
		return out
	}
	name, known := t.names[f.TypeName]
	if !known {
		name = "type" + strconv.Itoa(len(t.names))
		t.names[f.TypeName] = name
		t.definitions[name] = t.body(f)
	}
	return &jsonSchema{Ref: "#/definitions/" + name, Description: description}
}

func (t translator) body(f Field) *jsonSchema {
	s, out := f.Schema, &jsonSchema{}
	switch s.Type {
	case schema.Any:
	case schema.IntOrString:
		out.Type = []schema.Type{schema.Integer, schema.String, "null"}
	case schema.Quantity:
		out.Type = []schema.Type{schema.String, schema.Number, "null"}
	default:
		out.Type = []schema.Type{s.Type, "null"}
	}
	out.Enum = s.Enum
	if f.root.Custom && len(s.Properties) == 0 {
		out.Default = s.Default
	}
	if s.Items != nil {
		out.Items = t.translate(f.item(anyItem))
	}
	if len(s.Properties) > 0 {
		out.Properties = map[string]*jsonSchema{}
	}
	for _, child := range f.fields() {
		out.Properties[child.name()] = t.translate(child)
	}
	if s.Values != nil {
		values := f.item(anyItem)
		values.Entry = f.Values()
		out.Additional = t.translate(values)
	} else if len(s.Properties) > 0 && !s.Open {
		out.Additional = false
	}
	return out
}
