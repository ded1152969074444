package secret

import (
	"maps"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/object"
)

// Masked stands for a value that is not shown.
const Masked = "(hidden)"

// MaskedNew stands for a value that differs from the one before it.
const MaskedNew = "(hidden, changed)"

// The fields that hold no value. Any other may be one that is misspelled or misindented.
var (
	publicFields   = []string{"apiVersion", "kind", "metadata", "type", "immutable"}
	publicMetadata = append([]string{
		"name", "generateName", "namespace", "labels", "annotations", "ownerReferences", "finalizers", "managedFields",
	}, object.ServerMetadata...)
)

// Mask hides a Secret's values, wherever in it they are. That includes an
// annotation that repeats one, or one of another version's.
func Mask(o object.Object, versions ...object.Object) object.Object { return mask(o, o, versions) }

// MaskChanged is Mask, but a value that differs from before's still looks different.
func MaskChanged(before, o object.Object) object.Object {
	return mask(before, o, []object.Object{before})
}

// HasMask reports whether v is, or holds, what stands for a hidden value.
func HasMask(v any) bool {
	switch v := v.(type) {
	case object.Object:
		return slices.ContainsFunc(slices.Collect(maps.Values(v)), HasMask)
	case []any:
		return slices.ContainsFunc(v, HasMask)
	}
	return v == Masked || v == MaskedNew
}

func mask(before, o object.Object, versions []object.Object) object.Object {
	if !Is(o) {
		return o
	}
	out := object.Copy(o)
	for _, path := range slices.Concat(valuePaths(o), repeatingAnnotations(o, append(versions, o))) {
		value, _ := path.Get(o)
		shown := Masked
		if old, ok := path.Get(before); ok && !object.Equal(old, value) {
			shown = MaskedNew
		}
		parent, _ := path[:len(path)-1].Get(out)
		parent.(object.Object)[path[len(path)-1].Field] = shown
	}
	return out
}

// valuePaths lists the places in a Secret that hold a value, or may.
func valuePaths(o object.Object) (paths []object.Path) {
	for field, v := range o {
		values, isMap := v.(object.Object)
		switch {
		case field == Data && isMap, field == StringData && isMap:
			for key := range values {
				paths = append(paths, object.Fields(field, key))
			}
		case v == nil, field == "metadata" && isMap:
		case !slices.Contains(publicFields, field) || object.IsCollection(v):
			paths = append(paths, object.Fields(field))
		}
	}
	for field := range object.Map(o, "metadata") {
		if !slices.Contains(publicMetadata, field) {
			paths = append(paths, object.Fields("metadata", field))
		}
	}
	for _, field := range []string{"labels", "annotations"} {
		entries := object.Map(o, "metadata", field)
		// An empty stringData here was indented too far, and its keys with it.
		strayed := entries[StringData] == "" || entries[Data] == ""
		for key, v := range entries {
			if strayed || object.IsCollection(v) {
				paths = append(paths, object.Fields("metadata", field, key))
			}
		}
	}
	return paths
}

// repeatingAnnotations lists the annotations of o that hold a copy of a manifest,
// as kubectl's and other tools' do, or a value of one of the versions.
func repeatingAnnotations(o object.Object, versions []object.Object) (paths []object.Path) {
	annotations := object.Map(o, "metadata", "annotations")
	if len(annotations) == 0 {
		return nil
	}
	// A value that is also the name or a label is on show anyway, such as the user "postgres".
	ref, labels := object.RefOf(o), slices.Collect(maps.Values(object.Map(o, "metadata", "labels")))
	values := slices.DeleteFunc(valuesOf(versions), func(v string) bool {
		return v == ref.Name || v == ref.Namespace || slices.Contains(labels, any(v))
	})
	for key, v := range annotations {
		s, _ := v.(string)
		isManifest := key == object.LastApplied || strings.Contains(s, `"data":`) || strings.Contains(s, `"stringData":`)
		if isManifest || slices.ContainsFunc(values, func(value string) bool { return strings.Contains(s, strings.TrimSpace(value)) }) {
			paths = append(paths, object.Fields("metadata", "annotations", key))
		}
	}
	return paths
}
