package recorded

import (
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/pause"
)

// PausesOf returns those that the changes made or lifted. The history names them,
// and a report has their records among its changes.
func PausesOf(changes []Change) (made, lifted []pause.Pause) {
	for _, c := range changes {
		made, lifted = pause.Join(made, c.Paused), pause.Join(lifted, c.Lifted)
		holder := object.Object{"apiVersion": c.Object.APIVersion, "kind": c.Object.Kind, "metadata": object.Object{
			"name": c.Object.Name, "namespace": c.Object.Namespace, "labels": object.Object{pause.Label: "true"},
		}}
		for _, op := range c.Ops {
			if !pause.IsMarkAt(op.Path) {
				continue
			}
			// A mark that is no record, or a damaged one, names no pause.
			added, _ := pause.In(object.Put(holder, op.Path, op.To))
			removed, _ := pause.In(object.Put(holder, op.Path, op.From))
			made, lifted = pause.Join(made, added), pause.Join(lifted, removed)
		}
	}
	return made, lifted
}

// WithoutPauses returns the changes less what made or lifted a pause, which holds only where it
// was made. A change that did nothing else is left out.
func WithoutPauses(changes []Change) (kept []Change) {
	pauses := pause.Join(PausesOf(changes))
	for _, c := range changes {
		all := len(c.Ops)
		c.Ops = slices.DeleteFunc(slices.Clone(c.Ops), func(op change.Op) bool { return pause.AnyTouches(pauses, c.Object, op.Path) })
		if len(c.Ops) > 0 || all == 0 {
			kept = append(kept, c)
		}
	}
	return kept
}
