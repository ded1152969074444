package breakage

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	podresource "k8s.io/component-helpers/resource"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/text"
)

// admitted returns a container's resources as a Pod gets them: a request defaults
// to its limit, and the limit ranges fill in the rest.
func admitted(given corev1.ResourceRequirements, ranges []*corev1.LimitRange) corev1.ResourceRequirements {
	r := corev1.ResourceRequirements{Requests: corev1.ResourceList{}, Limits: corev1.ResourceList{}}
	for _, lr := range slices.Backward(ranges) {
		for _, item := range lr.Spec.Limits {
			if item.Type == corev1.LimitTypeContainer {
				maps.Copy(r.Requests, item.DefaultRequest)
				maps.Copy(r.Limits, item.Default)
			}
		}
	}
	maps.Copy(r.Limits, given.Limits)
	maps.Copy(r.Requests, given.Limits)
	maps.Copy(r.Requests, given.Requests)
	return r
}

// outOfRange checks each container whose resources are new against the limit ranges.
func outOfRange(c Change, ranges []*corev1.LimitRange) (findings []finding.Finding) {
	old := map[string]string{}
	for _, container := range containersOf(c.Before) {
		old[container.Name] = container.Resources.String()
	}
	for _, container := range containersOf(c.After) {
		if old[container.Name] == container.Resources.String() {
			continue
		}
		has := admitted(container.Resources, ranges)
		for _, lr := range ranges {
			for _, item := range lr.Spec.Limits {
				if fault := rangeFault(has, item); fault != "" && item.Type == corev1.LimitTypeContainer {
					ref := object.Ref{APIVersion: "v1", Kind: "LimitRange", Namespace: c.Ref().Namespace, Name: lr.Name}
					findings = append(findings, warning(container.path.Field("resources"), []object.Ref{ref}, "New Pods are refused: %s %s", ref, fault))
				}
			}
		}
	}
	return findings
}

// rangeFault ends a sentence about a limit range, or is "" if the resources fit it.
func rangeFault(has corev1.ResourceRequirements, item corev1.LimitRangeItem) string {
	for _, name := range slices.Sorted(maps.Keys(has.Requests)) {
		request, limit := has.Requests[name], has.Limits[name]
		_, limited := has.Limits[name]
		least, hasLeast := item.Min[name]
		most, hasMost := item.Max[name]
		ratio, hasRatio := item.MaxLimitRequestRatio[name]
		_, defaulted := item.Default[name]
		switch {
		case hasMost && (request.Cmp(most) > 0 || limit.Cmp(most) > 0):
			return "allows a container at most " + most.String() + " of " + string(name) + "."
		case hasLeast && request.Cmp(least) < 0:
			return "wants a container to request at least " + least.String() + " of " + string(name) + "."
		case defaulted && limited && request.Cmp(limit) > 0:
			return "gives this container a limit of " + limit.String() + " of " + string(name) + ", which is below its request. Set the limit too."
		case hasRatio && limited && limit.AsApproximateFloat64() > ratio.AsApproximateFloat64()*request.AsApproximateFloat64()*1.0001:
			return "allows a limit of " + string(name) + " of at most " + ratio.String() + " times the request."
		}
	}
	return ""
}

// charge returns what one of a workload's Pods counts against a quota, under the names that quotas use.
func charge(workload object.Object, ranges []*corev1.LimitRange) corev1.ResourceList {
	pod, _ := templateOf(workload)
	for _, containers := range [][]corev1.Container{pod.Spec.Containers, pod.Spec.InitContainers} {
		for i := range containers {
			containers[i].Resources = admitted(containers[i].Resources, ranges)
		}
	}
	one := resource.MustParse("1")
	charged := corev1.ResourceList{"pods": one, "count/pods": one}
	for name, amount := range podresource.PodRequests(pod, podresource.PodResourcesOptions{}) {
		charged[name], charged["requests."+name] = amount, amount
	}
	for name, amount := range podresource.PodLimits(pod, podresource.PodResourcesOptions{}) {
		charged["limits."+name] = amount
	}
	return charged
}

func times(amount resource.Quantity, n int) resource.Quantity {
	amount = amount.DeepCopy()
	amount.Mul(int64(n))
	return amount
}

// overQuota finds a quota that has no room for the workload's Pods, once its old ones have made way.
func overQuota(c Change, ranges []*corev1.LimitRange, limits []object.Object) (findings []finding.Finding) {
	if len(limits) == 0 {
		return nil
	}
	old, each, n, running := charge(c.Before, ranges), charge(c.After, ranges), podCount(c.After), podCount(c.Before)
	if object.At(c.Before, "status", "observedGeneration") != nil && c.Ref().Kind != "DaemonSet" {
		running = object.Int(c.Before, "status", "replicas")
	}
	// Such a rollout needs room for one new Pod beside all the old ones.
	surges := c.Before != nil && c.Ref().Kind == "Deployment" && object.At(c.After, "spec", "strategy", "type") != "Recreate" &&
		object.At(c.After, "spec", "paused") != true && mayBeDown(c.After) == 0 && n > 0 && n >= running && c.templateChanges()
	at := object.Fields("spec", "replicas")
	if c.templateChanges() {
		at = c.firstTemplateChange()
	}
	for _, o := range limits {
		quota, ref := object.Typed[corev1.ResourceQuota](o), object.RefOf(o)
		if len(quota.Spec.Scopes) > 0 || quota.Spec.ScopeSelector != nil {
			continue // it may not count these Pods
		}
		for _, name := range slices.Sorted(maps.Keys(quota.Spec.Hard)) {
			hard, one := quota.Spec.Hard[name], each[name]
			free := hard.DeepCopy()
			free.Sub(quota.Status.Used[name])
			needs, holds := times(one, n), times(old[name], running)
			room := free.DeepCopy()
			room.Add(holds)
			if room.Cmp(hard) > 0 {
				room = hard
			}
			switch {
			case needs.Cmp(room) > 0 && needs.Cmp(times(old[name], podCount(c.Before))) > 0:
				findings = append(findings, warning(at, []object.Ref{ref}, "New Pods are refused: this needs %s, and %s leaves room for %s. Ask for less, or raise it.",
					amountOf(needs, name), ref, atLeastZero(room)))
			case surges && !one.IsZero() && one.Cmp(free) > 0:
				findings = append(findings, warning(at, []object.Ref{ref},
					"The rollout cannot start: %s has no room for %s beside the old Pods. Raise it, or allow a maxUnavailable of 1.", ref, amountOf(one, name)))
			default:
				continue
			}
			break
		}
	}
	return findings
}

func amountOf(q resource.Quantity, name corev1.ResourceName) string {
	if strings.HasSuffix(string(name), "pods") {
		return text.Count(int(q.Value()), "Pod")
	}
	return q.String() + " of " + string(name)
}

func atLeastZero(q resource.Quantity) string {
	if q.Sign() < 0 {
		return "0"
	}
	return q.String()
}

// quotaBelowUse finds a quota that is lowered past what its namespace has.
func quotaBelowUse(_ world, c Change) (findings []finding.Finding) {
	before, after := object.Typed[corev1.ResourceQuota](c.Before), object.Typed[corev1.ResourceQuota](c.After)
	for _, name := range slices.Sorted(maps.Keys(after.Spec.Hard)) {
		hard, used := after.Spec.Hard[name], before.Status.Used[name]
		if hard.Cmp(used) < 0 && hard.Cmp(before.Spec.Hard[name]) < 0 {
			findings = append(findings, warning(object.Fields("spec", "hard", string(name)), nil,
				"The namespace already uses %s. That stays, but whatever is replaced from now on, such as a Pod, may be refused.", used.String()))
		}
	}
	return findings
}
