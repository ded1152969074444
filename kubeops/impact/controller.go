package impact

import (
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/gitops"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
)

func (r review) isController(m owners.Manager) bool {
	return slices.ContainsFunc(r.controllers, func(c owners.Manager) bool { return c.Name == m.Name })
}

// controlled judges a field by the controller that owns the object.
func (r review) controlled(op change.Op) []verdict {
	owner, ok := object.Controller(r.Live)
	if _, still := object.Controller(r.Desired); !ok || !still && r.Subresource == "" || gitops.SpeakForController(owner) {
		return nil
	}
	return fated(finding.Unknown, owner, r.byController(op, owner))
}

func (r review) byController(op change.Op, owner object.Ref) []verdict {
	under := func(keys ...string) bool { return op.Path.Under(object.Fields(keys...)) }
	// With no record of who wrote what, any field that exists may be its own.
	wrote := slices.ContainsFunc(r.index.Touching(op.Path), r.isController) || len(r.controllers) == 0 && !op.Added
	name, edit := owner.Kind+" "+owner.Name, r.editInstead(owner)

	switch pair := owner.Type() + ">" + r.ref.Type(); {
	case under("metadata", "finalizers"), under("metadata", "ownerReferences"):
	case pair == "Node>Pod":
		if under("spec") {
			return warn("This only mirrors a static Pod, which will not change. Edit its file on node %s.", owner.Name)
		}
	case r.ref.Type() == "Pod":
		if under("spec") {
			return warn("This lasts only until %s replaces the Pod. To keep it, change it there: %s", name, edit)
		}
		if under("metadata", "labels") && wrote && !op.Added {
			return warn("If %s selects by this label, it stops controlling this Pod and starts another.", name)
		}
	case pair == "Deployment.apps>ReplicaSet.apps":
		if under("spec", "template") {
			return warn("%s will replace this ReplicaSet with one that has its own template. Change it there: %s", name, edit)
		}
		if under("spec", "replicas") || under("spec", "minReadySeconds") {
			return warn("%s will reset this. Change it there: %s", name, edit)
		}
	case pair == "CronJob.batch>Job.batch", pair == "StatefulSet.apps>PersistentVolumeClaim", pair == "Pod>PersistentVolumeClaim":
		// These controllers make the object and then leave it alone.
	case wrote:
		return warn("%s controls this field and will likely revert it. Change it there: %s", name, edit)
	case !under("metadata") && op.Added && !slices.ContainsFunc(r.controllers, func(m owners.Manager) bool { return m.Applies }):
		return note("%s controls this %s and may remove what you add. See: %s", name, r.ref.Kind, edit)
	}
	return nil
}

// editInstead spells the command that edits the source of Live, whose controller is owner.
func (ch Change) editInstead(owner object.Ref) string {
	switch {
	case ch.Facts.CronJob != nil:
		return ch.command("edit", *ch.Facts.CronJob)
	case owner.Type() == "Job.batch" && object.RefOf(ch.Live).Type() == "Pod":
		return ch.command("edit", owner, "--strategy", "recreate") // a Job's template cannot change
	}
	return ch.command("edit", object.PastReplicaSet(ch.Live, owner))
}

// Instead says where to make a change that a controlled Pod has refused.
func Instead(ch Change) []finding.Finding {
	owner, ok := object.Controller(ch.Live)
	if !ok || owner.Type() == "Node" || object.RefOf(ch.Live).Type() != "Pod" {
		return nil
	}
	return remark(finding.Managed, finding.Note, nil, "This Pod is made from a template. Change it there: "+ch.editInstead(owner))
}
