package intent

import (
	"fmt"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
)

// Delete is the intent to delete an object.
type Delete struct {
	Ref object.Ref
	// UID is that of the object that the user saw. Another of the same name is left alone.
	UID string
	// Why tells the user what the deletion is for, if they did not ask for it by name.
	Why string
}

// Subject implements Intent.
func (d Delete) Subject() Subject { return Subject{Ref: d.Ref} }

// Goal implements Intent.
func (d Delete) Goal(now State) Goal {
	g := newGoal(now, Deleting)
	switch {
	case now.Live == nil:
	case object.UID(now.Live) != d.UID:
		g.add(finding.NewError(finding.ConcurrentChange, finding.Server, nil,
			fmt.Sprintf("%s was deleted and made again since you saw it, so it is left alone.", g.Ref)))
	case d.Why != "":
		g.add(finding.NewWarning(finding.Deletes, finding.Rule, nil, d.Why))
	}
	return g
}
