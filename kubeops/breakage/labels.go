package breakage

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/refs"
	"github.com/kamend/kamend/kubeops/text"
)

// selectors returns the Services, budgets and policies of a namespace.
func (w world) selectors(namespace string) (all []object.Object) {
	var lists []func() answer
	for _, source := range refs.Selectors {
		lists = append(lists, w.list(source, namespace))
	}
	for _, wait := range lists {
		all = append(all, wait().objects...)
	}
	return all
}

// unselected says what Pods lose when an object of a kind no longer selects them.
var unselected = map[string]string{
	"Service":             "Its traffic goes elsewhere, or nowhere.",
	"PodDisruptionBudget": "A drain then heeds no budget.",
	"NetworkPolicy":       "Its rules then no longer apply.",
}

// lostLabels returns the keys that a selection goes by, and whose values change.
func lostLabels(s refs.Selection, before, after labels.Set) (keys []string) {
	if !s.Matches(before) || s.Matches(after) {
		return nil
	}
	requirements, _ := s.Requirements()
	for _, r := range requirements {
		if !r.Matches(after) {
			keys = append(keys, r.Key())
		}
	}
	return keys
}

// lostPodLabels finds what selects a workload's Pods now, and will not after the change.
func lostPodLabels(w world, c Change) (findings []finding.Finding) {
	before, after, namespace := refs.PodLabels(c.Before), refs.PodLabels(c.After), c.Ref().Namespace
	if c.After == nil {
		return w.abandonedServices(c)
	}
	if maps.Equal(before, after) {
		return nil
	}
	_, at, _ := refs.PodTemplate(c.After)
	these := "these Pods"
	if len(at) == 0 {
		these = "this Pod"
	}
	for _, o := range w.selectors(namespace) {
		for _, s := range refs.Selections(o) {
			keys, ref := lostLabels(s, before, after), object.RefOf(o)
			if keys == nil || s.Picks != "Pod" {
				continue
			}
			effect := unselected[ref.Kind]
			if s.Peer {
				effect = "The traffic that it allows may then be blocked."
			}
			findings = append(findings, warning(slices.Concat(at, object.Fields("metadata", "labels", keys[0])), []object.Ref{ref},
				"%s stops selecting %s, as it goes by the label %s. %s Keep the label, or change both in one edit.", ref, these, text.List(keys), effect))
			break
		}
	}
	return findings
}

// abandonedServices finds the Services that have no Pods left once a workload is deleted.
func (w world) abandonedServices(c Change) (findings []finding.Finding) {
	if c.Ref() != workloadOf(c.Before) {
		return nil // its controller makes another
	}
	for _, service := range w.list(refs.Selectors[0], c.Ref().Namespace)().objects {
		selections, ref := refs.Selections(service), object.RefOf(service)
		if selections == nil || !selections[0].Matches(refs.PodLabels(c.Before)) {
			continue
		}
		if left := w.selected(ref.Namespace, selections[0])(); len(left.objects) == 0 {
			findings = append(findings, warning(nil, []object.Ref{ref}, "%s sends its traffic to these Pods, and has no others. Requests to it fail.", ref))
		}
	}
	return findings
}

func lostNamespaceLabels(w world, c Change) (findings []finding.Finding) {
	before, after := refs.LabelsOf(c.Before), refs.LabelsOf(c.After)
	if !slices.ContainsFunc(slices.Collect(maps.Keys(before)), func(key string) bool { return before[key] != after[key] }) {
		return nil
	}
	for _, policy := range w.list(refs.Selectors[2], "")().objects {
		for _, s := range refs.Selections(policy) {
			if keys, ref := lostLabels(s, before, after), object.RefOf(policy); keys != nil && s.Picks == "Namespace" {
				findings = append(findings, warning(object.Fields("metadata", "labels", keys[0]), []object.Ref{ref},
					"%s in %s stops selecting this namespace, as it goes by the label %s. The traffic that it allows may then be blocked.", ref, ref.Namespace, text.List(keys)))
				break
			}
		}
	}
	return findings
}
