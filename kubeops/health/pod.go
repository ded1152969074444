package health

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kamend/kamend/kubeops/object"
)

// Pod is a row in a workload's list of Pods.
type Pod struct {
	Name string
	UID  types.UID
	// New is set if it has the workload's present template.
	New bool
	// State is a word, such as Ready, Starting or the reason of its problem.
	State    string
	Restarts int
	Created  time.Time
	// Problem is nil if there is none.
	Problem *Problem
}

// The states of a Pod that has no problem.
const (
	Ready     = "Ready"
	Starting  = "Starting"
	Stopping  = "Stopping"
	Completed = "Completed"
)

func (s Snapshot) describe(pod *corev1.Pod, isNew bool) Pod {
	row := Pod{Name: pod.Name, UID: pod.UID, New: isNew, State: Starting, Created: pod.CreationTimestamp.Time}
	for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		row.Restarts += int(c.RestartCount)
	}
	switch {
	case pod.DeletionTimestamp != nil:
		row.State = Stopping
		return row
	case pod.Status.Phase == corev1.PodSucceeded:
		row.State = Completed
		return row
	case podCondition(pod, corev1.PodReady).Status == corev1.ConditionTrue:
		row.State = Ready
	}
	if p := s.podProblem(pod); p != nil {
		p.Pod, p.Key = pod.Name, string(pod.UID)
		p.Since = slices.MaxFunc([]time.Time{
			p.Since, row.Created, podCondition(pod, corev1.PodScheduled).LastTransitionTime.Time, podCondition(pod, corev1.PodReady).LastTransitionTime.Time,
		}, time.Time.Compare)
		row.State, row.Problem = p.Reason, p
	}
	return row
}

func podCondition(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for _, c := range pod.Status.Conditions {
		if c.Type == kind {
			return c
		}
	}
	return corev1.PodCondition{}
}

func (s Snapshot) podProblem(pod *corev1.Pod) *Problem {
	scheduled := podCondition(pod, corev1.PodScheduled)
	switch {
	case pod.Status.Phase == corev1.PodFailed && pod.Status.Reason != "":
		return &Problem{Reason: pod.Status.Reason, Message: saying("Its node stopped the Pod", pod.Status.Message), Weight: Final}
	case scheduled.Reason == corev1.PodReasonSchedulingGated:
		return &Problem{Reason: scheduled.Reason, Message: "A scheduling gate keeps the Pod from any node."}
	case scheduled.Status == corev1.ConditionFalse && pod.Spec.NodeName == "":
		why, _, _ := strings.Cut(scheduled.Message, " preemption:")
		why, _, _ = strings.Cut(why, " no new claims to deallocate")
		return &Problem{Reason: corev1.PodReasonUnschedulable, Message: saying("No node can take the Pod", why)}
	}
	var gravest *Problem
	for _, c := range containersOf(pod) {
		if p := s.containerProblem(c); p != nil && (gravest == nil || p.Weight > gravest.Weight) {
			gravest = p
		}
	}
	if pod.Status.Phase == corev1.PodFailed {
		gravest = cmp.Or(gravest, &Problem{Reason: "Failed", Message: saying("The Pod has failed", pod.Status.Message)})
		gravest.Weight = Final
	}
	return cmp.Or(gravest, s.setupProblem(pod))
}

// setupProblem finds what keeps a Pod's containers from being made. Only its events say that.
func (s Snapshot) setupProblem(pod *corev1.Pod) *Problem {
	e := s.lastEvent(pod.UID, func(e *corev1.Event) bool { return e.Reason != "FailedScheduling" })
	if e == nil || e.Type != corev1.EventTypeWarning || pod.Status.Phase != corev1.PodPending {
		return nil
	}
	switch e.Reason {
	case "FailedMount", "FailedAttachVolume":
		p := &Problem{Reason: e.Reason, Message: saying("A volume cannot be mounted", e.Message), Since: e.FirstTimestamp.Time}
		// A disk that is still attached to the old node comes in its own time.
		if strings.Contains(e.Message, "not found") || strings.Contains(e.Message, "non-existent") {
			p.Weight = Fault
		}
		return p
	case "FailedCreatePodSandBox":
		return &Problem{Reason: e.Reason, Message: saying("The node cannot set the Pod up", e.Message)}
	}
	return nil
}

func judgePod(s Snapshot) Status {
	pod := object.Typed[corev1.Pod](s.Object)
	row := s.describe(pod, true)
	status := Status{Pods: []Pod{row}, Done: row.State == Ready || row.State == Completed}
	switch {
	case s.runsOldImage(pod):
		row.State, row.Problem = Starting, nil
		return Status{Pods: []Pod{row}, Progress: "Its node has yet to start the new image."}
	case row.Problem != nil:
		status.Progress, status.Problems = "It is not running well.", []Problem{*row.Problem}
	case row.State == Starting:
		status.Progress = "It is starting."
	case row.State == Completed:
		status.Progress = "It has completed."
	default:
		status.Progress = "It is ready."
	}
	return status
}

// runsOldImage reports whether a container's status is still that of the image
// before the push. A status may name an image otherwise than the spec does, so
// it is compared with the status before.
func (s Snapshot) runsOldImage(pod *corev1.Pod) bool {
	before := object.Typed[corev1.Pod](s.Before)
	if before.UID != pod.UID || pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed {
		return false
	}
	was := map[string]container{}
	for _, c := range containersOf(before) {
		was[c.Name] = c
	}
	return slices.ContainsFunc(containersOf(pod), func(c container) bool {
		old := was[c.Name]
		untouched := c.status.Image == old.status.Image && c.status.RestartCount == old.status.RestartCount && c.status.State.String() == old.status.State.String()
		return c.Image != old.Image && !c.runsOnce && untouched
	})
}
