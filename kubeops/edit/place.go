package edit

import (
	"context"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/tidy"
)

// OpenAt is Open for one object, in the tidiest view that has a place. The editor starts there.
func (w Workspace) OpenAt(ctx context.Context, target cluster.Target, place object.Place) (*Session, error) {
	targets := []cluster.Target{target}
	s, err := w.Open(ctx, targets, tidy.Clean)
	if err != nil {
		return s, err
	}
	view := tidy.Showing(s.buffer.Bases[0], place.Path, w.Client.ViewSchema(ctx, target.Type.GVK()))
	if view != tidy.Clean {
		s.Close()
		s, err = w.Open(ctx, targets, view)
	}
	if err == nil {
		s.buffer.startLine = manifest.LineOf(s.buffer.Shown[0], place) + 1
	}
	return s, err
}
