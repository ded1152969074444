package push

import (
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/intent"
)

// Stage orders a batch. The items of one stage are pushed at the same time, once
// the stage before has been pushed in full.
type Stage int

// The usual stages.
const (
	// Containers are what other objects live in.
	Containers Stage = iota
	// Settings are what workloads refer to, or are held to.
	Settings
	// Bindings refer to settings, and are needed by workloads.
	Bindings
	Workloads
	// Gatekeepers could stand in the way of all the rest.
	Gatekeepers
)

// Pausing and lifting leave room for a stage for each object of a pause.
const (
	// Pausing comes before all else, and goes up by a pause's steps.
	Pausing Stage = -100
	// lifting comes after, and goes down by them, so that the record goes last.
	lifting Stage = 100
)

func stageOf(in intent.Intent) Stage {
	switch step, isStep := in.(intent.Pauses); {
	case isStep && step.Made != nil:
		return Pausing + Stage(step.Rank)
	case isStep:
		return lifting - Stage(step.Rank)
	}
	ref := in.Subject().Ref
	settings := []string{"ServiceAccount", "Secret", "ConfigMap", "Role", "ClusterRole", "LimitRange", "ResourceQuota"}
	switch kind := ref.Kind; {
	case kind == "Namespace" || kind == "CustomResourceDefinition":
		return Containers
	case slices.Contains(settings, kind), strings.HasSuffix(kind, "Class"):
		return Settings
	case strings.HasSuffix(kind, "RoleBinding") || kind == "Service" || strings.HasPrefix(kind, "PersistentVolume"):
		return Bindings
	case ref.GVK().Group == "admissionregistration.k8s.io" || kind == "APIService":
		return Gatekeepers
	}
	return Workloads
}

// stages returns the indexes of the trials that write, grouped in the order of
// the push. Within a stage, what waits for another object follows the rest.
// Deletions come last and in reverse, so that nothing is deleted while another
// object of the batch still needs it.
func stages(trials []*Trial) (order [][]int) {
	ready, waiting, deletions := map[Stage][]int{}, map[Stage][]int{}, map[Stage][]int{}
	var used []Stage
	for i, t := range trials {
		stage := t.Plan.Item.Stage
		used = append(used, stage)
		switch {
		case t.Unchanged:
		case t.Action == intent.Deleting:
			deletions[stage] = append(deletions[stage], i)
		case t.waitsFor != nil:
			waiting[stage] = append(waiting[stage], i)
		default:
			ready[stage] = append(ready[stage], i)
		}
	}
	slices.Sort(used)
	used = slices.Compact(used)
	for _, stage := range used {
		order = append(order, ready[stage], waiting[stage])
	}
	for _, stage := range slices.Backward(used) {
		order = append(order, deletions[stage])
	}
	return slices.DeleteFunc(order, func(group []int) bool { return len(group) == 0 })
}
