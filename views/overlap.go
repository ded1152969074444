package views

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/text"
)

// Overlap returns the three versions of a field that two writers changed. Where
// they do not fit the window, it starts with a brief form of them that does.
func Overlap(o change.Overlap, width, height int) []Line {
	return overlapWords{"Someone else changed this too.", "as it was when you began", "in the cluster now", "in your edit"}.draw(o, width, height)
}

// ReplayOverlap is Overlap for a change that was made on another object. One with
// no path is about a delete.
func ReplayOverlap(o change.Overlap, width, height int) []Line {
	if len(o.Path) == 0 {
		return overlapWords{"This object differs from the one that was deleted.", "the one that was deleted", "leave this one", "delete it anyway"}.draw(o, width, height)
	}
	return overlapWords{"This is not as the replayed change found it.", "as the change found it", "as it is here", "as the change left it"}.draw(o, width, height)
}

// overlapWords say how an overlap came about, and what each version is.
type overlapWords struct{ cause, base, theirs, mine string }

func (w overlapWords) draw(o change.Overlap, width, height int) []Line {
	top := Join(Indent(1), Text(Accent|Bold, o.Path.String())).Wrap(width, Indent(3))
	top = append(top, Paragraph(Plain, w.cause+" Nothing has been written.", width)...)
	if o.InText(false) {
		var place string
		o, place = disputedPart(o)
		top = append(top, Paragraph(Plain, place+" Other lines are merged, whichever you keep.", width)...)
	}
	full := w.versionsInFull(o, width)
	if 1+len(top)+len(full) <= height {
		return slices.Concat([]Line{nil}, top, full)
	}
	return slices.Concat(top, w.versionsInBrief(o, width, height-len(top)-1), []Line{rule(Text(Muted, "In full"), nil, width)}, full)
}

// disputedPart cuts the three versions of a text down to the lines in which they
// differ and one on each side, and says which lines those are.
func disputedPart(o change.Overlap) (_ change.Overlap, place string) {
	versions := []*change.Value{&o.Base, &o.Theirs, &o.Mine}
	var texts [3][]string
	for i, v := range versions {
		whole, isText := v.Content.(string)
		if !isText {
			return o, "The text is in a list."
		}
		texts[i] = slices.Collect(strings.Lines(whole))
	}
	base, theirs, mine := texts[0], texts[1], texts[2]
	fromEnd := func(lines []string, n int) string { return lines[len(lines)-1-n] }
	shortest, head, tail := min(len(base), len(theirs), len(mine)), 0, 0
	for head < shortest && base[head] == theirs[head] && base[head] == mine[head] {
		head++
	}
	for head+tail < shortest && fromEnd(base, tail) == fromEnd(theirs, tail) && fromEnd(base, tail) == fromEnd(mine, tail) {
		tail++
	}
	head, tail = max(head-1, 0), max(tail-1, 0)
	for i, v := range versions {
		v.Content = strings.Join(texts[i][head:len(texts[i])-tail], "")
	}
	return o, fmt.Sprintf("Lines %d to %d of %d.", head+1, len(base)-tail, len(base))
}

// version is what one of the two writers made of the base.
type version struct {
	label Line
	diff  *Diff
}

func (w overlapWords) baseLine() Line { return Text(Bold, " base").Add(Muted, "  "+w.base) }

func (w overlapWords) versionsOf(o change.Overlap) []version {
	base := named(o.Path, o.Base)
	return []version{
		{Text(Bold, " theirs").Add(Muted, "  "+w.theirs), newDiff(base, named(o.Path, o.Theirs), nil, nil)},
		{Text(Bold, " mine").Add(Muted, "  "+w.mine), newDiff(base, named(o.Path, o.Mine), nil, nil)},
	}
}

// versionsInBrief has the base run together, and only the lines that each writer changed.
func (w overlapWords) versionsInBrief(o change.Overlap, width, height int) []Line {
	const labels, baseRows = 6, 2 // each of the three has a blank row and a label
	base := Text(Muted, "(not set)")
	if o.Base.Present {
		base = Text(Plain, runTogether(o.Base.Content)).Clip(baseRows * (width - 6))
	}
	lines := append([]Line{nil, w.baseLine()}, Join(Indent(5), base).Wrap(width-1, Indent(5))...)
	for _, v := range w.versionsOf(o) {
		var rows []Line
		for i, l := range v.diff.lines {
			if !isSame(l) {
				rows = append(rows, v.diff.lineRows(i, width-4, false)...)
			}
		}
		for i, row := range rows {
			rows[i] = Join(Indent(3), row)
		}
		lines = slices.Concat(lines, []Line{nil, v.label}, Shorten(rows, max((height-labels-baseRows)/2, 2), " below"))
	}
	return lines
}

// runTogether spells a value on one line, to be glanced at.
func runTogether(v any) string {
	var parts []string
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			parts = append(parts, runTogether(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case object.Object:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, key+": "+runTogether(v[key]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return strings.Join(strings.Fields(fmt.Sprint(v)), " ")
}

func (w overlapWords) versionsInFull(o change.Overlap, width int) []Line {
	lines, base := []Line{nil, w.baseLine()}, named(o.Path, o.Base)
	if base == nil {
		lines = append(lines, Text(Muted, "     (not set)"))
	} else {
		const most = 6 // the two diffs below show the parts that matter
		all := manifest.Lines(base)
		for _, l := range all[:min(len(all), most)] {
			lines = append(lines, Text(Plain, "     "+l.Text).Wrap(width, Indent(5).Add(Muted, "↪ "))...)
		}
		if len(all) > most {
			lines = append(lines, Text(Muted, "     ⋯ "+text.Count(len(all)-most, "line")))
		}
	}
	for _, v := range w.versionsOf(o) {
		lines = append(lines, nil, v.label)
		rows := v.diff.rows(layout{width: max(width-4, 8)})
		for _, row := range rows {
			lines = append(lines, Join(Indent(3), row.text))
		}
		if rows == nil {
			lines = append(lines, Text(Muted, "     (another value, masked)"))
		}
	}
	return lines
}

// named puts a value under the last key of its path, so that it prints as it does in a manifest.
func named(path object.Path, v change.Value) object.Object {
	key := "item"
	if len(path) > 0 {
		key = cmp.Or(path[len(path)-1].Field, key)
	}
	if !v.Present {
		return nil
	}
	return object.Object{key: v.Content}
}
