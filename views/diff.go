package views

import (
	"fmt"
	"slices"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/textdiff"
	"github.com/kamend/kamend/kubeops/verdict"
)

// Diff is the change of one object, with each finding at the line that it is about.
type Diff struct {
	// Heading names the object where several are shown.
	Heading Line

	before, after side
	lines         []textdiff.Line
	// findings and marks are by index into lines. Findings at no line are under unplaced.
	findings map[int][]finding.Finding
	marks    map[int]string
	// firstDrawn is the index of the first line that has rows.
	firstDrawn int
	// ofFile is set if the lines are a file's, and have no paths.
	ofFile bool
}

const unplaced = -1

type side struct {
	content object.Object
	lines   []manifest.Line
	finder  *object.Finder
	// index holds the lines of the diff that are from this side.
	index *lineIndex
}

func newSide(o object.Object) (s side, texts []string) {
	s = side{finder: &object.Finder{}, index: &lineIndex{}}
	if len(o) > 0 {
		s.content, s.lines = o, manifest.Lines(o)
	}
	for _, l := range s.lines {
		texts = append(texts, l.Text)
	}
	return s, texts
}

// find spells path with the positions that its items have on this side. It
// returns nil if there is nothing at path.
func (s side) find(path object.Path) object.Path {
	var at object.Path
	for _, step := range path {
		if !step.Item {
			at = at.Field(step.Field)
			continue
		}
		parent, _ := at.Get(s.content)
		list, _ := parent.([]any)
		i := s.finder.Find(step, list)
		if i < 0 {
			return nil
		}
		at = at.Item(i)
	}
	if !object.Has(s.content, at) {
		return nil
	}
	return at
}

// NewDiff lays a change out as lines.
func NewDiff(d report.Diff) *Diff { return newDiff(d.Before, d.After, d.Findings, d.Marks) }

func newDiff(before, after object.Object, findings []finding.Finding, marks []verdict.Mark) *Diff {
	d := &Diff{findings: map[int][]finding.Finding{}, marks: map[int]string{}}
	var was, now []string
	d.before, was = newSide(before)
	d.after, now = newSide(after)
	d.lines = textdiff.Compare(was, now)
	if len(findings)+len(marks) == 0 {
		return d
	}
	for i := range d.lines {
		s, printed := d.source(i)
		s.index.add(printed.Path, i)
	}
	for _, f := range findings {
		at := d.place(f)
		d.findings[at] = append(d.findings[at], f)
	}
	for _, m := range marks {
		d.mark(m)
	}
	return d
}

// source returns the side that a line is from, and the line as it was printed there.
func (d *Diff) source(i int) (side, manifest.Line) {
	l := d.lines[i]
	switch {
	case d.ofFile:
		return side{}, manifest.Line{}
	case l.Op == textdiff.Removed:
		return d.before, d.before.lines[l.Old]
	}
	return d.after, d.after.lines[l.New]
}

// under lists the lines at or below path.
func (d *Diff) under(path object.Path) []int {
	lines := slices.Concat(d.before.index.under(d.before.find(path)), d.after.index.under(d.after.find(path)))
	slices.Sort(lines)
	return lines
}

// place returns the line that a finding follows.
func (d *Diff) place(f finding.Finding) int {
	if f.TextLine > 0 {
		// The first line of a text is its key, and a masked or quoted one has no other.
		lines := slices.Sorted(slices.Values(d.after.index.under(d.after.find(f.Path))))
		if f.TextLine < len(lines) {
			return lines[f.TextLine]
		}
	}
	return d.anchor(f.Path)
}

// anchor returns the line that a remark on path follows: the end of the first
// change there if that is near, or else where the field starts.
func (d *Diff) anchor(path object.Path) int {
	const near = 8
	lines := d.under(path)
	if len(lines) == 0 {
		return unplaced
	}
	changed := slices.DeleteFunc(slices.Clone(lines), func(i int) bool { return d.lines[i].Op == textdiff.Same })
	if len(changed) == 0 {
		return lines[0]
	}
	end := 0
	for end+1 < len(changed) && !slices.ContainsFunc(d.lines[changed[end]:changed[end+1]], isSame) {
		end++
	}
	if end >= near {
		return changed[0]
	}
	return changed[end]
}

func isSame(l textdiff.Line) bool { return l.Op == textdiff.Same }

func (d *Diff) mark(m verdict.Mark) {
	lines := d.under(m.Path)
	if len(lines) == 0 {
		return
	}
	first, label := lines[0], "("+m.Label+")"
	if i := slices.IndexFunc(lines, func(i int) bool { return d.lines[i].Op != textdiff.Removed }); i >= 0 {
		first = lines[i]
	}
	if len(lines) == 2 && d.lines[lines[0]].Op == textdiff.Removed && d.lines[lines[1]].Op == textdiff.Added {
		const brief = 16
		_, was := d.source(lines[0])
		_, now := d.source(lines[1])
		if from, to := was.Text[was.ValueStart:], now.Text[now.ValueStart:]; from != "" && to != "" && max(len(from), len(to)) <= brief {
			label = fmt.Sprintf("%s → %s %s", from, to, label)
		}
	}
	d.marks[first] = label
}

// enclosing spells the path that a line is inside of, with list items by name.
func (d *Diff) enclosing(i int) string {
	s, l := d.source(i)
	_, above := d.source(i - 1)
	path := slices.Clone(l.Path)
	for !above.Path.Under(path) {
		path = path[:len(path)-1]
	}
	for n, step := range path {
		item, _ := l.Path[:n+1].Get(s.content)
		fields, _ := item.(object.Object)
		if name := object.String(fields, "name"); step.Item && name != "" {
			path[n].Keys = []object.Key{{Name: "name", Value: name}}
		}
	}
	return path.String()
}

// placeAhead names where the first change or remark from line i on is.
func (d *Diff) placeAhead(i int) string {
	if d.firstDrawn > 0 {
		return "" // its paths start at a line that is not drawn
	}
	for at := i; at < len(d.lines); at++ {
		if !isSame(d.lines[at]) || d.findings[at] != nil || d.marks[at] != "" {
			return d.enclosing(at)
		}
	}
	return d.enclosing(i)
}

// kept says which lines stay when the rest are folded: those near a change or a remark.
// If brief is set, none stays for being near the marks of a pause.
func (d *Diff) kept(brief bool) []bool {
	const context = 2
	keep := make([]bool, len(d.lines))
	lines := slices.Clone(d.lines)
	for i := range lines {
		if brief && !isSame(lines[i]) && d.isPauseMark(i) {
			lines[i].Op, keep[i] = textdiff.Same, true
		}
	}
	for _, hunk := range textdiff.Hunks(lines, context) {
		for i := hunk[0]; i < hunk[1]; i++ {
			keep[i] = true
		}
	}
	for i := range keep {
		keep[i] = keep[i] || d.findings[i] != nil || d.marks[i] != ""
	}
	// A fold of one line would save nothing.
	for i := range keep {
		keep[i] = keep[i] || (i == 0 || keep[i-1]) && (i == len(keep)-1 || keep[i+1])
	}
	return keep
}

func (d *Diff) count() (added, removed int) {
	for _, l := range d.lines {
		switch l.Op {
		case textdiff.Added:
			added++
		case textdiff.Removed:
			removed++
		}
	}
	return added, removed
}
