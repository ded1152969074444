// Package schema describes the fields of one kind, as the API server
// publishes them in OpenAPI v3.
package schema

import (
	"fmt"

	"github.com/kamend/kamend/kubeops/object"
)

// Type is the type of a value.
type Type string

// The types of OpenAPI, and two of Kubernetes' that take a number or a string.
const (
	Any         Type = ""
	Object      Type = "object"
	Array       Type = "array"
	String      Type = "string"
	Integer     Type = "integer"
	Number      Type = "number"
	Boolean     Type = "boolean"
	IntOrString Type = "integer or string"
	Quantity    Type = "quantity"
)

// Schema describes a value. A nil *Schema means that nothing is known, and
// every method takes one. Schemas may be cyclic, so walk a value, not a schema.
type Schema struct {
	Type   Type
	Format string
	// Properties are an object's named fields; Values describes all others.
	Properties map[string]*Schema
	Values     *Schema
	Items      *Schema
	// Open is set where fields that the schema does not name are kept.
	Open     bool
	Nullable bool
	Required []string
	Enum     []any
	// Limits is nil if there are none, as in every built-in kind.
	Limits *Limits
	// Default is nil if there is none. Built-in kinds publish few, and give
	// zero values for required fields: trust it only for their list keys.
	Default any
	// ListKeys identify the items of a list that merges by key.
	ListKeys []string
	// Set is true of a list of scalars that merges by value.
	Set bool
	// Atomic is true of a list or object that is only ever replaced whole.
	Atomic bool
	Rules  []Rule
	// Custom is set on the root of a custom resource.
	Custom bool
}

// Rule is one CEL rule of a custom resource.
type Rule struct {
	Rule              string `json:"rule"`
	Message           string `json:"message"`
	MessageExpression string `json:"messageExpression"`
	FieldPath         string `json:"fieldPath"`
	OptionalOldSelf   bool   `json:"optionalOldSelf"`
}

// Is reports whether the value is known to have type t.
func (s *Schema) Is(t Type) bool { return s != nil && s.Type == t }

// Field returns the schema of an object's field.
func (s *Schema) Field(name string) *Schema {
	if s == nil {
		return nil
	}
	if p, ok := s.Properties[name]; ok {
		return p
	}
	return s.Values
}

// Item returns the schema of a list's items.
func (s *Schema) Item() *Schema {
	if s == nil {
		return nil
	}
	return s.Items
}

// At returns the schema of the value at p.
func (s *Schema) At(p object.Path) *Schema {
	for _, step := range p {
		if step.Item {
			s = s.Item()
		} else {
			s = s.Field(step.Field)
		}
	}
	return s
}

// IsAtomic reports whether the value is known to be replaced only whole.
func (s *Schema) IsAtomic() bool { return s != nil && s.Atomic }

// Keyed reports whether s is a list whose items have keys.
func (s *Schema) Keyed() bool { return s != nil && len(s.ListKeys) > 0 }

// KeysOf returns the keys of an item of the list s. One that is absent or empty,
// such as protocol: "", has its default.
func (s *Schema) KeysOf(item any) []object.Key {
	m, ok := item.(object.Object)
	if !ok || !s.Keyed() {
		return nil
	}
	var keys []object.Key
	for _, name := range s.ListKeys {
		v := m[name]
		if f := s.Items.Field(name); (v == nil || v == "") && f != nil && f.Default != nil {
			v = f.Default
		}
		if v != nil {
			keys = append(keys, object.Key{Name: name, Value: fmt.Sprint(v)})
		}
	}
	return keys
}
