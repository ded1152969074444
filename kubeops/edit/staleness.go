package edit

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/kubeops/tidy"
)

// Staleness says why a draft is less likely to be wanted than a fresh start.
type Staleness int

// A draft is Fresh unless one of the others is so.
const (
	Fresh Staleness = iota
	OnlyTried
	Overtaken
	Old
)

// oldFrom is the age at which a draft is no longer the work at hand.
const oldFrom = 24 * time.Hour

// Staleness reads a draft's objects to see if they have changed since it was
// begun. One that cannot be read is taken to be as it was.
func (w Workspace) Staleness(ctx context.Context, d store.Draft) Staleness {
	if d.DryRun {
		return OnlyTried
	}
	var overtaken atomic.Bool
	var wg sync.WaitGroup
	for i, base := range d.Bases[:min(len(d.Bases), len(d.Objects))] {
		wg.Go(func() {
			if w.hasChanged(ctx, d.Objects[i], d.Subresource, base) {
				overtaken.Store(true)
			}
		})
	}
	wg.Wait()
	switch {
	case overtaken.Load():
		return Overtaken
	case time.Since(d.Time) > oldFrom:
		return Old
	}
	return Fresh
}

// hasChanged leaves status and bookkeeping aside, which change all the time.
func (w Workspace) hasChanged(ctx context.Context, ref object.Ref, subresource string, base object.Object) bool {
	target, err := w.target(ctx, ref, subresource)
	if err != nil {
		return false
	}
	live, err := w.Client.Get(ctx, target)
	if err != nil {
		return apierrors.IsNotFound(err)
	}
	show := func(o object.Object) object.Object { return intent.Show(o, tidy.Clean, subresource, nil) }
	return object.UID(live) != object.UID(base) || !object.Equal(show(live), show(base))
}

// NoteDryRun marks the draft of an edit that was only made to be tried.
func (s *Session) NoteDryRun() {
	if !s.resumed {
		s.markDryRun(true)
	}
}

func (s *Session) markDryRun(is bool) {
	if s.buffer != nil && s.buffer.DryRun != is {
		draft := s.buffer.Draft
		draft.DryRun = is
		s.describe(draft)
	}
}
