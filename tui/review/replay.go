package review

import (
	"context"

	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/history"
)

// Replay reviews a past push, or its whole batch, laid on this cluster. A namespace
// that is not empty takes the place of the recorded one.
func Replay(recordID string, batch bool, namespace string) Source {
	return Source{open: func(_ context.Context, w edit.Workspace) (*edit.Session, error) {
		changes, err := history.Changes(w.Store, recordID, batch)
		if err != nil {
			return nil, err
		}
		return w.Replay(changes, edit.Replaying{Namespace: namespace}), nil
	}}
}
