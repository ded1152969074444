// Package spelling knows how the API server spells what it is sent. It reads a
// built-in kind into Go types, which cannot tell an empty list, string or zero
// from no value unless the field is a pointer, and which rewrite base64 and
// times. The same types are used here, so no field needs to be listed.
package spelling

import (
	"encoding/json"
	"maps"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kamend/kamend/kubeops/object"
)

// Known reports whether AsStored knows all of a kind, and not only its metadata.
func Known(ref object.Ref) bool { return scheme.Scheme.Recognizes(ref.GVK()) }

// AsStored returns o as the server reads it, before any default is filled in:
//
//	rules: []            is left out
//	paused: false        is left out
//	replicas: 0          stays, since that field is a pointer
//	key: "YW\nJj\n"      becomes "YWJj"
//	cpu: 0.0005          becomes 1m
//
// A value that the types do not know or cannot read stays as it is.
func AsStored(o object.Object) object.Object {
	read := func(o object.Object) object.Object {
		var typed any = &metav1.PartialObjectMetadata{}
		if known, err := scheme.Scheme.New(object.RefOf(o).GVK()); err == nil {
			typed = known
		} else {
			o = object.Object{"metadata": o["metadata"]}
		}
		return throughType(o, typed)
	}
	typed := read(o)
	if typed == nil {
		return o
	}
	bare := typed
	if trimmed, found := withoutEmpty(o); found {
		bare = read(trimmed.(object.Object))
	}
	if !Known(object.RefOf(o)) {
		return object.With(o, respell(o["metadata"], typed["metadata"], bare["metadata"]), "metadata")
	}
	return respell(o, typed, bare).(object.Object)
}

// Whole returns o with the fields that the server always writes out, such as
// resources: {}. It is nil if the types do not know o or cannot read it.
func Whole(o object.Object) object.Object {
	typed, err := scheme.Scheme.New(object.RefOf(o).GVK())
	if err != nil {
		return nil
	}
	return throughType(o, typed)
}

// throughType returns nil if o does not fit the type.
func throughType(o object.Object, typed any) (out object.Object) {
	data, _ := json.Marshal(o) // content is JSON by construction
	if utiljson.Unmarshal(data, typed) != nil {
		return nil
	}
	settle(typed)
	data, err := json.Marshal(typed)
	if err != nil || utiljson.Unmarshal(data, &out) != nil {
		return nil
	}
	return out
}

// settle does to typed what the server's defaulting does to values that were given.
func settle(typed any) {
	switch typed := typed.(type) {
	case *corev1.Service:
		for i, port := range typed.Spec.Ports {
			if port.TargetPort == intstr.FromString("") {
				typed.Spec.Ports[i].TargetPort = intstr.IntOrString{}
			}
		}
	case *nodev1.RuntimeClass: // it has no defaulting, and keeps 500u
	default:
		roundResources(reflect.ValueOf(typed))
	}
}

// roundResources rounds each amount in a list of resources up to a thousandth.
func roundResources(v reflect.Value) {
	switch {
	case !v.IsValid() || !v.CanInterface():
	case v.Type() == reflect.TypeFor[corev1.ResourceList]():
		amounts := v.Interface().(corev1.ResourceList)
		for name, amount := range amounts {
			amount.RoundUp(resource.Milli)
			amounts[name] = amount
		}
	case v.Kind() == reflect.Pointer:
		roundResources(v.Elem())
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			roundResources(v.Field(i))
		}
	case v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Struct:
		for i := range v.Len() {
			roundResources(v.Index(i))
		}
	}
}

// withoutEmpty returns v less its empty fields, and whether it had any.
func withoutEmpty(v any) (_ any, found bool) {
	switch v := v.(type) {
	case object.Object:
		out := make(object.Object, len(v))
		for k, inner := range v {
			trimmed, within := withoutEmpty(inner)
			found = found || within || object.IsEmpty(inner)
			if !object.IsEmpty(inner) {
				out[k] = trimmed
			}
		}
		return out, found
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			trimmed, within := withoutEmpty(item)
			out[i], found = trimmed, found || within
		}
		return out, found
	}
	return v, false
}

// respell takes v, what the types made of it, and what they made of it without
// its empty fields. An empty field means nothing if those two agree.
func respell(v, typed, bare any) any {
	switch v := v.(type) {
	case object.Object:
		typedFields, _ := typed.(object.Object)
		bareFields, _ := bare.(object.Object)
		out := maps.Clone(v)
		for k, inner := range v {
			out[k] = respell(inner, typedFields[k], bareFields[k])
			if object.IsEmpty(inner) && meansNothing(typedFields[k], bareFields[k]) {
				delete(out, k)
			}
		}
		return withAliases(out)
	case []any:
		typedItems, _ := typed.([]any)
		bareItems, _ := bare.([]any)
		if len(typedItems) != len(v) || len(bareItems) != len(v) {
			return v
		}
		out := make([]any, len(v))
		for i, item := range v {
			if out[i] = respell(item, typedItems[i], bareItems[i]); item == nil {
				out[i] = emptyItem(typedItems[i])
			}
		}
		return out
	case string, int64, float64:
		if spelled, isText := typed.(string); isText {
			return spelled
		}
	}
	return v
}

// emptyItem returns what a bare "-" in a list stands for, given what the types made of it.
func emptyItem(typed any) any {
	if _, isMap := typed.(object.Object); isMap {
		return object.Object{}
	}
	return typed
}

// meansNothing counts an empty list as none: the server's storage does not keep one.
func meansNothing(typed, bare any) bool {
	list, isList := typed.([]any)
	return object.Equal(typed, bare) || isList && len(list) == 0 && bare == nil
}

// withAliases fills in the field that a Pod's deprecated serviceAccount stands for.
func withAliases(fields object.Object) object.Object {
	if account := fields["serviceAccount"]; account != nil && fields["containers"] != nil && fields["serviceAccountName"] == nil {
		fields["serviceAccountName"] = account
	}
	return fields
}
