package overlay

import (
	"path/filepath"
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/source"
)

// newPatches yields a new patch that makes ops. A strategic merge reads best, but it moves the items
// that it names to the front of their lists, and replaces a custom resource's lists whole.
func (at site) newPatches(ops []change.Op) edits {
	merge := object.Object{}
	for _, op := range ops {
		op.To = at.spelled(op.To)
		merge = withOp(merge, op, at.want)
	}
	if slices.ContainsFunc(ops, copiesList) {
		return chain(at.newJSONPatches(ops), at.newMergePatches(merge))
	}
	return chain(at.newMergePatches(merge), at.newJSONPatches(ops))
}

func (at site) newMergePatches(merge object.Object) edits {
	return at.eachNewPatch(func(l *layer, name object.Ref, file string) (any, object.Path, any) {
		content := object.With(object.With(merge, at.ref.APIVersion, "apiVersion"), at.ref.Kind, "kind")
		content = object.With(content, name.Name, "metadata", "name")
		if name.Namespace != "" {
			content = object.With(content, name.Namespace, "metadata", "namespace")
		}
		if l.content["patchesStrategicMerge"] != nil && l.content["patches"] == nil {
			return content, object.Fields("patchesStrategicMerge"), file
		}
		return content, object.Fields("patches"), object.Object{"path": file}
	})
}

// newJSONPatches makes a new one only if the object has none that can take the operations.
func (at site) newJSONPatches(ops []change.Op) edits {
	var all []edits
	for _, operations := range at.jsonPatches(ops) {
		all = append(all, at.jsonPatchesToExtend(operations), at.eachNewPatch(func(_ *layer, name object.Ref, file string) (any, object.Path, any) {
			target := object.Object{"kind": at.ref.Kind, "name": name.Name}
			if name.Namespace != "" {
				target["namespace"] = name.Namespace
			}
			return operations, object.Fields("patches"), object.Object{"path": file, "target": target}
		}))
	}
	return chain(all...)
}

// eachNewPatch tries a patch in each own layer, the lowest first, and under each name that the object may have there.
func (at site) eachNewPatch(spell func(l *layer, name object.Ref, file string) (content any, list object.Path, entry any)) edits {
	return func(yield func(source.Files, error) bool) {
		for _, l := range slices.Backward(at.own) {
			if l.isComponent() {
				continue
			}
			for _, name := range at.namesIn(l) {
				path := at.files.NewName(l.dir, name, "-patch")
				content, list, entry := spell(l, name, filepath.Base(path))
				files, err := at.files.Create(path, content, l.file)
				if err == nil {
					files, err = l.adding(files, list, entry)
				}
				if !yield(files, err) {
					return
				}
			}
		}
	}
}

// namesIn returns those by which a layer's patch may find the object: the one that it was
// given at first, and for one from a remote base, the one that it has before this layer.
func (at site) namesIn(l *layer) (names []object.Ref) {
	add := func(name, namespace string) {
		if ref := (object.Ref{Kind: at.ref.Kind, Namespace: namespace, Name: name}); !slices.Contains(names, ref) {
			names = append(names, ref)
		}
	}
	for _, e := range at.originals(at.ref) {
		add(object.RefOf(e.Object).Name, object.RefOf(e.Object).Namespace)
	}
	add(l.bareName(at.ref.Name), "")
	if len(names) > 1 || slices.ContainsFunc(l.closure(), func(l *layer) bool { return l.opaque }) {
		add(l.bareName(at.ref.Name), at.ref.Namespace)
	}
	return names
}
