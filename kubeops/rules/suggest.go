package rules

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/text"
)

// Unknown says that s has no such field, and what it may have been meant to be.
// Outer is the schema of the object around s, or nil.
func Unknown(name string, s, outer *schema.Schema) string {
	return fmt.Sprintf("Unknown field %q.%s", name, suggest(name, s, outer))
}

// suggest returns a sentence, with a leading space, on what an unknown field
// of s was meant to be: a slip of the fingers, or of the indentation.
func suggest(name string, s, outer *schema.Schema) string {
	names := slices.Sorted(maps.Keys(s.Properties))
	closest, least := text.Closest(name, names)
	if closest != "" && least <= 1 {
		return fmt.Sprintf(" Did you mean %q?", closest)
	}
	if outer != nil && outer.Properties[name] != nil {
		return " Did you mean it one level up?"
	}
	if place := placeOf(name, s); place != "" {
		return fmt.Sprintf(" Did you mean it under %s?", place)
	}
	if closest == "" {
		closest = text.Containing(name, names)
	}
	switch {
	case closest != "":
		return fmt.Sprintf(" Did you mean %q?", closest)
	case len(names) > 0:
		return " Known here: " + text.List(names) + "."
	}
	return ""
}

// placeOf returns the nearest place below s that has a field of this name.
func placeOf(name string, s *schema.Schema) string {
	const deepest = 3
	type place struct {
		path string
		s    *schema.Schema
	}
	level := []place{{"", s}}
	for range deepest {
		var next []place
		for _, at := range level {
			for _, key := range slices.Sorted(maps.Keys(at.s.Properties)) {
				child := at.s.Properties[key]
				if child.Is(schema.Array) {
					child = child.Items
				}
				if child == nil || key == "status" {
					continue
				}
				if child.Properties[name] != nil {
					return at.path + key
				}
				next = append(next, place{at.path + key + ".", child})
			}
		}
		level = next
	}
	return ""
}
