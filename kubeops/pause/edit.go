package pause

import (
	"slices"

	"github.com/kamend/kamend/kubeops/object"
)

// The fields that a pause may change.
var (
	FluxSwitch     = object.Fields("metadata", "annotations", "kustomize.toolkit.fluxcd.io/reconcile")
	FluxSuspend    = object.Fields("spec", "suspend")
	KEDASwitch     = object.Fields("metadata", "annotations", "autoscaling.keda.sh/paused")
	ArgoAutomated  = object.Fields("spec", "syncPolicy", "automated")
	ArgoEnabled    = ArgoAutomated.Field("enabled")
	ArgoOptions    = object.Fields("spec", "syncPolicy", "syncOptions")
	ArgoIgnores    = object.Fields("spec", "ignoreDifferences")
	ArgoSetIgnores = object.Fields("spec", "ignoreApplicationDifferences")

	switches = []object.Path{FluxSwitch, FluxSuspend, KEDASwitch, ArgoAutomated, ArgoEnabled, ArgoOptions, ArgoIgnores, ArgoSetIgnores}
)

// Edit is one field's part in a pause.
type Edit struct {
	Object object.Ref  `json:"object"`
	Path   object.Path `json:"path"`
	// Item is added to the list at Path. If it is nil, the field goes From one value To another, and nil is none.
	Item any `json:"item,omitempty"`
	From any `json:"from,omitempty"`
	To   any `json:"to,omitempty"`
}

// Set returns the edit that gives a field of o a value, or with nil removes it.
func Set(o object.Object, path object.Path, to any) Edit {
	from, _ := path.Get(o)
	return Edit{Object: object.RefOf(o), Path: path, From: from, To: to}
}

// Append returns the edit that adds an item to a list of o.
func Append(o object.Object, path object.Path, item any) Edit {
	return Edit{Object: object.RefOf(o), Path: path, Item: item}
}

func (e Edit) same(other Edit) bool {
	return e.Object.Same(other.Object) && e.Path.String() == other.Path.String() && object.Equal(e.Item, other.Item) && object.Equal(e.To, other.To)
}

func (e Edit) isItem(v any) bool { return object.Equal(v, e.Item) }

func (e Edit) holds(o object.Object) bool {
	now, _ := e.Path.Get(o)
	if list, _ := now.([]any); e.Item != nil {
		return slices.ContainsFunc(list, e.isItem)
	}
	return object.Equal(now, e.To)
}

func (e Edit) make(o object.Object) object.Object {
	now, _ := e.Path.Get(o)
	switch list, _ := now.([]any); {
	case e.holds(o):
		return o
	case e.Item != nil:
		return object.Put(o, e.Path, append(slices.Clip(list), e.Item))
	case e.To == nil:
		return object.Remove(o, e.Path)
	}
	return object.Put(o, e.Path, e.To)
}

// lift leaves a field alone that someone has changed since.
func (e Edit) lift(o object.Object) object.Object {
	now, _ := e.Path.Get(o)
	list, _ := now.([]any)
	switch {
	case !e.holds(o):
		return o
	case e.Item != nil && len(list) > 1:
		return object.Put(o, e.Path, slices.DeleteFunc(slices.Clone(list), e.isItem))
	case e.From != nil:
		return object.Put(o, e.Path, e.From)
	}
	return remove(o, e.Path)
}

// remove also takes out the map that held the field, if that is now empty and means nothing so.
func remove(o object.Object, path object.Path) object.Object {
	if !object.Has(o, path) {
		return o
	}
	o, parent := object.Remove(o, path), path[:len(path)-1]
	rest, _ := parent.Get(o)
	if object.IsEmpty(rest) && slices.Contains([]string{"annotations", "labels", "syncPolicy"}, parent[len(parent)-1].Field) {
		return object.Remove(o, parent)
	}
	return o
}
