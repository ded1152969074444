package edit

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/kubeops/text"
)

// Here reports whether a draft or a record belongs to the Workspace's cluster.
func (w Workspace) Here(o store.Origin) bool { return w.origin().Same(o) }

// Waiting returns this cluster's drafts that can be offered back, newest first:
// those of any of the given objects, or all if none is given.
func (w Workspace) Waiting(of ...object.Ref) []store.Listed {
	drafts, _ := w.Store.Drafts() // the list of drafts reports damaged ones
	return slices.DeleteFunc(drafts, func(draft store.Listed) bool {
		concerns := slices.ContainsFunc(draft.Objects, func(ref object.Ref) bool {
			if ref.Namespace == "" && draft.FromFile {
				ref.Namespace = draft.Namespace
			}
			return slices.ContainsFunc(of, ref.Same)
		})
		return draft.InUse || draft.Backup || !w.Here(draft.Origin) || len(of) > 0 && !concerns
	})
}

// Resume takes a draft up again. Its change is replayed on today's objects.
func (w Workspace) Resume(ctx context.Context, id string) (*Session, error) {
	locked, err := w.Store.LockDraft(id)
	if errors.Is(err, store.ErrNotFound) {
		return nil, fmt.Errorf("there is no draft %q; %s drafts lists them", id, text.Program)
	} else if err != nil {
		return nil, err
	}
	s := w.Run()
	s.buffer, s.resumed = &buffer{LockedDraft: locked}, true
	if err := s.checkResumed(ctx); err != nil {
		return nil, errors.Join(err, locked.Release())
	}
	return s, nil
}

// checkResumed refuses a draft that cannot be pushed here, and starts its look-ups.
func (s *Session) checkResumed(ctx context.Context) error {
	draft := s.buffer.Draft
	if !s.workspace.Here(draft.Origin) {
		return elsewhere("draft "+draft.ID, draft.Origin)
	}
	if !draft.FromFile && (len(draft.Bases) != len(draft.Objects) || len(draft.Shown) != len(draft.Objects)) {
		return fmt.Errorf("draft %s is damaged; its text is in %s", draft.ID, s.buffer.Path())
	}
	if err := s.useServedVersions(ctx); err != nil {
		return err
	}
	for i, base := range s.buffer.Bases {
		target, err := s.workspace.target(ctx, s.buffer.Objects[i], draft.Subresource)
		if err != nil {
			return err
		}
		s.cluster.Prefetch(ctx, target, base)
	}
	return nil
}

func elsewhere(what string, origin store.Origin) Refusal {
	return Refusal(fmt.Sprintf("%s is from another cluster: context %s, at %s", what, origin.Context, origin.Server))
}
