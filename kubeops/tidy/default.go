package tidy

import (
	"slices"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

// leftOut stands in an object where a value is left out. A rule that looks for a
// default there writes it down.
type leftOut struct{ usual any }

// dependentDefaults are the fields whose default follows from other fields.
var dependentDefaults = []string{
	"imagePullPolicy", "pullPolicy", "ipFamilyPolicy", "policyTypes", "singular", "listKind",
	"completions", "backoffLimit", "podReplacementPolicy",
}

// Default returns the value that the server gives the field at p when it is left
// out. It returns nil if there is none, or if it depends on the rest of the object.
// The schema is that of the whole kind.
func Default(kind object.Ref, p object.Path, s *schema.Schema) any {
	if len(p) == 0 || p[len(p)-1].Item {
		return nil
	}
	var published any
	if field := s.At(p); field != nil {
		published = field.Default
	}
	if s != nil && s.Custom {
		return published
	}
	mark, known := builtIn[kind.Type()]
	field := &leftOut{}
	if known && !slices.Contains(dependentDefaults, p[len(p)-1].Field) {
		mark(&node{value: nest(field, p)})
	}
	switch usual := field.usual.(type) {
	case int:
		return int64(usual)
	case bool:
		return usual
	case string:
		if usual != "" {
			return usual
		}
	}
	// A built-in kind publishes zero values for fields that have no default.
	if object.IsEmpty(published) {
		return nil
	}
	return published
}

// nest returns the least content that has v at p, with each item the first of its list.
func nest(v any, p object.Path) any {
	for _, step := range slices.Backward(p) {
		if step.Item {
			v = []any{v}
		} else {
			v = object.Object{step.Field: v}
		}
	}
	return v
}
