package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/store"
)

// Drafts returns the table of drafts. It marks those whose origin here denies; here may be nil.
func Drafts(drafts []edit.Preview, now time.Time, here func(store.Origin) bool) Grid {
	g := newGrid("ID", "AGE", "CONTEXT", "OBJECTS", "STATE", "CHANGE")
	for _, d := range drafts {
		state := Text(Plain, "edited")
		switch {
		case here != nil && !here(d.Origin):
			state = Text(Warn, "other cluster")
		case d.InUse:
			state = Text(Warn, "in use")
		case d.Backup:
			state = Text(Warn, "backup")
		case d.DryRun:
			state = Text(Muted, "dry run")
		case !d.Edited:
			state = Text(Muted, "as opened")
		}
		g = append(g, []Line{
			Text(Muted, d.ID), Text(Plain, Age(d.Time, now)), Text(Plain, d.Origin.Context), Text(Plain, edit.Title(d.Draft)), state, Text(Plain, DraftGist(d)),
		})
	}
	return g
}

// DraftsText is the table of drafts as plain text, for a window of some width.
func DraftsText(drafts []edit.Preview, now time.Time, width int) string {
	g := Drafts(drafts, now, nil)
	table := g.textCutAt(width)
	if headings, _, _ := strings.Cut(table, "\n"); len(headings) > width {
		return g.textWithin(width) // the names alone are too long
	}
	return table
}

// DraftGist says in a few words what a draft changes: "replicas: 5, +1 more".
func DraftGist(d edit.Preview) string {
	var ops []change.Op
	for _, doc := range d.Documents {
		ops = append(ops, doc.Diff.Changes...)
	}
	switch {
	case d.Unreadable != nil:
		return "(cannot be shown)"
	case d.FromFile:
		return "(a whole manifest)"
	case len(ops) == 0:
		return "(none)"
	case len(ops) == 1:
		return opGist(ops[0])
	}
	return fmt.Sprintf("%s, +%d more", opGist(ops[0]), len(ops)-1)
}

func opGist(op change.Op) string {
	name := nameAt(op.Path)
	if op.Removed {
		return name + " removed"
	}
	value, isText := op.To.(string)
	switch op.To.(type) {
	case int64, float64, bool:
		value, isText = fmt.Sprint(op.To), true
	}
	switch {
	case isText && !strings.Contains(value, "\n"):
		// An image differs from another at its end.
		const brief = 24
		return name + ": " + clipStart(Text(Plain, value), brief).String()
	case op.Added:
		return name + " added"
	}
	return name + " changed"
}

// nameAt is the last field of a path. A list's item, and its value, go by the item's name if it has one.
func nameAt(p object.Path) string {
	isNamed := func(s object.Step) bool { return len(s.Keys) == 1 && s.Keys[0].Name == "name" }
	for i, step := range slices.Backward(p) {
		isItemsValue := step.Field == "value" && i > 0 && isNamed(p[i-1])
		switch {
		case isNamed(step):
			return fmt.Sprint(step.Keys[0].Value)
		case !step.Item && !isItemsValue:
			return step.Field
		}
	}
	return "all"
}

// DraftChange returns what was typed in a draft. A width of 0 leaves its lines unwrapped.
func DraftChange(d edit.Preview, width int) (lines []Line) {
	o := layout{width: cmp.Or(width, 1<<24)}
	var rows []diffRow
	switch {
	case d.Unreadable != nil:
		return o.wrap(Notice(Warn, "This draft cannot be shown: "+d.Unreadable.Error()+". Resume it to see its text."), 2)
	case len(d.Documents) == 0:
		return o.wrap(Text(Muted, "No change was saved in this draft."), 0)
	case d.FromFile:
		for _, doc := range d.Documents {
			rows = append(append(rows, diffRow{text: Text(Bold, doc.Ref.String())}), NewDiff(doc.Diff).rows(o)...)
		}
	default:
		var batch []Reviewed
		for _, doc := range d.Documents {
			batch = append(batch, Reviewed{Member: Member{Ref: doc.Ref}, Action: intent.Updating, Diff: doc.Diff})
		}
		rows = summarize(batch).rows(o)
	}
	for _, row := range rows {
		lines = append(lines, row.text)
	}
	return lines
}
