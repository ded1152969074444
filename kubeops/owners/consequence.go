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

// Consequence says in one short sentence what pushing a change of the given paths as manager
// leads to, and whether that is a clash with another. It says nothing of those that are settled.
func Consequence(o object.Object, manager string, changed []object.Path, isSettled func(name string) bool) (said string, clashes bool) {
	x := NewIndex(o)
	var stopped, reverting []Manager
	for _, p := range changed {
		conflicting, silent := x.Appliers(p)
		stopped, reverting = append(stopped, conflicting...), append(reverting, silent...)
	}
	chosen := func(m Manager) bool { return m.Name == manager }
	passed := func(m Manager) bool { return chosen(m) || m.Name == self || isSettled(m.Name) }
	stopped, reverting = slices.DeleteFunc(stopped, passed), slices.DeleteFunc(reverting, passed)
	name, runsAgain := text.Safe(manager), manager != self && !isSettled(manager)
	switch {
	case len(stopped) > 0:
		return NextRun(text.List(names(stopped))) + " " + AtConflict(text.List(names(stopped))) + ".", true
	case len(reverting) > 0:
		return NextRun(text.List(names(reverting))) + " reverts this, with no warning.", true
	case runsAgain && Applies(o, manager, ""):
		return NextRun(name) + " works, and overwrites this.", false
	case runsAgain && slices.ContainsFunc(x.managers, chosen):
		return "Recorded as the work of " + name + ", which may overwrite it.", false
	}
	return "Recorded as " + name + "; no other manager will conflict with it.", false
}
