package intent

import (
	"fmt"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/pause"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/tidy"
)

// copied is an edit that gave the object a new name or namespace.
type copied struct {
	from edit
	ref  object.Ref
	new  object.Object
}

func newCopy(e edit, edited object.Object) copied {
	ref, named := e.Ref, object.RefOf(edited)
	ref.Name = named.Name
	if ref.Namespace != "" {
		ref.Namespace = named.Namespace
	}
	// A pause is for the original alone.
	pauses, _ := pause.In(e.Base)
	edited = pause.Lift(e.Ref, edited, pauses, nil)
	return copied{e, ref, creatable(e.Base, edited, e.Schema, true)}
}

func (c copied) Subject() Subject { return Subject{Ref: c.ref} }

func (c copied) Goal(now State) Goal {
	g := c.from.startGoal(now, Creating)
	g.IsCopy = true
	if g.create(c.new) {
		g.add(finding.NewWarning(finding.Copy, finding.Rule, object.Fields("metadata", "name"),
			fmt.Sprintf("A new name or namespace makes a copy. The original, %s, stays as it is.", c.from.Ref)))
	}
	return g
}

// Successor returns the object to create in the place of old so that it comes
// out as desired, which was made from old.
func Successor(old, desired object.Object, s *schema.Schema) object.Object {
	return creatable(old, desired, s, false)
}

// creatable keeps what the user typed, and each hidden value that the server
// would no longer fill in by itself.
func creatable(old, desired object.Object, s *schema.Schema, asCopy bool) object.Object {
	clean := tidy.Fresh(old, s, asCopy)
	changed := change.WriteInto(clean, clean, old, desired, s)
	// Under its old name, so that what was derived from the name is known as such.
	needed := tidy.Fresh(object.NamedLike(desired, old), s, asCopy)
	return object.WithoutServerMetadata(object.NamedLike(change.ApplyEdit(changed, nil, needed, s), desired))
}
