package change

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kamend/kamend/kubeops/object"
)

// Revert takes some of the ops that Diff found back out of its after. An op
// whose path leads nowhere is passed over.
func Revert(after object.Object, ops []Op) object.Object {
	if len(ops) == 0 {
		return after
	}
	return revertFields(after, ops, 0)
}

// revert returns v without ops, whose paths all go on below v at depth.
func revert(v any, ops []Op, depth int) any {
	if list, isList := v.([]any); isList {
		return revertItems(list, ops, depth)
	}
	m, isMap := v.(object.Object)
	if !isMap && v != nil {
		return v
	}
	out := revertFields(m, ops, depth)
	if v == nil && len(out) == 0 {
		return nil
	}
	return out
}

func revertFields(m object.Object, ops []Op, depth int) object.Object {
	out := make(object.Object, len(m))
	maps.Copy(out, m)
	below := map[string][]Op{}
	for _, op := range ops {
		switch step := op.Path[depth]; {
		case step.Item:
		case len(op.Path) > depth+1:
			below[step.Field] = append(below[step.Field], op)
		case op.Added:
			delete(out, step.Field)
		default:
			out[step.Field] = op.From
		}
	}
	for name, ops := range below {
		if v := revert(out[name], ops, depth+1); v != nil {
			out[name] = v
		}
	}
	return out
}

// revertItems finds every item before it changes any, so that taking back a
// rename or an addition does not hide an item from the other ops.
func revertItems(list []any, ops []Op, depth int) []any {
	var (
		finder  object.Finder
		removed []Op
	)
	items, added, below := slices.Clone(list), map[int]bool{}, map[int][]Op{}
	for _, op := range ops {
		step, last := op.Path[depth], len(op.Path) == depth+1
		if !step.Item {
			continue
		}
		if last && op.Removed {
			removed = append(removed, op)
			continue
		}
		switch i := finder.Find(step, list); {
		case i < 0:
		case !last:
			below[i] = append(below[i], op)
		case op.Added:
			added[i] = true
		default:
			items[i] = op.From
		}
	}
	for i, ops := range below {
		items[i] = revert(items[i], ops, depth+1)
	}
	// A removed item goes back to the position that it had.
	slices.SortStableFunc(removed, func(a, b Op) int { return cmp.Compare(a.Path[depth].Index, b.Path[depth].Index) })
	out := make([]any, 0, len(items)+len(removed))
	for i, item := range items {
		for ; len(removed) > 0 && removed[0].Path[depth].Index <= len(out); removed = removed[1:] {
			out = append(out, removed[0].From)
		}
		if !added[i] {
			out = append(out, item)
		}
	}
	for _, op := range removed {
		out = append(out, op.From)
	}
	return out
}
