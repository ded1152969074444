package views

// A pause's label and record come before the spec. Shown in full, they would push the change itself off the screen.

import (
	"strings"

	"github.com/kamend/kamend/kubeops/pause"
)

// isPauseMark reports whether a line is of a pause's label or annotations, or starts the map for them.
func (d *Diff) isPauseMark(i int) bool {
	_, l := d.source(i)
	if len(l.Path) == 2 && i+1 < len(d.lines) {
		_, next := d.source(i + 1)
		return next.Path.Under(l.Path) && pause.IsMarkAt(next.Path)
	}
	return pause.IsMarkAt(l.Path)
}

// isInRecord reports whether a changed line is of a pause's record, under its key. It is true of no line, which is -1.
func (d *Diff) isInRecord(i int) bool {
	if i < 0 {
		return true
	}
	_, l := d.source(i)
	return !isSame(d.lines[i]) && d.findings[i] == nil && pause.IsRecordAt(l.Path) && !strings.Contains(l.Text, l.Path[2].Field)
}

// recordLines counts those of the record that follow a line.
func (d *Diff) recordLines(i int) (n int) {
	for !d.isInRecord(i) && i+n+1 < len(d.lines) && d.isInRecord(i+n+1) {
		n++
	}
	return n
}
