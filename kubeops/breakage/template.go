package breakage

import (
	"slices"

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
