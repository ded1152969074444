package workload

import (
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

// Carried is an edit of a Pod, laid on the template of its workload.
type Carried struct {
	// Workload has the edit in its template.
	Workload object.Object
	Left     []Left
}

// Left is a part of an edit that has no place in the template.
type Left struct {
	// Path is in the Pod.
	Path object.Path
	Why  string
}

const (
	onlyOnPod  = "it belongs to this one Pod"
	notInThere = "the template does not have it"
	differs    = "the template has something else there"
)

// templateKeys returns where an object has its Pod template, or nil.
func templateKeys(o object.Object) []string {
	for _, keys := range [][]string{{"spec", "template"}, {"spec", "jobTemplate", "spec", "template"}} {
		if object.List(object.Map(o, keys...), "spec", "containers") != nil {
			return keys
		}
	}
	return nil
}

// HasTemplate reports whether o has a Pod template that an edit can be carried to.
func HasTemplate(o object.Object) bool { return templateKeys(o) != nil }

// Carry lays the change from pod to edited on a workload that HasTemplate. The schema is a Pod's.
func Carry(pod, edited, workload object.Object, s *schema.Schema) Carried {
	keys := templateKeys(workload)
	template := object.Map(workload, keys...)
	var left []Left
	for _, op := range change.Between(withBags(pod), withBags(edited), s) {
		fitted, why := fit(op, template, s)
		if why != "" {
			left = append(left, Left{op.Path, why})
		}
		if fitted != nil {
			template = fitted.Apply(template, s, change.KeepMine)
		}
	}
	return Carried{object.With(workload, template, keys...), left}
}

// withBags makes each label and annotation a change of its own, even the first and the last.
func withBags(pod object.Object) object.Object {
	for _, bag := range []string{"labels", "annotations"} {
		if object.Map(pod, "metadata", bag) == nil {
			pod = object.With(pod, object.Object{}, "metadata", bag)
		}
	}
	return pod
}

// fit respells a change of a Pod as one of the template, and says why if any of it does not fit.
func fit(op change.Op, template object.Object, s *schema.Schema) (fitted change.Set, why string) {
	current, present := op.Path.Get(template)
	_, wasList := op.From.([]any)
	switch {
	case !present && isOfOnePod(op):
		return nil, onlyOnPod
	case lacksItem(template, op):
		return nil, notInThere
	case op.Path.String() == "spec.tolerations":
		return fitTolerations(op, object.List(template, "spec", "tolerations"))
	case !present && (op.Removed || wasList):
		return nil, notInThere
	case present && object.Equal(current, op.To):
		return nil, ""
	case present && !op.Removed && object.IsCollection(current) && !object.Equal(current, op.From):
		return nil, differs // to replace it whole would change more than was typed
	}
	op.From, op.Added = current, !present
	op.To = withoutTokenMount(op.To)
	if op.Added && op.Follows != nil && !object.Has(template, op.Follows) {
		op.Follows = lastItem(template, op.Path[:len(op.Path)-1], s)
	}
	return change.Set{op}, ""
}

// isOfOnePod reports whether a field that the template lacks is one that the cluster sets for each Pod.
func isOfOnePod(op change.Op) bool {
	under := func(keys ...string) bool { return op.Path.Under(object.Fields(keys...)) }
	switch {
	case under("metadata", "labels"), under("metadata", "annotations"):
		return !op.Added || op.Path.Under(object.LastAppliedPath)
	case under("spec", "hostname"), under("spec", "subdomain"):
		return !op.Added
	}
	return !under("spec") || under("spec", "nodeName") || under("spec", "ephemeralContainers")
}

// lacksItem reports whether the change lies in a list item that was injected into the Pod.
func lacksItem(template object.Object, op change.Op) bool {
	for i, step := range op.Path {
		isNew := op.Added && i == len(op.Path)-1
		if step.Item && !isNew && !object.Has(template, op.Path[:i+1]) {
			return true
		}
	}
	return false
}

// lastItem returns the path of the last item of a list, or nil.
func lastItem(template object.Object, list object.Path, s *schema.Schema) object.Path {
	value, _ := list.Get(template)
	items, _ := value.([]any)
	if len(items) == 0 {
		return nil
	}
	return list.Item(len(items)-1, s.At(list).KeysOf(items[len(items)-1])...)
}

// fitTolerations carries only the items that changed. They have no keys, and every Pod is given some.
func fitTolerations(op change.Op, own []any) (fitted change.Set, why string) {
	from, _ := op.From.([]any)
	to, _ := op.To.([]any)
	removed, added := without(from, to), without(without(to, from), own)
	for _, injected := range without(removed, own) {
		// One for the same taint stops it from being injected.
		replaces := func(t any) bool { return taintKey(t) == taintKey(injected) }
		if !slices.ContainsFunc(added, replaces) {
			why = "the template does not have a toleration that you removed"
		}
	}
	result := append(without(own, removed), added...)
	if len(result) == 0 && len(own) == 0 {
		return nil, why
	}
	return change.Set{{Path: op.Path, From: own, To: result, Added: own == nil, Removed: len(result) == 0}}, why
}

func taintKey(toleration any) string {
	t, _ := toleration.(object.Object)
	return object.String(t, "key")
}

func without(list, items []any) []any {
	return slices.DeleteFunc(slices.Clone(list), change.NewItems(items).Has)
}

// withoutTokenMount takes from a renamed container the mount that every Pod is given under a random name.
func withoutTokenMount(v any) any {
	container, _ := v.(object.Object)
	mounts := object.List(container, "volumeMounts")
	if mounts == nil {
		return v
	}
	mounts = slices.DeleteFunc(slices.Clone(mounts), func(item any) bool {
		mount, _ := item.(object.Object)
		return strings.HasPrefix(object.String(mount, "name"), "kube-api-access-")
	})
	if len(mounts) == 0 {
		return object.Without(container, "volumeMounts")
	}
	return object.With(container, mounts, "volumeMounts")
}
