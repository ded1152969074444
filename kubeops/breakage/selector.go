package breakage

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/refs"
	"github.com/kamend/kamend/kubeops/text"
)

// selectingNothing says what follows when an object of a kind selects no Pod.
var selectingNothing = map[string]string{
	"Service":             "Requests to it fail.",
	"PodDisruptionBudget": "It protects nothing.",
	"NetworkPolicy":       "It has no effect.",
}

// strayingSelector checks a selector that is new or changed: it may pick no Pod, or others than before.
func strayingSelector(w world, c Change) []finding.Finding {
	ref, before, after := c.Ref(), refs.Selections(c.Before), refs.Selections(c.After)
	switch {
	case before != nil && after == nil && ref.Kind == "Service" && object.At(c.After, "spec", "type") != "ExternalName":
		return []finding.Finding{warning(before[0].Path, nil, "Without a selector, the Service no longer follows its Pods. Its traffic stops as they are replaced.")}
	case after == nil, before != nil && before[0].String() == after[0].String():
		return nil
	case before == nil && ref.Kind != "Service":
		return nil // a policy or budget is rightly made ahead of its Pods
	}
	then := func() answer { return answer{} }
	if before != nil {
		then = w.selected(ref.Namespace, before[0])
	}
	now := w.selected(ref.Namespace, after[0])()
	was, is, at := workloadsOf(then().objects), workloadsOf(now.objects), after[0].Path
	gained := slices.DeleteFunc(slices.Clone(is), func(r object.Ref) bool { return slices.ContainsFunc(was, r.Same) })
	lost := slices.DeleteFunc(slices.Clone(was), func(r object.Ref) bool { return slices.ContainsFunc(is, r.Same) })
	switch {
	case len(is) == 0 && now.whole && len(was) > 0:
		return []finding.Finding{warning(at, was, "This selector matches no Pod. %s Until now it matched those of %s.", selectingNothing[ref.Kind], text.ListOf(was))}
	case len(is) == 0 && now.whole:
		return []finding.Finding{warning(at, nil, "This selector matches no Pod. %s%s", selectingNothing[ref.Kind], w.nearLabel(ref.Namespace, after[0]))}
	case len(is) > 0 && ref.Kind == "Service" && !slices.ContainsFunc(now.objects, runsPods):
		return []finding.Finding{warning(at, is, "This selects only %s, with 0 replicas. Requests to it fail.", text.ListOf(is))}
	case len(was) == 0, len(gained) == 0, w.batchRelabels(gained):
		return nil
	case len(lost) > 0:
		return []finding.Finding{warning(at, slices.Concat(gained, lost), "This selects the Pods of %s, in place of those of %s.", text.ListOf(gained), text.ListOf(lost))}
	}
	return []finding.Finding{warning(at, gained, "This also selects the Pods of %s, which it did not before.", text.ListOf(gained))}
}

func runsPods(o object.Object) bool { return object.At(o, "spec", "replicas") != int64(0) }

// batchRelabels reports whether the same batch makes or relabels each of the workloads, so that picking them is meant.
func (w world) batchRelabels(workloads []object.Ref) bool {
	return !slices.ContainsFunc(workloads, func(ref object.Ref) bool {
		c, inBatch := w.changed[identify(ref)]
		return !inBatch || labels.Equals(refs.PodLabels(c.Before), refs.PodLabels(c.After))
	})
}

// nearLabel is a sentence, with a leading space, on a value that a selector may have meant.
func (w world) nearLabel(namespace string, s refs.Selection) string {
	requirements, _ := s.Requirements()
	for _, r := range requirements {
		var values []string
		for _, o := range w.workloads(namespace)().objects {
			if value := refs.PodLabels(o)[r.Key()]; value != "" {
				values = append(values, value)
			}
		}
		typed := r.ValuesUnsorted()
		if len(typed) == 1 && !slices.Contains(values, typed[0]) && text.Nearest(typed[0], values) != "" {
			return " Did you mean " + r.Key() + ": " + text.Nearest(typed[0], values) + "?"
		}
	}
	return ""
}

// strayingPeers checks whom a network policy lets in or out, where that changes from some Pods to none.
func strayingPeers(w world, c Change) (findings []finding.Finding) {
	before, namespace := refs.Selections(c.Before), c.Ref().Namespace
	for _, peer := range refs.Selections(c.After) {
		isOld := func(s refs.Selection) bool { return s.Picks == peer.Picks && s.String() == peer.String() }
		at := slices.IndexFunc(before, func(s refs.Selection) bool { return s.Path.String() == peer.Path.String() })
		if !peer.Peer || peer.Picks != "Pod" || at < 0 || slices.ContainsFunc(before, isOld) {
			continue
		}
		then, now := w.selected(namespace, before[at]), w.selected(namespace, peer)
		if was := workloadsOf(then().objects); len(was) > 0 && now().whole && len(now().objects) == 0 {
			findings = append(findings, warning(peer.Path, was, "This selector matches no Pod. Until now it allowed the traffic of %s.", text.ListOf(was)))
		}
	}
	return findings
}
