package overlay

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/source"
)

// jsonPatches returns JSON patches that make ops. The first goes item by item, so the other items
// still follow the base. Each tests the items that it names by position, so it fails if a base moves them.
func (at site) jsonPatches(ops []change.Op) (patches [][]any) {
	s := source.Schema(at.ref)
	want := change.Set(ops).Apply(at.have, s, change.KeepMine)
	for _, version := range [][]change.PatchOp{itemByItem(at.have, want, change.Diff(at.have, want, s)), change.PortablePatch(at.have, want, s)} {
		var operations []any
		for _, op := range version {
			operation := object.Object{"op": op.Op, "path": op.Path}
			if op.Value != nil {
				operation["value"] = at.spelled(*op.Value)
			}
			operations = extended(operations, []any{operation})
		}
		patches = append(patches, operations)
	}
	return patches
}

// itemByItem spells a diff as a patch. Items are removed first, by their old positions, and all else
// has its new one. That is wrong where both happen at two depths, which the rendering then shows.
func itemByItem(have, want object.Object, diff []change.Op) (patch []change.PatchOp) {
	removesItem := func(op change.Op) bool { return op.Removed && op.Path[len(op.Path)-1].Item }
	tested := map[string]bool{}
	for _, op := range slices.Backward(diff) {
		if removesItem(op) {
			patch = slices.Concat(patch, itemTests(have, have, op.Path, map[string]bool{}), scalarTest(op), []change.PatchOp{{Op: "remove", Path: pointer(op.Path)}})
		}
	}
	for _, op := range slices.DeleteFunc(slices.Clone(diff), removesItem) {
		patch = slices.Concat(patch, itemTests(have, want, op.Path[:len(op.Path)-1], tested), scalarTest(op))
		edit := change.PatchOp{Op: "replace", Path: pointer(op.Path), Value: &op.To}
		switch {
		case appends(op, want, diff):
			edit.Op, edit.Path = "add", pointer(op.Path[:len(op.Path)-1])+"/-"
		case op.Added:
			edit.Op = "add"
		case op.Removed:
			edit.Op, edit.Value = "remove", nil
		}
		patch = append(patch, edit)
	}
	return patch
}

// appends reports whether op adds an item that only new ones follow.
func appends(op change.Op, want object.Object, diff []change.Op) bool {
	list, last := op.Path[:len(op.Path)-1], op.Path[len(op.Path)-1]
	content, _ := list.Get(want)
	items, _ := content.([]any)
	for i := last.Index; i < len(items); i++ {
		if !slices.ContainsFunc(diff, func(other change.Op) bool { return other.Added && pointer(other.Path) == pointer(list.Item(i)) }) {
			return false
		}
	}
	return op.Added && last.Item
}

// scalarTest tests the item that op changes or removes, if only its value tells it from the others.
func scalarTest(op change.Op) []change.PatchOp {
	if op.Added || !op.Path[len(op.Path)-1].Item || object.IsCollection(op.From) {
		return nil
	}
	return []change.PatchOp{{Op: "test", Path: pointer(op.Path), Value: &op.From}}
}

// itemTests tests each item on a path of o, by a field that tells it from the others and that it had before too.
func itemTests(before, o object.Object, p object.Path, tested map[string]bool) (tests []change.PatchOp) {
	for end, step := range p {
		content, _ := p[:end+1].Get(o)
		item, isMap := content.(object.Object)
		if !step.Item || !isMap || tested[pointer(p[:end+1])] {
			continue
		}
		tested[pointer(p[:end+1])] = true
		list, _ := p[:end].Get(before)
		items, _ := list.([]any)
		for _, field := range append([]string{"name"}, slices.Sorted(maps.Keys(item))...) {
			if value, isText := item[field].(string); isText && countWith(items, field, value) == 1 {
				tests = append(tests, change.PatchOp{Op: "test", Path: pointer(p[:end+1].Field(field)), Value: new(any(value))})
				break
			}
		}
	}
	return tests
}

func countWith(items []any, field, value string) (n int) {
	for _, item := range items {
		if fields, _ := item.(object.Object); object.String(fields, field) == value {
			n++
		}
	}
	return n
}

var (
	escapePointer   = strings.NewReplacer("~", "~0", "/", "~1")
	unescapePointer = strings.NewReplacer("~1", "/", "~0", "~")
)

func pointer(p object.Path) (spelled string) {
	for _, step := range p {
		if step.Item {
			spelled += "/" + strconv.Itoa(step.Index)
		} else {
			spelled += "/" + escapePointer.Replace(step.Field)
		}
	}
	return spelled
}

// extended returns a JSON patch with more operations, less the tests that it has already.
func extended(operations, more []any) []any {
	return slices.Concat(operations, slices.DeleteFunc(slices.Clone(more), func(item any) bool {
		operation, _ := item.(object.Object)
		return operation["op"] == "test" && slices.ContainsFunc(operations, func(old any) bool { return object.Equal(old, item) })
	}))
}

// jsonPatchEdits returns versions of a JSON patch with op made in one of its values. A pointer has
// positions as they were when it was applied, so only its fields are held against op's path.
func jsonPatchEdits(operations []any, op change.Op) (versions [][]any) {
	for i, item := range slices.Backward(operations) {
		operation, _ := item.(object.Object)
		inner, reaches := below(object.String(operation, "path"), op.Path)
		if _, hasValue := operation["value"]; !reaches || !hasValue || operation["op"] == "test" {
			continue
		}
		p := slices.Concat(object.Fields("value"), inner)
		if value, has := p.Get(operation); has == op.Added || has && !object.Equal(value, op.From) {
			continue
		}
		edited := slices.Clone(operations)
		if edited[i] = replaced(operation, p, op.To); op.Removed && len(inner) == 0 {
			edited = slices.Delete(edited, i, i+1)
		}
		versions = append(versions, edited)
	}
	return versions
}

// below returns the part of p that lies below a JSON pointer.
func below(pointer string, p object.Path) (object.Path, bool) {
	segments := strings.Split(pointer, "/")[1:]
	for i, segment := range segments {
		if i >= len(p) || !p[i].Item && p[i].Field != unescapePointer.Replace(segment) {
			return nil, false
		}
	}
	return p[len(segments):], true
}
