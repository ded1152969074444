package push

import (
	"slices"

	"github.com/kamend/kamend/kubeops/content"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/verdict"
)

// Result is what became of a Trial.
type Result struct {
	// Trial is the one that was reviewed.
	Trial  *Trial
	Status report.Status
	// News are the findings of the push, which the review did not have.
	News []finding.Finding
	// CannotCheck is as in a Trial.
	CannotCheck bool

	// Before and After are the object around the push, for the history. Before is
	// nil if it was created, and After if it was deleted.
	Before, After object.Object
	// Unsure is set if a write got no answer and may have arrived, or may yet.
	// After is then what it would store.
	Unsure bool
	// Terminating is set if a deletion was accepted, and the object is not known to be gone.
	Terminating bool
	// Restored is the uid under which a failed recreate put the old object back.
	Restored string

	// stored is the change as the server stored it, if that is known.
	stored *report.Change
}

// unpushed is the result of a trial that is only looked at.
func (t *Trial) unpushed() Result {
	r := Result{Trial: t, Status: report.Previewed, CannotCheck: t.CannotCheck}
	switch {
	case t.stored != nil:
		r.Status, r.Before, r.After = report.Failed, t.Plan.Live, t.stored
	case t.Outcome != verdict.OK:
		r.Status = report.Refused
	case t.Unchanged:
		r.Status = report.Unchanged
	}
	return r
}

// ended returns the result of a push of t, with what there is to say of it.
func (t *Trial) ended(status report.Status, findings ...finding.Finding) Result {
	known := map[string]bool{}
	for _, f := range t.Findings {
		known[f.Path.String()+f.Message] = true
	}
	news := slices.DeleteFunc(t.locate(findings), func(f finding.Finding) bool {
		return known[f.Path.String()+f.Message] || f.Kind == finding.ServerWarning &&
			slices.ContainsFunc(t.Findings, func(own finding.Finding) bool { return content.Echoes(f, own) })
	})
	finding.Sort(news)
	return Result{Trial: t, Status: status, News: news}
}

// refused is the result of a trial that kamend itself does not push.
func (t *Trial) refused(kind finding.Kind, message string) Result {
	return t.ended(report.Refused, finding.NewError(kind, finding.Rule, nil, message))
}

// Findings returns those of the review and the push, the gravest first. Of two
// as grave, the push's comes first, since it has the last word.
func (r Result) Findings() []finding.Finding {
	all := slices.Concat(r.News, r.Trial.Findings)
	finding.Sort(all)
	return all
}

// Diff returns the change as it was stored, or else as it was reviewed.
func (r Result) Diff(reveal bool) report.Diff {
	c := r.Trial.shownChange()
	if r.stored != nil {
		c = *r.stored
	}
	c.Findings = r.Findings()
	return c.Diff(reveal)
}

// Report returns the JSON for scripts. Secret values are masked unless reveal is set.
func (r Result) Report(reveal bool) report.Report {
	return r.report(r.Diff(reveal))
}

func (r Result) report(d report.Diff) report.Report {
	line := report.New(r.Trial.Plan.Ref, r.Status, r.Trial.Action, r.Trial.Options, d)
	line.Subresource, line.Terminating, line.IsUndo = r.Trial.Plan.Subresource, r.Terminating, r.IsUndo()
	return line
}

// IsUndo reports whether the change takes back an earlier push.
func (r Result) IsUndo() bool { return r.Trial.Plan.Undoes != "" }

// Summary states in a few words what happened.
func (r Result) Summary() string {
	return r.report(report.Diff{}).Summary()
}
