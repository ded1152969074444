package intent

import (
	"fmt"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/pause"
	"github.com/kamend/kamend/kubeops/tidy"
)

// Goal is an Intent worked out for one State.
type Goal struct {
	State
	Action Action
	// Desired is what the object should come to. It is nil for a deletion, and
	// where a finding says why there is no such object.
	Desired object.Object
	// Manifest is set if the user gave a document, and not a change. Desired then
	// has it merged in, and a strategy may also remove what it does not list.
	Manifest *Manifest
	// Source is the text that the user wrote, if there is one.
	Source *Source
	// View is how much of the object the diff shows.
	View tidy.View

	// Findings hold whatever the strategy. Advice holds unless the server disagrees.
	Findings, Advice []finding.Finding
	// Overlaps are where the user and another writer changed the same thing.
	// Each is also an error finding, until Answers settle it.
	Overlaps []change.Overlap
	// Replayed is set if the change was made on another object, so that an overlap has no second writer.
	Replayed bool
	// Gone is set if the object was deleted or replaced since the user saw it.
	// Live is then the object that they saw, so that the edit can still be shown.
	Gone bool
	// CannotCheck is set if the fault is not in the change: the document cannot be
	// read, or there is no such object or type.
	CannotCheck bool

	// PatchOnly is set if the change goes by patch, whichever strategy its batch has.
	PatchOnly bool
	// FollowsLive is set if Desired is made from the values that it changes. The intent
	// then sees no overlap, so the guard looks for one with the reviewed change.
	FollowsLive bool
	// Paused are the pauses that the change makes or is held by, and Lifted those that it lifts.
	Paused, Lifted []pause.Pause
	// HotfixFields are those that a pause is to hold, whether or not they change.
	HotfixFields []object.Path
	// OnlyPauses is set if it does nothing but make or lift pauses.
	OnlyPauses bool
	// Undoes is the ID of the record in the history that the change reverses, or "".
	Undoes string
	// IsCopy is set if the user gave an object a new name or namespace.
	IsCopy bool
	// EarlierOwners is an older version of the object. After the push, its
	// managers get the changed fields back.
	EarlierOwners object.Object
}

func newGoal(now State, action Action) Goal {
	return Goal{State: now, Action: action, View: tidy.Clean}
}

func (g *Goal) add(findings ...finding.Finding) { g.Findings = append(g.Findings, findings...) }

// refuseIfAbsent adds an error if there is no such object.
func (g *Goal) refuseIfAbsent() (absent bool) {
	if g.Live == nil {
		g.CannotCheck = true
		g.add(finding.NewError(finding.Invalid, finding.Server, nil, fmt.Sprintf("There is no %s.", g.Ref)))
	}
	return g.Live == nil
}

// refuseIfGone adds an error if the live object is not the one that the user saw.
func (g *Goal) refuseIfGone(seen object.Object) (gone bool) {
	if g.Answers.AcceptGone || g.Live != nil && object.UID(g.Live) == object.UID(seen) {
		return false
	}
	was := "deleted"
	if g.Live != nil {
		was = "deleted and made again"
	}
	g.Gone = true
	g.add(finding.NewError(finding.ConcurrentChange, finding.Server, nil,
		fmt.Sprintf("%s was %s since you saw it, so the change is not pushed unasked.", g.Ref, was)))
	return true
}

// create makes o the goal, and reports whether its name is free.
func (g *Goal) create(o object.Object) (free bool) {
	free = g.Live == nil
	g.Action, g.Live, g.Desired = Creating, nil, o
	if !free {
		g.add(finding.NewError(finding.Invalid, finding.Server, object.Fields("metadata", "name"),
			fmt.Sprintf("The name is taken: %s exists already, and is not overwritten. Choose another.", g.Ref)))
	}
	return free
}

// Shown returns the live object in the view that the user edited.
func (g Goal) Shown() object.Object { return Show(g.Live, g.View, g.Subresource, g.Schema) }
