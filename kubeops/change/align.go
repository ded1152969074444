package change

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

// pairing gives, for each item of one list, the index of the same item in
// another, or -1.
type pairing []int

func unpaired(n int) pairing { return slices.Repeat(pairing{-1}, n) }

// reverse returns the pairing as seen from the other list, which has n items.
func (p pairing) reverse(n int) pairing {
	r := unpaired(n)
	for j, i := range p {
		if i >= 0 {
			r[i] = j
		}
	}
	return r
}

// moved reports whether the paired items are in another order.
func (p pairing) moved() bool {
	return !slices.IsSorted(slices.DeleteFunc(slices.Clone(p), func(i int) bool { return i < 0 }))
}

// align finds, for each item of b, the item of a that it came from: an equal
// one, else one with the same key, else a similar one in the same place.
// Twins pair up in order, and no item is used twice.
func align(a, b []any, s *schema.Schema) pairing {
	p := unpaired(len(b))
	head := 0
	for ; head < min(len(a), len(b)) && object.Equal(a[head], b[head]); head++ {
		p[head] = head
	}
	for i, j := len(a)-1, len(b)-1; min(i, j) >= head && object.Equal(a[i], b[j]); i, j = i-1, j-1 {
		p[j] = i
	}
	p.pairBy(a, b, content)
	if s.Keyed() {
		p.pairBy(a, b, func(item any) string { return keyOf(item, s) })
	}
	if s == nil || !s.Set {
		p.pairSimilar(a, b, s)
	}
	return p
}

// Align returns, for each item of after, the index of the item of before that it came from, or -1.
func Align(before, after []any, s *schema.Schema) []int { return align(before, after, s) }

// correspond finds, for each item of whole, its item in part, which may lack
// items and fields. Unlike align, it never takes one key for another.
func correspond(part, whole []any, s *schema.Schema) pairing {
	if !s.Keyed() {
		return align(part, whole, s)
	}
	p := unpaired(len(whole))
	p.pairBy(part, whole, content)
	p.pairBy(part, whole, func(item any) string { return keyOf(item, s) })
	return p
}

func (p pairing) pairBy(a, b []any, id func(any) string) {
	if !slices.Contains(p, -1) {
		return
	}
	free := map[string][]int{}
	for i, j := range p.reverse(len(a)) {
		if j < 0 {
			k := id(a[i])
			free[k] = append(free[k], i)
		}
	}
	for j, i := range p {
		if i < 0 {
			if k := id(b[j]); len(free[k]) > 0 {
				p[j], free[k] = free[k][0], free[k][1:]
			}
		}
	}
}

// pairSimilar pairs what is left in each gap between paired items.
func (p pairing) pairSimilar(a, b []any, s *schema.Schema) {
	taken := p.reverse(len(a))
	for j := 0; j < len(b); j++ {
		if p[j] >= 0 {
			continue
		}
		startA, startB := 0, j
		if j > 0 {
			startA = p[j-1] + 1
		}
		endA := startA
		for endA < len(a) && taken[endA] < 0 {
			endA++
		}
		for j < len(b) && p[j] < 0 {
			j++
		}
		for n, i := range bestInOrder(a[startA:endA], b[startB:j], s) {
			if i >= 0 {
				p[startB+n], taken[startA+i] = startA+i, startB+n
			}
		}
	}
}

// bestInOrder pairs two runs of items, without crossing, for most likeness.
func bestInOrder(a, b []any, s *schema.Schema) pairing {
	// Past this many comparisons, positions must do.
	const budget = 2500
	p := unpaired(len(b))
	if len(a)*len(b) > budget {
		for j := range min(len(a), len(b)) {
			if likeness(a[j], b[j], s) > 0 {
				p[j] = j
			}
		}
		return p
	}
	best := make([][]int, len(a)+1) // best[i][j] is the score of a[i:] and b[j:]
	best[len(a)] = make([]int, len(b)+1)
	for i := len(a) - 1; i >= 0; i-- {
		best[i] = make([]int, len(b)+1)
		for j := len(b) - 1; j >= 0; j-- {
			best[i][j] = max(best[i+1][j], best[i][j+1], best[i+1][j+1]+likeness(a[i], b[j], s))
		}
	}
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch like := likeness(a[i], b[j], s); {
		case like > 0 && best[i][j] == best[i+1][j+1]+like:
			p[j], i, j = i, i+1, j+1
		case best[i][j] == best[i+1][j]:
			i++
		default:
			j++
		}
	}
	return p
}

// likeness scores two items of a list; 0 means that one is not the other. An
// item under a new key was renamed if half of its other fields are the same.
func likeness(a, b any, s *schema.Schema) int {
	am, bm, ok := both[object.Object](a, b)
	if !ok {
		return 1
	}
	same, others := 0, 0
	for k, v := range am {
		if s.Keyed() && slices.Contains(s.ListKeys, k) {
			continue
		}
		others++
		if w, ok := bm[k]; ok && (within(v, w) || within(w, v)) {
			same++
		}
	}
	if s.Keyed() && same*2 < others {
		return 0
	}
	return 1 + 2*same
}

func content(item any) string {
	data, _ := json.Marshal(item) // content is JSON by construction
	return string(data)
}

func keyOf(item any, s *schema.Schema) string { return fmt.Sprintf("%q", s.KeysOf(item)) }

// uniqueKeys returns each item's keys, or none where they do not tell it apart.
func uniqueKeys(list []any, s *schema.Schema) [][]object.Key {
	keys := make([][]object.Key, len(list))
	if !s.Keyed() {
		return keys
	}
	first := make(map[string]int, len(list))
	for i, item := range list {
		id := keyOf(item, s)
		if twin, ok := first[id]; ok {
			keys[twin] = nil
			continue
		}
		first[id] = i
		m, _ := item.(object.Object)
		if slices.ContainsFunc(s.ListKeys, func(name string) bool { return m[name] != nil }) {
			keys[i] = s.KeysOf(item)
		}
	}
	return keys
}

// keyFields returns an item of a keyed list cut down to its keys.
func keyFields(item any, s *schema.Schema) object.Object {
	m, _ := item.(object.Object)
	stub := object.Object{}
	for _, name := range s.ListKeys {
		if v, ok := m[name]; ok {
			stub[name] = v
		}
	}
	return stub
}

// pick returns list[i], or nil for the index -1.
func pick(list []any, i int) any {
	if i < 0 {
		return nil
	}
	return list[i]
}
