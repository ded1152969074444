package backport

import (
	"slices"

	"github.com/kamend/kamend/kubeops/history"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/pause"
	"github.com/kamend/kamend/kubeops/recorded"
	"github.com/kamend/kamend/kubeops/store"
)

// Pushes are the changes to backport, with what else is known of them.
type Pushes struct {
	Changes []recorded.Change
	// Earlier are pushes to the same objects that still stand, the newest first. They
	// are taken only as far as the changes build on them.
	Earlier []recorded.Change
	// Pauses are those that are not known to be lifted.
	Pauses []pause.Pause
	// Undone is set if the push was taken back in the cluster.
	Undone bool
}

// OfLines returns the pushes that lines of a report or of the history describe.
func OfLines(changes []recorded.Change) Pushes {
	return Pushes{Changes: changes, Pauses: pause.Without(recorded.PausesOf(changes))}
}

// OfHistory returns one push, or with batch all that went with it.
func OfHistory(stored *store.Store, id string, batch bool) (Pushes, error) {
	changes, err := history.Changes(stored, id, batch)
	records, at := history.Around(stored, id)
	if err != nil || at < 0 {
		return Pushes{Changes: changes}, err
	}
	p := Pushes{Changes: changes, Undone: records[at].UndoneBy != ""}
	for _, r := range slices.Backward(records) {
		p.Pauses = pause.Join(pause.Without(p.Pauses, r.Lifted), r.Paused)
	}
	for _, r := range records[at+1:] {
		isEarlier := func(c recorded.Change) bool {
			return c.ID != r.ID && c.Object.Same(r.Object) && object.UID(c.After) == r.UID
		}
		if history.Stands(r) && r.Action == "update" && slices.ContainsFunc(changes, isEarlier) {
			p.Earlier = append(p.Earlier, history.ChangeOf(r))
		}
	}
	return p, nil
}

// Objects returns those that the changes have something for a source of, each once.
func (p Pushes) Objects() (refs []object.Ref) {
	for _, c := range forSource(p.Changes, pause.Join(recorded.PausesOf(p.Changes))) {
		if !slices.ContainsFunc(refs, c.Object.Same) {
			refs = append(refs, c.Object)
		}
	}
	return refs
}

// OfObject returns the latest push to an object that still stands, and has something for a source.
func OfObject(h history.History, ref object.Ref, batch bool) (Pushes, error) {
	records, _ := h.Records(&ref) // a damaged one cannot be backported
	for _, r := range records {
		if history.Stands(r) && OfLines([]recorded.Change{history.ChangeOf(r)}).Objects() != nil {
			return OfHistory(h.Store, r.ID, batch)
		}
	}
	return Pushes{}, refuse("This machine's history has no push to %s that is left to backport. For a push from another, use -f.", ref)
}
