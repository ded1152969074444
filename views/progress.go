package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kamend/kamend/kubeops/follow"
	"github.com/kamend/kamend/kubeops/health"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/text"
)

// Progress draws how one object fares.
type Progress struct {
	follow.Progress
	Now time.Time
	// Spinner is the mark of an object that is on its way.
	Spinner string
	// WithNamespace is set where the objects beside it are in others.
	WithNamespace bool
}

// Tone says how well the object fares.
func (p Progress) Tone() Style {
	switch {
	case p.State == report.Healthy:
		return Good
	case p.State != report.Progressing:
		return Bad
	case p.Reason != "":
		return Warn
	}
	return Accent
}

func (p Progress) name() string {
	if p.WithNamespace && p.Ref.Namespace != "" {
		return p.Ref.String() + " in " + p.Ref.Namespace
	}
	return p.Ref.String()
}

// Headline returns the object's name and verdict, with a bar for its Pods.
func (p Progress) Headline(width int) Line {
	const barWidth = 10
	tone := p.Tone()
	mark := cmp.Or(toneMarks[tone], p.Spinner, "·")
	verdict := Text(tone|Bold, string(p.State))
	switch {
	case p.Held:
		verdict = Text(tone|Bold, "held").Add(tone, ": "+p.Reason)
	case p.Reason != "" && p.State == report.Progressing:
		verdict = Text(tone|Bold, p.Reason)
	case p.State == report.Unhealthy:
		verdict = verdict.Add(tone, ": "+p.Reason)
	}
	var bar Line
	if s := p.Status; s.Wanted > 0 && p.State != report.Reverted {
		full := barWidth * min(s.Ready, s.Wanted) / s.Wanted
		bar = Text(Plain, fmt.Sprintf(" %d/%d ", s.Ready, s.Wanted)).Add(Good, strings.Repeat("█", full)).Add(Muted, strings.Repeat("░", barWidth-full))
	}
	name := clipMiddle(Text(Bold, p.name()), max(width-verdict.Width()-bar.Width()-4, 12))
	return Spread(Join(Text(tone|Bold, mark+" "), name, Indent(2), verdict), bar, width)
}

// Explanation returns the reason in full, and what is missing from it.
func (p Progress) Explanation(width int) (lines []Line) {
	say := func(style Style, s string) {
		lines = append(lines, Indent(3).Add(style, s).WrapWords(width-1, Indent(3))...)
	}
	say(Plain, p.Message)
	if p.FailsIn > 0 {
		say(Muted, "Unless it clears, this counts as failed in "+Age(p.Now, p.Now.Add(p.FailsIn+time.Second-1))+".")
	}
	for _, note := range p.Notes {
		say(Muted, note)
	}
	return lines
}

// Evidence returns the Pods, the warnings and the log in at most height rows.
// Short of room, each keeps the rows that tell most.
func (p Progress) Evidence(width, height int) (lines []Line) {
	// Each part has a blank row and a heading, and is given rows in turns.
	const overhead = 2
	wants := []int{len(p.Status.Pods), len(p.Log.Lines), len(p.Warnings)}
	gets := make([]int, len(wants))
	for gave := true; gave; {
		gave = false
		for i := range wants {
			cost := 1
			if gets[i] == 0 {
				cost += overhead
			}
			if gets[i] < wants[i] && cost <= height {
				gets[i], height, gave = gets[i]+1, height-cost, true
			}
		}
	}
	lines = slices.Concat(p.podRows(width, gets[0]), p.warningRows(gets[2]), p.logRows(gets[1]))
	for i, l := range lines {
		lines[i] = l.Clip(width - 1)
	}
	return lines
}

// InFull returns all that is known, for a page that wraps it.
func (p Progress) InFull(width int) []Line {
	return slices.Concat(
		[]Line{Join(Indent(1), p.Headline(width-2))}, p.Explanation(width),
		p.podRows(width, len(p.Status.Pods)), p.warningRows(len(p.Warnings)), p.logRows(len(p.Log.Lines)),
	)
}

func (p Progress) podRows(width, most int) []Line {
	if most == 0 {
		return nil
	}
	pods, g := p.Status.Pods, newGrid("", "POD", "STATE", "RESTARTS")
	hasOld := slices.ContainsFunc(pods, func(pod health.Pod) bool { return !pod.New })
	for _, pod := range pods[:most] {
		age, tone := Text(Muted, "old"), Muted
		if pod.New {
			age, tone = Text(Accent, "new"), podTone(pod)
		}
		g = append(g, []Line{age, Text(Plain, pod.Name), Text(tone, pod.State), Text(Plain, fmt.Sprint(pod.Restarts))})
	}
	if most < len(pods) {
		g[0][1] = g[0][1].Add(Muted, fmt.Sprintf(" (%d of %d)", most, len(pods)))
	}
	lines := []Line{nil}
	for i := range g {
		if !hasOld {
			g[i] = g[i][1:]
		}
	}
	for _, l := range g.lines(width - 4) {
		lines = append(lines, Join(Indent(3), l))
	}
	return lines
}

func podTone(pod health.Pod) Style {
	switch {
	case pod.Problem != nil && pod.Problem.Weight == health.Delay:
		return Warn
	case pod.Problem != nil:
		return Bad
	case pod.State == health.Ready, pod.State == health.Completed:
		return Good
	}
	return Plain
}

func (p Progress) warningRows(most int) []Line {
	if most == 0 {
		return nil
	}
	lines := []Line{nil, Indent(3).Add(Muted|Bold, "WARNINGS")}
	for _, w := range p.Warnings[len(p.Warnings)-most:] {
		l := Join(Indent(3), Text(Muted, Age(w.Last, p.Now)).Fit(6))
		if w.Count > 1 {
			l = l.Add(Muted, fmt.Sprintf("(%dx) ", w.Count))
		}
		lines = append(lines, l.Add(Plain, w.Message))
	}
	return lines
}

func (p Progress) logRows(most int) []Line {
	if most == 0 {
		return nil
	}
	lines := []Line{nil, Indent(3).Add(Muted|Bold, "LOG").Add(Muted, " of container "+p.Log.Container+", as it ended")}
	for _, line := range p.Log.Lines[len(p.Log.Lines)-most:] {
		lines = append(lines, Indent(3).Add(Muted, "│ ").Add(Plain, strings.ReplaceAll(line, "\t", "  ")))
	}
	return lines
}

// Progresses prepares the objects of one screen or printout for drawing.
func Progresses(all []follow.Progress, now time.Time, spinner string) []Progress {
	mixed := slices.ContainsFunc(all, func(p follow.Progress) bool { return p.Ref.Namespace != all[0].Ref.Namespace })
	drawn := make([]Progress, len(all))
	for i, p := range all {
		drawn[i] = Progress{p, now, spinner, mixed}
	}
	return drawn
}

// Summary states the progress in a line of plain text.
func (p Progress) Summary() string {
	verdict := string(p.State)
	if p.Reason != "" && p.State != report.Reverted {
		verdict += " (" + p.Reason + ")"
	}
	return text.Safe(p.name() + ": " + verdict + ". " + p.Message)
}

// ProgressText is a line for each object, and the evidence for those that are not healthy.
func ProgressText(all []follow.Progress, theme Theme, now time.Time) string {
	const mostPods = 5
	var lines []Line
	for _, p := range Progresses(all, now, "") {
		lines = append(lines, Text(p.Tone(), p.Summary()))
		for _, note := range p.Notes {
			lines = append(lines, Indent(3).Add(Muted, note))
		}
		if p.State == report.Healthy || p.State == report.Reverted {
			continue
		}
		evidence := slices.Concat(p.podRows(1<<16, min(len(p.Status.Pods), mostPods)), p.warningRows(len(p.Warnings)), p.logRows(len(p.Log.Lines)))
		if evidence != nil {
			lines = append(append(lines, evidence...), nil)
		}
	}
	return theme.RenderAll(lines) + "\n"
}

// Tally counts objects by their state: "1 failed, 2 healthy".
func Tally(all []follow.Progress) (l Line) {
	counts := map[report.RolloutState]int{}
	for _, p := range all {
		counts[p.State]++
	}
	for _, state := range []report.RolloutState{report.Unhealthy, report.Reverted, report.Progressing, report.Healthy} {
		if counts[state] == 0 {
			continue
		}
		if l != nil {
			l = l.Add(Muted, ", ")
		}
		l = l.Add(Progress{Progress: follow.Progress{Rollout: report.Rollout{State: state}}}.Tone(), fmt.Sprint(counts[state], " ", state))
	}
	return l
}
