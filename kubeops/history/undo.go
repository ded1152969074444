package history

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/kubeops/text"
)

// Undo returns the intents to reverse records of this cluster, which have their
// objects. If one cannot be reversed, its intent says why.
func (h History) Undo(ctx context.Context, undone ...store.Record) ([]intent.Intent, error) {
	records, _ := h.Records(nil)
	note, intents := describe(undone, records), make([]intent.Intent, len(undone))
	for i, r := range undone {
		u, err := h.undo(ctx, withRememberedValues(r), records)
		if err != nil {
			return nil, err
		}
		u.Note = note
		intents[i] = u
	}
	return intents, nil
}

// BatchOf returns the IDs of a record and of those that were pushed with it, in
// the order of the push. Those that no longer stand are left out, unless all are.
func BatchOf(id string, records []store.Record) (ids []string) {
	at := slices.IndexFunc(records, func(r store.Record) bool { return r.ID == id })
	for _, r := range slices.Backward(records) {
		if at >= 0 && r.Batch != "" && r.Batch == records[at].Batch && stands(r) {
			ids = append(ids, r.ID)
		}
	}
	if ids == nil {
		return []string{id}
	}
	return ids
}

func (h History) undo(ctx context.Context, r store.Record, records []store.Record) (intent.Undo, error) {
	u := intent.Undo{
		ID: r.ID, Of: intent.Subject{Ref: r.Object, Subresource: r.Subresource}, Action: intent.Action(r.Action), Before: r.Before, After: r.After,
	}
	switch {
	case r.Before == nil && r.After == nil:
		u.Impossible = fmt.Sprintf("push %s ended as %s, with no change on record to reverse", r.ID, r.Result)
		return u, nil
	case r.Result == string(report.Failed) && r.Unsettled:
		u.After = nil // a recreate that has deleted, and not created
	}
	ref, err := h.servedRef(ctx, r)
	if err != nil {
		return u, err
	}
	u.Of.Ref, u.Before, u.After = ref, cluster.InVersion(u.Before, ref), cluster.InVersion(u.After, ref)
	if r.Redacted {
		err := h.unmask(ctx, r.Changes, &u)
		if lost, ok := errors.AsType[valueLost](err); ok {
			u.Impossible = string(lost)
		} else if err != nil {
			return u, err
		}
	}
	h.followRecreates(&u, records)
	return u, nil
}

// servedRef names a record's object in a version that the server still serves.
func (h History) servedRef(ctx context.Context, r store.Record) (object.Ref, error) {
	last := r.After
	if last == nil {
		last = r.Before
	}
	ref, err := h.Client.ServedRef(ctx, r.Object, last)
	if err != nil && r.Unsettled && r.Before != nil {
		return h.Client.ServedRef(ctx, r.Object, r.Before)
	}
	return ref, err
}

func describe(undone, records []store.Record) string {
	r, isUndone := undone[0], map[string]bool{}
	for _, each := range undone {
		isUndone[each.ID] = true
	}
	which := "push " + r.ID
	if len(undone) > 1 {
		which = "the push of " + text.Count(len(undone), "object")
	}
	said := fmt.Sprintf("This undoes %s, made %s ago.", which, duration.HumanDuration(time.Since(r.Time)))
	if r.NotArrived {
		said += " That push has not arrived."
	} else if r.Result == string(report.Unknown) {
		said += " It is not known whether that push arrived."
	}
	var others, missing []object.Ref
	for _, other := range records {
		switch {
		case isUndone[other.ID]:
		case other.NotArrived && !other.Time.Before(r.Time):
			missing = append(missing, other.Object)
		case r.Batch != "" && other.Batch == r.Batch && stands(other) && !goesWith(other, undone):
			others = append(others, other.Object)
		}
	}
	if others != nil {
		said += " It leaves the rest of that batch as it is: " + text.ListOf(others) + ". undo --batch takes back all of it."
	}
	if missing != nil {
		said += " The push to " + text.ListOf(missing) + " has not arrived, so there is nothing of it to undo."
	}
	return said
}

// followRecreates gives u the uid that its object has since been given by the
// user's own recreates, which are no stranger's replacement.
func (h History) followRecreates(u *intent.Undo, records []store.Record) {
	for _, later := range slices.Backward(records) {
		if later.Action != string(intent.Recreating) || !later.Object.Same(u.Of.Ref) || later.UID == "" || u.After == nil {
			continue
		}
		whole, _ := h.Store.Lookup(later.ID) // a damaged record ends the chain
		if object.UID(whole.Before) == object.UID(u.After) {
			u.After = object.With(u.After, later.UID, "metadata", "uid")
		}
	}
}
