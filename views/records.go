package views

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/pause"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/kubeops/text"
)

// Grid is a table of records. Its first row is the headings.
type Grid [][]Line

func newGrid(headings ...string) Grid {
	var row []Line
	for _, h := range headings {
		row = append(row, Text(Muted|Bold, h))
	}
	return Grid{row}
}

// lines aligns the columns. Short of width, the widest give way, but never the first.
func (g Grid) lines(width int) []Line {
	widths := make([]int, len(g[0]))
	total := -gap
	for i := range widths {
		for _, row := range g {
			widths[i] = max(widths[i], row[i].Width())
		}
		total += widths[i] + gap
	}
	for rest := widths[1:]; total > width && slices.Max(rest) > 1; total-- {
		rest[slices.Index(rest, slices.Max(rest))]--
	}
	lines := make([]Line, len(g))
	for y, row := range g {
		for i, cell := range row {
			lines[y] = Join(lines[y], cell.Clip(widths[i]).Fit(widths[i]+gap))
		}
		lines[y], _ = lines[y].Cut(total)
	}
	return lines
}

// Window draws the headings, and the rows around the cursor.
func (g Grid) Window(cursor *Cursor, width, height int) []Line {
	lines := g.lines(width - 3)
	body := []Line{Row(lines[0], false, width)}
	from, to := cursor.Window(len(g)-1, height-1)
	for i := from; i < to; i++ {
		body = append(body, Row(lines[i+1], i == cursor.At, width))
	}
	return body
}

// textWithin prints the grid. Short of width, its widest columns give way.
func (g Grid) textWithin(width int) string {
	var b strings.Builder
	for _, l := range g.lines(width) {
		b.WriteString(strings.TrimRight(l.String(), " ") + "\n")
	}
	return b.String()
}

// textCutAt prints the grid. Only its last column is cut to fit width, and its heading stays in any case.
func (g Grid) textCutAt(width int) string {
	lines, last := g.lines(1<<24), g[0][len(g[0])-1]
	width = max(width, strings.LastIndex(lines[0].String(), last.String())+last.Width())
	var b strings.Builder
	for _, l := range lines {
		b.WriteString(Text(Plain, strings.TrimRight(l.String(), " ")).Clip(width).String() + "\n")
	}
	return b.String()
}

// Age says how long before now something happened: "5m".
func Age(t, now time.Time) string { return duration.HumanDuration(max(now.Sub(t), 0)) }

// HistoryWideFrom is the width from which the table of pushes is a wide one.
const HistoryWideFrom = 130

// History returns the table of pushes. A wide one has columns for who pushed, and how.
func History(records []store.Record, now time.Time, wide bool) Grid {
	g := newGrid("ID", "AGE", "NAMESPACE", "OBJECT", "RESULT", "CHANGE", "STRATEGY", "MANAGER", "USER")
	for _, r := range records {
		result := Text(Plain, r.Result)
		if r.UndoneBy != "" {
			result = Text(Muted, "undone")
		} else if r.Result != string(report.Pushed) {
			result = result.In(Bad)
		}
		g = append(g, []Line{
			Text(Muted, r.ID), Text(Plain, Age(r.Time, now)), Text(Plain, cmp.Or(r.Object.Namespace, "-")), Text(Plain, r.Object.String()),
			result, Text(Plain, gist(r)), Text(Plain, r.Strategy), Text(Plain, r.FieldManager), Text(Plain, r.Origin.User),
		})
	}
	for i := range g {
		if !wide {
			g[i] = g[i][:len(g[i])-3]
		}
	}
	return g
}

// gist names what a push changed by the last keys of its paths.
func gist(r store.Record) string {
	var fields []string
	own, _ := splitOffPauses(r)
	for _, c := range own {
		name := nameAt(c.Path)
		if c.IsRestart() {
			name = "restart"
		}
		if len(c.Path) > 0 && !slices.Contains(fields, name) {
			fields = append(fields, name)
		}
	}
	switch {
	case r.Paused != nil:
		fields = append(fields, "pause")
	case r.Lifted != nil && (fields == nil || r.Undoes == ""):
		fields = append(fields, "unpause")
	}
	what := text.List(fields)
	if r.Action != string(intent.Updating) || what == "" {
		what = r.Action
	}
	if r.Undoes != "" {
		what = "undo: " + what
	}
	return what
}

// splitOffPauses tells the changes that the user made from those that made or lifted a pause.
func splitOffPauses(r store.Record) (own, ofPauses []change.Op) {
	for _, c := range r.Changes {
		if pause.AnyTouches(slices.Concat(r.Paused, r.Lifted), r.Object, c.Path) {
			ofPauses = append(ofPauses, c)
		} else {
			own = append(own, c)
		}
	}
	return own, ofPauses
}

// HistoryText is the table of pushes as plain text, for a window of some width.
func HistoryText(records []store.Record, now time.Time, width int) string {
	return History(records, now, width >= HistoryWideFrom).textCutAt(width)
}

// RecordDiffs returns how a push was made, and each of its changes in full.
func RecordDiffs(r store.Record) []*Diff {
	var notes []finding.Finding
	if len(r.Changes) == 0 {
		notes = append(notes, finding.Finding{Severity: finding.Note, Message: "No value changed."})
	}
	if r.Redacted {
		notes = append(notes, finding.Finding{Severity: finding.Note, Message: "The history never keeps a Secret's values."})
	}
	diffs := []*Diff{newDiff(nil, nil, notes, nil)}
	diffs[0].Heading = Text(Bold, r.Action).Add(Plain, " by "+r.Strategy+" as "+r.FieldManager+": "+r.Result).
		Add(Muted, " · user "+r.Origin.User+" · "+r.Time.Format("2006-01-02 15:04:05 MST"))
	own, ofPauses := splitOffPauses(r)
	for _, c := range slices.Concat(own, ofPauses) {
		from, to := change.Value{Content: c.From, Present: !c.Added}, change.Value{Content: c.To, Present: !c.Removed}
		d := newDiff(named(c.Path, from), named(c.Path, to), nil, nil)
		d.Heading = Text(Accent, c.Path.String())
		diffs = append(diffs, d)
	}
	return diffs
}

// Matching returns the records, counted from 0, whose row holds the text in any case.
func (g Grid) Matching(query string) (found []int) {
	query = strings.ToLower(query)
	for i, row := range g[1:] {
		if slices.ContainsFunc(row, func(cell Line) bool { return strings.Contains(strings.ToLower(cell.String()), query) }) {
			found = append(found, i)
		}
	}
	return found
}
