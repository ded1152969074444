package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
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
	return diffText(t, t.Diff(c.write.showSecrets), c.printTheme())
}

func diffText(t *push.Trial, d report.Diff, theme views.Theme) string {
	title := t.Plan.Ref.String()
	if ns := t.Plan.Ref.Namespace; ns != "" {
		title += " in " + ns
	}
	return theme.Render(views.Text(views.Bold, "=== "+title)) + "\n" + views.DiffText(d, theme)
}

// showReview prints the diffs and findings, before anything is pushed. The summary
// of many comes last, where it stays on the screen.
func (c *cli) showReview(review push.Review) {
	if c.write.output != "" {
		return
	}
	var batch []views.Reviewed
	theme := c.printTheme()
	for _, t := range review.Trials {
		if !t.Unchanged || slices.ContainsFunc(t.Findings, isUndone) || finding.Has(t.Findings, finding.Pause) {
			d := t.Diff(c.write.showSecrets)
			fmt.Print(diffText(t, d, theme))
			batch = append(batch, views.Reviewed{Member: views.MembersOf(t)[0], Action: t.Action, Unchanged: t.Unchanged, Diff: d})
		}
	}
	if summary := views.Summarize(batch).Text(theme); summary != "" {
		fmt.Print(theme.Render(views.Text(views.Bold, "=== Summary")) + "\n" + summary + "\n")
	}
	if slices.ContainsFunc(review.Trials, (*push.Trial).CanBePaused) {
		fmt.Println("To keep this from being reverted, add --pause.")
	}
}

// isUndone reports whether a finding says that a part of what was asked for is left as it is.
func isUndone(f finding.Finding) bool {
	return f.Kind == finding.Ignored && f.Severity == finding.Warning
}

// report prints what became of each object as text, unless JSON is asked for. It returns the lines of that.
func (c *cli) report(s *edit.Session, results []push.Result, alternatives [][]report.Alternative) []report.Report {
	lines := make([]report.Report, len(results))
	withNamespace := len(views.MembersOfResults(results).Namespaces()) > 1
	for i, r := range results {
		var others []report.Alternative
		if alternatives != nil {
			others = alternatives[i]
		}
		if c.write.output == "" {
			printResult(r, others, withNamespace)
			continue
		}
		line := r.Report(c.write.showSecrets)
		line.Strategies = others
		if !r.Status.Done() {
			line.Draft = s.DraftID()
		}
		lines[i] = line
	}
	return lines
}

// printReport prints the JSON, if that is asked for.
func (c *cli) printReport(lines []report.Report) {
	for _, line := range lines {
		if c.write.output != "" {
			printJSON(line, "")
		}
	}
}

func printResult(r push.Result, alternatives []report.Alternative, withNamespace bool) {
	for _, a := range alternatives {
		if r.Status != report.Unchanged && r.Trial.Action != intent.Deleting {
			fmt.Println(text.Safe(strings.TrimRight(fmt.Sprintf("  %-12s %-12s %s", a.Name, a.Outcome, a.Reason), " ")))
		}
	}
	for _, f := range r.News {
		// There is no diff here to show which field is meant.
		if field := f.Path.String(); !strings.Contains(f.Message, field) {
			f.Message = field + ": " + f.Message
		}
		fmt.Println(text.Safe(fmt.Sprintf("%s: %s", f.Severity, f.Message)))
	}
	fmt.Println(views.ResultLine(r, withNamespace))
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
