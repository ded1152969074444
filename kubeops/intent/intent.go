// Package intent holds the ways in which a user can ask for a change: an edit, a
// manifest, an undo and so on. Each is an Intent, in a file of its own.
//
// An Intent does not depend on the state of its object. Given that state, it
// works out a Goal. The package is pure: it sends no request.
package intent

import (
	"maps"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/pause"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/tidy"
)

// Intent is what the user asks of one object.
type Intent interface {
	// Subject names the object.
	Subject() Subject
	// Goal says what the object should come to from its present state. It is
	// called again each time that the object is found to have changed.
	Goal(now State) Goal
}

// Subject is an object, or one of its subresources.
type Subject struct {
	Ref         object.Ref
	Subresource string
}

// State is an object as it is now, with what the server says of its type.
type State struct {
	Subject
	// Live is nil if there is no such object.
	Live object.Object
	// Schema is nil if the server publishes none.
	Schema *schema.Schema
	// HasStatus is true if status is written through a subresource.
	HasStatus bool
	Answers   Answers
}

// Answers are what the user decided when another writer got in the way.
type Answers struct {
	// AcceptGone asks for the change although the object was deleted or replaced:
	// to create it again, or to change the one that has taken its place.
	AcceptGone bool
	choices    map[string]choice
}

type choice struct {
	overlap change.Overlap
	taken   change.Value
}

// Choose returns a with an overlap settled in favour of one value. The choice
// lapses if either writer changes the field again.
func (a Answers) Choose(o change.Overlap, taken change.Value) Answers {
	choices := map[string]choice{}
	maps.Copy(choices, a.choices)
	choices[o.Path.String()] = choice{o, taken}
	a.choices = choices
	return a
}

func (a Answers) chosen(o change.Overlap) (change.Value, bool) {
	c, ok := a.choices[o.Path.String()]
	return c.taken, ok && c.overlap.Theirs.Equal(o.Theirs) && c.overlap.Mine.Equal(o.Mine)
}

// Action is what a push does to its object.
type Action string

// The actions.
const (
	Updating   Action = "update"
	Creating   Action = "create"
	Recreating Action = "recreate"
	Deleting   Action = "delete"
	Releasing  Action = "release"
	Repairing  Action = "repair"
)

// Deletes reports whether the object is deleted, for good or to be made again.
func (a Action) Deletes() bool { return a == Deleting || a == Recreating }

// KeepsValues reports whether only the object's bookkeeping changes.
func (a Action) KeepsValues() bool { return a == Releasing || a == Repairing }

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

// Shown returns the live object in the view that the user edited.
func (g Goal) Shown() object.Object { return Show(g.Live, g.View, g.Subresource, g.Schema) }

// Show returns live as the editor shows it, but for the spelling of Secrets.
func Show(live object.Object, view tidy.View, subresource string, s *schema.Schema) object.Object {
	shown := tidy.Show(live, view, s)
	if subresource == "status" && live["status"] != nil {
		return object.With(shown, live["status"], "status")
	}
	return shown
}

// Settable returns the part of o that a push to this subject can set.
func (now State) Settable(o object.Object) object.Object {
	if o == nil {
		return nil
	}
	out := Show(o, tidy.Defaults, now.Subresource, nil)
	kept := []object.Path{object.LastAppliedPath}
	if !now.HasStatus && now.Subresource == "" {
		kept = append(kept, object.Fields("status"))
	}
	for _, p := range kept {
		if v, ok := p.Get(o); ok {
			out = object.Put(out, p, v)
		}
	}
	return out
}
