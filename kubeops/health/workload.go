package health

// This file has what the kinds with Pods have in common.

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/text"
)

// counts are a workload's Pods as its controller reports them.
type counts struct {
	wanted, updated, available, old int
}

// unobserved is the status of a workload whose own status is still that of an older spec.
func unobserved(wanted int) Status {
	return Status{Wanted: wanted, Progress: "Its controller has yet to take up the change."}
}

func (s Snapshot) isObserved() bool {
	return object.Int(s.Object, "status", "observedGeneration") >= object.Int(s.Object, "metadata", "generation")
}

func controllerOf(o metav1.Object) metav1.OwnerReference {
	if owner := metav1.GetControllerOfNoCopy(o); owner != nil {
		return *owner
	}
	return metav1.OwnerReference{}
}

// ownPods describes the Pods that the object itself controls.
func (s Snapshot) ownPods(isNew func(*corev1.Pod) bool) (rows []Pod) {
	for _, pod := range s.Pods {
		if string(controllerOf(pod).UID) == object.UID(s.Object) {
			rows = append(rows, s.describe(pod, isNew(pod)))
		}
	}
	return rows
}

// rolling returns the status of a workload that replaces its Pods. Only a new
// Pod's problem is the workload's: an old one's may be what the change mends.
func rolling(n counts, pods []Pod) Status {
	sortPods(pods)
	status := Status{Pods: pods, Wanted: n.wanted, Done: n.updated >= n.wanted && n.old == 0 && n.available == n.wanted}
	for _, pod := range pods {
		switch {
		case !pod.New:
		case pod.State == Ready:
			status.Ready++
		case pod.Problem == nil:
		case pod.Problem.Weight != Final:
			status.Problems = append(status.Problems, *pod.Problem)
		case !status.Done:
			// An evicted Pod stays in the list, but its controller has made another.
			ended := *pod.Problem
			ended.Weight = Delay
			status.Problems = append(status.Problems, ended)
		}
	}
	if status.Done || pods == nil {
		status.Ready = max(min(n.available-n.old, n.updated), 0)
	}
	status.Ready = min(status.Ready, n.wanted)
	status.Progress = progress(n, status)
	return status
}

func progress(n counts, status Status) string {
	switch {
	case n.wanted == 0 && status.Done:
		return "It is meant to have no Pods, and has none."
	case n.old > 0:
		return fmt.Sprintf("Ready: %d of %s. Still there: %s.", status.Ready, text.Count(n.wanted, "new Pod"), text.Count(n.old, "old Pod"))
	}
	return fmt.Sprintf("Ready: %d of %s.", status.Ready, text.Count(n.wanted, "Pod"))
}

func sortPods(pods []Pod) {
	rank := func(p Pod) int {
		return slices.Index([]bool{p.New && p.Problem != nil, p.New && p.State == Starting, p.New, p.Problem != nil, true}, true)
	}
	slices.SortFunc(pods, func(a, b Pod) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), a.Created.Compare(b.Created), cmp.Compare(a.Name, b.Name))
	})
}

// hold replaces what a status says with why nothing will roll.
func (status *Status) hold(reason, message string) {
	status.Problems = append(status.Problems, Problem{Reason: reason, Message: message, Weight: Hold, Key: reason})
}

const onDeleteMessage = "Nothing rolls: under OnDelete, a Pod gets the change only when you delete it."

var refusalPreamble = regexp.MustCompile(`(?s)^.*? is forbidden: |^Error creating: `)

// refusal is the problem of a controller whose Pods the API server does not admit.
// Under a tight quota a rollout goes on Pod by Pod, so each step is a new problem.
func refusal(message string, since time.Time, made int) Problem {
	return Problem{
		Reason: "FailedCreate", Message: saying("New Pods are refused", refusalPreamble.ReplaceAllString(message, "")),
		Weight: Fault, Key: fmt.Sprint("refused after ", made), Since: since,
	}
}

// refusalInEvents finds a refusal that only the object's events tell of, unless a Pod was made since.
func (s Snapshot) refusalInEvents(pods []Pod) []Problem {
	e := s.lastEvent(types.UID(object.UID(s.Object)), withReason("FailedCreate", "SuccessfulCreate"))
	if e == nil || e.Reason != "FailedCreate" || slices.ContainsFunc(pods, func(p Pod) bool { return p.Created.After(LastSeen(e)) }) {
		return nil
	}
	return []Problem{refusal(e.Message, e.FirstTimestamp.Time, len(pods))}
}

func judgeReplicaSet(s Snapshot) Status {
	wanted := object.Int(s.Object, "spec", "replicas")
	if !s.isObserved() {
		return unobserved(wanted)
	}
	n := counts{wanted: wanted, updated: object.Int(s.Object, "status", "replicas"), available: object.Int(s.Object, "status", "availableReplicas")}
	status := rolling(n, s.ownPods(func(*corev1.Pod) bool { return true }))
	if c := conditionOf(s.Object, "ReplicaFailure"); c.isTrue() {
		status.Problems = append(status.Problems, refusal(c.Message, c.LastTransitionTime.Time, n.updated))
	}
	changed := s.Before != nil && object.UID(s.Before) == object.UID(s.Object) && !object.Equal(templateOf(s.Before), templateOf(s.Object))
	if changed && wanted > 0 {
		status.hold("NoRollout", "Nothing rolls: a "+object.RefOf(s.Object).Kind+" gives its template only to the Pods that it makes from now on.")
	}
	return status
}

func templateOf(o object.Object) object.Object { return object.Map(o, "spec", "template") }
