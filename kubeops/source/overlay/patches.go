package overlay

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/source"
	"github.com/kamend/kamend/kubeops/source/splice"
)

// patch is one that a layer has, in a file or inline.
type patch struct {
	// content is a map for a strategic merge, and a list for a JSON patch.
	content any
	// named is what the patch or its target says of its object.
	named object.Ref
	// rewrite returns the files with other content in its place.
	rewrite func(content any, s *schema.Schema) (source.Files, error)
}

// patches returns those of a layer that may be for the object, the last applied first.
func (at site) patches(l *layer) (all []patch) {
	for _, field := range []string{"patchesStrategicMerge", "patches", "patchesJson6902"} {
		for i, item := range object.List(l.content, field) {
			all = append(all, at.patchesOf(l, object.Fields(field).Item(i), item)...)
		}
	}
	slices.Reverse(all)
	return slices.DeleteFunc(all, func(p patch) bool { return p.named.Kind != "" && p.named.Kind != at.ref.Kind })
}

func (at site) patchesOf(l *layer, where object.Path, item any) (all []patch) {
	entry, _ := item.(object.Object)
	file, inline := object.String(entry, "path"), object.String(entry, "patch")
	if text, isText := item.(string); isText && strings.Contains(text, "\n") {
		inline = text
	} else if isText {
		file = text
	} else {
		where = where.Field("patch")
	}
	path, name := filepath.Join(l.dir, file), at.files.Name(l.file)
	documents, _ := splice.Read(name, []byte(inline)) // the overlay has been rendered, so its patches parse
	if file != "" {
		documents, _ = at.files.Documents(path)
	}
	for i, d := range documents {
		content, _ := d.Content.(object.Object)
		p := patch{content: d.Content, named: object.RefOf(content)}
		if target := object.Map(entry, "target"); target != nil {
			p.named = object.Ref{Kind: object.String(target, "kind"), Name: object.String(target, "name")}
		}
		p.rewrite = func(content any, s *schema.Schema) (source.Files, error) {
			if file != "" {
				return at.files.Rewrite(path, i, content, s)
			}
			edited, err := splice.Rewrite(name, []byte(inline), i, content, s)
			if err != nil {
				return at.files, err
			}
			return l.with(at.files, where, string(edited))
		}
		all = append(all, p)
	}
	return all
}

// patchesThatSet edits the patches that have the value.
func (at site) patchesThatSet(l *layer, op change.Op) edits {
	return func(yield func(source.Files, error) bool) {
		s := source.Schema(at.ref)
		for _, p := range at.patches(l) {
			switch content := p.content.(type) {
			case object.Object:
				if !object.Has(content, op.Path) {
					continue
				}
				// What the patch has added goes with its lines.
				if op.Removed && !yield(p.rewrite(object.Remove(content, op.Path), s)) {
					return
				}
				if !yield(p.rewrite(withOp(content, op, at.want), s)) {
					return
				}
			case []any:
				for _, edited := range jsonPatchEdits(content, op) {
					if !yield(p.rewrite(edited, nil)) {
						return
					}
				}
			}
		}
	}
}

// patchesToExtend adds the change to a strategic merge that names the object.
func (at site) patchesToExtend(l *layer, op change.Op) edits {
	return func(yield func(source.Files, error) bool) {
		for _, p := range at.patches(l) {
			content, isMerge := p.content.(object.Object)
			if !isMerge || p.named.Name == "" || !mayBecome(p.named, at.ref) || object.Has(content, op.Path) || copiesList(op) {
				continue
			}
			if !yield(p.rewrite(withOp(content, op, at.want), source.Schema(at.ref))) {
				return
			}
		}
	}
}

// jsonPatchesToExtend adds operations to a JSON patch that names the object.
func (at site) jsonPatchesToExtend(operations []any) edits {
	return func(yield func(source.Files, error) bool) {
		for _, l := range slices.Backward(at.own) {
			for _, p := range at.patches(l) {
				content, isJSON := p.content.([]any)
				if isJSON && p.named.Name != "" && mayBecome(p.named, at.ref) && !yield(p.rewrite(extended(content, operations), nil)) {
					return
				}
			}
		}
	}
}

// copiesList reports whether a strategic merge would have to repeat a whole list of maps to make op.
func copiesList(op change.Op) bool {
	items, _ := op.From.([]any)
	return !op.Removed && slices.ContainsFunc(items, func(item any) bool {
		_, isMap := item.(object.Object)
		return isMap
	})
}

// withOp returns a strategic merge that also makes op, which is one of change.Between. Want is the whole object.
func withOp(patch object.Object, op change.Op, want object.Object) object.Object {
	for end, step := range op.Path {
		p, isLast := op.Path[:end+1], end == len(op.Path)-1
		if !step.Item {
			continue
		}
		list, _ := op.Path[:end].Get(patch)
		items, _ := list.([]any)
		position := step.Find(items)
		item := stub(p, op, want)
		switch {
		case isLast && op.Removed:
			item["$patch"] = "delete"
		case isLast:
			item, _ = op.To.(object.Object)
		case position >= 0:
			continue
		}
		items = slices.Clone(items)
		if position < 0 {
			position, items = len(items), append(items, nil)
		}
		items[position] = item
		if patch = object.Put(patch, op.Path[:end], items); isLast {
			return patch
		}
	}
	return object.Put(patch, op.Path, op.To) // a null removes
}

// stub returns the least of the list item at p by which kustomize finds it.
func stub(p object.Path, op change.Op, want object.Object) object.Object {
	content, _ := p.Get(want)
	if op.Removed && len(p) == len(op.Path) {
		content = op.From
	}
	whole, _ := content.(object.Object)
	item := object.Object{}
	for _, key := range append(slices.Clip(p[len(p)-1].Keys), object.Key{Name: "protocol"}) {
		if value, has := whole[key.Name]; has {
			item[key.Name] = value
		}
	}
	return item
}
