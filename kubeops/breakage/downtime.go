package breakage

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/refs"
	"github.com/kamend/kamend/kubeops/text"
)

// podCount returns how many Pods a workload is to run at once.
func podCount(o object.Object) int {
	switch ref := object.RefOf(o); {
	case o == nil:
		return 0
	case ref.Type() == "DaemonSet.apps":
		return object.Int(o, "status", "desiredNumberScheduled")
	case object.At(o, "spec", "replicas") != nil:
		return object.Int(o, "spec", "replicas")
	case object.At(o, "spec", "parallelism") != nil:
		return object.Int(o, "spec", "parallelism")
	}
	return 1
}

func scaledToZero(_ world, c Change) []finding.Finding {
	n := object.Int(c.Before, "spec", "replicas")
	if _, _, runsPods := refs.PodTemplate(c.After); !runsPods || n == 0 || object.At(c.After, "spec", "replicas") != int64(0) {
		return nil
	}
	return []finding.Finding{warning(object.Fields("spec", "replicas"), nil, "This stops %s, and nothing is left to serve.", allPods(n))}
}

func allPods(n int) string {
	if n == 1 {
		return "its only Pod"
	}
	return "all " + text.Count(n, "Pod")
}

// scaled resolves a count or a percentage of n, as the controllers do.
func scaled(value any, fallback string, n int, roundUp bool) int {
	if value == nil {
		value = fallback
	}
	amount, _ := intstr.GetScaledValueFromIntOrPercent(new(intstr.Parse(fmt.Sprint(value))), n, roundUp)
	return amount
}

// mayBeDown returns how many of a Deployment's Pods its rolling update stops before it starts any.
func mayBeDown(d object.Object) int {
	n, rolling := podCount(d), object.Map(d, "spec", "strategy", "rollingUpdate")
	down := scaled(rolling["maxUnavailable"], "25%", n, false)
	if down == 0 && scaled(rolling["maxSurge"], "25%", n, true) == 0 {
		return 1
	}
	return down
}

// allPodsAtOnce finds a rollout that leaves a moment with no Pod.
func allPodsAtOnce(_ world, c Change) []finding.Finding {
	after, n := c.After, min(podCount(c.Before), podCount(c.After))
	resumes := object.At(c.Before, "spec", "paused") == true && object.Int(c.Before, "status", "updatedReplicas") < object.Int(c.Before, "status", "replicas")
	isDown := object.At(c.Before, "status", "observedGeneration") != nil &&
		object.Int(c.Before, "status", "availableReplicas")+object.Int(c.Before, "status", "numberAvailable") == 0
	held := object.At(after, "spec", "paused") == true || object.At(after, "spec", "updateStrategy", "type") == "OnDelete"
	if n == 0 || isDown || held || !resumes && !c.templateChanges() {
		return nil
	}
	var why string
	rolling := object.Map(after, "spec", "updateStrategy", "rollingUpdate")
	switch kind := c.Ref().Type(); {
	case kind == "Deployment.apps" && object.At(after, "spec", "strategy", "type") == "Recreate":
		why = "The Recreate strategy stops %s before it starts a new one. RollingUpdate would not."
	case kind == "Deployment.apps" && mayBeDown(after) >= podCount(after):
		why = "Its maxUnavailable lets the rollout stop %s at once. With 0, and a maxSurge, it would not."
	case kind == "DaemonSet.apps" && n > 1 && scaled(rolling["maxUnavailable"], "1", n, true) >= n:
		why = "Its maxUnavailable lets the rollout stop %s at once. Lower it."
	case kind == "StatefulSet.apps" && n == 1 && object.Int(rolling, "partition") == 0:
		why = "A StatefulSet stops %s before it starts the new one."
	default:
		return nil
	}
	return []finding.Finding{warning(c.firstTemplateChange(), nil, "This means downtime. "+why, allPods(n))}
}
