package intent

import (
	"fmt"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/kubeops/tidy"
)

// Repair is the intent to take server state out of an object's last-applied.
type Repair struct{ Ref object.Ref }

// Subject implements Intent.
func (r Repair) Subject() Subject { return Subject{Ref: r.Ref} }

// Goal implements Intent.
func (r Repair) Goal(now State) Goal {
	g := newGoal(now, Repairing)
	if g.refuseIfAbsent() {
		return g
	}
	g.Desired = now.Live
	if tidy.Poisoned(now.Live) {
		g.Desired = tidy.WithLastApplied(now.Live, tidy.Healed(now.Live, now.Schema))
		g.add(finding.NewNote(finding.LastApplied, finding.Rule, object.LastAppliedPath,
			"Server state leaves last-applied, and your fields stay in it. No value changes."))
	}
	return g
}

// RepairNotice tells the user that an object needs a Repair. Flags end the command.
func RepairNotice(ref object.Ref, flags string) string {
	return fmt.Sprintf("Its last-applied holds server state, so kubectl apply may fail on it. Run: %s repair %s%s", text.Program, text.Shell(ref.String()), flags)
}
