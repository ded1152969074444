package impact

import (
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
)

// idleRestart warns of a restart that replaces no Pod.
func (ch Change) idleRestart() []verdict {
	o := ch.Desired
	switch {
	case intent.CheckRestart(object.RefOf(o)) != nil, slices.ContainsFunc(ch.Ops, func(op change.Op) bool { return op.Removed || !op.IsRestart() }):
		return nil
	case hasNoPods(o):
		return warn("No Pod restarts: this %s has none.", o["kind"])
	case object.At(o, "spec", "paused") == true:
		return warn("No Pod restarts until the Deployment is resumed. To resume it, set spec.paused to false.")
	case onDelete(o):
		return warn("No Pod restarts: under OnDelete, each is replaced only when you delete it.")
	case partition(o) >= replicas(o):
		return warn("No Pod restarts until you lower the partition: at %d, it holds back every Pod.", partition(o))
	}
	return nil
}
