package schema

import (
	"encoding/json"
	"reflect"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/kubernetes/scheme"
)

// builtIn holds the schema of each Go type that has been asked for.
var builtIn = struct {
	sync.Mutex
	known map[reflect.Type]*Schema
}{known: map[reflect.Type]*Schema{
	reflect.TypeFor[resource.Quantity]():  {Type: Quantity},
	reflect.TypeFor[intstr.IntOrString](): {Type: IntOrString},
	reflect.TypeFor[metav1.Time]():        {Type: String},
	reflect.TypeFor[metav1.MicroTime]():   {Type: String},
	reflect.TypeFor[[]byte]():             {Type: String},
}}

// BuiltIn returns the types of a built-in kind's fields, from client-go's Go
// types and with no server. It is nil for any other kind. Its list keys are those of
// a strategic merge, so a port has no protocol among them, and a server may have other fields.
func BuiltIn(gvk runtimeschema.GroupVersionKind) *Schema {
	t, ok := scheme.Scheme.AllKnownTypes()[gvk]
	if !ok {
		return nil
	}
	builtIn.Lock()
	defer builtIn.Unlock()
	return ofGoType(t)
}

// ofGoType returns nil for a type that can hold any JSON.
func ofGoType(t reflect.Type) *Schema {
	if t.Kind() == reflect.Pointer {
		return ofGoType(t.Elem())
	}
	s, known := builtIn.known[t]
	if known || t.Implements(reflect.TypeFor[json.Marshaler]()) {
		return s
	}
	s = &Schema{}
	builtIn.known[t] = s // before its fields, which may lead back to it
	switch t.Kind() {
	case reflect.String:
		s.Type = String
	case reflect.Bool:
		s.Type = Boolean
	case reflect.Int32, reflect.Int64:
		s.Type = Integer
	case reflect.Float64:
		s.Type = Number
	case reflect.Slice:
		s.Type, s.Items = Array, ofGoType(t.Elem())
	case reflect.Map:
		s.Type, s.Values = Object, ofGoType(t.Elem())
	case reflect.Struct:
		s.Type, s.Properties = Object, map[string]*Schema{}
		addGoFields(s, t)
	}
	return s
}

func addGoFields(s *Schema, t reflect.Type) {
	for f := range t.Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch key := f.Tag.Get("patchMergeKey"); {
		case f.Anonymous && name == "":
			addGoFields(s, f.Type)
		case key != "" && f.Type.Kind() == reflect.Slice:
			s.Properties[name] = &Schema{Type: Array, Items: ofGoType(f.Type.Elem()), ListKeys: []string{key}}
		default:
			s.Properties[name] = ofGoType(f.Type)
		}
	}
}
