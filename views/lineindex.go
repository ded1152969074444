package views

import "github.com/kamend/kamend/kubeops/object"

// lineIndex finds the lines of a diff that are at or below a path, whose items
// are given by position.
type lineIndex struct {
	lines []int
	below map[indexStep]*lineIndex
}

type indexStep struct {
	field string
	item  int // -1 for a field
}

func stepOf(s object.Step) indexStep {
	if s.Item {
		return indexStep{item: s.Index}
	}
	return indexStep{s.Field, -1}
}

func (x *lineIndex) add(path object.Path, line int) {
	for _, s := range path {
		if x.below == nil {
			x.below = map[indexStep]*lineIndex{}
		}
		if x.below[stepOf(s)] == nil {
			x.below[stepOf(s)] = &lineIndex{}
		}
		x = x.below[stepOf(s)]
		x.lines = append(x.lines, line)
	}
}

// under returns the lines in the order that they were added. The empty path has none.
func (x *lineIndex) under(path object.Path) []int {
	for _, s := range path {
		if x = x.below[stepOf(s)]; x == nil {
			return nil
		}
	}
	return x.lines
}
