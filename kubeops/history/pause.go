package history

import (
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/pause"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/store"
)

// StandingFields returns the fields that an object's last standing push changed, and that are still as it left them.
func StandingFields(records []store.Record, live object.Object) (fields []object.Path) {
	ref := object.RefOf(live)
	r, _ := first(records, func(r store.Record) bool {
		return r.Object.Same(ref) && stands(r) && r.Subresource != "status" && !onlyPauses(r)
	})
	for _, op := range r.Changes {
		value, has := op.Path.Get(live)
		// The history has no Secret's values to compare with.
		isMasked := secret.IsRef(ref) && secret.Holds(op.Path)
		if len(op.Path) > 0 && !isOfPause(r, op) && has != op.Removed && (!has || isMasked || change.Contains(object.Object{"": value}, object.Object{"": op.To})) {
			fields = append(fields, op.Path)
		}
	}
	return fields
}

// onlyPauses reports whether a write did nothing but make or lift pauses.
func onlyPauses(r store.Record) bool {
	return len(r.Paused)+len(r.Lifted) > 0 && !slices.ContainsFunc(r.Changes, func(op change.Op) bool { return !isOfPause(r, op) })
}

func isOfPause(r store.Record, op change.Op) bool {
	return pause.AnyTouches(slices.Concat(r.Paused, r.Lifted), r.Object, op.Path)
}

// goesWith reports whether a record is only a step of the pauses of others, whose undo takes that back too.
func goesWith(step store.Record, undone []store.Record) bool {
	return onlyPauses(step) && slices.ContainsFunc(undone, func(r store.Record) bool {
		return slices.ContainsFunc(slices.Concat(r.Paused, r.Lifted), func(p pause.Pause) bool { return p.Changes(step.Object) })
	})
}
