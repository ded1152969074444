package owners

import (
	"slices"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/text"
)

// NextRun starts a sentence about the next time that a manager applies its manifests.
func NextRun(manager string) string {
	if manager == "helm" {
		return "The next helm upgrade"
	}
	return "The next apply by " + manager
}

// AtConflict goes on from NextRun. Only of some managers is it known that they do not force.
func AtConflict(manager string) string {
	if manager == "helm" || manager == "kubectl" {
		return "will fail with a conflict"
	}
	return "conflicts or reverts this"
}

// Consequence says in one short sentence what pushing a change of the given
// paths as manager leads to.
func Consequence(o object.Object, manager string, changed []object.Path) string {
	x := NewIndex(o)
	var stopped, reverting []Manager
	for _, p := range changed {
		conflicting, silent := x.Appliers(p)
		reverting = append(reverting, silent...)
		for _, m := range conflicting {
			if m.Forces() {
				reverting = append(reverting, m)
			} else {
				stopped = append(stopped, m)
			}
		}
	}
	chosen := func(m Manager) bool { return m.Name == manager }
	stopped, reverting = slices.DeleteFunc(stopped, chosen), slices.DeleteFunc(reverting, chosen)
	name := text.Safe(manager)
	switch {
	case len(stopped) > 0:
		return NextRun(text.List(names(stopped))) + " " + AtConflict(text.List(names(stopped))) + "."
	case len(reverting) > 0:
		return NextRun(text.List(names(reverting))) + " reverts this, with no warning."
	case manager != self && Applies(o, manager, ""):
		return NextRun(name) + " works, and overwrites this."
	case manager != self && slices.ContainsFunc(x.managers, chosen):
		return "Recorded as the work of " + name + ", which may overwrite it."
	}
	return "Recorded as " + name + "; no other manager will conflict with it."
}
