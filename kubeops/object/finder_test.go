package object

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// findByScan is the definition of Step.Find for a step with keys.
func findByScan(s Step, list []any) int {
	found, best := -1, 0
	for i, item := range list {
		if n := s.keysHeld(item); n > best || n > 0 && n == best && i == s.Index {
			found, best = i, n
		}
	}
	return found
}

func TestFinderAgreesWithAScan(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	names, values := []string{"a", "b", "c"}, []any{"1", int64(1), "", "1:,", nil, true, 2.5}
	for range 300 {
		list := make([]any, random.IntN(4*shortList))
		for i := range list {
			item := Object{}
			for _, name := range names {
				if random.IntN(5) > 0 {
					item[name] = values[random.IntN(len(values))]
				}
			}
			list[i] = []any{item, item, item, "a scalar"}[random.IntN(4)]
		}
		var finder Finder
		for range 50 {
			s := Step{Item: true, Index: random.IntN(len(list)+2) - 1}
			for _, n := range random.Perm(len(names))[:1+random.IntN(len(names))] {
				s.Keys = append(s.Keys, Key{names[n], fmt.Sprint(values[random.IntN(len(values))])})
			}
			if want := findByScan(s, list); finder.Find(s, list) != want || s.Find(list) != want {
				t.Fatalf("%+v in %v: the Finder says %d and the step %d, want %d", s, list, finder.Find(s, list), s.Find(list), want)
			}
		}
	}
}
