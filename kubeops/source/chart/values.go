package chart

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/util/json"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
)

// readValues reads a values file as Helm does. Its error quotes nothing of it.
func readValues(name string, data []byte) (object.Object, error) {
	all := object.Object{}
	for documents := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(data))); ; {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return all, nil
		}
		var values object.Object
		if err == nil {
			values, err = decode(document, yaml.YAMLToJSON)
		}
		if err == nil {
			all = merge(all, values)
			continue
		}
		if fault := manifest.SyntaxFault(data); fault != nil {
			fault.File = name
			return nil, fault
		}
		return nil, fmt.Errorf("%s is not a map of values", name)
	}
}

func decode(document []byte, toJSON func([]byte) ([]byte, error)) (o object.Object, err error) {
	data, err := toJSON(document)
	if err == nil {
		err = json.Unmarshal(data, &o)
	}
	return o, err
}

// merge lays one set of values over another. Maps merge, and all else is replaced.
func merge(under, over object.Object) object.Object {
	merged := object.Object{}
	maps.Copy(merged, under)
	for key, v := range over {
		below, wasMap := merged[key].(object.Object)
		if above, isMap := v.(object.Object); isMap && wasMap {
			v = merge(below, above)
		}
		merged[key] = v
	}
	return merged
}

// set returns o with v at p, and makes the maps and lists on the way.
func set(o object.Object, p object.Path, v any) object.Object {
	result, _ := setIn(o, p, v).(object.Object)
	return result
}

func setIn(root any, p object.Path, v any) any {
	if len(p) == 0 {
		return v
	}
	if !p[0].Item {
		old, _ := root.(object.Object)
		fields := object.Object{}
		maps.Copy(fields, old)
		fields[p[0].Field] = setIn(old[p[0].Field], p[1:], v)
		return fields
	}
	list, _ := root.([]any)
	i := p[0].Index
	if len(p[0].Keys) > 0 {
		i = p[0].Find(list)
	}
	list = slices.Concat(list, make([]any, max(0, i+1-len(list))))
	list[i] = setIn(list[i], p[1:], v)
	return list
}

// get returns the value at p, or nil.
func get(root any, p object.Path) any {
	v, _ := p.Get(root)
	return v
}

// edit is a new value under a chain of keys. Nil removes the old one.
type edit struct {
	path  object.Path
	value any
}

// editsBetween goes into maps, but not into lists, which Helm replaces whole.
func editsBetween(from, to object.Object, under object.Path) (edits []edit) {
	for _, key := range object.Keys(from, to) {
		before, _ := from[key].(object.Object)
		after, isMap := to[key].(object.Object)
		switch {
		case object.Equal(from[key], to[key]):
		case isMap && len(before)+len(after) > 0:
			edits = append(edits, editsBetween(before, after, under.Field(key))...)
		default:
			edits = append(edits, edit{under.Field(key), to[key]})
		}
	}
	return edits
}

// walk visits v and all that it holds, each parent before its children.
func walk(v any, at object.Path, visit func(object.Path, any)) {
	walkKeyed(v, at, func(any) []object.Key { return nil }, visit)
}

// walkKeyed is walk, with the keys of each list item in its step.
func walkKeyed(v any, at object.Path, keysOf func(item any) []object.Key, visit func(object.Path, any)) {
	visit(at, v)
	switch v := v.(type) {
	case object.Object:
		for _, key := range object.Keys(v) {
			walkKeyed(v[key], at.Field(key), keysOf, visit)
		}
	case []any:
		for i, item := range v {
			walkKeyed(item, at.Item(i, keysOf(item)...), keysOf, visit)
		}
	}
}

// spell returns a scalar as text, and "" for anything else.
func spell(v any) string {
	switch v := v.(type) {
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case string, bool, int64:
		return fmt.Sprint(v)
	}
	return ""
}

// mapsIn returns the items of a list that are maps, and nil in the place of any other.
func mapsIn(o object.Object, keys ...string) (all []object.Object) {
	for _, item := range object.List(o, keys...) {
		all = append(all, asA[object.Object](item))
	}
	return all
}

// asA returns v if it is a T, or else an empty one.
func asA[T any](v any) T {
	t, _ := v.(T)
	return t
}
