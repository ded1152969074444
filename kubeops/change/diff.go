// Package change computes what differs between versions of an object, and
// applies such a difference to another version. It follows the schema: list items
// are matched by their keys, and quantities are compared by value.
//
// The package is pure. Results share parts with arguments, and change none.
package change

import (
	"maps"
	"slices"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

// Diff lists the differences between two objects, for a person to read. Unlike
// Between, it finds a renamed item, and looks inside a list without keys. A list
// whose items moved is one Op.
func Diff(before, after object.Object, s *schema.Schema) []Op {
	var d differ
	d.maps(nil, before, after, s)
	return d.ops
}

// LiteralDiff is Diff that also lists a quantity in another spelling, as 0.5 for 500m.
func LiteralDiff(before, after object.Object, s *schema.Schema) []Op {
	d := differ{literal: true}
	d.maps(nil, before, after, s)
	return d.ops
}

type differ struct {
	literal bool
	ops     []Op
}

func (d *differ) values(p object.Path, a, b any, s *schema.Schema) {
	if am, bm, ok := both[object.Object](a, b); ok {
		d.maps(p, am, bm, s)
	} else if al, bl, ok := both[[]any](a, b); ok {
		d.lists(p, al, bl, s)
	} else if d.literal || !sameScalar(a, b, s) {
		d.ops = append(d.ops, Op{Path: p, From: a, To: b})
	}
}

func (d *differ) maps(p object.Path, a, b object.Object, s *schema.Schema) {
	for _, k := range changedKeys(a, b) {
		av, inA := a[k]
		bv, inB := b[k]
		am, _ := av.(object.Object)
		bm, _ := bv.(object.Object)
		switch field := s.Field(k); {
		case inA && inB:
			d.values(p.Field(k), av, bv, field)
		case len(am)+len(bm) > 0 && isBag(k, field):
			d.maps(p.Field(k), am, bm, field)
		default:
			d.ops = append(d.ops, Op{Path: p.Field(k), From: av, To: bv, Added: inB, Removed: inA})
		}
	}
}

func (d *differ) lists(p object.Path, a, b []any, s *schema.Schema) {
	pairs := align(a, b, s)
	if pairs.moved() {
		d.ops = append(d.ops, Op{Path: p, From: a, To: b})
		return
	}
	aKeys, bKeys := uniqueKeys(a, s), uniqueKeys(b, s)
	for i, j := range pairs.reverse(len(a)) {
		if j < 0 {
			d.ops = append(d.ops, Op{Path: p.Item(i, aKeys[i]...), From: a[i], Removed: true})
		}
	}
	for j, i := range pairs {
		if i < 0 {
			d.ops = append(d.ops, Op{Path: p.Item(j, bKeys[j]...), To: b[j], Added: true})
		} else if !object.Equal(a[i], b[j]) {
			d.values(p.Item(j, bKeys[j]...), a[i], b[j], s.Item())
		}
	}
}

// changedKeys returns, sorted, the keys under which two maps differ.
func changedKeys(a, b object.Object) []string {
	changed := map[string]bool{}
	for k, av := range a {
		if bv, ok := b[k]; !ok || !object.Equal(av, bv) {
			changed[k] = true
		}
	}
	for k := range b {
		if _, ok := a[k]; !ok {
			changed[k] = true
		}
	}
	return slices.Sorted(maps.Keys(changed))
}

// isBag reports whether a map is only a holder of independent entries, so that
// its absence means the same as its being empty.
func isBag(name string, s *schema.Schema) bool {
	if s == nil {
		return isMarks(name) || name == "data" || name == "stringData"
	}
	return s.Values != nil || name == "metadata"
}

// isMarks reports whether a map is one to which anyone may add entries.
func isMarks(name string) bool { return name == "labels" || name == "annotations" }

func sameScalar(a, b any, s *schema.Schema) bool {
	return object.Equal(a, b) || s.Is(schema.Quantity) && object.SameQuantity(a, b)
}

// both asserts the type of two values at once.
func both[T any](a, b any) (T, T, bool) {
	at, aOK := a.(T)
	bt, bOK := b.(T)
	return at, bt, aOK && bOK
}
