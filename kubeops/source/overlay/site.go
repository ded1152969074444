package overlay

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/source"
)

// site is where in an overlay one object may be changed.
type site struct {
	files source.Files
	ref   object.Ref
	// have is as it is rendered now. Want has generated names as the overlay's files spell them.
	have, want object.Object
	top        *layer
	// own are the layers that may be edited and that lead to the object, the upper ones first.
	own []*layer
}

func (s *search) site(w source.Want) site {
	loaded := newLayers(s.files)
	at := site{files: s.files, ref: w.Ref(), have: s.current(w.Ref()), top: loaded.load(s.overlay.Dir)}
	for _, dir := range s.overlay.own {
		l := loaded.load(dir)
		leads := func(l *layer) bool { return l.opaque || len(l.originals(s.files, at.ref)) > 0 }
		if l == at.top || l.isComponent() || slices.ContainsFunc(l.closure(), leads) {
			at.own = append(at.own, l)
		}
	}
	if w.Want != nil {
		at.want = at.spelled(w.Want).(object.Object)
	}
	return at
}

// spelled returns a value with each generated name as its generator has it, for kustomize to add the rest.
func (at site) spelled(v any) any {
	return object.MapText(v, func(s string) string {
		if !isGenerated(s) {
			return s
		}
		var names []string
		for kind := range generatorFields {
			for _, e := range at.originals(object.Ref{Kind: kind, Name: s}) {
				names = append(names, object.RefOf(e.Object).Name)
			}
		}
		slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
		return append(names, s)[0]
	})
}

// originals returns what may come out as ref, in any layer, the longest names first.
func (at site) originals(ref object.Ref) (found []source.Entry) {
	for _, l := range at.top.closure() {
		found = append(found, l.originals(at.files, ref)...)
	}
	slices.SortStableFunc(found, func(a, b source.Entry) int {
		return cmp.Compare(len(object.RefOf(b.Object).Name), len(object.RefOf(a.Object).Name))
	})
	return found
}

// whereSet yields the edits of what the overlay already has, in the order in which those get the last word.
func (at site) whereSet(op change.Op) edits {
	op.To = at.spelled(op.To)
	var all []edits
	for _, l := range at.own {
		all = append(all, at.images(l, op), at.replicas(l, op), at.pairs(l, op), at.patchesThatSet(l, op), at.generators(l, op), at.resources(l, op))
	}
	for _, l := range slices.Backward(at.own) {
		all = append(all, at.patchesToExtend(l, op))
	}
	return chain(all...)
}

// resources edits the object in a file of the layer's own.
func (at site) resources(l *layer, op change.Op) edits {
	return func(yield func(source.Files, error) bool) {
		for _, e := range at.ownEntries(l) {
			edited := change.Set{op}.Apply(e.Object, source.Schema(at.ref), change.KeepTheirs)
			if !object.Equal(edited, e.Object) && !yield(at.files.Replace(e, edited)) {
				return
			}
		}
	}
}

func (at site) ownEntries(l *layer) []source.Entry {
	return slices.DeleteFunc(l.originals(at.files, at.ref), func(e source.Entry) bool { return e.Path == "" || !source.Within(l.dir, e.Path) })
}

// creations adds the object as a new resource, less what the overlay adds to each.
func (at site) creations() edits {
	return func(yield func(source.Files, error) bool) {
		l := at.top
		o := object.With(at.want, l.bareName(at.ref.Name), "metadata", "name")
		if l.content["namespace"] != nil {
			o = object.Without(o, "metadata", "namespace")
		}
		path := at.files.NewName(l.dir, object.RefOf(o), "")
		files, err := at.files.Create(path, o, l.file)
		if err == nil {
			files, err = l.adding(files, object.Fields("resources"), filepath.Base(path))
		}
		yield(files, err)
	}
}

// bareName returns a name less the layer's prefix and suffix.
func (l *layer) bareName(name string) string {
	name = strings.TrimPrefix(WithoutMark(name), object.String(l.content, "namePrefix"))
	return strings.TrimSuffix(name, object.String(l.content, "nameSuffix"))
}

// deletions takes the object out of the layer's own files, or else patches it away.
func (at site) deletions() edits {
	ofOwnFiles := func(yield func(source.Files, error) bool) {
		for _, l := range at.own {
			for _, e := range at.ownEntries(l) {
				if !yield(at.without(l, e)) {
					return
				}
			}
		}
	}
	return chain(ofOwnFiles, at.newMergePatches(object.Object{"$patch": "delete"}))
}

func (at site) without(l *layer, e source.Entry) (source.Files, error) {
	files, err := at.files.Replace(e, nil)
	if _, gone := files.Read(e.Path); err != nil || gone == nil {
		return files, err
	}
	rest := slices.DeleteFunc(slices.Clone(object.List(l.content, "resources")), func(item any) bool {
		name, _ := item.(string)
		return source.Resolve(filepath.Join(l.dir, name)) == e.Path
	})
	return l.with(files, object.Fields("resources"), rest)
}
