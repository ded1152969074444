package report

import (
	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/kubeops/verdict"
)

// Status is what became of a change.
type Status string

// The statuses.
const (
	Pushed    Status = "pushed"
	Unchanged Status = "unchanged"
	Previewed Status = "previewed"
	// Refused means that nothing was written, and Failed that a part was.
	Refused Status = "refused"
	Failed  Status = "failed"
	// Unknown means that the write got no answer, and that reading the object
	// back has not shown whether it arrived.
	Unknown Status = "unknown"
)

// Done reports whether the cluster holds the whole change.
func (s Status) Done() bool { return s == Pushed || s == Unchanged }

// Wrote reports whether anything was written, or may have been.
func (s Status) Wrote() bool { return s == Pushed || s == Failed || s == Unknown }

// Report is the JSON for one object. Scripts rely on it: fields are only added.
type Report struct {
	Object       object.Ref        `json:"object"`
	Subresource  string            `json:"subresource,omitempty"`
	Result       Status            `json:"result"`
	Action       intent.Action     `json:"action"`
	Strategy     strategy.Name     `json:"strategy"`
	FieldManager string            `json:"fieldManager"`
	Changes      []change.Op       `json:"changes"`
	Findings     []finding.Finding `json:"findings"`
	Strategies   []Alternative     `json:"strategies,omitempty"`
	// Terminating is set if a deletion was accepted, and the object was not yet gone just after.
	Terminating bool `json:"terminating,omitempty"`
	// Rollout is there if the result was waited for.
	Rollout *Rollout `json:"rollout,omitempty"`
	// Draft is the ID of the draft that keeps an edit that was not pushed.
	Draft string `json:"draft,omitempty"`
	// IsUndo only words the Summary.
	IsUndo bool `json:"-"`
}

// Alternative is the outcome of one strategy.
type Alternative struct {
	Name    strategy.Name   `json:"name"`
	Outcome verdict.Outcome `json:"outcome"`
	Reason  string          `json:"reason,omitempty"`
}

// New returns the report of a diff. Its lists are never null.
func New(ref object.Ref, status Status, action intent.Action, o strategy.Options, d Diff) Report {
	return Report{
		Object: ref, Result: status, Action: action, Strategy: o.Strategy, FieldManager: o.Manager,
		Changes: append([]change.Op{}, d.Changes...), Findings: append([]finding.Finding{}, d.Findings...),
	}
}

// Summary states in a few words what happened, such as "deployment/web: pushed
// by patch as kamend".
func (r Report) Summary() string {
	how := " by " + string(r.Strategy) + " as " + r.FieldManager
	did := map[intent.Action]string{
		intent.Updating: "pushed" + how, intent.Creating: "created" + how, intent.Recreating: "recreated as " + r.FieldManager,
		intent.Deleting: "deleted", intent.Releasing: "released", intent.Repairing: "repaired",
	}[r.Action]
	switch {
	case r.Terminating:
		did = "being deleted"
	case !r.IsUndo:
	case r.Action == intent.Creating:
		did = "restored"
	case r.Action == intent.Deleting:
		did = "deleted, to undo its creation"
	case r.Action == intent.Recreating:
		did = "recreated, to undo the push"
	default:
		did = "undone" + how
	}
	return r.Object.String() + ": " + map[Status]string{
		Pushed: did, Unchanged: "unchanged", Previewed: "would be " + did + " (dry run)",
		Refused: "not pushed", Failed: "failed, written in part", Unknown: "outcome unknown",
	}[r.Result]
}
