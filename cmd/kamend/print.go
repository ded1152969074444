package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/views"
)

// exitStatus sums results up. A change that was only looked at is a success in
// a dry run, and a refusal when the user walked away from the review.
func exitStatus(results []push.Result, dryRun bool) (status int) {
	wrote := slices.ContainsFunc(results, func(r push.Result) bool { return r.Status.Wrote() })
	for _, r := range results {
		switch {
		case r.Status.Done(), r.Status == report.Previewed && dryRun:
		case wrote:
			status = exitPartial
		case r.CannotCheck:
			status = max(status, exitTrouble)
		default:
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
	return theme.Render(views.Text(views.Bold, "=== "+title)) + "\n" + views.DiffText(t.Diff(c.write.showSecrets), theme)
}

// showReview prints the diffs and findings, before anything is pushed.
func (c *cli) showReview(review push.Review) {
	for _, t := range review.Trials {
		if c.write.output == "" && !t.Unchanged {
			fmt.Print(c.trialText(t))
		}
	}
}

// report prints what became of each object, and sets the exit status.
func (c *cli) report(s *edit.Session, results []push.Result, alternatives [][]report.Alternative) {
	c.status = exitStatus(results, true)
	for i, r := range results {
		var others []report.Alternative
		if alternatives != nil {
			others = alternatives[i]
		}
		if c.write.output == "" {
			printResult(r, others)
			continue
		}
		line := r.Report(c.write.showSecrets)
		line.Strategies = others
		if !r.Status.Done() {
			line.Draft = s.DraftID()
		}
		printJSON(line, "")
	}
}

func printResult(r push.Result, alternatives []report.Alternative) {
	for _, a := range alternatives {
		if r.Status != report.Unchanged {
			fmt.Println(text.Safe(strings.TrimRight(fmt.Sprintf("  %-12s %-12s %s", a.Name, a.Outcome, a.Reason), " ")))
		}
	}
	for _, f := range r.News {
		fmt.Println(text.Safe(fmt.Sprintf("%s: %s", f.Severity, f.Message)))
	}
	fmt.Println(text.Safe(r.Summary()))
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
