package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/text"
)

// Outcome sums trials up in a word or two. No trials means that they are yet to come.
func Outcome(trials []*push.Trial) Line {
	some := func(test func(*push.Trial) bool) bool { return slices.ContainsFunc(trials, test) }
	switch refused := FirstRefused(trials); {
	case trials == nil:
		return Text(Muted, "… checking")
	case refused == nil && !some(func(t *push.Trial) bool { return !t.Unchanged }):
		return Text(Muted|Bold, "• no change")
	case refused == nil && some(func(t *push.Trial) bool { return !t.Checked && !t.Unchanged }):
		return Text(Warn|Bold, "▲ unchecked")
	case refused == nil:
		return Text(Good|Bold, "✓ ok")
	case refused.Trouble:
		return Text(Bad|Bold, "✗ unchecked")
	case finding.Has(refused.Findings, finding.Forbidden):
		return Text(Bad|Bold, "✗ cannot write")
	default:
		return Text(Bad|Bold, "✗ "+string(refused.Outcome))
	}
}

// FirstRefused returns the first trial that cannot be pushed, or nil.
func FirstRefused(trials []*push.Trial) *push.Trial {
	if i := slices.IndexFunc(trials, func(t *push.Trial) bool { return t.Outcome != push.OK }); i >= 0 {
		return trials[i]
	}
	return nil
}

// Ended is Outcome for what became of a push.
func Ended(status push.Status) Line {
	switch status {
	case push.Refused:
		return Text(Bad|Bold, "✗ not pushed")
	case push.Failed:
		return Text(Bad|Bold, "✗ written in part")
	case push.Unknown:
		return Text(Bad|Bold, "✗ outcome unknown")
	}
	return Text(Good|Bold, "✓ "+string(status))
}

// StatusBar is the review's last line: how the change would be pushed, and what would come of it.
type StatusBar struct {
	Outcome Line
	// Options are resolved, unless the objects differ in what Auto stands for.
	push.Options
	// Auto is set if the user left the strategy to kamend.
	Auto     bool
	Findings []finding.Finding
}

// Line draws the bar. Where it is short of room, the counts lose their words.
func (s StatusBar) Line(width int) Line {
	l := Join(s.Outcome).Add(Muted, " · ").Add(Bold, string(s.Strategy))
	switch {
	case s.Strategy == push.Recreate:
		l = l.Add(Muted, " ("+string(s.Cascade)+")")
	case s.Auto && s.Strategy != push.Auto:
		l = l.Add(Muted, " (auto)")
	}
	if s.Force {
		l = l.Add(Muted, " · ").Add(Warn|Bold, "force")
	}
	l = l.Add(Muted, " · as ").Add(Bold, s.Manager)
	var long, short Line
	for _, level := range []finding.Severity{finding.Error, finding.Warning, finding.Note} {
		n := len(slices.DeleteFunc(slices.Clone(s.Findings), func(f finding.Finding) bool { return f.Severity != level }))
		if tone, glyph := severity(level); n > 0 {
			long = long.Add(tone, "  "+glyph+" "+text.Count(n, string(level)))
			short = short.Add(tone, fmt.Sprintf(" %s%d", glyph, n))
		}
	}
	if l.Width()+long.Width() > width {
		long = short
	}
	return Spread(l, long, width)
}

// StrategyChoice is a row of the strategy picker. No trials means that they are yet to come.
func StrategyChoice(strategy push.Strategy, trials []*push.Trial) Choice {
	about := map[push.Strategy]string{
		push.Auto:       "Keeps to the way the object is already managed. Never forces or recreates.",
		push.Patch:      "Sends just the change.",
		push.ServerSide: "Applies what this manager already applies, plus the change.",
		push.ClientSide: "Sends the change, and records it in last-applied as kubectl apply does.",
		push.Replace:    "Sends the whole object.",
		push.Recreate:   "Deletes the object, waits, and creates it anew. For immutable fields.",
	}
	c := Choice{Value: string(strategy), Detail: Outcome(trials).Fit(len("x cannot write") + gap), About: []Line{Text(Muted, about[strategy])}}
	shown := FirstRefused(trials)
	switch {
	case shown != nil && len(trials) > 1:
		c.Detail = c.Detail.Add(Plain, shown.Plan.Ref.String()+": "+shown.Reason)
	case shown != nil:
		c.Detail = c.Detail.Add(Plain, shown.Reason)
	case trials == nil:
		return c
	default:
		shown = trials[0]
		var remarks, used []string
		warnings := 0
		for _, t := range trials {
			if !slices.Contains(used, string(t.Strategy)) {
				used = append(used, string(t.Strategy))
			}
			warnings += len(slices.DeleteFunc(slices.Clone(t.Findings), func(f finding.Finding) bool { return f.Severity != finding.Warning }))
		}
		if strategy == push.Auto {
			remarks = append(remarks, "uses "+text.List(used))
		}
		if slices.ContainsFunc(trials, (*push.Trial).Deletes) {
			remarks = append(remarks, "deletes it")
		}
		if warnings > 0 {
			remarks = append(remarks, text.Count(warnings, "warning"))
		}
		c.Detail = c.Detail.Add(Muted, strings.Join(remarks, " · "))
	}
	for _, f := range shown.Findings {
		if f.Severity != finding.Note {
			tone, glyph := severity(f.Severity)
			c.About = append(c.About, nil, Text(tone|Bold, glyph+" "+string(f.Severity)+": ").Add(Plain, f.Message))
		}
	}
	return c
}

// FindingInFull returns a finding with its place, its source and its long form.
func FindingInFull(f finding.Finding) []Line {
	tone, glyph := severity(f.Severity)
	lines := []Line{nil, Indent(1).Add(tone|Bold, glyph+" "+string(f.Severity)).Add(Muted, fmt.Sprintf(" · %s · source: %s", f.Kind, f.Source))}
	if f.Path != nil {
		place := Indent(1).Add(Accent, f.Path.String())
		if f.Line > 0 {
			place = place.Add(Muted, fmt.Sprintf(" · line %d", f.Line))
		}
		lines = append(lines, place)
	}
	lines = append(lines, nil, Text(Plain, " "+f.Message))
	if f.Detail != "" && f.Detail != f.Message {
		lines = append(lines, nil, Text(Muted|Bold, " In full"))
		for l := range strings.SplitSeq(f.Detail, "\n") {
			lines = append(lines, Text(Plain, " "+strings.ReplaceAll(l, "\t", "    ")))
		}
	}
	return lines
}

// Overlap returns the three versions of a field that two writers changed.
func Overlap(o change.Overlap) []Line {
	lines := []Line{nil, Indent(1).Add(Accent|Bold, o.Path.String()), Text(Plain, " Someone else changed this too. Nothing has been written.")}
	key := "item"
	if n := len(o.Path); n > 0 {
		key = cmp.Or(o.Path[n-1].Field, key)
	}
	wrap := func(v change.Value) object.Object {
		if !v.Present {
			return nil
		}
		return object.Object{key: v.Content}
	}
	base := wrap(o.Base)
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
		rows := newDiff(base, wrap(version.value), nil, nil).rows(layout{width: 1 << 24})
		for _, row := range rows {
			lines = append(lines, Join(Indent(3), row.text))
		}
		if rows == nil {
			lines = append(lines, Text(Muted, "     (another value, masked)"))
		}
	}
	return lines
}

// Rule returns a line across the window.
func Rule(width int) Line { return rule(nil, nil, width) }

// ManagerChoice is a row of the manager picker: what name owns, and what pushing as it leads to.
func ManagerChoice(name string, managers []owners.Manager, consequence string) Choice {
	c := Choice{Value: name, Detail: Text(Muted, "owns nothing here"), About: []Line{Text(Plain, consequence)}}
	for _, m := range managers {
		if m.Name != name {
			continue
		}
		how := "updates "
		if m.Applies {
			how = "applies "
		}
		if m.Subresource != "" {
			how += "through " + m.Subresource + ": "
		}
		if len(c.About) == 1 {
			c.Detail, c.About = Text(Muted, how+m.Summary()), append(c.About, nil)
		}
		c.About = append(c.About, Text(Muted, name+" "+how+m.Summary()))
	}
	return c
}
