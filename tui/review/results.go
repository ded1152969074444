package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/gitops"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/views"
)

func wrote(r push.Result) bool { return r.Status.Wrote() }

func withStatus(results []push.Result, status report.Status) []push.Result {
	return slices.DeleteFunc(slices.Clone(results), func(r push.Result) bool { return r.Status != status })
}

// gravest returns the status that sums results up.
func gravest(results []push.Result) report.Status {
	for _, status := range []report.Status{report.Unknown, report.Failed, report.Refused, report.Previewed, report.Pushed} {
		if slices.ContainsFunc(results, func(r push.Result) bool { return r.Status == status }) {
			return status
		}
	}
	return report.Unchanged
}

// summary says in a sentence what a push did: "Of 3 objects, 2 pushed, 1 unchanged."
func summary(results []push.Result) string {
	all := text.Count(len(results), "object")
	switch {
	case len(results) == 1:
		return results[0].Summary() + "."
	case len(withStatus(results, report.Pushed)) == len(results) && results[0].IsUndo():
		return "Undid the push of " + all + "."
	case !slices.ContainsFunc(results, func(r push.Result) bool { return r.Status != report.Pushed || r.After != nil || r.Terminating }):
		return "Deleted " + all + "."
	case len(withStatus(results, report.Pushed)) == len(results):
		return "Pushed " + all + "."
	}
	var counts []string
	for _, status := range []report.Status{report.Pushed, report.Unchanged, report.Previewed, report.Refused, report.Failed, report.Unknown} {
		if n := len(withStatus(results, status)); n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, status))
		}
	}
	return "Of " + all + ", " + strings.Join(counts, ", ") + "."
}

// outcome is summary for a push that went through, and tells of its pauses in place of their objects.
func outcome(results []push.Result) string {
	held, _ := push.PausesMade(results)
	said := strings.TrimSpace(views.PausesSentence("Paused", held) + " " + views.PausesSentence("Unpaused", push.PausesLifted(results)))
	if said == "" {
		return summary(results)
	}
	if hotfixes := withStatus(push.Hotfixes(results), report.Pushed); len(hotfixes) > 0 {
		return summary(hotfixes) + " " + said
	}
	return said
}

// news returns what a push found that its review did not.
func news(results []push.Result) (messages []string) {
	for _, r := range results {
		for _, f := range r.News {
			messages = append(messages, f.Message)
		}
	}
	return messages
}

// isReplaced reports whether a push deleted what a controller makes again, which leaves nothing to undo.
func isReplaced(r push.Result) bool {
	_, controlled := object.Controller(r.Before)
	return controlled && r.After == nil
}

// statement says what a push did and what to do next, for the terminal's scrollback.
func statement(results []push.Result, info cluster.Info) (lines []string) {
	lines = append(views.ResultLines(results), views.PauseLines(results, info.FlagsFor)...)
	pushed := withStatus(results, report.Pushed)
	if len(pushed) == 0 {
		return lines
	}
	ref := pushed[0].Trial.Plan.Ref
	// The history has no Secret's values to go back to.
	lost := slices.ContainsFunc(pushed, func(r push.Result) bool {
		return secret.IsRef(r.Trial.Plan.Ref) && r.Before != nil || isReplaced(r)
	})
	purpose := "To undo: "
	if pushed[0].IsUndo() {
		purpose = "To redo: "
	}
	if ref.Name != "" && !lost {
		lines = append(lines, purpose+views.PushCommand("undo", ref, len(pushed) > 1, info.FlagsFor))
	}
	hotfixes := push.Hotfixes(pushed)
	if i := slices.IndexFunc(hotfixes, lacksInSource); i >= 0 {
		lines = append(lines, "To put it in its source: "+views.PushCommand("backport", hotfixes[i].Trial.Plan.Ref, len(hotfixes) > 1, info.FlagsFor))
	}
	return lines
}

// lacksInSource reports whether a push is at odds with the files that its object is deployed from.
func lacksInSource(r push.Result) bool {
	atOdds := slices.ContainsFunc(r.Trial.Findings, func(f finding.Finding) bool { return f.Kind == finding.Managed || f.Kind == finding.Pause })
	return atOdds && gitops.HasSource(r.Before) && !r.IsUndo() && !secret.IsRef(r.Trial.Plan.Ref)
}
