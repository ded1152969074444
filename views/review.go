package views

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/kubeops/verdict"
)

// Outcome sums trials up in a word or two. No trials means that they are yet to come.
func Outcome(trials []*push.Trial) Line {
	some := func(test func(*push.Trial) bool) bool { return slices.ContainsFunc(trials, test) }
	switch refused := firstRefused(trials); {
	case trials == nil:
		return Text(Muted, "… checking")
	case refused == nil && !some(func(t *push.Trial) bool { return !t.Unchanged }):
		return Text(Muted|Bold, "• no change")
	case refused == nil && some(func(t *push.Trial) bool { return !t.Checked && !t.Unchanged }):
		return Text(Warn|Bold, "▲ unchecked")
	case refused == nil:
		return Text(Good|Bold, "✓ ok")
	case refused.CannotCheck:
		return Text(Bad|Bold, "✗ unchecked")
	case finding.Has(refused.Findings, finding.Forbidden):
		return Text(Bad|Bold, "✗ cannot write")
	default:
		return Text(Bad|Bold, "✗ "+string(refused.Outcome))
	}
}

// firstRefused returns the first trial that cannot be pushed, or nil.
func firstRefused(trials []*push.Trial) *push.Trial {
	if i := slices.IndexFunc(trials, func(t *push.Trial) bool { return t.Outcome != verdict.OK }); i >= 0 {
		return trials[i]
	}
	return nil
}

// Ended is Outcome for what became of a push.
func Ended(status report.Status) Line {
	switch status {
	case report.Refused:
		return Text(Bad|Bold, "✗ not pushed")
	case report.Failed:
		return Text(Bad|Bold, "✗ written in part")
	case report.Unknown:
		return Text(Bad|Bold, "✗ outcome unknown")
	}
	return Text(Good|Bold, "✓ "+string(status))
}

// StatusBar is the review's last line: how the change would be pushed, and what would come of it.
type StatusBar struct {
	Outcome Line
	// Options are resolved, unless the objects differ in what Auto stands for.
	strategy.Options
	// Auto is set if the user left the strategy to kamend.
	Auto bool
	// Deletes is set if the objects are deleted, so that only the cascade matters.
	Deletes  bool
	Findings []finding.Finding
}

// Line draws the bar. Where it is short of room, the counts lose their words.
func (s StatusBar) Line(width int) Line {
	l := Join(s.Outcome).Add(Muted, " · ").Add(Bold, string(s.Strategy))
	switch {
	case s.Strategy == strategy.Recreate:
		l = l.Add(Muted, " ("+string(s.Cascade)+")")
	case s.Auto && s.Strategy != strategy.Auto:
		l = l.Add(Muted, " (auto)")
	}
	if s.Force {
		l = l.Add(Muted, " · ").Add(Warn|Bold, "force")
	}
	l = l.Add(Muted, " · as ").Add(Bold, s.Manager)
	if s.Deletes {
		l = Join(s.Outcome).Add(Muted, " · ").Add(Bad|Bold, "delete").Add(Muted, " ("+string(s.Cascade)+")")
	}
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

// Rule returns a line across the window.
func Rule(width int) Line { return rule(nil, nil, width) }
