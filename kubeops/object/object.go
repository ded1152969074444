// Package object holds the vocabulary that the rest of kubeops shares: an
// object's content, its identity, and paths into it.
package object

import (
	"maps"
	"math"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Object is a Kubernetes object as decoded JSON. Its values are nil, bool,
// int64, float64, string, []any and map[string]any.
//
// Functions in kubeops never change an Object that they are given unless they
// say so, and their results may share parts with their arguments.
type Object = map[string]any

// LastApplied is the annotation in which kubectl keeps the applied manifest.
const LastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// Ref names an object.
type Ref struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
}

// RefOf returns the identity that o spells.
func RefOf(o Object) Ref {
	return Ref{
		APIVersion: String(o, "apiVersion"),
		Kind:       String(o, "kind"),
		Namespace:  String(o, "metadata", "namespace"),
		Name:       String(o, "metadata", "name"),
	}
}

// GVK returns the group, version and kind of r.
func (r Ref) GVK() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(r.APIVersion, r.Kind)
}

// Type returns the kind with its group, such as "Deployment.apps" or "Pod".
func (r Ref) Type() string { return r.GVK().GroupKind().String() }

// Same reports whether r and other name one object, in whichever API version.
func (r Ref) Same(other Ref) bool {
	return r.Name == other.Name && r.Namespace == other.Namespace && r.Type() == other.Type()
}

// String spells r as a command line takes it: "deployment/web".
func (r Ref) String() string { return strings.ToLower(r.Kind) + "/" + r.Name }

// Int returns the integer under keys, or 0.
func Int(o Object, keys ...string) int {
	n, _ := At(o, keys...).(int64)
	return int(n)
}

// At returns the value under a chain of map keys, or nil.
func At(o Object, keys ...string) any {
	var v any = o
	for _, k := range keys {
		m, ok := v.(Object)
		if !ok {
			return nil
		}
		v = m[k]
	}
	return v
}

// String returns the string under keys, or "".
func String(o Object, keys ...string) string {
	s, _ := At(o, keys...).(string)
	return s
}

// Map returns the map under keys, or nil.
func Map(o Object, keys ...string) Object {
	m, _ := At(o, keys...).(Object)
	return m
}

// List returns the list under keys, or nil.
func List(o Object, keys ...string) []any {
	l, _ := At(o, keys...).([]any)
	return l
}

// Maps returns the items of the list under keys that are maps.
func Maps(o Object, keys ...string) (all []Object) {
	for _, item := range List(o, keys...) {
		if m, ok := item.(Object); ok {
			all = append(all, m)
		}
	}
	return all
}

// Keys returns those of all the maps, sorted and each once.
func Keys(all ...Object) (keys []string) {
	for _, o := range all {
		keys = slices.AppendSeq(keys, maps.Keys(o))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// With returns o with v under keys. Only the maps on the way are copied.
func With(o Object, v any, keys ...string) Object {
	out := make(Object, len(o)+1)
	maps.Copy(out, o)
	if len(keys) > 1 {
		v = With(Map(o, keys[0]), v, keys[1:]...)
	}
	out[keys[0]] = v
	return out
}

// Without returns o less the value under keys, and less any map that this
// leaves empty. Only the maps on the way are copied.
func Without(o Object, keys ...string) Object {
	if _, ok := Fields(keys...).Get(o); !ok {
		return o
	}
	out := maps.Clone(o)
	delete(out, keys[0])
	if len(keys) > 1 {
		if rest := Without(Map(o, keys[0]), keys[1:]...); len(rest) > 0 {
			out[keys[0]] = rest
		}
	}
	return out
}

// Copy returns a deep copy of o.
func Copy(o Object) Object {
	if o == nil {
		return nil
	}
	return runtime.DeepCopyJSON(o)
}

// Typed returns content as its Go type, less any managedFields. From a field that does not fit, the rest may stay zero.
func Typed[T any](o Object) *T {
	var typed T
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(Without(o, "metadata", "managedFields"), &typed)
	return &typed
}

// Equal reports whether two values are the same JSON, in which 1 equals 1.0.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case Object:
		b, ok := b.(Object)
		return ok && maps.EqualFunc(a, b, Equal)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, Equal)
	case int64:
		if f, ok := b.(float64); ok {
			return isInt(f, a)
		}
	case float64:
		if i, ok := b.(int64); ok {
			return isInt(a, i)
		}
	}
	return a == b
}

func isInt(f float64, i int64) bool {
	return f == math.Trunc(f) && f >= math.MinInt64 && f < math.MaxInt64 && int64(f) == i
}

// IsEmpty reports whether v is null, zero, false, "", [] or {}: the values
// that a built-in kind may store as absent.
func IsEmpty(v any) bool {
	switch v := v.(type) {
	case Object:
		return len(v) == 0
	case []any:
		return len(v) == 0
	}
	return v == nil || v == false || v == "" || Equal(v, int64(0))
}

// IsBlank reports whether v is empty, or a map of nothing but blank values.
func IsBlank(v any) bool {
	m, _ := v.(Object)
	for _, inner := range m {
		if !IsBlank(inner) {
			return false
		}
	}
	return m != nil || IsEmpty(v)
}

// IsCollection reports whether v is a map or a list.
func IsCollection(v any) bool {
	switch v.(type) {
	case Object, []any:
		return true
	}
	return false
}
