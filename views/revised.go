package views

import (
	"slices"

	"github.com/kamend/kamend/kubeops/textdiff"
)

func compareLines(before, after []Line) []textdiff.Line {
	texts := func(lines []Line) []string {
		all := make([]string, len(lines))
		for i, l := range lines {
			all[i] = l.String()
		}
		return all
	}
	return textdiff.Compare(texts(before), texts(after))
}

// MarkRevised puts a mark in the margin of each line that an earlier text lacks,
// and of the line before each place where lines are gone. It reports whether there is any.
func MarkRevised(earlier, lines []Line) (marked []Line, revised bool) {
	marked = slices.Clone(lines)
	mark := func(i int) {
		if i < len(lines) {
			_, rest := lines[i].Cut(1)
			marked[i], revised = Join(Text(Warn|Bold, "●"), rest), true
		}
	}
	compared, above := compareLines(earlier, lines), 0
	for i, l := range compared {
		switch {
		case l.Op == textdiff.Added:
			mark(l.New)
		case l.Op == textdiff.Same:
			above = l.New
		case i+1 == len(compared) || isSame(compared[i+1]):
			mark(above)
		}
	}
	return marked, revised
}

// Revise replaces the text with a later version of it, and keeps in sight what
// was. It reports whether the two differ.
func (p *Pager) Revise(lines []Line) (differs bool) {
	top := p.Top()
	into, now := 0, 0
	if top < len(p.starts) {
		into = p.top - p.starts[top]
	}
	compared := compareLines(p.lines, lines)
	for _, l := range compared {
		if l.Old == top {
			break
		}
		now = max(now, l.New+1)
	}
	if top == 0 {
		now = 0
	}
	p.lines = lines
	p.layout(now)
	p.top += into
	return slices.ContainsFunc(compared, func(l textdiff.Line) bool { return !isSame(l) })
}
