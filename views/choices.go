package views

import (
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/kubeops/text"
)

// StrategyChoice is a row of the strategy picker. No trials means that they are yet to come.
func StrategyChoice(name strategy.Name, trials []*push.Trial) Choice {
	about := strategy.AboutAuto
	if name != strategy.Auto {
		about = strategy.Named(name).About
	}
	c := Choice{Value: string(name), Detail: Outcome(trials).Fit(len("x cannot write") + gap), About: []Line{Text(Muted, about)}}
	shown := firstRefused(trials)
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
		if name == strategy.Auto {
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
			c.About = append(c.About, nil, findingLine(f, f.Severity == finding.Error))
		}
	}
	return c
}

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
