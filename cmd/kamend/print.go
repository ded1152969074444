package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/views"
)

// exitStatus sums results up. A change that was only looked at is a success in
// a dry run, and a refusal when the user walked away from the review.
func exitStatus(results []push.Result, dryRun bool) (status int) {
	for _, r := range results {
		switch {
		case r.Status == push.Failed || r.Status == push.Unknown:
			status = max(status, exitPartial)
		case r.Status == push.Refused && r.Trial.Trouble:
			status = max(status, exitTrouble)
		case r.Status == push.Refused || r.Status == push.Previewed && !dryRun:
			status = max(status, exitRefused)
		}
	}
	return status
}

func (c *cli) trialText(t *push.Trial) string {
	var theme views.Theme
	if isTerminal(os.Stdout) {
		theme = c.config.Theme()
	}
	title := t.Plan.Ref.String()
	if ns := t.Plan.Ref.Namespace; ns != "" {
		title += " in " + ns
	}
	return theme.Render(views.Text(views.Bold, "=== "+title)) + "\n" + views.TrialText(t, c.write.showSecrets, theme)
}

// showTrials prints the diffs and findings, before anything is pushed.
func (c *cli) showTrials(trials []*push.Trial) {
	for _, t := range trials {
		if c.write.output == "" && !t.Unchanged {
			fmt.Print(c.trialText(t))
		}
	}
}

// report prints what became of each object, and sets the exit status.
func (c *cli) report(s *edit.Session, shown []*push.Trial, results []push.Result, alternatives [][]push.Alternative) {
	c.status = exitStatus(results, true)
	for i, r := range results {
		report := r.Report(c.write.showSecrets)
		if alternatives != nil {
			report.Strategies = alternatives[i]
		}
		if r.Status != push.Pushed && r.Status != push.Unchanged {
			report.Draft = s.DraftID()
		}
		if c.write.output != "" {
			printJSON(report, "")
			continue
		}
		for _, a := range report.Strategies {
			if r.Status != push.Unchanged {
				fmt.Println(text.Safe(strings.TrimRight(fmt.Sprintf("  %-12s %-12s %s", a.Name, a.Outcome, a.Reason), " ")))
			}
		}
		for _, f := range report.Findings {
			if !slices.ContainsFunc(shown[i].Findings, func(seen finding.Finding) bool { return seen.Message == f.Message }) {
				fmt.Println(text.Safe(fmt.Sprintf("%s: %s", f.Severity, f.Message)))
			}
		}
		fmt.Println(text.Safe(r.Summary()))
	}
}

// printJSON prints v, with whatever a terminal might act on as a \u escape.
func printJSON(v any, indent string) {
	var encoded, out bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(v) // reports and content are JSON by construction
	for _, r := range encoded.String() {
		if r > '~' && text.Safe(string(r)) != string(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	fmt.Print(out.String())
}
