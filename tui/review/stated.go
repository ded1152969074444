package review

import (
	"context"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/object"
)

// Set reviews a change that is stated by paths.
func Set(set edit.Set) Source {
	return Source{open: func(ctx context.Context, w edit.Workspace) (*edit.Session, error) { return w.Set(ctx, set) }}
}

// Create opens the skeleton of a new object in the editor, unless the user would rather resume a draft of it.
func Create(target cluster.Target) Source {
	return Source{editFirst: true, draftsOf: []object.Ref{target.Ref()}, open: func(ctx context.Context, w edit.Workspace) (*edit.Session, error) {
		return w.New(ctx, target, false)
	}}
}

// Delete reviews the deletion of the targets.
func Delete(targets []cluster.Target) Source {
	return Source{needsAuto: true, open: func(ctx context.Context, w edit.Workspace) (*edit.Session, error) { return w.Delete(ctx, targets) }}
}
