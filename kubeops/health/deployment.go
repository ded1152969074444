package health

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/kamend/kamend/kubeops/object"
)

func judgeDeployment(s Snapshot) Status {
	d := object.Typed[appsv1.Deployment](s.Object)
	n := counts{
		wanted: object.Int(s.Object, "spec", "replicas"), updated: int(d.Status.UpdatedReplicas),
		available: int(d.Status.AvailableReplicas), old: int(d.Status.Replicas - d.Status.UpdatedReplicas),
	}
	if !s.isObserved() {
		return unobserved(n.wanted)
	}
	newSet := s.newReplicaSet()
	var pods []Pod
	for _, pod := range s.Pods {
		// A ReplicaSet's name is its Deployment's and the hash, which tells its Pods from others that the selector picks.
		owner := controllerOf(pod)
		if owner.Name == d.Name+"-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey] || s.ownsRevision(string(owner.UID)) {
			isNew := string(owner.UID) == object.UID(newSet) || len(s.Revisions) == 0 && hasImagesOf(d.Spec.Template.Spec, pod)
			pods = append(pods, s.describe(pod, isNew))
		}
	}
	status := rolling(n, pods)
	if status.Done {
		return status
	}
	if d.Spec.Paused && (n.old > 0 || n.updated < n.wanted && newSet == nil) {
		status.hold("Paused", "Nothing rolls: the Deployment is paused. Remove spec.paused to go on.")
	}
	// The Deployment's own condition may be that of an old ReplicaSet.
	failure := conditionOf(s.Object, "ReplicaFailure")
	if newSet != nil {
		failure = conditionOf(newSet, "ReplicaFailure")
	}
	if failure.isTrue() {
		status.Problems = append(status.Problems, refusal(failure.Message, failure.LastTransitionTime.Time, n.updated))
	}
	if c := conditionOf(s.Object, "Progressing"); c.Reason == "ProgressDeadlineExceeded" && !d.Spec.Paused {
		// It is no final word: the controller goes on trying, and a new push takes a moment to clear it.
		status.Problems = append(status.Problems, Problem{
			Reason: c.Reason, Weight: Fault, Key: c.Reason, Since: c.LastTransitionTime.Add(-Patience),
			Message: fmt.Sprintf("The rollout has made no progress for %d seconds.", object.Int(s.Object, "spec", "progressDeadlineSeconds")),
		})
	}
	return status
}

func (s Snapshot) isOwned(revision object.Object) bool {
	return slices.ContainsFunc(object.List(revision, "metadata", "ownerReferences"), func(item any) bool {
		owner, _ := item.(object.Object)
		return owner["uid"] == object.UID(s.Object)
	})
}

func (s Snapshot) ownsRevision(uid string) bool {
	return slices.ContainsFunc(s.Revisions, func(r object.Object) bool { return object.UID(r) == uid && s.isOwned(r) })
}

// newReplicaSet returns the one with the Deployment's template, or nil. Of
// several, the controller takes the oldest.
func (s Snapshot) newReplicaSet() (found object.Object) {
	plain := func(o object.Object) object.Object {
		return object.Without(templateOf(o), "metadata", "labels", appsv1.DefaultDeploymentUniqueLabelKey)
	}
	created := func(o object.Object) string { return object.String(o, "metadata", "creationTimestamp") }
	for _, set := range s.Revisions {
		if s.isOwned(set) && object.Equal(plain(set), plain(s.Object)) && (found == nil || created(set) < created(found)) {
			found = set
		}
	}
	return found
}

// hasImagesOf is the best guess at whether a Pod is new, for a user who may not read ReplicaSets.
func hasImagesOf(template corev1.PodSpec, pod *corev1.Pod) bool {
	return !slices.ContainsFunc(template.Containers, func(want corev1.Container) bool {
		return !slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Name == want.Name && c.Image == want.Image })
	})
}
