package breakage

import (
	"slices"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/text"
)

func evictingTaints(w world, c Change) (findings []finding.Finding) {
	if !c.changes("spec", "taints") {
		return nil
	}
	before := object.Typed[corev1.NodeSpec](object.Map(c.Before, "spec")).Taints
	for i, taint := range object.Typed[corev1.NodeSpec](object.Map(c.After, "spec")).Taints {
		isOld := slices.ContainsFunc(before, func(old corev1.Taint) bool { return old.MatchTaint(&taint) && old.Value == taint.Value })
		if isOld || taint.Effect != corev1.TaintEffectNoExecute {
			continue
		}
		there := w.survey.list(w.ctx, pods, cluster.Query{Fields: "spec.nodeName=" + c.Ref().Name + "," + unfinished}, mostListed)()
		evicted := slices.DeleteFunc(slices.Clone(there.objects), func(pod object.Object) bool { return object.Terminating(pod) || endures(pod, taint) })
		at := object.Fields("spec", "taints").Item(i)
		if there.err != nil {
			findings = append(findings, warning(at, nil, "This evicts each Pod on the node that does not tolerate it. NoSchedule would only keep new ones off."))
		} else if len(evicted) > 0 {
			findings = append(findings, warning(at, refsOf(evicted), "This evicts %s: %s. NoSchedule would only keep new ones off.",
				text.Count(len(evicted), "Pod"), text.ListOf(refsOf(evicted))))
		}
	}
	return findings
}

// endures reports whether a Pod tolerates a taint with no limit of time.
func endures(o object.Object, taint corev1.Taint) bool {
	pod, _ := templateOf(o)
	return slices.ContainsFunc(pod.Spec.Tolerations, func(t corev1.Toleration) bool {
		return t.ToleratesTaint(logr.Discard(), &taint, true) && t.TolerationSeconds == nil
	})
}

func noNodeFits(w world, c Change) []finding.Finding {
	if !c.specChanges("nodeSelector", "affinity") {
		return nil
	}
	required := func(pod *corev1.Pod) *corev1.NodeSelector {
		if a := pod.Spec.Affinity; a != nil && a.NodeAffinity != nil {
			return a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
		}
		return nil
	}
	old, _ := templateOf(c.Before)
	pod, at := templateOf(c.After)
	sameSelector, sameAffinity := labels.Equals(old.Spec.NodeSelector, pod.Spec.NodeSelector), required(old).String() == required(pod).String()
	if sameSelector && sameAffinity || len(pod.Spec.NodeSelector) == 0 && required(pod) == nil || pod.Spec.NodeName != "" {
		return nil
	}
	q := cluster.Query{Labels: labels.Set(pod.Spec.NodeSelector).String()}
	found, affinity := w.withBatch(w.survey.list(w.ctx, nodes, q, mostListed), identity{kind: "Node"})(), nodeaffinity.GetRequiredNodeAffinity(pod)
	fits := slices.ContainsFunc(found.objects, func(node object.Object) bool {
		matches, _ := affinity.Match(object.Typed[corev1.Node](object.Object{"metadata": node["metadata"]}))
		return matches
	})
	switch {
	case fits, !found.whole:
		return nil
	case sameSelector:
		at = at.Field("affinity").Field("nodeAffinity")
	default:
		at = at.Field("nodeSelector")
	}
	if c.Ref().Kind == "DaemonSet" {
		return []finding.Finding{warning(at, nil, "No Node meets this, so the DaemonSet runs nowhere.")}
	}
	return []finding.Finding{warning(at, nil, "No Node meets this. New Pods wait until one that does is added.")}
}

// noNodeHolds finds a request that grows past what even an empty Node has.
func noNodeHolds(w world, c Change) []finding.Finding {
	if c.Before == nil || !c.specChanges("containers", "initContainers", "resources") {
		return nil // a new workload may well bring a new pool of Nodes with it
	}
	before, after := charge(c.Before, nil), charge(c.After, nil)
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		wanted := after[name]
		if wanted.Cmp(before[name]) <= 0 {
			continue
		}
		found := w.survey.list(w.ctx, nodes, cluster.Query{}, mostListed)()
		var most resource.Quantity
		for _, node := range found.objects {
			if has, err := resource.ParseQuantity(object.String(node, "status", "allocatable", string(name))); err == nil && has.Cmp(most) > 0 {
				most = has
			}
		}
		if found.whole && !most.IsZero() && wanted.Cmp(most) > 0 {
			return []finding.Finding{warning(c.firstTemplateChange(), nil, "Each Pod asks for %s, and the largest Node has %s. New Pods wait until a larger one is added.",
				amountOf(wanted, name), most.String())}
		}
	}
	return nil
}
