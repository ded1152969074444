package history

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/secret"
)

// valueLost says that an undo would need a Secret's value that is not on record.
type valueLost string

func (v valueLost) Error() string { return string(v) }

// unmask makes the undo of a Secret's changes fit to push, with today's values in
// place of the masked ones.
func (h History) unmask(ctx context.Context, changes []change.Op, u *intent.Undo) error {
	var added []string
	for _, op := range changes {
		switch {
		case !secret.Holds(op.Path) && u.Action != intent.Repairing && op.From != secret.Masked:
		case !op.Added:
			return valueLost(fmt.Sprintf("the old value of %s cannot be restored: the history never keeps a Secret's values", op.Path))
		default:
			added = append(added, op.Path[len(op.Path)-1].Field)
		}
	}
	if u.After == nil && len(object.Map(u.Before, secret.Data)) > 0 {
		return valueLost("its values cannot be restored: the history never keeps a Secret's values")
	}
	ref := u.Of.Ref
	kind, err := h.Client.TypeOf(ctx, ref.GVK())
	if err != nil {
		return err
	}
	live, err := h.Client.Get(ctx, cluster.Target{Type: kind, Namespace: ref.Namespace, Name: ref.Name})
	if err != nil && (!apierrors.IsNotFound(err) || u.Before != nil && u.After != nil) {
		return err
	}
	if key, found := writtenSince(u.After, live, added); found && u.Before != nil {
		return valueLost(fmt.Sprintf("the key %q may have been written since, and its value could not be restored; remove it in the editor", key))
	}
	u.Before, u.After = withValuesOf(u.Before, live), withValuesOf(u.After, live)
	for _, key := range added {
		u.Before = object.Without(u.Before, secret.Data, key)
	}
	return nil
}

// writtenSince finds a key that was written again. With no value on record, only
// its managers can show that.
func writtenSince(recorded, live object.Object, keys []string) (key string, found bool) {
	then, now := owners.NewIndex(recorded), owners.NewIndex(live)
	sameWrite := func(a, b owners.Manager) bool { return a.Name == b.Name && a.Time.Equal(b.Time) }
	for _, key := range keys {
		if at := object.Fields(secret.Data, key); object.Has(live, at) && !slices.EqualFunc(then.Owning(at), now.Owning(at), sameWrite) {
			return key, true
		}
	}
	return "", false
}

// withValuesOf returns a masked Secret with the values and annotations of live in
// place of the masks.
func withValuesOf(masked, live object.Object) object.Object {
	o := object.Without(masked, secret.Data)
	if values := live[secret.Data]; values != nil && o != nil {
		o = object.With(o, values, secret.Data)
	}
	for key, v := range object.Map(o, "metadata", "annotations") {
		if now := object.At(live, "metadata", "annotations", key); v == secret.Masked && now != nil {
			o = object.With(o, now, "metadata", "annotations", key)
		} else if v == secret.Masked {
			o = object.Without(o, "metadata", "annotations", key)
		}
	}
	return o
}
