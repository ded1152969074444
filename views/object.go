package views

import (
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/tidy"
)

var valueStyles = map[manifest.Kind]Style{
	manifest.Number: Literal, manifest.Keyword: Literal, manifest.Empty: Muted, manifest.Comment: Muted,
}

// yamlLine returns a line of a manifest in its syntax colours.
func yamlLine(l manifest.Line) Line {
	if l.Body {
		return Text(Plain, l.Text)
	}
	value := max(l.ValueStart, l.KeyEnd)
	return Text(Muted, l.Text[:l.KeyStart]).Add(Accent, l.Text[l.KeyStart:l.KeyEnd]).
		Add(Muted, l.Text[l.KeyEnd:value]).Add(valueStyles[l.Kind], l.Text[value:])
}

// Object returns the lines of shown, with a mark on each field that is fixed.
// The paths are in whole, of which shown may leave out fields and items.
func Object(shown, whole object.Object, fixed []object.Path) []Line {
	marked := map[string]bool{}
	var lines []Line
	for _, l := range manifest.Lines(shown) {
		line := Join(Indent(1), yamlLine(l))
		path := pathIn(whole, shown, l.Path)
		if i := slices.IndexFunc(fixed, path.Under); i >= 0 && !l.Body && !marked[fixed[i].String()] {
			marked[fixed[i].String()] = true
			line = line.Add(Warn, "  # immutable")
		}
		lines = append(lines, line)
	}
	return lines
}

// ObjectPaths returns the path in whole of each line that Object gives.
func ObjectPaths(shown, whole object.Object) []object.Path {
	lines := manifest.Lines(shown)
	paths := make([]object.Path, len(lines))
	for i, l := range lines {
		paths[i] = pathIn(whole, shown, l.Path)
	}
	return paths
}

// pathIn spells a path of shown with the positions that its items have in whole.
func pathIn(whole, shown object.Object, path object.Path) object.Path {
	out := slices.Clone(path)
	for i := range path {
		parent, _ := path[:i].Get(shown)
		kept, isList := parent.([]any)
		if !isList {
			continue
		}
		parent, _ = out[:i].Get(whole)
		all, _ := parent.([]any)
		if len(all) == len(kept) {
			continue
		}
		at := -1
		for _, item := range kept[:path[i].Index+1] {
			at += 1 + max(slices.IndexFunc(all[min(at+1, len(all)):], func(v any) bool { return holds(v, item) }), 0)
		}
		out[i].Index = at
	}
	return out
}

// holds reports whether part could be what is shown of whole.
func holds(whole, part any) bool {
	switch part := part.(type) {
	case object.Object:
		m, ok := whole.(object.Object)
		for k, v := range part {
			ok = ok && holds(m[k], v)
		}
		return ok
	case []any:
		_, ok := whole.([]any)
		return ok
	}
	return object.Equal(whole, part)
}

// Owners returns who manages live, and its fields with their managers beside
// them, laid out for a window of some width. A Secret's values are masked.
func Owners(live object.Object, now time.Time, width int) []Line {
	managers := owners.Of(live)
	if len(managers) == 0 {
		return Paragraph(Muted, "The server has recorded no field managers for this object.", width)
	}
	tones := []Style{Good, Literal, Warn, Accent}
	label := func(m owners.Manager) Line {
		first := slices.IndexFunc(managers, func(o owners.Manager) bool { return o.Name == m.Name })
		return Text(tones[max(first, 0)%len(tones)], m.Name)
	}
	lines := append(managerTable(managers, label, now, width), nil)

	shown := tidy.Show(live, tidy.Defaults, nil)
	if status := object.Map(live, "status"); len(status) > 0 {
		shown = object.With(shown, status, "status")
	}
	index, fields := owners.NewIndex(live), manifest.Lines(secret.Mask(shown))
	beside, column := make([]Line, len(fields)), 0
	for i, l := range fields {
		var names []string
		for _, m := range index.Owning(pathIn(live, shown, l.Path)) {
			if l.Body || slices.Contains(names, m.Name) {
				continue
			}
			names = append(names, m.Name)
			if len(names) > 1 {
				beside[i] = beside[i].Add(Muted, ", ")
			}
			beside[i] = Join(beside[i], label(m))
		}
		column = max(column, min(beside[i].Width(), width/3))
	}
	for i, l := range fields {
		margin := func(names Line) Line { return Join(Indent(1), names.Fit(column)).Add(Muted, " │ ") }
		// Neither side is cut short: each goes on in its own column.
		left := beside[i].WrapWords(column, nil)
		right := yamlLine(l).Wrap(width-column-4, Indent(min(l.KeyStart, width/4)).Add(Muted, "↪ "))
		for row := range max(len(left), len(right)) {
			lines = append(lines, Join(margin(rowAt(left, row)), rowAt(right, row)))
		}
	}
	return lines
}

func rowAt(rows []Line, i int) Line {
	if i < len(rows) {
		return rows[i]
	}
	return nil
}

func managerTable(managers []owners.Manager, label func(owners.Manager) Line, now time.Time, width int) []Line {
	rows := [][4]Line{{Text(Muted|Bold, "MANAGER"), Text(Muted|Bold, "BY"), Text(Muted|Bold, "LAST WROTE"), Text(Muted|Bold, "OWNS")}}
	for _, m := range managers {
		how, when := "update", "unknown"
		if m.Applies {
			how = "apply"
		}
		if !m.Time.IsZero() {
			when = duration.HumanDuration(max(now.Sub(m.Time), 0)) + " ago"
		}
		rows = append(rows, [4]Line{label(m), Text(Plain, strings.TrimSpace(how+" "+m.Subresource)), Text(Plain, when), Text(Plain, m.Summary())})
	}
	var widths [3]int
	for _, row := range rows {
		for i := range widths {
			widths[i] = max(widths[i], row[i].Width())
		}
	}
	var lines []Line
	for _, row := range rows {
		lead := Join(Indent(1), row[0].Fit(widths[0]+gap), row[1].Fit(widths[1]+gap), row[2].Fit(widths[2]+gap))
		lines = append(lines, Join(lead, row[3].Clip(max(width-lead.Width(), len("100 fields:…")))))
	}
	return lines
}

// OwnersText is Owners as plain text, with no line wrapped to a window.
func OwnersText(live object.Object, now time.Time) string {
	var b strings.Builder
	for _, l := range Owners(live, now, 1<<24) {
		b.WriteString(strings.TrimRight(strings.Replace(strings.TrimPrefix(l.String(), " "), "│", "|", 1), " ") + "\n")
	}
	return b.String()
}
