// Package intent holds the ways in which a user can ask for a change: an edit, a
// manifest, an undo and so on. Each is an Intent, in a file of its own.
//
// An Intent does not depend on the state of its object. Given that state, it
// works out a Goal. The package is pure: it sends no request.
package intent

import (
	"maps"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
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
