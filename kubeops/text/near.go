package text

import (
	"slices"
	"strings"
)

// Nearest returns the name that a slip of the fingers most likely made into
// typed, or else one that holds it or is held in it, or "".
func Nearest(typed string, names []string) string {
	closest, _ := Closest(typed, names)
	if closest == "" {
		// A short name that happens to be a part of a long one is not near it.
		return Containing(typed, slices.DeleteFunc(slices.Clone(names), func(name string) bool { return 2*len(name) < len(typed) }))
	}
	return closest
}

// Closest returns the one of names that is spelled most like name, and how many
// slips apart they are. It returns "" if none is close.
func Closest(name string, names []string) (closest string, slips int) {
	slips = len(name)/3 + 1
	for _, candidate := range names {
		if d := Distance(strings.ToLower(name), strings.ToLower(candidate), slips); d < slips {
			closest, slips = candidate, d
		}
	}
	return closest, slips
}

// Containing returns the first of names that holds name or is held in it.
func Containing(name string, names []string) string {
	const shortest = 3
	for _, candidate := range names {
		a, b := strings.ToLower(name), strings.ToLower(candidate)
		if min(len(a), len(b)) >= shortest && (strings.Contains(a, b) || strings.Contains(b, a)) {
			return candidate
		}
	}
	return ""
}

// Distance counts the insertions, deletions, changes and swaps of neighbours
// that turn a into b. It returns limit if their lengths alone differ by that.
func Distance(a, b string, limit int) int {
	if max(len(a)-len(b), len(b)-len(a)) >= limit {
		return limit
	}
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			if i == 0 || j == 0 {
				d[i][j] = i + j
				continue
			}
			change := d[i-1][j-1]
			if a[i-1] != b[j-1] {
				change++
			}
			d[i][j] = min(change, d[i-1][j]+1, d[i][j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				d[i][j] = min(d[i][j], d[i-2][j-2]+1)
			}
		}
	}
	return d[len(a)][len(b)]
}
