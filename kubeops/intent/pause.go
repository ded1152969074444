package intent

import (
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/pause"
)

// Pauses is the intent to make or lift pauses in one of their objects.
type Pauses struct {
	Ref          object.Ref
	Made, Lifted []pause.Pause
	// Kept are the other pauses, whose edits stay even if a lifted one shares them.
	Kept []pause.Pause
	// Step is the place of Ref among the objects of the pauses.
	Step int
	// Findings are what to tell the user.
	Findings []finding.Finding
	// Undoes is the ID of the record that made the lifted pauses, if this is a part of an undo.
	Undoes string
}

// Subject implements Intent.
func (p Pauses) Subject() Subject { return Subject{Ref: p.Ref} }

// Goal implements Intent.
func (p Pauses) Goal(now State) Goal {
	g := newGoal(now, Updating)
	g.PatchOnly, g.Undoes = true, p.Undoes
	if !g.refuseIfAbsent() {
		g.Desired = now.Live
	}
	return p.layOn(g)
}

func (p Pauses) layOn(g Goal) Goal {
	g.add(p.Findings...)
	g.Paused = len(p.Made)+len(p.Lifted) > 0
	for _, made := range p.Made {
		g.PauseIDs = append(g.PauseIDs, made.ID)
	}
	if g.Desired == nil || g.Subresource != "" || !g.Paused {
		return g
	}
	change := func(o object.Object) object.Object {
		for _, made := range p.Made {
			o = made.Make(p.Ref, o)
		}
		return o
	}
	// A pause that has joined since the review needs its edits too.
	kept, _ := pause.In(g.Live)
	kept = append(pause.Without(kept, p.Lifted), p.Kept...)
	if p.Lifted != nil {
		g.Desired = pause.Lift(p.Ref, g.Desired, p.Lifted, kept)
	}
	g.Desired = change(g.Desired)
	if g.Manifest != nil {
		m := *g.Manifest
		m.Content = change(m.Content)
		g.Manifest = &m
	}
	return g
}

// WithPauses is another intent that is held by pauses, or whose pauses are lifted.
// Their part in its own object rides in the same write.
type WithPauses struct {
	Intent
	Pauses Pauses
}

// Goal implements Intent.
func (w WithPauses) Goal(now State) Goal { return w.Pauses.layOn(w.Intent.Goal(now)) }
