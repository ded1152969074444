package health

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/text"
)

func judgeDaemonSet(s Snapshot) Status {
	set := object.Typed[appsv1.DaemonSet](s.Object)
	n := counts{
		wanted: int(set.Status.DesiredNumberScheduled), updated: int(set.Status.UpdatedNumberScheduled),
		available: int(set.Status.NumberAvailable), old: int(set.Status.CurrentNumberScheduled - set.Status.UpdatedNumberScheduled),
	}
	if !s.isObserved() {
		return unobserved(n.wanted)
	}
	// After an undo, the Pods that were never replaced have the right hash and an old generation.
	hash, generation := s.newestRevisionHash(), set.Annotations[appsv1.DeprecatedTemplateGeneration]
	pods := s.ownPods(func(pod *corev1.Pod) bool {
		return pod.Labels["pod-template-generation"] == generation || hash != "" && pod.Labels[appsv1.DefaultDaemonSetUniqueLabelKey] == hash
	})
	status := rolling(n, pods)
	switch {
	case n.wanted == 0 && object.Int(s.Before, "status", "desiredNumberScheduled") > 0:
		status.Progress = "No node is meant to run its Pod."
		had := text.Count(object.Int(s.Before, "status", "desiredNumberScheduled"), "node")
		status.Problems = []Problem{{Reason: "NoNodes", Message: "No node suits its Pods now. Before the push it ran on " + had + ".", Weight: Fault, Key: "nodes"}}
	case status.Done && n.wanted == 0:
		status.Progress = "No node is meant to run its Pod."
	case int(set.Status.CurrentNumberScheduled) < n.wanted:
		status.Problems = append(status.Problems, s.refusalInEvents(pods)...)
	case n.old > 0 && set.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType:
		status.hold("OnDelete", onDeleteMessage)
	}
	return status
}

func (s Snapshot) newestRevisionHash() string {
	var newest object.Object
	for _, revision := range s.Revisions {
		if s.isOwned(revision) && object.Int(revision, "revision") > object.Int(newest, "revision") {
			newest = revision
		}
	}
	return object.Label(newest, appsv1.DefaultDaemonSetUniqueLabelKey)
}
