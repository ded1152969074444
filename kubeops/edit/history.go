package edit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/kubeops/text"
)

func (s *Session) record(r push.Result, batch string) error {
	report, plan := r.Report(false), r.Trial.Plan
	record := store.Record{
		Origin: s.workspace.origin(), Object: report.Object, Subresource: plan.Target.Subresource, Undoes: s.undoes, Batch: batch,
		Action: string(report.Action), Strategy: string(report.Strategy), FieldManager: report.FieldManager, Result: string(report.Result),
		UID:    object.String(r.After, "metadata", "uid"),
		Before: secret.Mask(r.Before), After: secret.Mask(r.After), Redacted: report.Object.Type() == "Secret",
	}
	changes, err := json.Marshal(report.Changes)
	if err == nil {
		err = json.Unmarshal(changes, &record.Changes)
	}
	if err == nil {
		_, err = s.workspace.Store.Record(record)
	}
	return err
}

// History returns this cluster's pushes, newest first: those of one object, or
// all if of is nil. A record that cannot be read is an error beside them.
func (d Workspace) History(of *object.Ref) ([]store.Record, []error) {
	records, damaged := d.Store.History()
	return slices.DeleteFunc(records, func(r store.Record) bool { return !d.Here(r.Origin) || of != nil && !of.Same(r.Object) }), damaged
}

// Undo starts a session for the inverse of a push.
func (d Workspace) Undo(ctx context.Context, id string) (*Session, error) {
	r, err := d.Store.Lookup(id)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return nil, fmt.Errorf("there is no push %q; %s lists them", id, d.command("history"))
	case err != nil:
		return nil, err
	case !d.Here(r.Origin):
		return nil, elsewhere("push "+id, r.Origin)
	}
	target, err := d.target(ctx, r.Object, r.Subresource)
	if err != nil {
		return nil, err
	}
	if r.Before == nil && r.After == nil {
		err = Refusal(fmt.Sprintf("push %s ended as %s, with no change on record to reverse", id, r.Result))
	} else if r.Redacted {
		err = d.unmask(ctx, target, &r)
	}
	if why, refused := errors.AsType[Refusal](err); refused {
		return d.Run(push.Impossible(d.Client, target, string(why))), nil
	} else if err != nil {
		return nil, err
	}
	d.followRecreates(&r)
	s := d.Run(push.Undo(d.Client, target, push.Action(r.Action), r.Before, r.After).Noting(d.describeUndo(r)))
	s.undoes = id
	return s, nil
}

func (d Workspace) describeUndo(r store.Record) string {
	said := fmt.Sprintf("This undoes push %s, made %s ago.", r.ID, duration.HumanDuration(time.Since(r.Time)))
	history, _ := d.History(nil)
	var others []string
	for _, other := range history {
		undone := func(later store.Record) bool { return later.Undoes == other.ID }
		if r.Batch != "" && other.Batch == r.Batch && other.ID != r.ID && !slices.ContainsFunc(history, undone) {
			others = append(others, other.Object.String())
		}
	}
	if others != nil {
		said += " Pushed with it, and to be undone one by one: " + text.List(others) + "."
	}
	return said
}

// followRecreates gives a record the uid that its object has since been given by
// the user's own recreates, which are no stranger's replacement.
func (d Workspace) followRecreates(r *store.Record) {
	history, _ := d.History(&r.Object)
	for _, later := range slices.Backward(history) {
		if later.Action != string(push.Recreating) || later.UID == "" || r.After == nil {
			continue
		}
		whole, _ := d.Store.Lookup(later.ID) // a damaged record ends the chain
		if object.String(whole.Before, "metadata", "uid") == object.String(r.After, "metadata", "uid") {
			r.After = object.With(r.After, later.UID, "metadata", "uid")
		}
	}
}

// unmask makes a Secret's record fit to undo, with today's values in place of
// the masked ones. It fails if the push replaced or removed a value.
func (d Workspace) unmask(ctx context.Context, target cluster.Target, r *store.Record) error {
	var added []string
	for _, c := range r.Changes {
		path, err := object.ParsePath(c.Path)
		switch {
		case err != nil || !secret.Holds(path) && r.Action != string(push.Repairing):
		case c.From != nil:
			return Refusal(fmt.Sprintf("the old value of %s cannot be restored: the history never keeps a Secret's values", c.Path))
		default:
			added = append(added, path[len(path)-1].Field)
		}
	}
	live, err := d.Client.Get(ctx, target)
	if err != nil {
		return err
	}
	// With no value on record, only its managers can show that a key was written again.
	then, now := owners.NewIndex(r.After), owners.NewIndex(live)
	for _, key := range added {
		at := object.Fields(secret.Data, key)
		sameWrite := func(a, b owners.Manager) bool { return a.Name == b.Name && a.Time.Equal(b.Time) }
		if r.Before != nil && object.Has(live, at) && !slices.EqualFunc(then.Owning(at), now.Owning(at), sameWrite) {
			return Refusal(fmt.Sprintf("the key %q may have been written since, and its value could not be restored; remove it in the editor", key))
		}
	}
	for _, o := range []*object.Object{&r.Before, &r.After} {
		if *o == nil {
			continue
		}
		*o = object.Without(*o, secret.Data)
		if values := live[secret.Data]; values != nil {
			*o = object.With(*o, values, secret.Data)
		}
		for key, v := range object.Map(*o, "metadata", "annotations") {
			if v == secret.Masked {
				*o = object.Without(*o, "metadata", "annotations", key)
			}
		}
	}
	for _, key := range added {
		if r.Before != nil {
			r.Before = object.Without(r.Before, secret.Data, key)
		}
	}
	return nil
}
