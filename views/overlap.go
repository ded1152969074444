package views

import (
	"cmp"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/text"
)

// Overlap returns the three versions of a field that two writers changed.
func Overlap(o change.Overlap) []Line {
	lines := []Line{nil, Indent(1).Add(Accent|Bold, o.Path.String()), Text(Plain, " Someone else changed this too. Nothing has been written.")}
	base := named(o.Path, o.Base)
	lines = append(lines, nil, Text(Bold, " base").Add(Muted, "  as it was when you began"))
	if base == nil {
		lines = append(lines, Text(Muted, "     (not set)"))
	} else {
		const most = 6 // the two diffs below show the parts that matter
		all := manifest.Lines(base)
		for _, l := range all[:min(len(all), most)] {
			lines = append(lines, Text(Plain, "     "+l.Text))
		}
		if len(all) > most {
			lines = append(lines, Text(Muted, "     ⋯ "+text.Count(len(all)-most, "line")))
		}
	}
	for _, version := range []struct {
		name, about string
		value       change.Value
	}{{"theirs", "in the cluster now", o.Theirs}, {"mine", "in your edit", o.Mine}} {
		lines = append(lines, nil, Text(Bold, " "+version.name).Add(Muted, "  "+version.about))
		rows := newDiff(base, named(o.Path, version.value), nil, nil).rows(layout{width: 1 << 24})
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
