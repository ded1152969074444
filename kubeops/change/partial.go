package change

import (
	"maps"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

// WriteInto writes the change from before to after into a document that holds
// only part of the object, such as an apply configuration, and adds no more
// than that takes. Where the change lies in a value that can only be set whole,
// the rest of the value comes from fill, which is before or a view of it.
func WriteInto(document, fill, before, after object.Object, s *schema.Schema) object.Object {
	out := make(object.Object, len(document))
	maps.Copy(out, document)
	for _, k := range changedKeys(before, after) {
		to, kept := after[k]
		if !kept {
			delete(out, k)
		} else if v, ok := writeValue(document[k], fill[k], before[k], to, s.Field(k)); ok {
			out[k] = v
		}
	}
	return out
}

// writeValue reports false if the document has nothing to say: the change only
// removes what it never held.
func writeValue(document, fill, before, after any, s *schema.Schema) (any, bool) {
	if b, a, ok := both[object.Object](before, after); ok {
		d, f, _ := both[object.Object](document, fill)
		whole := s.IsAtomic()
		if whole && document == nil {
			d = f
		}
		out := WriteInto(d, f, b, a, s)
		return out, len(out) > 0 || document != nil || whole
	}
	if b, a, ok := both[[]any](before, after); ok {
		d, f, _ := both[[]any](document, fill)
		out := writeList(d, f, b, a, s)
		return out, len(out) > 0 || document != nil || !s.Keyed()
	}
	return after, true
}

func writeList(document, fill, before, after []any, s *schema.Schema) []any {
	pairs := align(before, after, s)
	inDocument, inFill := correspond(document, before, s), locate(fill, before).reverse(len(before))
	whole, moved := s == nil || s.Atomic, pairs.moved()
	out := []any{}
	for j, i := range pairs {
		if i < 0 {
			out = append(out, after[j])
			continue
		}
		item, filler := pick(document, inDocument[i]), pick(fill, inFill[i])
		// The server places an item by those that are sent after it.
		placed := moved || j > 0 && pairs[j-1] < 0
		listed := item != nil || filler != nil && (whole || placed)
		switch {
		case s.Keyed() && keyOf(before[i], s) != keyOf(after[j], s):
			item = filler // under a new key it is a new item
		case item == nil && s.Keyed():
			item = keyFields(filler, s)
		case item == nil:
			item = filler
		}
		if !object.Equal(before[i], after[j]) {
			changed, _ := writeValue(item, filler, before[i], after[j], s.Item())
			item, listed = changed, listed || !object.Equal(item, changed)
		}
		if listed || before[i] == nil {
			out = append(out, item)
		}
	}
	if !whole {
		// What the document lists and the object has lost is not part of the change.
		inAfter := holder(after, s)
		for d, i := range inDocument.reverse(len(document)) {
			if i < 0 && !inAfter(document[d]) {
				out = append(out, document[d])
			}
		}
	}
	return out
}

// holder returns a test of whether list has some version of an item. Where
// items have no identity, any may be a version of any other.
func holder(list []any, s *schema.Schema) func(item any) bool {
	id := func(any) string { return "" }
	if s.Keyed() {
		id = func(item any) string { return keyOf(item, s) }
	} else if s.Set {
		id = content
	}
	held := make(map[string]bool, len(list))
	for _, item := range list {
		held[id(item)] = true
	}
	return func(item any) bool { return held[id(item)] }
}
