package history

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/kamend/kamend/kubeops/recorded"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/kubeops/text"
)

// Changes returns what a push to any cluster did to one object, or with batch
// also to all that were pushed with it.
func Changes(stored *store.Store, id string, batch bool) ([]recorded.Change, error) {
	ids := []string{id}
	if batch {
		all, _ := stored.History() // a damaged push is reported below, if it is this one
		ids = BatchOf(id, all)
	}
	records, err := stored.LookupAll(ids)
	if errors.Is(err, store.ErrNotFound) {
		return nil, fmt.Errorf("there is no push %q; %s history lists those of a context", id, text.Program)
	}
	changes := make([]recorded.Change, len(records))
	for i, r := range records {
		changes[i] = ChangeOf(r)
	}
	return changes, err
}

// ChangeOf returns a record as a change that can be made somewhere else.
func ChangeOf(r store.Record) recorded.Change {
	return recorded.Change{
		ID: r.ID, Object: r.Object, Subresource: r.Subresource, Ops: r.Changes, Action: r.Action, Result: r.Result, Time: r.Time, After: r.After,
		FieldManager: r.FieldManager, Paused: r.Paused, Lifted: r.Lifted,
		Source: fmt.Sprintf("push %s of context %s", r.ID, cmp.Or(r.Origin.Context, r.Origin.Server)),
	}.Completed()
}

// Around returns all records of the cluster that a push went to, newest first, and that push's place among them.
func Around(stored *store.Store, id string) (records []store.Record, at int) {
	records, _ = stored.History() // a damaged one has nothing to add
	isIt := func(r store.Record) bool { return r.ID == id }
	if at = slices.IndexFunc(records, isIt); at < 0 {
		return nil, -1
	}
	origin := records[at].Origin
	records = slices.DeleteFunc(records, func(r store.Record) bool { return !origin.Same(r.Origin) })
	markUndone(records)
	return records, slices.IndexFunc(records, isIt)
}

// Stands reports whether a push arrived, and is neither undone nor an undo.
func Stands(r store.Record) bool { return stands(r) && r.Undoes == "" }
