package views

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/backport"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/gitops"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/text"
)

// BackportDiffs returns what else would move and the notes, and then the diff of each file.
// TakeEarlier says how to take the earlier pushes too.
func BackportDiffs(p *backport.Plan, takeEarlier string) []*Diff {
	const mostOthers = 20
	var remarks []finding.Finding
	remark := func(severity finding.Severity, message string) {
		remarks = append(remarks, finding.Finding{Severity: severity, Message: message})
	}
	for i, m := range p.Others {
		if i == mostOthers {
			remark(finding.Warning, text.Count(len(p.Others)-i, "more field")+" would change too.")
			break
		}
		remark(finding.Warning, m.Message)
	}
	if left := p.LeftOutSentence(); left != "" {
		remark(finding.Warning, left+" "+takeEarlier)
	}
	for _, place := range p.Places {
		if place.Unchanged {
			remark(finding.Note, fmt.Sprintf("The change of %s is in %s already.", place.Object, place.Source))
		}
	}
	for _, note := range p.Notes {
		remark(finding.Note, note)
	}
	var diffs []*Diff
	if remarks != nil {
		diffs = append(diffs, newDiff(nil, nil, remarks, nil))
	}
	for _, file := range p.Diffs() {
		d := &Diff{Heading: Text(Bold, "=== "+file.Name), lines: file.Lines, ofFile: true}
		switch {
		case file.Created:
			d.Heading = d.Heading.Add(Good, " (new)")
		case file.Removed:
			d.Heading = d.Heading.Add(Bad, " (removed)")
		}
		diffs = append(diffs, d)
	}
	return diffs
}

// DiffsText returns diffs one after another, with no line wrapped.
func DiffsText(diffs []*Diff, theme Theme) string {
	var b strings.Builder
	for _, d := range diffs {
		b.WriteString(d.text(theme))
	}
	return b.String()
}

// Steps lists what is left to do, with each command on a line of its own.
func Steps(steps []backport.Step) (lines []Line) {
	if len(steps) > 0 {
		lines = []Line{Text(Bold, "Left to do:")}
	}
	for i, s := range steps {
		lines = append(lines, Text(Muted, fmt.Sprintf("  %d. ", i+1)).Add(Plain, s.What))
		if s.Command != "" {
			lines = append(lines, Indent(5).Add(Accent, s.Command))
		}
	}
	return lines
}

// Origins says where objects come from, with a blank line between two.
func Origins(all []gitops.Origin) (lines []Line) {
	const labelWidth = 14
	for i, o := range all {
		if i > 0 {
			lines = append(lines, nil)
		}
		for _, row := range o.Rows() {
			lines = append(lines, Text(Muted, row.Label).Fit(labelWidth).Add(Plain, row.Value))
		}
	}
	return lines
}

// Backport is how far a backport on the screen has come.
type Backport struct {
	Objects     []object.Ref
	Origins     []gitops.Origin
	OriginsRead bool
	// NoOrigin is why they could not be read.
	NoOrigin string

	// Plan is nil until a folder is named, and if that is refused.
	Plan    *backport.Plan
	Left    []backport.Step
	Written bool
	Refusal error
	// Command is the same backport for the shell, where it takes flags.
	Command string
}

// Namespace is that of the first object, or "".
func (b Backport) Namespace() string {
	if len(b.Objects) == 0 {
		return ""
	}
	return b.Objects[0].Namespace
}

// Verdict says what the rendering of the edited files has shown.
func (b Backport) Verdict() Line {
	if b.Plan.Others != nil {
		return Notice(Warn, "This changes "+text.Count(len(b.Plan.Others), "more field")+" than the hotfix does.")
	}
	return Notice(Good, "The source then has the hotfix, and nothing else changes.")
}

// Lines returns the page for when there is no diff to look at.
func (b Backport) Lines(key func(keymap.Action) string) []Line {
	var lines []Line
	switch {
	case b.Written:
		lines = append([]Line{Notice(Good, "Wrote "+text.List(b.Plan.Files())+"."), nil}, Steps(b.Left)...)
		if b.Plan.IsPaused() {
			lines = append(lines, nil, Text(Accent|Bold, key(keymap.ShowPauses)).Add(Plain, " lists the pause, to lift it from here."))
		}
	case b.Plan != nil:
		for _, row := range BackportDiffs(b.Plan, "") {
			for _, f := range row.findings[unplaced] {
				lines = append(lines, findingLine(f, false), nil)
			}
		}
		lines = append(lines, Steps(b.Left)...)
	case b.Refusal != nil:
		lines = slices.Concat(b.refusalLines(key), []Line{nil}, b.originLines())
	default:
		lines = append(b.originLines(), nil, Text(Plain, "Name your checkout, or just press enter if you are in it. kamend then shows what would change in its files."),
			Text(Muted, "If that is on another machine, leave the prompt, and "+key(keymap.CopyPatch)+" copies the change."))
	}
	for i, l := range lines {
		lines[i] = Join(Indent(1), l)
	}
	return append([]Line{nil}, lines...)
}

// HasMovedOn reports whether the refusal is one that overwriting gets past.
func (b Backport) HasMovedOn() bool { return errors.As(b.Refusal, new(backport.MovedOn)) }

func (b Backport) refusalLines(key func(keymap.Action) string) []Line {
	if moved, ok := errors.AsType[backport.MovedOn](b.Refusal); ok {
		return []Line{Notice(Bad, moved.Refusal.Error()), Indent(2).Add(Plain, "Press "+key(keymap.Overwrite)+" to take the pushed value anyway.")}
	}
	said := strings.Split(text.Sentence(b.Refusal.Error()), "\n")
	lines := []Line{Notice(Bad, said[0])}
	for _, more := range said[1:] {
		lines = append(lines, Indent(2).Add(Bad, more))
	}
	if strings.Contains(b.Refusal.Error(), " --") {
		lines = append(lines, Indent(2).Add(Muted, "Flags go with this command: ").Add(Accent, b.Command))
	}
	return lines
}

func (b Backport) originLines() []Line {
	switch {
	case !b.OriginsRead:
		return []Line{Text(Muted, "Asking the cluster where the source is.")}
	case b.NoOrigin != "":
		return []Line{Text(Warn, "Cannot tell where the source is: "+b.NoOrigin)}
	case len(b.Origins) == 0:
		return []Line{Text(Muted, "The cluster does not say where the source is.")}
	}
	return Origins(b.Origins)
}
