package change

import (
	"github.com/kamend/kamend/kubeops/object"
)

// leaf is a scalar with the field names that lead to it. List positions are
// left out, so a value keeps its leaves when it loses fields and items.
type leaf struct {
	fields string
	value  any
}

// leafIndex lists, for each leaf, the positions of the values that hold it, in
// order. It narrows a search among many values to those that can match.
type leafIndex map[leaf][]int

func newLeafIndex[T any](values []T) leafIndex {
	x := leafIndex{}
	for i, v := range values {
		eachLeaf("", v, func(l leaf) {
			if holders := x[l]; len(holders) == 0 || holders[len(holders)-1] != i {
				x[l] = append(holders, i)
			}
		})
	}
	return x
}

// holders returns the positions of the values that hold the rarest leaf of v.
// It reports false if v has no leaf, so that any value may hold it.
func (x leafIndex) holders(v any) (positions []int, ok bool) {
	eachLeaf("", v, func(l leaf) {
		if !ok || len(x[l]) < len(positions) {
			positions, ok = x[l], true
		}
	})
	return positions, ok
}

func eachLeaf(fields string, v any, visit func(leaf)) {
	switch v := v.(type) {
	case object.Object:
		for k, inner := range v {
			eachLeaf(fields+"."+k, inner, visit)
		}
	case []any:
		for _, item := range v {
			eachLeaf(fields, item, visit)
		}
	case int64:
		visit(leaf{fields, float64(v)}) // 1 equals 1.0
	default:
		visit(leaf{fields, v})
	}
}
