package textdiff

import (
	"slices"
	"sort"
)

// horizon is the number of edits that one search considers. It bounds time and
// memory by work rather than by a clock, so one input always has one diff.
const horizon = 1024

// edit replaces a range of the old sequence by a range of the new one.
type edit struct{ old, new Span }

// match is a position in each sequence at which the two are equal.
type match struct{ x, y int }

// sharedOf numbers the elements that both sequences have, and gives their positions.
// What only one side has can match nothing. Leaving it out keeps a search short
// even when every line changed.
func sharedOf(before, after []string) (a, b, atA, atB []int) {
	ids := make(map[string]int, len(before))
	for i, s := range before {
		ids[s] = i
	}
	shared := make([]bool, len(before))
	for i, s := range after {
		if id, ok := ids[s]; ok {
			b, atB, shared[id] = append(b, id), append(atB, i), true
		}
	}
	for i, s := range before {
		if id := ids[s]; shared[id] {
			a, atA = append(a, id), append(atA, i)
		}
	}
	return a, b, atA, atB
}

// edits returns what turns before into after.
func edits(before, after []string) []edit {
	a, b, atA, atB := sharedOf(before, after)
	var out []edit
	var next match
	reach := func(x, y int) {
		if x > next.x || y > next.y {
			out = append(out, edit{Span{next.x, x}, Span{next.y, y}})
		}
		next = match{x + 1, y + 1}
	}
	for _, m := range common(a, b) {
		reach(atA[m.x], atB[m.y])
	}
	reach(len(before), len(after))
	return out
}

// common returns a longest common subsequence if one lies within the horizon.
// If not, it returns the better of searching on, a horizon at a time, and of
// first pinning the elements that occur once, which finds moved blocks.
func common(a, b []int) []match {
	end := match{len(a), len(b)}
	found, reached := search(nil, a, b, match{})
	if reached == end {
		return found
	}
	found = searchOn(found, a, b, reached)
	pins := anchors(a, b)
	if len(pins) == 0 {
		return found
	}
	var pinned []match
	var from match
	for _, p := range pins {
		pinned = append(searchOn(pinned, a[:p.x], b[:p.y], from), p)
		from = match{p.x + 1, p.y + 1}
	}
	if pinned = searchOn(pinned, a, b, from); len(pinned) > len(found) {
		return pinned
	}
	return found
}

func searchOn(found []match, a, b []int, from match) []match {
	for from.x < len(a) && from.y < len(b) {
		found, from = search(found, a, b, from)
	}
	return found
}

// explore is Myers' greedy algorithm. rows[d][i] is the furthest x after d edits
// of which i removed, or -1. Best is the end or, past the horizon, the furthest
// point, and rows[bestD][bestI] is where that was reached.
func explore(a, b []int) (rows [][]int32, best match, bestD, bestI int) {
	for d := 0; d == 0 || d <= horizon && best != (match{len(a), len(b)}); d++ {
		row := make([]int32, d+1)
		for i := range row {
			x := 0
			if d > 0 {
				x, _ = step(rows[d-1], i)
			}
			y := x - (2*i - d)
			if x < 0 || x > len(a) || y > len(b) {
				row[i] = -1
				continue
			}
			for x < len(a) && y < len(b) && a[x] == b[y] {
				x, y = x+1, y+1
			}
			if row[i] = int32(x); x+y > best.x+best.y {
				best, bestD, bestI = match{x, y}, d, i
			}
		}
		rows = append(rows, row)
	}
	return rows, best, bestD, bestI
}

// search appends the matches on the way to the point that explore reaches, and returns that point.
func search(found []match, a, b []int, from match) ([]match, match) {
	rows, best, bestD, bestI := explore(a[from.x:], b[from.y:])
	first := len(found)
	for d, i := bestD, bestI; d >= 0; d-- {
		start, previous := 0, 0
		if d > 0 {
			start, previous = step(rows[d-1], i)
		}
		for x := int(rows[d][i]) - 1; x >= start; x-- {
			found = append(found, match{from.x + x, from.y + x - (2*i - d)})
		}
		i = previous
	}
	slices.Reverse(found[first:])
	return found, match{from.x + best.x, from.y + best.y}
}

// step returns the furthest x that one more edit reaches in column i, and the
// column of row that it comes from.
func step(row []int32, i int) (x, previous int) {
	x = -1
	if i < len(row) {
		x, previous = int(row[i]), i
	}
	if i > 0 && row[i-1] >= 0 && int(row[i-1]) >= x {
		return int(row[i-1]) + 1, i - 1
	}
	return x, previous
}

// anchors returns the longest ordered run of elements that each side has once.
func anchors(a, b []int) []match {
	inA, inB := positions(a), positions(b)
	var once []match
	for x, id := range a {
		if inA[id] >= 0 && inB[id] >= 0 {
			once = append(once, match{x, inB[id]})
		}
	}
	// tails[n] ends the run of n+1 elements that is easiest to extend.
	var tails []int
	previous := make([]int, len(once))
	for i, m := range once {
		n := sort.Search(len(tails), func(t int) bool { return once[tails[t]].y > m.y })
		if n > 0 {
			previous[i] = tails[n-1]
		}
		if n == len(tails) {
			tails = append(tails, i)
		}
		tails[n] = i
	}
	if len(tails) == 0 {
		return nil
	}
	run := make([]match, len(tails))
	for n, i := len(run)-1, tails[len(tails)-1]; n >= 0; n, i = n-1, previous[i] {
		run[n] = once[i]
	}
	return run
}

// positions maps each element to its position, or to -1 if it repeats.
func positions(ids []int) map[int]int {
	at := make(map[int]int, len(ids))
	for i, id := range ids {
		if _, again := at[id]; again {
			i = -1
		}
		at[id] = i
	}
	return at
}
