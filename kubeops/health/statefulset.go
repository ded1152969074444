package health

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/kamend/kamend/kubeops/text"

	"github.com/kamend/kamend/kubeops/object"
)

func judgeStatefulSet(s Snapshot) Status {
	set := object.Typed[appsv1.StatefulSet](s.Object)
	n := counts{
		wanted: object.Int(s.Object, "spec", "replicas"), updated: int(set.Status.UpdatedReplicas),
		available: int(set.Status.AvailableReplicas), old: int(set.Status.Replicas - set.Status.UpdatedReplicas),
	}
	if !s.isObserved() {
		return unobserved(n.wanted)
	}
	pods := s.ownPods(func(pod *corev1.Pod) bool {
		return pod.Labels[appsv1.StatefulSetRevisionLabel] == set.Status.UpdateRevision
	})
	status := rolling(n, pods)
	if status.Done {
		return status
	}
	if int(set.Status.Replicas) < n.wanted {
		status.Problems = append(status.Problems, s.refusalInEvents(pods)...)
	}
	heldBack := min(object.Int(s.Object, "spec", "updateStrategy", "rollingUpdate", "partition"), n.wanted)
	onDelete := set.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType
	switch rolled := n.updated >= n.wanted-heldBack && n.available == n.wanted; {
	case n.old == 0:
	case onDelete:
		status.hold("OnDelete", onDeleteMessage)
	case heldBack == n.wanted && n.wanted > 0:
		status.hold("Partition", fmt.Sprintf("Nothing rolls: the partition holds back all %s. Lower it to go on.", text.Count(n.wanted, "Pod")))
	case heldBack > 0:
		status.Done, status.Wanted = rolled, n.wanted-heldBack
		status.Ready = min(status.Ready, status.Wanted)
		status.Progress = fmt.Sprintf("Ready: %d of %s. The partition holds back %d more.", status.Ready, text.Count(status.Wanted, "new Pod"), heldBack)
	}
	if onDelete || set.Spec.PodManagementPolicy != appsv1.ParallelPodManagement {
		status.findBlocker(object.Int(s.Object, "spec", "ordinals", "start") + heldBack)
	}
	return status
}

// findBlocker names the Pod that an ordered StatefulSet waits for. The controller
// replaces no Pod, not even that one, until it is ready. So a mended template
// does not reach it. Deleting a Pod below firstRolled would not help, since the
// partition gives it its old template again.
func (status *Status) findBlocker(firstRolled int) {
	at := slices.IndexFunc(status.Pods, func(p Pod) bool {
		ordinal, _ := strconv.Atoi(p.Name[strings.LastIndexByte(p.Name, '-')+1:])
		return p.Problem != nil && p.Problem.Weight != Final && ordinal >= firstRolled
	})
	if at < 0 {
		return
	}
	pod := status.Pods[at]
	status.Blocker = pod.Name
	if !pod.New {
		status.Problems = slices.Insert(status.Problems, 0, Problem{
			Reason: Stuck, Weight: Fault, Key: string(pod.UID), Since: pod.Problem.Since, Pod: pod.Name,
			Message: fmt.Sprintf("Pod %s fails with an older template, and the StatefulSet will not replace it until you delete it.", pod.Name),
		})
	}
}

// Stuck is the reason of a StatefulSet that waits for ever for its Blocker.
const Stuck = "Stuck"
