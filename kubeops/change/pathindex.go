package change

import (
	"iter"
	"slices"

	"github.com/kamend/kamend/kubeops/object"
)

// Index finds the operations near a path without looking at all the others.
type Index struct {
	step     object.Step
	ops      []Op
	children []*Index
	// A child is found by its field, by its first key, or by its position.
	byField    map[string]*Index
	byKey      map[object.Key][]*Index
	byPosition map[int][]*Index
}

// NewIndex indexes ops by their paths.
func NewIndex(ops []Op) *Index {
	root := &Index{}
	for _, op := range ops {
		root.Add(op)
	}
	return root
}

// IndexOf indexes bare paths, as operations with no values.
func IndexOf(paths []object.Path) *Index {
	root := &Index{}
	for _, p := range paths {
		root.Add(Op{Path: p})
	}
	return root
}

// Add puts one more operation in the index, which may be the zero value.
func (x *Index) Add(op Op) {
	for _, step := range op.Path {
		x = x.child(step)
	}
	x.ops = append(x.ops, op)
}

// Holds reports whether any operation is at or above p.
func (x *Index) Holds(p object.Path) bool {
	if len(x.ops) > 0 || len(p) == 0 {
		return len(x.ops) > 0
	}
	return slices.ContainsFunc(x.matching(p[0]), func(c *Index) bool { return c.Holds(p[1:]) })
}

func (x *Index) child(step object.Step) *Index {
	for _, c := range x.matching(step) {
		if c.step.Index == step.Index && stepName(c.step) == stepName(step) {
			return c
		}
	}
	if x.children == nil {
		x.byField, x.byKey, x.byPosition = map[string]*Index{}, map[object.Key][]*Index{}, map[int][]*Index{}
	}
	c := &Index{step: step}
	x.children = append(x.children, c)
	if !step.Item {
		x.byField[step.Field] = c
		return c
	}
	// Keyed items that were read from text all have the index -1.
	if step.Index >= 0 || len(step.Keys) == 0 {
		x.byPosition[step.Index] = append(x.byPosition[step.Index], c)
	}
	if len(step.Keys) > 0 {
		x.byKey[step.Keys[0]] = append(x.byKey[step.Keys[0]], c)
	}
	return c
}

// matching returns the children that name the same place as step.
func (x *Index) matching(step object.Step) (found []*Index) {
	if !step.Item {
		if c := x.byField[step.Field]; c != nil {
			found = append(found, c)
		}
		return found
	}
	for _, c := range x.byPosition[step.Index] {
		if len(step.Keys) == 0 || len(c.step.Keys) == 0 {
			found = append(found, c)
		}
	}
	for _, key := range step.Keys {
		for _, c := range x.byKey[key] {
			if (object.Path{c.step}).Under(object.Path{step}) {
				found = append(found, c)
			}
		}
	}
	return found
}

// Under yields the operations at or below p.
func (x *Index) Under(p object.Path) iter.Seq[Op] {
	return func(yield func(Op) bool) { x.walk(p, false, yield) }
}

// Overlapping yields the operations at, above or below p.
func (x *Index) Overlapping(p object.Path) iter.Seq[Op] {
	return func(yield func(Op) bool) { x.walk(p, true, yield) }
}

// Touches reports whether any operation is at, above or below p.
func (x *Index) Touches(p object.Path) bool {
	return !x.walk(p, true, func(Op) bool { return false })
}

// walk reports false if yield stopped it.
func (x *Index) walk(p object.Path, above bool, yield func(Op) bool) bool {
	if above || len(p) == 0 {
		for _, op := range x.ops {
			if !yield(op) {
				return false
			}
		}
	}
	next := x.children
	if len(p) > 0 {
		next, p = x.matching(p[0]), p[1:]
	}
	for _, c := range next {
		if !c.walk(p, above, yield) {
			return false
		}
	}
	return true
}
