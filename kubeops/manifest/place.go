package manifest

import (
	"slices"

	"github.com/kamend/kamend/kubeops/object"
)

// LineOf returns the index among Lines(o) of a place, or -1 if o lacks its field.
// A text that is printed on one line has all its places there.
func LineOf(o object.Object, place object.Place) int {
	path, ok := place.Path.Positions(o)
	if !ok {
		return -1
	}
	lines := Lines(o)
	at := slices.IndexFunc(lines, func(l Line) bool { return l.Path.Under(path) })
	for n := 0; at >= 0 && n < place.Line && at+1 < len(lines) && lines[at+1].Body; n++ {
		at++
	}
	return at
}
