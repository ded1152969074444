package intent

import (
	"cmp"
	"fmt"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/text"
)

// Release is the intent that a manager gives up fields. No value changes.
type Release struct {
	Ref  object.Ref
	From string
	// Field is nil for all that the manager owns.
	Field object.Path
	// To is the manager that gets the fields, or "" for nobody.
	To string
}

// Subject implements Intent.
func (r Release) Subject() Subject { return Subject{Ref: r.Ref} }

// Goal implements Intent.
func (r Release) Goal(now State) Goal {
	g := newGoal(now, Releasing)
	if g.refuseIfAbsent() {
		return g
	}
	entries, released, err := owners.Release(now.Live, r.From, r.Field, r.To)
	if err != nil {
		g.add(finding.NewError(finding.Invalid, finding.Owners, nil, text.Sentence("Cannot release: "+err.Error())))
		return g
	}
	g.Desired = object.Put(now.Live, object.ManagedFieldsPath, entries)
	g.add(finding.NewNote(finding.Managed, finding.Owners, r.Field,
		fmt.Sprintf("%s gives up %s to %s. No value changes.", r.From, text.Count(len(released), "field"), cmp.Or(r.To, "nobody"))))
	return g
}
