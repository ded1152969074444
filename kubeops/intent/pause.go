package intent

import (
	"fmt"
	"slices"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/pause"
	"github.com/kamend/kamend/kubeops/text"
)

// Pauses is the intent to make or lift pauses in one of their objects.
type Pauses struct {
	Ref          object.Ref
	Made, Lifted []pause.Pause
	// Kept are the other pauses, whose edits stay even if a lifted one shares them.
	Kept []pause.Pause
	// Rank is that of Ref among the steps of the pauses.
	Rank int
	// Findings are what to tell the user.
	Findings []finding.Finding
	// Undoes is the ID of the record in the history that this reverses, or "".
	Undoes string
}

// Subject implements Intent.
func (p Pauses) Subject() Subject { return Subject{Ref: p.Ref} }

// Goal implements Intent.
func (p Pauses) Goal(now State) Goal {
	g := newGoal(now, Updating)
	g.PatchOnly, g.OnlyPauses, g.Undoes = true, true, p.Undoes
	if !g.refuseIfAbsent() {
		g.Desired = now.Live
	}
	if p.Lifted != nil {
		g.EarlierOwners = pause.EarlierOwners(now.Live, p.Lifted)
	}
	return p.layOn(g)
}

func (p Pauses) layOn(g Goal) Goal {
	g.add(p.Findings...)
	g.Paused, g.Lifted = pause.Join(g.Paused, p.Made), pause.Join(g.Lifted, p.Lifted)
	if g.Desired == nil || g.Subresource != "" {
		return g
	}
	if p.Lifted != nil {
		p.lift(&g)
	}
	for _, made := range p.Made {
		g.Desired = made.Make(p.Ref, g.Desired)
		if g.Manifest != nil {
			m := *g.Manifest
			m.Content = made.Make(p.Ref, m.Content)
			g.Manifest = &m
		}
	}
	return g
}

func (p Pauses) lift(g *Goal) {
	recorded, _ := pause.In(g.Live)
	joined := pause.Without(recorded, slices.Concat(p.Lifted, p.Kept))
	g.Desired = pause.Lift(p.Ref, g.Desired, p.Lifted, slices.Concat(p.Kept, joined))
	// The other objects of a pause have no record, and so cannot know of one that has joined since the review.
	for _, other := range joined {
		if len(other.Objects()) > 1 && slices.ContainsFunc(p.Lifted, other.Shares) {
			g.add(finding.NewError(finding.Pause, finding.Server, nil,
				text.Safe(fmt.Sprintf("The hotfix in %s has just come to need this pause too. Start again, so that its part is kept.", other.For))))
		}
	}
	g.add(p.resumed(g.Live, g.Desired)...)
	for _, lifted := range p.Lifted {
		for _, e := range lifted.Edits {
			if by := e.TakenOverBy(g.Live); by != "" && e.Object.Same(p.Ref) {
				g.add(finding.NewWarning(finding.Pause, finding.Owners, e.Path,
					text.Safe(fmt.Sprintf("Manager %s has set %s itself since. That pause is not kamend's, and stays.", by, e.Path))))
			}
		}
	}
}

// resumed warns if lifting lets a tool loose on more than the hotfix.
func (p Pauses) resumed(live, desired object.Object) []finding.Finding {
	for _, lifted := range p.Lifted {
		for _, e := range lifted.Edits {
			if e.Object.Same(p.Ref) && e.StopsAll() && e.Holds(live) && !e.Holds(desired) {
				return []finding.Finding{finding.NewWarning(finding.Pause, finding.Rule, nil, text.Safe(fmt.Sprintf(
					"All of %s syncs again. Other edits made under it meanwhile are reverted too, where its source says otherwise.", p.Ref)))}
			}
		}
	}
	return nil
}

// Hotfix is another intent, with fields that a pause is to hold even if they have their values already.
type Hotfix struct {
	Intent
	Fields []object.Path
	// Seen, if set, is the object with the values that the fields must still have.
	Seen object.Object
}

// Goal implements Intent.
func (h Hotfix) Goal(now State) Goal {
	g := h.Intent.Goal(now)
	g.HotfixFields = h.Fields
	for _, path := range h.Fields {
		was, _ := path.Get(h.Seen)
		value, _ := path.Get(now.Live)
		if h.Seen != nil && !object.Equal(was, value) {
			g.add(finding.NewError(finding.Pause, finding.Server, path, text.Safe(path.String()+" was changed before the pause could hold it. Make the hotfix again, with a pause.")))
		}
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
