// Package health judges whether an object does what its spec asks, and if not,
// why. Unlike kubectl rollout status it looks at a workload's Pods, which know
// of a bad image minutes before the workload does.
//
// The package is pure. How long a problem has held is for its caller to measure.
package health

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/text"
)

// Patience is how long a Fault must hold before it counts as a failure.
const Patience = 20 * time.Second

// Snapshot is an object with what belongs to it. The lists may hold more than
// that, and are empty where the user may not read them.
type Snapshot struct {
	Object object.Object
	// Before is the object as it was before the push that is followed, or nil.
	Before object.Object
	// Revisions are of the type that Needs names.
	Revisions []object.Object
	Pods      []*corev1.Pod
	Events    []*corev1.Event
	// PodsUnread is set if that there are no Pods here says nothing.
	PodsUnread bool
	Now        time.Time
}

// Status is the judgement of one object.
type Status struct {
	// Done is set if the object is all that its spec asks.
	Done bool
	// Progress says in a sentence how far it has come.
	Progress string
	// Ready of Wanted Pods run the present template. Wanted is 0 if Pods are not counted.
	Ready, Wanted int
	// Pods have the troubled ones first, and then the new before the old.
	Pods []Pod
	// Problems have the gravest first. An object that is Done has none.
	Problems []Problem
	// Blocker names a Pod that its controller will not replace until it is
	// deleted, whatever becomes of the template.
	Blocker string
}

// Weight says what a Problem means for the rollout.
type Weight int

// The weights, from the lightest.
const (
	// Delay may well end by itself, such as the wait for a node.
	Delay Weight = iota
	// Hold means that nothing more happens until someone acts, as the spec asks.
	Hold
	// Fault is a failure once it has held for Patience.
	Fault
	// Final is a failure that Kubernetes does not try again.
	Final
)

// Problem is a reason why an object is not Done.
type Problem struct {
	// Reason is one word, Kubernetes' own where it has one.
	Reason string
	// Message says it in a sentence.
	Message string
	Weight  Weight
	// Key stays the same for as long as it is the same trouble, while its
	// Reason may go back and forth: ErrImagePull, then ImagePullBackOff.
	Key string
	// Since is when the trouble began by the cluster's clock, or zero.
	Since time.Time
	// Pod is the one that has the problem, or "".
	Pod string
	// Crash is the run of a container that ended badly, if that is the problem.
	Crash *Crash
}

// Crash says where the log of a container's failed run is.
type Crash struct {
	Container string
	// Previous is set if the log is that of the run before the present one.
	Previous bool
	Restarts int
}

// kinds are the types that have a judgement of their own.
var kinds = map[string]func(Snapshot) Status{
	"Deployment.apps":       judgeDeployment,
	"StatefulSet.apps":      judgeStatefulSet,
	"DaemonSet.apps":        judgeDaemonSet,
	"ReplicaSet.apps":       judgeReplicaSet,
	"ReplicationController": judgeReplicaSet,
	"Job.batch":             judgeJob,
	"CronJob.batch":         judgeCronJob,
	"Pod":                   judgePod,
	"PersistentVolumeClaim": judgeClaim,
}

// Judges reports whether a kind has a judgement of its own. Any other is judged by its conditions, if it has any.
func Judges(ref object.Ref) bool { return kinds[ref.Type()] != nil }

// Judge returns the status of the snapshot's object.
func Judge(s Snapshot) Status {
	judge := kinds[object.RefOf(s.Object).Type()]
	switch {
	case object.Terminating(s.Object) && !HasEnded(s.Object):
		judge = judgeTerminating
	case object.RefOf(s.Object).Type() == "Service":
		judge = judgeService
	case judge == nil:
		judge = judgeConditions
	}
	status := judge(s)
	status.Done = status.Done && len(status.Problems) == 0
	slices.SortStableFunc(status.Problems, func(a, b Problem) int { return cmp.Compare(b.Weight, a.Weight) })
	return status
}

func judgeTerminating(s Snapshot) Status {
	p := Problem{Reason: "Terminating", Message: "It is being deleted.", Key: "terminating"}
	var finalizers []string
	for _, f := range slices.Concat(object.List(s.Object, "metadata", "finalizers"), object.List(s.Object, "spec", "finalizers")) {
		if name, ok := f.(string); ok {
			finalizers = append(finalizers, name)
		}
	}
	if finalizers != nil {
		p.Message = "It is being deleted, and waits for " + text.Count(len(finalizers), "finalizer") + ": " + text.List(finalizers) + "."
	}
	return Status{Progress: "It is being deleted.", Problems: []Problem{p}}
}

// saying joins a statement of ours and the cluster's own words into one sentence.
func saying(statement, detail string) string {
	detail = strings.Join(strings.Fields(detail), " ")
	if detail == "" {
		return statement + "."
	}
	return statement + ": " + strings.TrimSuffix(detail, ".") + "."
}
