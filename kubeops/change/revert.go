package change

import (
	"slices"

	"github.com/kamend/kamend/kubeops/object"
)

// Revert takes some of the ops that Diff found back out of its after.
func Revert(after object.Object, ops []Op) object.Object {
	// Backwards, so that no op moves the items that a later one names.
	for _, op := range slices.Backward(ops) {
		if op.Added || !op.Removed && op.Path[len(op.Path)-1].Item {
			after = object.Remove(after, op.Path)
		}
		if !op.Added {
			after = object.Put(after, op.Path, op.From)
		}
	}
	return after
}
