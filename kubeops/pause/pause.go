// Package pause is a pause as a value: the few edits that keep a GitOps tool from
// reverting a hotfix, and the record of them that is kept in the cluster.
//
// The record is an annotation on the first object that the pause changes, written
// with that change. So no pause exists without its record, and anyone can lift
// it. The package is pure.
package pause

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/text"
)

// Pause holds one hotfix.
type Pause struct {
	ID string `json:"id"`
	// For is the object of the hotfix, and Fields are the first of those that would be reverted.
	For    object.Ref    `json:"object"`
	Fields []object.Path `json:"fields,omitempty"`
	// Of names what is paused, such as "Argo CD application shop".
	Of string    `json:"paused"`
	By string    `json:"by"`
	At time.Time `json:"time"`
	// Lift is LiftCommand of For.
	Lift string `json:"lift"`
	// Holder is the object with the record.
	Holder object.Ref `json:"holder"`
	// Edits are in the order in which they are made.
	Edits []Edit `json:"edits"`
	// Lapsed says why it no longer holds. It is no part of the record, and only a listing has it.
	Lapsed string `json:"lapsed,omitempty"`
}

// LiftCommand lifts the pauses for an object. It has no context, since a colleague's may have another name.
func LiftCommand(ref object.Ref) string {
	if ref.Namespace == "" {
		return BareLiftCommand(ref)
	}
	return BareLiftCommand(ref) + " -n " + text.Shell(ref.Namespace)
}

// BareLiftCommand is LiftCommand without any flag.
func BareLiftCommand(ref object.Ref) string {
	name := ref.String()
	if strings.Contains(ref.GVK().Group, ".") {
		name = strings.ToLower(ref.Type()) + "/" + ref.Name // two tools may have a kind of one name
	}
	return "kamend unpause " + text.Shell(name)
}

// Is reports whether two values stand for one record.
func (p Pause) Is(other Pause) bool { return p.ID == other.ID && p.Holder.Same(other.Holder) }

// Objects returns those that the pause changes, in its order. The holder is the first.
func (p Pause) Objects() []object.Ref {
	all := []object.Ref{p.Holder}
	for _, e := range p.Edits {
		if !slices.ContainsFunc(all, e.Object.Same) {
			all = append(all, e.Object)
		}
	}
	return all
}

// Changes reports whether an object is one of the pause's.
func (p Pause) Changes(ref object.Ref) bool { return slices.ContainsFunc(p.Objects(), ref.Same) }

// Shares reports whether two pauses have an edit in common.
func (p Pause) Shares(other Pause) bool { return slices.ContainsFunc(p.Edits, other.Needs) }

// Needs reports whether an edit is a part of the pause.
func (p Pause) Needs(e Edit) bool { return slices.ContainsFunc(p.Edits, e.Same) }

// Make returns one of the pause's objects with its part of the pause.
func (p Pause) Make(ref object.Ref, o object.Object) object.Object {
	for _, e := range editsOf(ref, []Pause{p}) {
		o = e.make(o)
	}
	if p.Holder.Same(ref) {
		o = object.Put(object.Put(o, p.recordPath(), p.record()), labelPath, "true")
	}
	return o
}

// StandsIn reports whether an object has all its part of the pause.
func (p Pause) StandsIn(o object.Object) bool { return object.Equal(o, p.Make(object.RefOf(o), o)) }

// LapseIn says what an object lacks of its part of the pause, or returns "".
func (p Pause) LapseIn(o object.Object) string {
	for _, e := range editsOf(object.RefOf(o), []Pause{p}) {
		// An application with no automated at all is as stopped as the switch left it.
		if !e.Holds(o) && (!e.Path.Under(ArgoEnabled) || object.Has(o, ArgoAutomated)) {
			return fmt.Sprintf("%s of %s is not as the pause set it", e.Path, e.Object)
		}
	}
	return ""
}

// Touches reports whether a change at a path of an object may be the making or the lifting of the pause.
func (p Pause) Touches(ref object.Ref, path object.Path) bool {
	isHere := func(e Edit) bool { return e.Path.Overlaps(path) }
	return slices.ContainsFunc(editsOf(ref, []Pause{p}), isHere) || p.Holder.Same(ref) && (path.Overlaps(labelPath) || path.Overlaps(p.recordPath()))
}

// AnyTouches is Touches for several pauses.
func AnyTouches(pauses []Pause, ref object.Ref, path object.Path) bool {
	return slices.ContainsFunc(pauses, func(p Pause) bool { return p.Touches(ref, path) })
}

// Unpaused returns an object as if the pauses that it has the records of were lifted.
func Unpaused(o object.Object) object.Object {
	pauses, _ := In(o) // a damaged record stays, like any annotation
	if pauses == nil {
		return o
	}
	return Lift(object.RefOf(o), o, pauses, nil)
}

// FieldName is a short name for a field: all from its last named list item on, such as "web.image", or else its path.
func FieldName(path object.Path) string {
	for i, step := range slices.Backward(path) {
		if len(step.Keys) > 0 {
			return strings.TrimSuffix(step.Keys[0].Value+"."+path[i+1:].String(), ".")
		}
	}
	return path.String()
}

// Lift returns an object without the lifted pauses, but for what the kept ones need as well.
func Lift(ref object.Ref, o object.Object, lifted, kept []Pause) object.Object {
	for _, e := range editsOf(ref, lifted) {
		if !slices.ContainsFunc(kept, func(p Pause) bool { return p.Needs(e) }) {
			o = e.lift(o)
		}
	}
	for _, p := range lifted {
		if p.Holder.Same(ref) {
			o = remove(o, p.recordPath(), false)
		}
	}
	if !slices.ContainsFunc(slices.Collect(maps.Keys(object.Map(o, "metadata", "annotations"))), isRecord) {
		o = remove(o, labelPath, false)
	}
	return o
}

// AsBefore returns after with all that the pauses touch as it was before. Of a write
// that made or lifted them, that leaves the rest.
func AsBefore(ref object.Ref, before, after object.Object, pauses []Pause) object.Object {
	paths := []object.Path{labelPath}
	for _, p := range pauses {
		paths = append(paths, p.recordPath())
	}
	for _, e := range editsOf(ref, pauses) {
		paths = append(paths, e.Path)
	}
	for _, path := range paths {
		value, was := path.Get(before)
		if was {
			after = object.Put(after, path, value)
		} else {
			after = remove(after, path, !object.Has(before, parent(path)))
		}
	}
	return after
}

func editsOf(ref object.Ref, pauses []Pause) (edits []Edit) {
	for _, p := range pauses {
		for _, e := range p.Edits {
			if e.Object.Same(ref) {
				edits = append(edits, e)
			}
		}
	}
	return edits
}

// Without returns the pauses that are not among others.
func Without(all, others []Pause) []Pause {
	return slices.DeleteFunc(slices.Clone(all), func(p Pause) bool { return slices.ContainsFunc(others, p.Is) })
}

// Join returns the pauses, with those of more that they lack.
func Join(all, more []Pause) []Pause { return slices.Concat(all, Without(more, all)) }

// Step is one object of several pauses. It is paused after those of a lower rank, and lifted before them.
type Step struct {
	Ref  object.Ref
	Rank int
}

// Steps returns each object of the pauses once.
func Steps(pauses []Pause) (steps []Step) {
	// Each round settles one more link of a chain. Chains are short, unless they are rings.
	const rounds = 6
	for range rounds {
		for _, p := range pauses {
			least := 0
			for _, ref := range p.Objects() {
				at := slices.IndexFunc(steps, func(s Step) bool { return s.Ref.Same(ref) })
				if at < 0 {
					at, steps = len(steps), append(steps, Step{Ref: ref})
				}
				steps[at].Rank = max(steps[at].Rank, least)
				least = steps[at].Rank + 1
			}
		}
	}
	return steps
}
