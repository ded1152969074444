package nodes

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// status sums up the containers. A server that has no observedGeneration drops it.
func (w *worker) status() corev1.PodStatus {
	status := corev1.PodStatus{
		Phase: w.phase(), ObservedGeneration: w.pod.Generation, StartTime: &w.startTime,
		HostIP: "127.0.0.1", PodIP: w.ip,
	}
	for _, c := range w.containers {
		// The server allows a resize only if the kubelet reports resources. One is taken up at once.
		c.status.Resources = c.spec().Resources.DeepCopy()
		if c.init {
			status.InitContainerStatuses = append(status.InitContainerStatuses, c.status)
		} else {
			status.ContainerStatuses = append(status.ContainerStatuses, c.status)
		}
	}
	for _, condition := range w.conditions(status.Phase) {
		condition.ObservedGeneration, condition.LastTransitionTime = w.pod.Generation, metav1.Now()
		if old := conditionOf(w.written.Conditions, condition.Type); old.Status == condition.Status {
			condition.LastTransitionTime = old.LastTransitionTime
		}
		status.Conditions = append(status.Conditions, condition)
	}
	return status
}

func (w *worker) phase() corev1.PodPhase {
	ending := w.pod.DeletionTimestamp != nil
	pending, alive, failed := false, false, false
	for _, c := range w.containers {
		exit := c.status.State.Terminated
		over := exit != nil && (ending || !c.restarts())
		switch {
		case c.sidecar:
		case c.init && over && exit.ExitCode != 0:
			return corev1.PodFailed
		case c.init:
		case over:
			failed = failed || exit.ExitCode != 0
		case c.hasRun():
			alive = true
		default:
			pending = true
		}
	}
	switch {
	case failed && !pending && !alive, pending && ending:
		return corev1.PodFailed
	case pending:
		return corev1.PodPending
	case alive:
		return corev1.PodRunning
	}
	return corev1.PodSucceeded
}

func (w *worker) finished() bool {
	phase := w.phase()
	return phase == corev1.PodSucceeded || phase == corev1.PodFailed
}

// initialized stays true once a main container has run, whatever a sidecar does later.
func (w *worker) initialized() bool {
	return slices.ContainsFunc(w.containers, func(c *container) bool { return !c.init && c.hasRun() }) || len(w.incomplete()) == 0
}

func (w *worker) incomplete() []string {
	return w.namesOf(func(c *container) bool { return c.init && !c.letsNextStart() })
}

func (w *worker) namesOf(match func(*container) bool) (names []string) {
	for _, c := range w.containers {
		if match(c) {
			names = append(names, c.status.Name)
		}
	}
	return names
}

func (w *worker) conditions(phase corev1.PodPhase) []corev1.PodCondition {
	sandbox := corev1.PodCondition{Type: corev1.PodReadyToStartContainers, Status: corev1.ConditionTrue}
	if w.ip == "" || w.finished() {
		sandbox.Status = corev1.ConditionFalse
	}
	initialized := corev1.PodCondition{Type: corev1.PodInitialized, Status: corev1.ConditionTrue}
	if !w.initialized() {
		initialized.Status, initialized.Reason = corev1.ConditionFalse, "ContainersNotInitialized"
		initialized.Message = fmt.Sprintf("containers with incomplete status: %s", w.incomplete())
	}
	ready := corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionFalse}
	notReady := w.namesOf(func(c *container) bool { return (!c.init || c.sidecar) && !c.status.Ready })
	switch {
	case phase == corev1.PodSucceeded:
		initialized.Reason, ready.Reason = "PodCompleted", "PodCompleted"
	case phase == corev1.PodFailed:
		ready.Reason = "PodFailed"
	case len(notReady) > 0:
		ready.Reason, ready.Message = "ContainersNotReady", fmt.Sprintf("containers with unready status: %s", notReady)
	default:
		ready.Status = corev1.ConditionTrue
	}
	containersReady := ready
	containersReady.Type = corev1.ContainersReady
	return []corev1.PodCondition{sandbox, initialized, ready, containersReady, {Type: corev1.PodScheduled, Status: corev1.ConditionTrue}}
}

// conditionOf returns the zero condition if there is none of that type.
func conditionOf(conditions []corev1.PodCondition, kind corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return corev1.PodCondition{}
}
