package manifest

import (
	"maps"
	"slices"

	"github.com/kamend/kamend/kubeops/object"
)

// order names the keys of a map that come first and last. The rest are sorted.
type order struct{ first, last []string }

var (
	objectOrder   = order{[]string{"apiVersion", "kind", "metadata", "type", "spec", "data", "stringData"}, []string{"status"}}
	metadataOrder = order{[]string{"name", "namespace", "generateName", "labels", "annotations"}, []string{"managedFields"}}
	itemOrder     = order{first: []string{
		"name", "image", "command", "args", "apiVersion", "kind", "metadata", "namespace",
		"type", "key", "operator", "op", "host", "path", "pathType",
	}}
	fieldOrder = order{first: []string{"apiVersion", "kind", "metadata", "name", "namespace", "type"}}
)

// KeysOf returns the keys of m, which lies at path, as they are printed.
func KeysOf(m object.Object, path object.Path) []string {
	keys := slices.AppendSeq(make([]string, 0, len(m)), maps.Keys(m))
	slices.Sort(keys)
	o := orderAt(m, path)
	for _, name := range slices.Backward(o.first) {
		if i := slices.Index(keys, name); i > 0 {
			copy(keys[1:], keys[:i])
			keys[0] = name
		}
	}
	for _, name := range o.last {
		if i := slices.Index(keys, name); i >= 0 {
			keys = append(slices.Delete(keys, i, i+1), name)
		}
	}
	return keys
}

func orderAt(m object.Object, path object.Path) order {
	if len(path) == 0 {
		return objectOrder
	}
	last := path[len(path)-1]
	switch last.Field {
	case "metadata":
		return metadataOrder
	case "labels", "annotations", "matchLabels", "selector", "nodeSelector", "data", "stringData", "binaryData", "properties":
		// People chose these keys, so none of them is special.
		return order{}
	}
	switch {
	case m["metadata"] != nil && m["name"] == nil:
		return objectOrder
	case last.Item:
		return itemOrder
	}
	return fieldOrder
}
