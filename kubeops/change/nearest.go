package change

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kamend/kamend/kubeops/object"
)

const (
	// finalists is how many objects a Pool compares in full with each one sought.
	finalists = 8
	// mostVotes bounds the work of choosing them.
	mostVotes = 512
)

// Pool hands out, for one object after another, the most alike of a fixed set.
type Pool struct {
	objects []object.Object
	taken   []bool
	// first is the lowest position that is not taken, and left the number of those.
	first, left int
	index       leafIndex
}

// NewPool returns a Pool in which all of objects are free.
func NewPool(objects []object.Object) *Pool {
	return &Pool{objects: objects, taken: make([]bool, len(objects)), left: len(objects)}
}

// Take returns the position of the free object with the fewest differences from
// o, the first if several tie, or -1 if none is left. In a large pool it
// considers only the first free object and those that share o's rarest values.
func (p *Pool) Take(o object.Object) int {
	best, least := -1, 0
	for _, i := range p.candidates(o) {
		distance := 0
		if p.left > 1 {
			distance = len(Diff(p.objects[i], o, nil))
		}
		if best < 0 || distance < least {
			best, least = i, distance
		}
	}
	if best >= 0 {
		p.taken[best] = true
		p.left--
	}
	for p.first < len(p.taken) && p.taken[p.first] {
		p.first++
	}
	return best
}

// candidates returns free positions, in order.
func (p *Pool) candidates(o object.Object) (positions []int) {
	if p.left <= finalists {
		for i := p.first; len(positions) < p.left; i++ {
			if !p.taken[i] {
				positions = append(positions, i)
			}
		}
		return positions
	}
	votes := p.votes(o)
	positions = slices.SortedFunc(maps.Keys(votes), func(a, b int) int { return cmp.Or(votes[b]-votes[a], a-b) })
	positions = append(positions[:min(len(positions), finalists-1)], p.first)
	slices.Sort(positions)
	return slices.Compact(positions)
}

// votes counts the leaves that free objects share with o, rarest leaves first.
func (p *Pool) votes(o object.Object) map[int]int {
	if p.index == nil {
		p.index = newLeafIndex(p.objects)
	}
	var shared [][]int
	eachLeaf("", o, func(l leaf) {
		// A leaf that all have tells none apart.
		if holders := p.index[l]; len(holders) > 0 && len(holders) < len(p.objects) {
			shared = append(shared, holders)
		}
	})
	slices.SortFunc(shared, func(a, b []int) int {
		if len(a) != len(b) {
			return len(a) - len(b)
		}
		return slices.Compare(a[:min(len(a), mostVotes)], b[:min(len(b), mostVotes)])
	})
	votes, budget := map[int]int{}, mostVotes
	for _, holders := range shared {
		from, _ := slices.BinarySearch(holders, p.first)
		for ; from < len(holders) && budget > 0; from, budget = from+1, budget-1 {
			if !p.taken[holders[from]] {
				votes[holders[from]]++
			}
		}
	}
	return votes
}
