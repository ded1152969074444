package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/verdict"
)

// summaryFrom is the number of objects from which a review has a summary.
const summaryFrom = 3

// Reviewed is what a review shows of one object.
type Reviewed struct {
	Member
	Action    intent.Action
	Unchanged bool
	Diff      report.Diff
	// Ended is set once a push of it was tried.
	Ended report.Status
}

// Summary has every changed field and every finding of a batch, each once,
// under the objects that it applies to. An object that is created or deleted
// is only named, as all of it is in its own diff.
type Summary struct {
	groups      []*group
	byNamespace bool
}

// Summarize returns the summary of a batch, or nil if that is too small to need one.
func Summarize(batch []Reviewed) *Summary {
	if len(batch) < summaryFrom {
		return nil
	}
	return summarize(batch)
}

func summarize(batch []Reviewed) *Summary {
	var facts []fact
	all := make(Members, len(batch))
	for i, r := range batch {
		all[i], facts = r.Member, append(facts, r.facts(i)...)
	}
	s := &Summary{groups: groupAlike(all, facts), byNamespace: len(all.Namespaces()) > 1}
	ranks := map[*group]int{}
	for _, g := range s.groups {
		ranks[g] = g.rank(batch)
	}
	slices.SortStableFunc(s.groups, func(a, b *group) int { return ranks[a] - ranks[b] })
	return s
}

// rank puts first what stops a push, then what deletes, then what changes, then what is only said.
func (g *group) rank(batch []Reviewed) int {
	is := func(s finding.Severity) func(fact) bool {
		return func(f fact) bool { return f.finding != nil && f.finding.Severity == s }
	}
	return slices.IndexFunc([]func(fact) bool{
		is(finding.Error),
		func(f fact) bool { return f.tag != nil && batch[f.of].deletes() },
		func(f fact) bool { return f.op != nil || f.tag != nil && !batch[f.of].Unchanged },
		is(finding.Warning),
		is(finding.Note),
		func(fact) bool { return true },
	}, g.has)
}

func (r Reviewed) deletes() bool {
	return !r.Unchanged && (r.Action == intent.Deleting || r.Action == intent.Recreating)
}

func (r Reviewed) facts(of int) (facts []fact) {
	tag := func(l Line) { facts = append(facts, fact{of: of, tag: l, gist: factGist{exact: l.String()}}) }
	d := r.Diff
	byField := r.Action == intent.Updating || r.Action == intent.Recreating
	switch {
	case r.Unchanged:
		tag(Text(Muted, "no change"))
	case r.deletes():
		tag(Text(Bad|Bold, string(r.Action)))
	case r.Action != intent.Updating:
		tag(Text(Warn|Bold, string(r.Action)))
	case len(d.Changes) == 0 && !object.Equal(d.Before, d.After):
		tag(Text(Warn|Bold, "update"))
	}
	if r.Ended != "" && r.Ended != report.Unchanged {
		tag(Ended(r.Ended))
	}
	if byField {
		for i, marks := range marksOf(d.Changes, d.Marks) {
			op := &d.Changes[i]
			facts = append(facts, fact{of: of, op: op, marks: marks, gist: factGist{
				place: placeOf(op.Path).String(),
				exact: fmt.Sprintf("%q %t %t %#v %#v %v", keyOf(op.Path), op.Added, op.Removed, op.From, op.To, marks),
			}})
		}
	}
	for i := range d.Findings {
		facts = append(facts, findingFact(of, &d.Findings[i]))
	}
	return facts
}

// placeOf is the path that stands over a changed value: a list item's own, or else that of its map.
func placeOf(p object.Path) object.Path {
	if len(p) == 0 || p[len(p)-1].Item {
		return p
	}
	return p[:len(p)-1]
}

// keyOf spells the rest of p, as it is in the diff that fragment makes.
func keyOf(p object.Path) object.Path {
	if len(placeOf(p)) == len(p) {
		return object.Fields("list").Item(0)
	}
	return p[len(p)-1:]
}

// marksOf returns for each change the marks at, above or inside it, with their paths as in its fragment.
func marksOf(ops []change.Op, marks []verdict.Mark) [][]verdict.Mark {
	of := make([][]verdict.Mark, len(ops))
	if len(marks) == 0 {
		return of
	}
	opAt, labelAt := map[string]int{}, map[string]string{}
	for i, op := range ops {
		opAt[op.Path.String()] = i
	}
	for _, m := range marks {
		labelAt[m.Path.String()] = m.Label
		for n := range m.Path {
			if i, ok := opAt[m.Path[:n].String()]; ok {
				of[i] = append(of[i], verdict.Mark{Path: slices.Concat(keyOf(ops[i].Path), m.Path[n:]), Label: m.Label})
			}
		}
	}
	for i, op := range ops {
		for n := range op.Path {
			if label, ok := labelAt[op.Path[:n+1].String()]; ok {
				of[i] = append(of[i], verdict.Mark{Path: keyOf(op.Path), Label: label})
			}
		}
	}
	return of
}

// fragment is the diff of one changed value.
func fragment(op change.Op, marks []verdict.Mark) *Diff {
	key := keyOf(op.Path)
	side := func(v any, absent bool) object.Object {
		switch {
		case absent:
			return nil
		case len(key) > 1:
			v = []any{v}
		}
		return object.Object{key[0].Field: v}
	}
	d := newDiff(side(op.From, op.Added), side(op.To, op.Removed), nil, marks)
	d.firstDrawn = len(key) - 1 // the line that only holds a list's item
	return d
}

func (s *Summary) rows(o layout) (rows []diffRow) {
	o.split = false
	hasStandIn := false
	for n, g := range s.groups {
		from := len(rows)
		if n > 0 {
			rows = append(rows, diffRow{})
		}
		rows = append(rows, s.headingRows(g, o)...)
		changes, above, inPlace := g.changeRows(o)
		rows, hasStandIn = append(rows, changes...), hasStandIn || inPlace
		only := g.onlyChange()
		for _, f := range g.findings() {
			for i, l := range barred(f.first.Severity, g.findingLine(f, only, above), o.width) {
				rows = append(rows, diffRow{text: l, stop: i == 0, finding: f.first})
			}
			hasStandIn = hasStandIn || f.hasStandIn
		}
		for i := from; i < len(rows); i++ {
			rows[i].diff, rows[i].line, rows[i].inSummary = g.facts[0].of, i, true
		}
	}
	if hasStandIn {
		for _, l := range append([]Line{nil}, o.wrap(Text(Muted, standInLegend), 0)...) {
			rows = append(rows, diffRow{text: l, line: len(rows), inSummary: true})
		}
	}
	return rows
}

// onlyChange returns the group's change, or nil if it has none or several.
func (g *group) onlyChange() (only *change.Op) {
	for _, f := range g.facts {
		if f.op != nil && only != nil {
			return nil
		}
		only = cmp.Or(f.op, only)
	}
	return only
}

// findingLine names a finding's place, unless that is the only change above it.
func (g *group) findingLine(f wordedFinding, only *change.Op, above string) Line {
	tone, glyph := severity(f.first.Severity)
	label := glyph + " " + string(f.first.Severity)
	if len(g.members) > 1 {
		label += " for each"
	}
	l := Text(tone|Bold, label+": ")
	isAbove := only != nil && only.Path.Under(f.first.Path)
	// The server names the place itself, in a spelling of its own.
	if !isAbove && !strings.Contains(f.message, f.place) && f.first.Kind != finding.ServerWarning {
		l = l.Add(Bold, shortened(f.place, above)+": ")
	}
	return l.Add(Plain, f.message)
}

// shortened puts … for a long start that a place shares with the one above it. The
// start ends at the first list item, such as a container, or else is all of that place.
func shortened(place, above string) string {
	const long = 20
	start := above
	if item, _, found := strings.Cut(above, "]"); found {
		start = item + "]"
	}
	if rest, shares := strings.CutPrefix(place, start+"."); shares && len(start) >= long {
		return "…" + rest
	}
	return place
}

const standInLegend = "NAME and NAMESPACE stand for each object's own."

func (s *Summary) headingRows(g *group, o layout) (rows []diffRow) {
	var tags Line
	for _, f := range g.facts {
		if f.tag != nil {
			tags = Join(tags.Add(Muted, " · "), f.tag)
		}
	}
	for i, l := range g.members.headingRows(tags, s.byNamespace, o) {
		rows = append(rows, diffRow{text: l, stop: i == 0})
	}
	return rows
}

// changeRows also returns the last place that it names.
func (g *group) changeRows(o layout) (rows []diffRow, above string, hasStandIn bool) {
	for _, f := range g.facts {
		if f.op == nil {
			continue
		}
		place, inPlace := g.members.spell(f.gist.place)
		if place != above {
			for _, l := range o.wrap(Indent(2).Add(Accent, cmp.Or(shortened(place, above), "(top level)")), 4) {
				rows = append(rows, diffRow{text: l})
			}
		}
		rows = append(rows, fragment(*f.op, f.marks).rows(o)...)
		above, hasStandIn = place, hasStandIn || inPlace
	}
	return rows, above, hasStandIn
}

// Text returns the summary with no line wrapped, or "" if no two objects have anything in common.
func (s *Summary) Text(theme Theme) string {
	if s == nil || !slices.ContainsFunc(s.groups, func(g *group) bool { return len(g.members) > 1 }) {
		return ""
	}
	return rowsText(s.rows(layout{}), theme)
}
