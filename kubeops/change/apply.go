package change

import (
	"fmt"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

// Chooser settles an overlap by returning the value to keep.
type Chooser func(Overlap) Value

// KeepMine is the Chooser that lets the Set win.
func KeepMine(o Overlap) Value { return o.Mine }

// KeepTheirs is the Chooser that lets the object win.
func KeepTheirs(o Overlap) Value { return o.Theirs }

// Apply returns o with the change made. A place that holds neither the old
// value nor the new one is an overlap, for choose to settle.
//
// If o lacks an item or a map that the change reaches into, that is the
// overlap, and its Base and Mine hold only the part that the Set knows.
func (set Set) Apply(o object.Object, s *schema.Schema, choose Chooser) object.Object {
	from, to := set.outlineFields(0, nil)
	return merge(from, to, o, s, choose)
}

// Rebase is Apply for a change whose original object is known. Overlaps then
// hold whole values, so that choosing Mine can bring back a deleted item.
func (set Set) Rebase(original, o object.Object, s *schema.Schema, choose Chooser) object.Object {
	return merge(original, set.Apply(original, s, KeepMine), o, s, choose)
}

// outline returns the smallest two values that differ by exactly set, all of
// whose paths start with the same depth steps.
func (set Set) outline(depth int, keys []object.Key) (from, to Value) {
	switch op := set[0]; {
	case len(op.Path) == depth:
		return Value{op.From, !op.Added}, Value{op.To, !op.Removed}
	case op.Path[depth].Item:
		a, b := set.outlineItems(depth)
		return Value{a, true}, Value{b, true}
	}
	a, b := set.outlineFields(depth, keys)
	return Value{a, true}, Value{b, true}
}

func (set Set) outlineFields(depth int, keys []object.Key) (from, to object.Object) {
	from, to = keyStub(keys), keyStub(keys)
	put := func(m object.Object, name string, v Value) {
		delete(m, name)
		if v.Present {
			m[name] = v.Content
		}
	}
	for _, group := range set.groups(depth) {
		name := group[0].Path[depth].Field
		a, b := group.outline(depth+1, nil)
		put(from, name, a)
		put(to, name, b)
	}
	return from, to
}

func (set Set) outlineItems(depth int) (from, to []any) {
	from, to = []any{}, []any{}
	listed := map[string]bool{}
	for _, group := range set.groups(depth) {
		op := group[0]
		// An item that stays is listed only to hold the place of the one after it.
		if len(op.Follows) == depth+1 && !listed[stepName(op.Follows[depth])] {
			stays := op.Follows[depth]
			listed[stepName(stays)] = true
			from, to = append(from, keyStub(stays.Keys)), append(to, keyStub(stays.Keys))
		}
		listed[stepName(op.Path[depth])] = true
		a, b := group.outline(depth+1, op.Path[depth].Keys)
		if a.Present {
			from = append(from, a.Content)
		}
		if b.Present {
			to = append(to, b.Content)
		}
	}
	return from, to
}

// groups splits set by the step at depth, and keeps its order.
func (set Set) groups(depth int) []Set {
	var groups []Set
	position := map[string]int{}
	for _, op := range set {
		name := stepName(op.Path[depth])
		if _, seen := position[name]; !seen {
			position[name] = len(groups)
			groups = append(groups, nil)
		}
		groups[position[name]] = append(groups[position[name]], op)
	}
	return groups
}

func stepName(s object.Step) string {
	if s.Item {
		return fmt.Sprintf("%q", s.Keys)
	}
	return s.Field
}

func keyStub(keys []object.Key) object.Object {
	stub := make(object.Object, len(keys))
	for _, k := range keys {
		stub[k.Name] = k.Value
	}
	return stub
}
