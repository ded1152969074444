package change

import (
	"maps"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

// Frame returns the two sides of a diff from live to result. They hold what
// shown, a view of live, holds, and every hidden value that changes.
func Frame(live, result, shown object.Object, s *schema.Schema) (before, after object.Object) {
	before, after = make(object.Object, len(shown)), make(object.Object, len(shown))
	maps.Copy(before, shown)
	maps.Copy(after, shown)
	for _, k := range changedKeys(live, result) {
		l, inLive := live[k]
		r, inResult := result[k]
		_, isShown := shown[k]
		switch {
		case !inLive:
			after[k] = r
		case !inResult:
			delete(after, k)
			if !isShown {
				before[k] = l
			}
		default:
			before[k], after[k] = frame(l, r, shown[k], s.Field(k))
			for _, side := range []object.Object{before, after} {
				if !isShown && hollow(side[k]) && !hollow(l) && !hollow(r) {
					delete(side, k)
				}
			}
			if hollow(after[k]) && !hollow(r) && !hollow(shown[k]) && isMarks(k) {
				delete(after, k) // only hidden entries are left
			}
		}
	}
	return before, after
}

// hollow reports whether v is an empty map or list.
func hollow(v any) bool {
	asMap, isMap := v.(object.Object)
	asList, isList := v.([]any)
	return isMap && len(asMap) == 0 || isList && len(asList) == 0
}

func frame(live, result, shown any, s *schema.Schema) (before, after any) {
	if l, r, ok := both[object.Object](live, result); ok {
		sh, _ := shown.(object.Object)
		return Frame(l, r, sh, s)
	}
	if l, r, ok := both[[]any](live, result); ok {
		sh, _ := shown.([]any)
		return frameList(l, r, sh, s)
	}
	return live, result
}

func frameList(live, result, shown []any, s *schema.Schema) (before, after []any) {
	pairs, inShown := align(live, result, s), locate(shown, live).reverse(len(live))
	before, after = []any{}, []any{}
	framed := make([]Value, len(result))
	for i, j := range pairs.reverse(len(live)) {
		same := j >= 0 && object.Equal(live[i], result[j])
		view := live[i]
		if inShown[i] >= 0 {
			view = shown[inShown[i]]
		} else if same {
			continue
		}
		if j >= 0 {
			framed[j] = Value{view, true}
			if !same {
				view, framed[j].Content = frame(live[i], result[j], view, s.Item())
			}
		}
		before = append(before, view)
	}
	for j, i := range pairs {
		if i < 0 {
			after = append(after, result[j])
		} else if framed[j].Present {
			after = append(after, framed[j].Content)
		}
	}
	return before, after
}
