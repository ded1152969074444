package rules

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kamend/kamend/kubeops/object"
)

var (
	quantityType  = reflect.TypeFor[resource.Quantity]()
	marshalerType = reflect.TypeFor[json.Marshaler]()
)

// canonical returns o in a form in which two objects are equal if the server
// holds them so: defaults filled in, quantities and times by value, and no
// zero value that a Go type stores as absent. Unlike a conversion to that
// type, it cannot fail, and it keeps the paths that the user sees.
func canonical(o object.Object, ref object.Ref) object.Object {
	if typed, err := scheme.Scheme.New(ref.GVK()); err == nil {
		return asMap(canonicalValue(o, reflect.TypeOf(typed)))
	}
	return object.With(o, canonicalValue(o["metadata"], reflect.TypeFor[metav1.ObjectMeta]()), "metadata")
}

func canonicalValue(v any, t reflect.Type) any {
	if t.Kind() == reflect.Pointer {
		if v == nil {
			return nil
		}
		t = t.Elem()
	}
	m, isMap := v.(object.Object)
	list, isList := v.([]any)
	switch {
	case t == quantityType:
		if q, ok := object.Quantity(v); ok {
			return resource.NewDecimalQuantity(*q.AsDec(), resource.DecimalSI).String()
		}
	case t == reflect.TypeFor[metav1.Time]() || t == reflect.TypeFor[metav1.MicroTime]():
		if at, err := time.Parse(time.RFC3339, fmt.Sprint(v)); err == nil {
			return at.UTC().Format(time.RFC3339Nano)
		}
	case t.Implements(marshalerType):
	case t.Kind() == reflect.Struct && (isMap || v == nil):
		out := object.Object{}
		canonicalFields(out, m, t)
		return out
	case t.Kind() == reflect.Map && isMap:
		out := make(object.Object, len(m))
		for key, value := range m {
			out[key] = canonicalValue(value, t.Elem())
		}
		return out
	case t.Kind() == reflect.Slice && isList:
		out := make([]any, len(list))
		for i, item := range list {
			out[i] = canonicalValue(item, t.Elem())
		}
		return out
	}
	return v
}

func canonicalFields(out, in object.Object, t reflect.Type) {
	for f := range t.Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch {
		case f.Type == reflect.TypeFor[metav1.TypeMeta]():
			// The server keeps none below the root.
		case f.Anonymous && name == "":
			canonicalFields(out, in, f.Type)
		default:
			if v := canonicalValue(in[name], f.Type); !storedAsAbsent(v, f.Type) {
				out[name] = v
			}
		}
	}
	fillDefaults(out, t.Name())
}

func storedAsAbsent(v any, t reflect.Type) bool {
	switch {
	case t == quantityType:
		return v == nil || v == "0"
	case t.Kind() == reflect.Pointer, t.Kind() == reflect.Struct:
		return v == nil
	}
	return object.IsEmpty(v)
}
