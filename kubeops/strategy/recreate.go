package strategy

import (
	"fmt"
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/tidy"
)

// recreateWrites is the create that follows the delete.
func recreateWrites(g intent.Goal, desired object.Object, _ string) Writes {
	if g.Live == nil {
		return createWrites(desired)
	}
	return createWrites(Successor(g, desired))
}

// Successor returns the object that a recreate makes.
func Successor(g intent.Goal, desired object.Object) object.Object {
	o := intent.Successor(g.Live, desired, g.Schema)
	// Without the subresource, status is content like any other.
	if status := desired["status"]; status != nil && !g.HasStatus {
		return object.With(o, status, "status")
	}
	return o
}

// dropUncreatable takes out of Desired what someone wrote and a new object
// cannot have, such as a Pod's ephemeral containers, so that the diff shows it go.
func (r *Request) dropUncreatable(g intent.Goal) {
	written := object.Without(tidy.Bare(r.Desired, g.Schema), "status")
	lost := slices.DeleteFunc(change.Between(written, Successor(g, r.Desired), g.Schema), func(op change.Op) bool {
		return !op.Removed || object.IsBlank(op.From)
	})
	r.Desired = lost.Apply(r.Desired, g.Schema, change.KeepMine)
	for _, op := range lost {
		r.Findings = append(r.Findings, finding.NewWarning(finding.Drops, finding.Rule, op.Path,
			fmt.Sprintf("A new object cannot have %s, so it goes with the old one.", op.Path)))
	}
}

func whyNotRecreate(live object.Object) string {
	if owner, ok := object.Controller(live); ok {
		return fmt.Sprintf("%s owns it and would make it again first; edit that instead", owner)
	}
	if object.Terminating(live) {
		return "it is being deleted already"
	}
	return ""
}
