package listing

import (
	"cmp"
	"encoding/json"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// patience is how long a new Pod may be unavailable, beyond what its own spec allows for.
const patience = 20 * time.Second

// progress is what an object says of its rollout.
type progress struct {
	note note
	// moved is when the rollout last moved, by the server's clock.
	moved time.Time
	// stallsAfter is how long after that it is stalled, or 0 if time alone cannot tell.
	stallsAfter time.Duration
}

// rollouts read the kinds that roll out. Those of an object that cannot be read say nothing.
var rollouts = map[string]func(json.RawMessage) progress{
	"deployments.apps": decoded(deploymentProgress), "statefulsets.apps": decoded(statefulSetProgress), "daemonsets.apps": decoded(daemonSetProgress),
}

func decoded[T any](judge func(*T) progress) func(json.RawMessage) progress {
	return func(content json.RawMessage) progress {
		var o T
		if json.Unmarshal(content, &o) != nil {
			return progress{}
		}
		return judge(&o)
	}
}

func deploymentProgress(d *appsv1.Deployment) progress {
	s := d.Status
	conditions := map[appsv1.DeploymentConditionType]appsv1.DeploymentCondition{}
	for _, c := range s.Conditions {
		conditions[c.Type] = c
	}
	progressing, tracked := conditions[appsv1.DeploymentProgressing]
	// A Pod that fails after its rollout has finished leaves this reason as it is.
	unfinished := s.Replicas > s.UpdatedReplicas || tracked && progressing.Reason != "NewReplicaSetAvailable"
	switch {
	case d.Spec.Paused:
		return progress{note: paused}
	case progressing.Status == corev1.ConditionFalse, conditions[appsv1.DeploymentReplicaFailure].Status == corev1.ConditionTrue:
		return progress{note: stalled}
	case !unfinished:
		return progress{}
	case s.UpdatedReplicas == 0 || s.AvailableReplicas >= s.Replicas:
		return progress{note: rolling} // no new Pod is awaited, as while old ones stop
	}
	moved := cmp.Or(progressing.LastUpdateTime.Time, statusWritten(d.ObjectMeta))
	return progress{rolling, moved, timeToStart(d.Spec.Template.Spec, d.Spec.MinReadySeconds)}
}

func statefulSetProgress(set *appsv1.StatefulSet) progress {
	s, strategy := set.Status, set.Spec.UpdateStrategy
	wanted := ptr.Deref(set.Spec.Replicas, 1)
	heldBack := ptr.Deref(ptr.Deref(strategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{}).Partition, 0)
	p := progress{rolling, statusWritten(set.ObjectMeta), timeToStart(set.Spec.Template.Spec, set.Spec.MinReadySeconds)}
	switch {
	case strategy.Type == appsv1.OnDeleteStatefulSetStrategyType, heldBack >= wanted:
		return progress{}
	case s.CurrentRevision == s.UpdateRevision && s.UpdatedReplicas < min(s.Replicas, wanted):
		// Either a Pod was deleted and is stopping, or a rollback has left a broken one. Only time tells.
		return progress{"", p.moved, p.stallsAfter + timeToStop(set.Spec.Template.Spec)}
	case s.CurrentRevision == s.UpdateRevision, s.UpdatedReplicas >= wanted-heldBack && s.AvailableReplicas >= wanted:
		return progress{}
	case s.Replicas > s.CurrentReplicas+s.UpdatedReplicas: // a Pod that is stopping counts as neither
		p.stallsAfter += timeToStop(set.Spec.Template.Spec)
	}
	return p
}

// daemonSetProgress has less to go by: once all Pods are new, the status does not
// say whether an unavailable one is from a rollout, or on a node that is down.
func daemonSetProgress(set *appsv1.DaemonSet) progress {
	s, pod := set.Status, set.Spec.Template.Spec
	unfinished := s.UpdatedNumberScheduled < s.CurrentNumberScheduled || s.DesiredNumberScheduled > 0 && s.NumberAvailable == 0
	if !unfinished || set.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType {
		return progress{}
	}
	return progress{rolling, statusWritten(set.ObjectMeta), timeToStart(pod, set.Spec.MinReadySeconds) + timeToStop(pod)}
}

// statusWritten returns when the status last changed, or the zero time if that is not on record.
func statusWritten(meta metav1.ObjectMeta) (last time.Time) {
	for _, entry := range meta.ManagedFields {
		if entry.Subresource == "status" && entry.Time != nil && entry.Time.After(last) {
			last = entry.Time.Time
		}
	}
	return last
}

// timeToStart is how long a healthy Pod may take to become available, by its own probes.
func timeToStart(pod corev1.PodSpec, minReadySeconds int32) time.Duration {
	allowed := func(c corev1.Container) (seconds int64) {
		if p := c.StartupProbe; p != nil {
			seconds = int64(p.InitialDelaySeconds) + int64(p.PeriodSeconds)*int64(p.FailureThreshold)
		}
		if p := c.ReadinessProbe; p != nil {
			seconds = max(seconds, int64(p.InitialDelaySeconds)) + int64(p.PeriodSeconds)
		}
		return seconds
	}
	var inTurn, together int64
	for _, c := range pod.InitContainers {
		inTurn += allowed(c)
	}
	for _, c := range pod.Containers {
		together = max(together, allowed(c))
	}
	return patience + asDuration(inTurn+together+int64(minReadySeconds))
}

func timeToStop(pod corev1.PodSpec) time.Duration {
	return asDuration(ptr.Deref(pod.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds))
}

// asDuration stops at a year, which is as good as never and cannot overflow.
func asDuration(seconds int64) time.Duration {
	return time.Duration(min(seconds, int64(year/time.Second))) * time.Second
}
