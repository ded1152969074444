package source

import (
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

// Goal is what a source is to render.
type Goal struct {
	// Before is all that it renders now.
	Before []object.Object
	Wants  []Want
}

// Want is one of a source's objects as it is rendered now, and as it is to be.
// Have is nil for one that is to be added, and Want for one that is to go.
type Want struct{ Have, Want object.Object }

// Ref names the object as the source does, which may be with no namespace.
func (w Want) Ref() object.Ref {
	if w.Have == nil {
		return object.RefOf(w.Want)
	}
	return object.RefOf(w.Have)
}

// Schema is what is known of an object's fields without a cluster.
func Schema(ref object.Ref) *schema.Schema { return schema.BuiltIn(ref.GVK()) }

// Difference is in one field of an object, or with no path, in whether the object is there.
type Difference struct {
	Object object.Ref
	change.Op
}

// Fit is how near a rendering is to a goal.
type Fit struct {
	// Missing lead from the rendering to what is wanted.
	Missing []Difference
	// Others lead from how things were to the rendering, and nobody asked for them.
	Others []Difference
}

// Exact reports whether the rendering has the change, and nothing else has moved.
func (f Fit) Exact() bool { return len(f.Missing)+len(f.Others) == 0 }

// Fit holds a rendering against the goal.
func (g Goal) Fit(rendered []object.Object) (fit Fit) {
	left := byRef{}
	for _, o := range rendered {
		left.add(o)
	}
	isWanted := map[object.Ref]bool{}
	for _, w := range g.Wants {
		ref := w.Ref()
		isWanted[ref] = true
		asked := change.IndexOf(nil)
		got := left.take(ref)
		for _, d := range differences(ref, w.Have, w.Want) {
			asked.Add(change.Op{Path: d.Path.WholeList()})
			if moved, ok := misplaced(d.Op, w, got); ok {
				fit.Others = append(fit.Others, Difference{ref, moved})
				list, _ := moved.Path.Positions(got)
				got = object.Put(object.Remove(got, list), list, moved.From)
			}
		}
		for _, d := range differences(ref, got, w.Want) {
			if d.Path == nil || w.Have == nil && !d.Removed || w.Have != nil && asked.Touches(d.Path.WholeList()) {
				fit.Missing = append(fit.Missing, d)
			} else {
				fit.Others = append(fit.Others, Difference{ref, change.Set{d.Op}.Invert()[0]})
			}
		}
	}
	for _, o := range g.Before {
		ref := object.RefOf(o)
		if isWanted[ref] {
			delete(isWanted, ref)
			continue
		}
		fit.Others = append(fit.Others, differences(ref, o, left.take(ref))...)
	}
	for _, o := range rendered {
		ref := object.RefOf(o)
		fit.Others = append(fit.Others, differences(ref, nil, left.take(ref))...)
	}
	return fit
}

// misplaced reports whether op adds an item, and the rendering has the wanted list in another
// order, as when a template sorts it. The item is then there, and the order is one more move.
func misplaced(op change.Op, w Want, rendered object.Object) (moved change.Op, ok bool) {
	if !op.Added || op.Path == nil || !op.Path[len(op.Path)-1].Item {
		return moved, false
	}
	at := op.Path[:len(op.Path)-1]
	listIn := func(o object.Object) []any {
		v, _ := at.Get(o)
		list, _ := v.([]any)
		return list
	}
	want, got := listIn(w.Want), listIn(rendered)
	isNew := !change.Subset([]any{op.To}, listIn(w.Have))
	isReordered := len(want) == len(got) && change.Subset(want, got) && change.Subset(got, want) && !object.Equal(want, got)
	return change.Op{Path: at, From: want, To: got}, isNew && isReordered
}

// byRef hands out each object once. A source may render two under one name.
type byRef map[object.Ref][]object.Object

func (b byRef) add(o object.Object) { b[object.RefOf(o)] = append(b[object.RefOf(o)], o) }

func (b byRef) take(ref object.Ref) object.Object {
	all := b[ref]
	if len(all) == 0 {
		return nil
	}
	b[ref] = all[1:]
	return all[0]
}

func differences(ref object.Ref, from, to object.Object) (all []Difference) {
	if (from == nil) != (to == nil) {
		return []Difference{{ref, change.Op{Added: from == nil, Removed: to == nil}}}
	}
	for _, op := range change.Diff(from, to, Schema(ref)) {
		if !isSpelling(op) {
			all = append(all, Difference{ref, op})
		}
	}
	return all
}

// containers are the fields that mean the same when empty as when absent. Others do not: see emptyDir, or a policy's podSelector.
var containers = []string{"annotations", "labels", "data", "metadata", "resources", "limits", "requests", "nodeSelector", "securityContext", "affinity"}

// isSpelling reports whether op is only between ways to say that there is nothing.
func isSpelling(op change.Op) bool {
	last := op.Path[len(op.Path)-1]
	isNothing := func(v any) bool {
		switch v := v.(type) {
		case []any:
			return len(v) == 0
		case object.Object:
			return slices.Contains(containers, last.Field) && !hasValue(v)
		}
		return v == nil
	}
	return !last.Item && isNothing(op.From) && isNothing(op.To)
}

func hasValue(o object.Object) bool {
	for _, v := range o {
		if inner, isMap := v.(object.Object); v != nil && (!isMap || hasValue(inner)) {
			return true
		}
	}
	return false
}
