package change

import (
	"slices"

	"github.com/kamend/kamend/kubeops/object"
)

// locate finds, for each item of a view of live, the live item that it shows.
func locate(shown, live []any) pairing {
	s := newSearch(live)
	// A hidden item may hold all that a shown one does, so an equal item is the
	// better guess. But it may be a later twin, and leave the others no place.
	if p := s.locate(shown, object.Equal, within); !slices.Contains(p, -1) {
		return p
	}
	return s.locate(shown, within)
}

// within reports whether part is whole, less some fields and items.
func within(part, whole any) bool {
	if pm, wm, ok := both[object.Object](part, whole); ok {
		for k, v := range pm {
			if w, ok := wm[k]; !ok || !within(v, w) {
				return false
			}
		}
		return true
	}
	if pl, wl, ok := both[[]any](part, whole); ok {
		// Taking the first match each time finds a place for all, if there is one.
		for _, w := range wl {
			if len(pl) > 0 && within(pl[0], w) {
				pl = pl[1:]
			}
		}
		return len(pl) == 0
	}
	return object.Equal(part, whole)
}

// search looks for many items in one list. It compares them in turn while that
// is cheap, as it is when they come in order, and then indexes the list.
type search struct {
	list []any
	// budget is the number of comparisons left before the list is indexed.
	budget int
	index  leafIndex
}

func newSearch(list []any) *search { return &search{list: list, budget: 4*len(list) + 64} }

// locate places each item of shown after the one before it, by the first test
// that some item passes.
func (s *search) locate(shown []any, tests ...func(part, whole any) bool) pairing {
	p, next := unpaired(len(shown)), 0
	for i, item := range shown {
		// Leave an item of the list for each that is still to be found.
		end := len(s.list) - len(shown) + i + 1
		for _, test := range tests {
			if at := s.first(item, next, end, test); at >= 0 {
				p[i], next = at, at+1
				break
			}
		}
	}
	return p
}

// first returns the first position from start and before end whose item passes
// test, or -1. Only an item with all the leaves of part may pass.
func (s *search) first(part any, start, end int, test func(part, whole any) bool) int {
	if s.budget < 0 && s.index == nil {
		s.index = newLeafIndex(s.list)
	}
	if s.index != nil {
		if holders, ok := s.index.holders(part); ok {
			from, _ := slices.BinarySearch(holders, start)
			for ; from < len(holders) && holders[from] < end; from++ {
				if test(part, s.list[holders[from]]) {
					return holders[from]
				}
			}
			return -1
		}
	}
	for at := start; at < end; at++ {
		s.budget--
		if test(part, s.list[at]) {
			return at
		}
	}
	return -1
}
