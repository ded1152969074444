package push

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/strategy"
)

// ownersFunc returns the managedFields that an object should have, or nil for
// those that it has.
type ownersFunc func(written object.Object) []any

// wantedOwners returns nil if the push leaves ownership to the server.
func wantedOwners(t *Trial) ownersFunc {
	p, changed := t.Plan, change.Paths(t.request.Ops)
	switch {
	case t.request.OnlyOwners:
		return nil
	case t.request.Owners != nil:
		return func(object.Object) []any { return t.request.Owners }
	case object.ManagedFields(p.EarlierOwners) != nil && t.Action == intent.Creating:
		return func(written object.Object) []any { return owners.Inherit(p.EarlierOwners, written, nil) }
	case object.ManagedFields(p.EarlierOwners) != nil:
		changed = change.Paths(change.Diff(p.Live, t.request.Desired, p.Schema)) // last-applied too
		return func(written object.Object) []any {
			if object.ManagedFields(written) == nil {
				return nil
			}
			entries, _ := owners.HandBack(written, p.EarlierOwners, changed)
			return entries
		}
	case t.Action == intent.Recreating && object.ManagedFields(p.Live) != nil:
		return func(written object.Object) []any { return owners.Inherit(p.Live, written, changed) }
	}
	return nil
}

// reassign sets managedFields in a write of their own, and returns the object.
// In the same write as a value, the writer would stay its owner.
func (w writer) reassign(ctx context.Context, now *Trial, written object.Object, wanted ownersFunc) (object.Object, error) {
	if wanted == nil {
		return written, nil
	}
	// The values are written, so stopping now would leave the job half done.
	ctx = context.WithoutCancel(ctx)
	c, target, uid := now.Plan.Item.Cluster, now.Plan.Target, object.UID(written)
	target.Subresource = ""
	for replay := 0; ; replay++ {
		if replay > 0 || now.Plan.Subresource == "scale" {
			var err error
			written, err = c.Get(ctx, target)
			if err != nil {
				return nil, err
			}
		}
		if object.UID(written) != uid {
			return nil, fmt.Errorf("%s was deleted and made again", now.Plan.Ref)
		}
		entries := wanted(written)
		if entries == nil || owners.SameEntries(entries, object.ManagedFields(written)) {
			return written, nil
		}
		write := strategy.OwnersWrite(written, entries)
		write.Manager = now.Manager
		about := now.unanswered(object.Put(written, object.ManagedFieldsPath, entries))
		about.Live, about.Subresource = written, ""
		switch d := w.deliver(ctx, now, delivery{write: write, about: about, pinned: true}); {
		case d.status == report.Pushed:
			return d.Object, nil
		case d.refusal == nil:
			return nil, d.lost
		case !apierrors.IsConflict(d.refusal) || replay == maxReplays:
			return nil, d.refusal
		}
	}
}
