package intent

import (
	"fmt"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/kubeops/tidy"
)

// Undo is the intent to reverse a push, and to hand what it changed back to the
// managers that had it.
type Undo struct {
	// ID names the push in the history.
	ID string
	Of Subject
	// Action is what the push did.
	Action Action
	// Before is nil if the push created the object, and After if it deleted it.
	Before, After object.Object
	// Note tells the user which push this is.
	Note string
	// Impossible says why the push cannot be reversed, if that is so.
	Impossible string
}

// Subject implements Intent.
func (u Undo) Subject() Subject { return u.Of }

// Goal implements Intent.
func (u Undo) Goal(now State) Goal {
	g := newGoal(now, Updating)
	g.Undoes = u.ID
	if u.Impossible != "" {
		g.add(finding.NewError(finding.Invalid, finding.Rule, nil, text.Sentence(u.Impossible)))
		return g
	}
	g.add(finding.NewNote(finding.Undo, finding.Rule, nil, u.Note))
	before, after := now.Settable(u.Before), now.Settable(u.After)
	switch {
	case u.Before == nil:
		u.deleteAgain(&g)
	case u.After == nil:
		u.createAgain(&g)
	case u.Action == Releasing, u.Action == Updating && now.Subresource == "" && object.Equal(before, after):
		u.restoreOwners(&g)
	case u.Action == Recreating:
		// What the server allocated to the old object was never part of the change.
		before, after = tidy.Fresh(u.Before, nil, false), tidy.Fresh(u.After, nil, false)
		before = withHiddenValues(before, u.Before, change.Diff(after, before, nil), nil)
		changed := change.Between(before, after, g.Schema)
		u.restoreValues(&g, withWholeLists(before, u.Before, changed, g.Schema), withWholeLists(after, u.After, changed, g.Schema))
	default:
		u.restoreValues(&g, before, after)
	}
	return g
}

// withWholeLists gives each atomic list that changed its defaults back. Such a
// list is compared whole, so without them it would differ from the live one.
func withWholeLists(view, whole object.Object, changed change.Set, s *schema.Schema) object.Object {
	for _, op := range changed {
		value, _ := op.Path.Get(whole)
		if _, isList := value.([]any); isList && s.At(op.Path).IsAtomic() && object.Has(view, op.Path) {
			view = object.Put(view, op.Path, value)
		}
	}
	return view
}

func (u Undo) createAgain(g *Goal) {
	taken := g.Live
	g.Action, g.Live, g.EarlierOwners = Creating, nil, u.Before
	g.Desired = object.Remove(tidy.Restorable(u.Before), object.ManagedFieldsPath)
	if g.HasStatus {
		g.Desired = object.Without(g.Desired, "status")
	}
	switch volume := object.String(u.Before, "spec", "volumeName"); {
	case taken == nil && volume != "" && g.Ref.Type() == "PersistentVolumeClaim":
		g.add(finding.NewWarning(finding.Undo, finding.Rule, object.Fields("spec", "volumeName"),
			fmt.Sprintf("This claim can only have volume %s, and only once its claimRef is cleared. If that volume is gone, make a new claim instead.", volume)))
	case taken == nil:
	case object.Terminating(taken):
		g.add(finding.NewError(finding.Invalid, finding.Server, nil,
			fmt.Sprintf("%s is still being deleted, and that cannot be called off. Undo this once it is gone.", g.Ref)))
	default:
		g.add(finding.NewError(finding.Invalid, finding.Server, nil, fmt.Sprintf("The name is taken: %s exists again, and is not overwritten.", g.Ref)))
	}
}

func (u Undo) deleteAgain(g *Goal) {
	g.Action = Deleting
	if g.Live == nil || g.refuseIfGone(u.After) {
		return
	}
	warn := func(kind finding.Kind, source finding.Source, message string) {
		g.add(finding.NewWarning(kind, source, nil, message))
	}
	if since := g.changedSince(u.After); len(since) > 0 {
		warn(finding.ConcurrentChange, finding.Server, fmt.Sprintf("Since it was created, %s changed. That goes with it.", text.ListOf(since)))
	} else if secret.Is(g.Live) && object.Version(g.Live) != object.Version(u.After) {
		warn(finding.ConcurrentChange, finding.Server, "It has been written since it was created. Its values go with it, and cannot be restored.")
	}
	warn(finding.Deletes, finding.Rule, fmt.Sprintf("Undoing a create deletes %s.", g.Ref))
}

func (u Undo) restoreOwners(g *Goal) {
	g.Action = Releasing
	if g.refuseIfAbsent() || g.refuseIfGone(u.After) {
		return
	}
	entries, _ := owners.HandBack(g.Live, u.Before, owners.Reassigned(u.Before, u.After))
	g.Desired = object.Put(g.Live, object.ManagedFieldsPath, entries)
}

func (u Undo) restoreValues(g *Goal, before, after object.Object) {
	inverse := change.Between(before, after, g.Schema).Invert()
	base := object.With(after, object.UID(u.After), "metadata", "uid")
	g.applyChange(base, inverse)
	g.EarlierOwners = u.Before
	if g.Action == Updating && !g.Gone {
		g.Desired = tidy.WithSideEffects(g.Live, base, g.Desired)
	}
}
