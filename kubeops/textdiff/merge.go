package textdiff

import (
	"slices"
	"strings"
)

// Merge lays the change between from and to on a third text. It fails if that
// text has changed the same lines in another way, or if their place in it is in doubt.
func Merge(from, to, onto string) (merged string, ok bool) {
	_, mine, theirs := Narrow(from, to, onto)
	if mine != theirs {
		return "", false
	}
	return mine, true
}

// Narrow merges all that it can of two changes to base. Each of the three texts
// that it returns has those merged lines, and its own version of the disputed ones.
//
// Mine takes back none of their changes to lines that it left alone.
//
// Two changes are apart if a line between them surely stays in both, or if both
// replace lines one for one, and not the same ones. A line includes its line
// break, so CRLF and a missing final newline are kept as they are.
func Narrow(base, mine, theirs string) (newBase, newMine, newTheirs string) {
	b, m, t := splitLines(base), splitLines(mine), splitLines(theirs)
	// The end of the texts counts as a last line that stays.
	inMine, inTheirs := append(staying(b, m), len(m)), append(staying(b, t), len(t))
	var outB, outM, outT []string
	agreed := func(lines []string) {
		outB, outM, outT = append(outB, lines...), append(outM, lines...), append(outT, lines...)
	}
	settle := func(partB, partM, partT []string) {
		switch {
		case slices.Equal(partM, partB), slices.Equal(partM, partT):
			agreed(partT)
		case slices.Equal(partT, partB):
			agreed(partM)
		default:
			outB, outM, outT = append(outB, partB...), append(outM, overwrite(partB, partM, partT)...), append(outT, partT...)
		}
	}
	startB, startM, startT := 0, 0, 0
	for i := range inMine {
		if inMine[i] < 0 || inTheirs[i] < 0 {
			continue
		}
		partB, partM, partT := b[startB:i], m[startM:inMine[i]], t[startT:inTheirs[i]]
		if oneForOne(partB, partM, inMine[startB:i], startM) && oneForOne(partB, partT, inTheirs[startB:i], startT) {
			for n := range partB {
				settle(partB[n:n+1], partM[n:n+1], partT[n:n+1])
			}
		} else {
			settle(partB, partM, partT)
		}
		agreed(b[i:min(i+1, len(b))])
		startB, startM, startT = i+1, inMine[i]+1, inTheirs[i]+1
	}
	return strings.Join(outB, ""), strings.Join(outM, ""), strings.Join(outT, "")
}

// Holds reports whether now still has the change between from and to, whatever
// has become of its other lines.
func Holds(from, to, now string) bool {
	if merged, ok := Merge(from, to, now); ok {
		return merged == now
	}
	// A line next to the change is different. The change holds if the lines that it
	// added are still there, and those that it removed have not come back.
	before, after, current := countLines(from), countLines(to), countLines(now)
	changed := false
	for _, counts := range []map[string]int{before, after} {
		for line := range counts {
			added, since := after[line]-before[line], current[line]-after[line]
			if added > 0 && since < 0 || added < 0 && since > 0 {
				return false
			}
			changed = changed || added != 0
		}
	}
	return changed
}

func splitLines(text string) []string { return slices.Collect(strings.Lines(text)) }

func countLines(text string) map[string]int {
	counts := map[string]int{}
	for line := range strings.Lines(text) {
		counts[strings.TrimSuffix(line, "\n")]++
	}
	return counts
}

// staying returns the position in after of each line of before. It is -1 for a
// line that goes, and for one whose place is in doubt: when one "}" becomes two,
// either may be the old one.
func staying(before, after []string) []int {
	a, b, atA, atB := sharedOf(before, after)
	places := slices.Repeat([]int{-1}, len(before))
	for _, m := range sureMatches(a, b) {
		places[atA[m.x]] = atB[m.y]
	}
	return places
}

// sureMatches returns the matches that every shortest diff has. All such diffs
// lie between the one that removes last and the one that adds last, so it is enough
// that those two agree. Past the horizon, only elements that occur once are sure.
func sureMatches(a, b []int) []match {
	rows, reached, _, _ := explore(a, b)
	if reached != (match{len(a), len(b)}) {
		return anchors(a, b)
	}
	removing, adding := walkBack(a, b, rows, match{1, 0}), walkBack(a, b, rows, match{0, 1})
	var sure []match
	for i, m := range removing {
		if m == adding[i] {
			sure = append(sure, m)
		}
	}
	return sure
}

// walkBack returns the matches of a shortest diff, from its end. It takes the
// preferred step back, a removal or an addition, wherever the diff stays shortest.
func walkBack(a, b []int, rows [][]int32, preferred match) (found []match) {
	reaches := func(edits, x, y int) bool {
		removals := (edits + x - y) / 2
		return edits >= 0 && x >= 0 && y >= 0 && removals >= 0 && removals <= edits && int(rows[edits][removals]) >= x
	}
	for x, y, d := len(a), len(b), len(rows)-1; x > 0 && y > 0; {
		switch {
		case reaches(d-1, x-preferred.x, y-preferred.y):
			x, y, d = x-preferred.x, y-preferred.y, d-1
		case a[x-1] == b[y-1]:
			x, y = x-1, y-1
			found = append(found, match{x, y})
		default:
			x, y, d = x-preferred.y, y-preferred.x, d-1
		}
	}
	return found
}
