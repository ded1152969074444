package verdict

import (
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
)

// Fate is what reading an object back shows of a write that got no answer.
type Fate int

// The fates.
const (
	// Unclear means that others have written the same fields, so that nothing can be said.
	Unclear Fate = iota
	Arrived
	// Absent means that the object is as it was. The write may yet arrive.
	Absent
	// Overtaken means that the object has changed, but not by this write. One that
	// was pinned to the old version can no longer arrive.
	Overtaken
)

// Unanswered is a write that got no answer. Live is the object before it, or
// nil for a create.
type Unanswered struct {
	intent.State
	// Expected is the object after it, or nil for a delete.
	Expected object.Object
	Manager  string
	// Masked is set if a Secret's values are hidden in all the objects.
	Masked bool
}

// Arrival says whether a write was carried out. Current is the object as it is
// now, or nil if there is none.
func Arrival(w Unanswered, current object.Object) Fate {
	sameObject := object.UID(current) == object.UID(w.Live) && current != nil
	switch {
	case w.Live == nil:
		return w.createArrival(current)
	case w.Expected == nil && (!sameObject || object.Terminating(current) && !object.Terminating(w.Live)):
		return Arrived
	case !sameObject && object.Terminating(w.Live) && len(object.List(w.Expected, "metadata", "finalizers")) == 0:
		return Arrived // the write took its last finalizer
	case !sameObject:
		return Unclear
	case object.Equal(current, w.Live), object.Version(current) != "" && object.Version(current) == object.Version(w.Live):
		return Absent
	case w.Expected == nil:
		return Overtaken
	}
	return w.updateArrival(current)
}

func (w Unanswered) createArrival(current object.Object) Fate {
	managers := owners.Of(current)
	// An object that holds only a name has no managers.
	mayBeOurs := len(managers) == 0 || slices.ContainsFunc(managers, func(m owners.Manager) bool { return m.Name == w.Manager })
	switch {
	case current == nil:
		return Absent
	case change.Contains(current, w.Settable(w.Expected)) && (mayBeOurs || owners.SameEntries(object.ManagedFields(w.Expected), object.ManagedFields(current))):
		return Arrived
	case mayBeOurs:
		return Unclear
	}
	return Overtaken
}

func (w Unanswered) updateArrival(current object.Object) Fate {
	before, now := w.Settable(w.Live), w.Settable(current)
	set := change.Between(before, w.Settable(w.Expected), w.Schema)
	if len(set) == 0 {
		return w.unseenArrival(current)
	}
	// A write is atomic, so one new value shows it, unless an old one is there too.
	disputed := false
	applied := set.Apply(now, w.Schema, func(o change.Overlap) change.Value {
		disputed = true
		return o.Theirs
	})
	someOld := !object.Equal(applied, now)
	someNew := !object.Equal(set.Invert().Apply(now, w.Schema, change.KeepTheirs), now)
	switch {
	case !someOld && (someNew || !disputed):
		return Arrived
	case someOld && !someNew:
		return Overtaken
	}
	return Unclear
}

// unseenArrival judges a write whose values cannot be compared: it changes only
// who manages them, or they are masked.
func (w Unanswered) unseenArrival(current object.Object) Fate {
	outstanding := change.IndexOf(owners.Reassigned(w.Expected, current))
	done := func(p object.Path) bool { return !outstanding.Touches(p) }
	switch {
	case slices.ContainsFunc(owners.Reassigned(w.Live, w.Expected), done):
		return Arrived
	case w.Masked && owners.WroteSince(w.Live, current, w.Manager):
		return Arrived
	case w.Masked:
		return Unclear
	}
	return Overtaken
}
