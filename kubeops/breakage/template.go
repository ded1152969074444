package breakage

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/refs"
	"github.com/kamend/kamend/kubeops/tidy"
)

// cleanTemplate returns o's Pod template without its defaults, so that it is the same before and after a dry run.
func cleanTemplate(o object.Object) object.Object {
	if o == nil {
		return nil
	}
	template, _, _ := refs.PodTemplate(tidy.Show(object.WithoutLastApplied(object.Without(o, "metadata", "managedFields")), tidy.Clean, nil))
	return template
}

// templateChanges is never so for a Pod, which is no template of others.
func (c Change) templateChanges() bool {
	before, _, _ := refs.PodTemplate(c.Before)
	after, _, ok := refs.PodTemplate(c.After)
	return ok && c.Ref().Kind != "Pod" && !object.Equal(before, after) && !object.Equal(cleanTemplate(c.Before), cleanTemplate(c.After))
}

// firstTemplateChange returns a line of the diff for a finding about the template as a whole.
func (c Change) firstTemplateChange() object.Path {
	before, _, _ := refs.PodTemplate(c.Before)
	after, at, _ := refs.PodTemplate(c.After)
	if ops := change.Diff(before, after, nil); c.Before != nil && len(ops) > 0 {
		return slices.Concat(at, ops[0].Path)
	}
	return at
}

// templateOf returns the Pods that o makes, and the path of their spec.
func templateOf(o object.Object) (*corev1.Pod, object.Path) {
	template, at, _ := refs.PodTemplate(o)
	return object.Typed[corev1.Pod](object.Object{"metadata": template["metadata"], "spec": template["spec"]}), at.Field("spec")
}

// specChanges reports whether any of the fields of a Pod spec changes, or with none given the spec at all.
func (c Change) specChanges(fields ...string) bool {
	before, _, _ := refs.PodTemplate(c.Before)
	after, _, _ := refs.PodTemplate(c.After)
	differs := func(keys ...string) bool { return !object.Equal(object.At(before, keys...), object.At(after, keys...)) }
	return fields == nil && differs("spec") || slices.ContainsFunc(fields, func(field string) bool { return differs("spec", field) })
}

// container is one of a template's, with its path.
type container struct {
	corev1.Container
	path object.Path
}

func containersOf(o object.Object) (all []container) {
	pod, at := templateOf(o)
	add := func(field string, list []corev1.Container) {
		for i, c := range list {
			all = append(all, container{c, at.Field(field).Item(i, object.Key{Name: "name", Value: c.Name})})
		}
	}
	add("containers", pod.Spec.Containers)
	add("initContainers", pod.Spec.InitContainers)
	return all
}
