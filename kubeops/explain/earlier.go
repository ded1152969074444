package explain

import (
	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

// earlier returns the value that the document last had at a path into q.Typed.
func (q *Asked) earlier(path object.Path) (value any, had bool) {
	for _, version := range q.Earlier {
		if value, had = valueIn(version, q.Typed, q.Root.Schema, path); had {
			return value, true
		}
	}
	return nil, false
}

// valueIn returns what old has at a path into now, wherever its items have moved.
func valueIn(old, now any, s *schema.Schema, path object.Path) (value any, had bool) {
	for _, step := range path {
		if !step.Item {
			if old, had = asMap(old)[step.Field]; !had {
				return nil, false
			}
			now, s = asMap(now)[step.Field], s.Field(step.Field)
			continue
		}
		oldItems, _ := old.([]any)
		items, _ := now.([]any)
		i := counterpart(oldItems, items, step.Index, s)
		if i < 0 {
			return nil, false
		}
		old, now, s = oldItems[i], items[step.Index], s.Item()
	}
	return old, true
}

// counterpart returns the position in old of item i of now, or -1. An item that is
// like none, as when its name was typed over, stands for the one that is missing
// between its neighbours.
func counterpart(old, now []any, i int, s *schema.Schema) int {
	toOld := change.NewTranslator(now, old, s)
	partners, taken := make([]int, len(now)), map[int]bool{}
	for n := range now {
		partners[n] = -1
		if at := toOld.Translate(object.Path{}.Item(n)); len(at) == 1 {
			partners[n], taken[at[0].Index] = at[0].Index, true
		}
	}
	next := 0
	for n := range now {
		if partners[n] < 0 && next < len(old) && !taken[next] {
			partners[n] = next
		}
		if n == i {
			return partners[n]
		}
		if partners[n] >= 0 {
			next = partners[n] + 1
		}
	}
	return -1
}
