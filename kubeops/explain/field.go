// Package explain says what a field means, from the schema that the cluster
// publishes: as a page, as comments in a buffer, as words for a shell to complete,
// and as a JSON Schema for an editor. The package is pure.
package explain

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/rules"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/tidy"
)

// Field is one place in the objects of a kind: a field, a list's item, or the root.
type Field struct {
	schema.Entry
	Path     object.Path
	Required bool

	kind object.Ref
	// root is the schema of the kind, and outer that of the nearest object around the field.
	root, outer *schema.Schema
}

// Root returns the whole of a kind. Its Schema is nil if the manual lacks the kind.
func Root(m schema.Manual, kind object.Ref) Field {
	entry := m.Kind(kind.GVK())
	return Field{Entry: entry, kind: object.Ref{APIVersion: kind.APIVersion, Kind: kind.Kind}, root: entry.Schema}
}

// Find returns the field at p. The path may leave out list items, as kubectl's do.
// The error says what an unknown name may have been meant to be.
func (f Field) Find(p object.Path) (Field, error) {
	if f.root == nil {
		return f, fmt.Errorf("The server publishes no schema for %s.", f.kind.Kind)
	}
	for _, step := range p {
		isItem := step.Item || step.Field == "*" && f.Schema.Is(schema.Array)
		if !isItem {
			f = f.element()
		}
		switch {
		case isItem && !step.Item:
			f = f.item(anyItem)
		case isItem && f.Schema.Is(schema.Array):
			f = f.item(step)
		case f.isFree() && f.Schema.Field(step.Field) == nil:
			return f, fmt.Errorf("The schema lets %s hold anything, and says no more.", f.name())
		case isItem:
			return f, fmt.Errorf("%s is not a list.", f.name())
		case f.Schema.Field(step.Field) != nil:
			f = f.field(step.Field)
		case !f.Schema.Is(schema.Object):
			return f, fmt.Errorf("%s has no fields: its type is %s.", f.name(), f.typeName())
		default:
			return f, errors.New(rules.Unknown(step.Field, f.Schema, f.outer))
		}
	}
	return f, nil
}

func (f Field) field(name string) Field {
	required := slices.Contains(f.Schema.Required, name)
	child := Field{Entry: f.Entry.Field(name), Path: f.Path.Field(name), kind: f.kind, root: f.root, outer: f.Schema}
	if child.inChangeableTemplate() {
		child.Description = onlyOfPods.ReplaceAllString(child.Description, "")
	}
	child.Required = required && child.defaultValue() == nil
	return child
}

// inChangeableTemplate reports whether the field is in a workload's template that can be updated. A Job's cannot.
func (f Field) inChangeableTemplate() bool {
	switch f.kind.Kind {
	case "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController":
		return f.Path.Under(object.Fields("spec", "template"))
	case "CronJob":
		return f.Path.Under(object.Fields("spec", "jobTemplate"))
	case "PodTemplate":
		return f.Path.Under(object.Fields("template"))
	}
	return false
}

func (f Field) item(step object.Step) Field {
	return Field{Entry: f.Item(), Path: f.Path.Item(step.Index, step.Keys...), kind: f.kind, root: f.root, outer: f.outer}
}

// anyItem is the step to an item that the user did not name.
var anyItem = object.Step{Item: true, Index: -1}

// element returns f, or for a list what its items are.
func (f Field) element() Field {
	// A definition may be a list of itself.
	for depth := 0; f.Schema.Is(schema.Array) && depth < manifest.MaxDepth; depth++ {
		f = f.item(anyItem)
	}
	return f
}

// fields returns the named fields of an object, the required ones first.
func (f Field) fields() []Field {
	if f.Schema == nil {
		return nil
	}
	var required, optional []Field
	for _, name := range slices.Sorted(maps.Keys(f.Schema.Properties)) {
		if child := f.field(name); child.Required {
			required = append(required, child)
		} else {
			optional = append(optional, child)
		}
	}
	return append(required, optional...)
}

func (f Field) isFree() bool { return f.Schema == nil || f.Schema.Open || f.Schema.Type == schema.Any }

// name is the last field name of the path, or the kind.
func (f Field) name() string {
	for _, step := range slices.Backward(f.Path) {
		if !step.Item {
			return step.Field
		}
	}
	return f.kind.Kind
}

func (f Field) defaultValue() any { return tidy.Default(f.kind, f.Path, f.root) }

func (f Field) typeName() string { return typeName(f.Schema, false) }

func typeName(s *schema.Schema, plural bool) string {
	one, many := "any value", "any values"
	switch {
	case s == nil || s.Type == schema.Any:
	case s.Type == schema.Array && !plural:
		return "list of " + typeName(s.Items, true)
	case s.Type == schema.Array:
		many = "lists"
	case s.Type == schema.Object && s.Values != nil && !plural:
		return "map of " + typeName(s.Values, true)
	case s.Type == schema.Object:
		one, many = "map", "maps"
	case s.Type == schema.IntOrString:
		one, many = string(s.Type), "integers or strings"
	case s.Type == schema.Quantity:
		one, many = string(s.Type), "quantities"
	case s.Format == "date-time":
		one, many = "time", "times"
	case s.Format == "byte":
		one, many = "base64", "base64 values"
	default:
		one, many = string(s.Type), string(s.Type)+"s"
	}
	if plural {
		return many
	}
	return one
}

// allowed spells the values that the field, or each of its items, may have.
func (f Field) allowed() string {
	s := f.element().Schema
	if s == nil {
		return ""
	}
	words := make([]string, len(s.Enum))
	for i, v := range s.Enum {
		words[i] = manifest.Inline(v)
	}
	return strings.Join(words, ", ")
}

func (f Field) bounds() []string {
	if f.Schema == nil {
		return nil
	}
	words := rules.Bounds(f.Schema.Limits)
	if items := f.Schema.Items; items != nil {
		for _, bound := range rules.Bounds(items.Limits) {
			words = append(words, "for each item "+bound)
		}
	}
	return words
}

// facts says in a few words all but the field's meaning.
func (f Field) facts() string {
	words := []string{f.typeName()}
	if f.Required {
		words = []string{"required", f.typeName()}
	}
	if v := f.defaultValue(); !object.IsEmpty(v) || v == false || object.Equal(v, int64(0)) {
		words = append(words, "default "+manifest.Inline(v))
	}
	words = append(words, f.bounds()...)
	if allowed := f.allowed(); allowed != "" {
		words = append(words, "one of: "+allowed)
	}
	return strings.Join(words, ", ")
}
