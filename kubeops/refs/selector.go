package refs

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kamend/kamend/kubeops/object"
)

// Selection is a use of others by their labels.
type Selection struct {
	labels.Selector
	Path object.Path
	// Picks is "Pod", for those of the object's own namespace, or "Namespace".
	Picks string
	// Peer is set if it picks whom the object's own Pods may talk to, and not those Pods.
	Peer bool
}

// Selectors are the types that select by labels without controlling what they select.
var Selectors = []Source{
	{"", "v1", "services", "Service", false},
	{"policy", "v1", "poddisruptionbudgets", "PodDisruptionBudget", false},
	{"networking.k8s.io", "v1", "networkpolicies", "NetworkPolicy", false},
}

// Selections returns those that o makes. The first is that of its own Pods.
func Selections(o object.Object) (all []Selection) {
	add := func(at place, picks string, peer bool) {
		if selector, err := metav1.LabelSelectorAsSelector(object.Typed[metav1.LabelSelector](at.content)); err == nil {
			all = append(all, Selection{selector, at.path, picks, peer})
		}
	}
	top := place{content: o}
	switch object.RefOf(o).Type() {
	case "Service":
		if selector := object.Map(o, "spec", "selector"); len(selector) > 0 && object.At(o, "spec", "type") != "ExternalName" {
			add(place{content: object.Object{"matchLabels": selector}, path: object.Fields("spec", "selector")}, "Pod", false)
		}
	case "PodDisruptionBudget.policy":
		for _, at := range top.find("spec.selector") {
			add(at, "Pod", false)
		}
	case "NetworkPolicy.networking.k8s.io":
		add(place{content: object.Map(o, "spec", "podSelector"), path: object.Fields("spec", "podSelector")}, "Pod", false)
		for _, peer := range top.find("spec.ingress|egress.from|to") {
			// Beside a namespaceSelector, a podSelector is for other namespaces' Pods.
			if at := peer.under("namespaceSelector"); at != nil {
				add(at[0], "Namespace", true)
			} else if at := peer.under("podSelector"); at != nil {
				add(at[0], "Pod", true)
			}
		}
	}
	return all
}

// PodTemplate returns the metadata and spec that o gives its Pods, and where they are. A Pod is its own template.
func PodTemplate(o object.Object) (template object.Object, at object.Path, ok bool) {
	keys, ok := podSpecs[object.RefOf(o).Type()]
	if !ok {
		return nil, nil, false
	}
	keys = keys[:len(keys)-1]
	return object.Map(o, keys...), object.Fields(keys...), true
}

// PodLabels returns the labels that o gives its Pods.
func PodLabels(o object.Object) labels.Set {
	template, _, _ := PodTemplate(o)
	return LabelsOf(template)
}

// LabelsOf returns an object's own labels.
func LabelsOf(o object.Object) labels.Set {
	set := labels.Set{}
	for key, value := range object.Map(o, "metadata", "labels") {
		set[key], _ = value.(string)
	}
	return set
}
