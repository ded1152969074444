package tidy

import (
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

func markCustom(root *node, s *schema.Schema) {
	for key := range root.content() {
		switch key {
		case "apiVersion", "kind", "metadata", "status":
		default:
			markCustomField(root, key, s)
		}
	}
}

func markCustomField(parent *node, key string, s *schema.Schema) {
	field := s.Field(key)
	if field == nil {
		return
	}
	n := parent.at(key)
	// A map's entries have no default to come back from when they are left out.
	if _, named := s.Properties[key]; named && field.Default != nil && filledFrom(n.value, field.Default, field) {
		n.mark(defaulted)
		if key == "replicas" || key == "targetPort" || key == "nodePort" {
			n.mark(handy)
		}
	}
	markCustomValue(n, field)
}

func markCustomValue(n *node, s *schema.Schema) {
	if s == nil {
		return
	}
	for key := range n.content() {
		markCustomField(n, key, s)
	}
	for _, item := range n.each() {
		markCustomValue(item, s.Items)
	}
}

// filledFrom reports whether v is seed with the defaults inside it filled in.
func filledFrom(v, seed any, s *schema.Schema) bool {
	switch seed := seed.(type) {
	case object.Object:
		m, ok := v.(object.Object)
		if !ok || s == nil {
			break
		}
		expected := len(seed)
		for key, part := range seed {
			if got, ok := m[key]; !ok || !filledFrom(got, part, s.Field(key)) {
				return false
			}
		}
		for key, field := range s.Properties {
			if _, given := seed[key]; given || field == nil || field.Default == nil {
				continue
			}
			if got, ok := m[key]; !ok || !filledFrom(got, field.Default, field) {
				return false
			}
			expected++
		}
		return len(m) == expected
	case []any:
		list, ok := v.([]any)
		if !ok || len(list) != len(seed) {
			return false
		}
		for i := range seed {
			if !filledFrom(list[i], seed[i], s.Item()) {
				return false
			}
		}
		return true
	}
	return object.Equal(seed, v)
}
