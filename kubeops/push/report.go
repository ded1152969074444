package push

import (
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
)

// Report is the JSON form of a Result. Scripts rely on it: fields are only added.
type Report struct {
	Object       object.Ref        `json:"object"`
	Result       Status            `json:"result"`
	Action       Action            `json:"action"`
	Strategy     Strategy          `json:"strategy"`
	FieldManager string            `json:"fieldManager"`
	Changes      []Change          `json:"changes"`
	Findings     []finding.Finding `json:"findings"`
	Strategies   []Alternative     `json:"strategies,omitempty"`
	// Draft is the ID of the draft that keeps an edit that was not pushed.
	Draft string `json:"draft,omitempty"`
}

// Change is one changed value. From and To point to nil for a null.
type Change struct {
	Path object.Path `json:"path"`
	From *any        `json:"from,omitempty"`
	To   *any        `json:"to,omitempty"`
}

// Alternative is the outcome of one strategy.
type Alternative struct {
	Name    Strategy `json:"name"`
	Outcome Outcome  `json:"outcome"`
	Reason  string   `json:"reason,omitempty"`
}

// Report describes the result. Secret values are masked unless reveal is set.
func (r Result) Report(reveal bool) Report {
	t := r.Trial
	report := Report{
		Object: t.Plan.Ref, Result: r.Status, Action: t.Action, Strategy: t.Strategy, FieldManager: t.Manager,
		Changes: []Change{}, Findings: append([]finding.Finding{}, t.Findings...),
	}
	for _, op := range t.Changes(reveal) {
		c := Change{Path: op.Path}
		if !op.Added {
			c.From = &op.From
		}
		if !op.Removed {
			c.To = &op.To
		}
		report.Changes = append(report.Changes, c)
	}
	return report
}

// Summary states in a few words what happened, such as "deployment/web: pushed
// by patch as kamend".
func (r Result) Summary() string {
	t := r.Trial
	how := " by " + string(t.Strategy) + " as " + t.Manager
	did := map[Action]string{
		Updating: "pushed" + how, Creating: "created" + how, Recreating: "recreated as " + t.Manager,
		Deleting: "deleted", Releasing: "released", Repairing: "repaired",
	}[t.Action]
	return t.Plan.Ref.String() + ": " + map[Status]string{
		Pushed: did, Unchanged: "unchanged", Previewed: "would be " + did + " (dry run)",
		Refused: "not pushed", Failed: "failed, written in part", Unknown: "outcome unknown",
	}[r.Status]
}
