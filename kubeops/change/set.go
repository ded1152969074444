package change

import (
	"slices"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

// Set is a change as a value, apart from the object that it was made on. Its
// operations name list items by their keys and never by position, so it can be
// stored, inverted, and applied to any object:
//
//	spec.containers[name=web].image  from web:1.4  to web:1.5
//	spec.containers[name=web].args   from [a]      to [a, b]
//
// A list whose items have no keys, or that is reordered, is one operation.
type Set []Op

// Between returns the Set that turns before into after.
func Between(before, after object.Object, s *schema.Schema) Set {
	var set Set
	set.addFields(nil, before, after, s)
	return set
}

func (set *Set) addFields(p object.Path, a, b object.Object, s *schema.Schema) {
	for _, k := range changedKeys(a, b) {
		set.addValue(p.Field(k), field(a, k), field(b, k), s.Field(k))
	}
}

func (set *Set) addValue(p object.Path, a, b Value, s *schema.Schema) {
	if am, bm, ok := both[object.Object](a.Content, b.Content); ok {
		set.addFields(p, am, bm, s)
		return
	}
	if al, bl, ok := both[[]any](a.Content, b.Content); ok && addressable(al, bl, s) {
		set.addItems(p, al, bl, s)
		return
	}
	*set = append(*set, Op{Path: p, From: a.Content, To: b.Content, Added: !a.Present, Removed: !b.Present})
}

// addressable reports whether keys alone can describe the change of a list:
// each item has its own, and the items that stay keep their order.
func addressable(a, b []any, s *schema.Schema) bool {
	keyless := func(keys []object.Key) bool { return keys == nil }
	if !s.Keyed() || slices.ContainsFunc(uniqueKeys(a, s), keyless) || slices.ContainsFunc(uniqueKeys(b, s), keyless) {
		return false
	}
	return !correspond(a, b, s).moved()
}

// addItems walks both lists together, so that the operations keep list order.
func (set *Set) addItems(p object.Path, a, b []any, s *schema.Schema) {
	at := func(list []any, i int) object.Path {
		if i < 0 {
			return nil
		}
		return p.Item(i, s.KeysOf(list[i])...)
	}
	inA := correspond(a, b, s)
	inB := inA.reverse(len(a))
	for i, j := 0, 0; i < len(a) || j < len(b); {
		switch {
		case i < len(a) && inB[i] < 0:
			*set = append(*set, Op{Path: at(a, i), From: a[i], Removed: true, Follows: at(a, i-1)})
			i++
		case inA[j] < 0:
			*set = append(*set, Op{Path: at(b, j), To: b[j], Added: true, Follows: at(b, j-1)})
			j++
		default:
			if !object.Equal(a[i], b[j]) {
				set.addValue(at(b, j), Value{a[i], true}, Value{b[j], true}, s.Item())
			}
			i, j = i+1, j+1
		}
	}
}

// Invert returns the Set that takes this one back.
func (set Set) Invert() Set {
	inverse := make(Set, len(set))
	for i, op := range set {
		inverse[i] = Op{Path: op.Path, From: op.To, To: op.From, Added: op.Removed, Removed: op.Added, Follows: op.Follows}
	}
	return inverse
}

// Covers reports whether each of ops is also among allowed: with the same values,
// or as the same change of lines in a text whose other lines differ.
func Covers(allowed, ops []Op) bool {
	byPath := make(map[string][]Op, len(allowed))
	for _, op := range allowed {
		path := op.Path.String()
		byPath[path] = append(byPath[path], op)
	}
	for _, op := range ops {
		same := func(other Op) bool { return op.sameValues(other) || op.sameLines(other) }
		if !slices.ContainsFunc(byPath[op.Path.String()], same) {
			return false
		}
	}
	return true
}

// Contains reports whether whole holds every field and item of part.
func Contains(whole, part object.Object) bool { return within(part, whole) }
