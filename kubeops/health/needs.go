package health

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kamend/kamend/kubeops/object"
)

// Needs are what a Snapshot of an object must hold besides the object.
type Needs struct {
	// Selector picks its Pods and Revisions. It is "" if it has no Pods.
	Selector string
	// Revisions is "ReplicaSet" or "ControllerRevision", or "" for none. A CronJob's
	// are "Job", which no selector picks.
	Revisions string
}

// NeedsOf says what to read in order to judge o, given those of its Revisions that are read so far.
func NeedsOf(o object.Object, revisions ...object.Object) Needs {
	kind, spec := object.RefOf(o).Type(), object.Map(o, "spec", "selector")
	switch {
	case kind == "CronJob.batch":
		needs := Needs{Revisions: "Job"}
		if jobs := jobsOf(o, revisions); len(jobs) > 0 {
			needs.Selector = NeedsOf(jobs[0]).Selector
		}
		return needs
	case kind == "ReplicationController", kind == "Service" && object.At(o, "spec", "type") != "ExternalName":
		spec = object.Object{"matchLabels": spec}
	case kinds[kind] == nil, object.At(o, "spec", "template") == nil:
		return Needs{}
	}
	selector, err := metav1.LabelSelectorAsSelector(object.Typed[metav1.LabelSelector](spec))
	if err != nil {
		selector = labels.Nothing()
	}
	return Needs{selector.String(), map[string]string{"Deployment.apps": "ReplicaSet", "DaemonSet.apps": "ControllerRevision"}[kind]}
}

// Rolls reports whether a push is worth following on the screen, since it starts
// Pods or waits for storage. Before is nil if it made the object.
func Rolls(before, after object.Object) bool {
	changed := func(keys ...string) bool { return !object.Equal(object.At(before, keys...), object.At(after, keys...)) }
	switch kind := object.RefOf(after).Type(); {
	case kind == "Scale.autoscaling":
		return object.Int(after, "spec", "replicas") > object.Int(before, "spec", "replicas")
	case kinds[kind] == nil, kind == "CronJob.batch":
		return false
	case object.UID(before) != object.UID(after):
		return true
	case kind == "Pod":
		return changed("spec", "containers") || changed("spec", "initContainers") || changed("spec", "schedulingGates")
	case kind == "PersistentVolumeClaim":
		return changed("spec")
	}
	released := func(field string) bool { return object.At(before, "spec", field) == true && changed("spec", field) }
	grown := func(field string) bool { return object.Int(after, "spec", field) > object.Int(before, "spec", field) }
	return changed("spec", "template") || changed("spec", "updateStrategy", "type") || changed("spec", "updateStrategy", "rollingUpdate", "partition") ||
		released("paused") || released("suspend") || grown("replicas") || grown("parallelism")
}
