package object

import "k8s.io/apimachinery/pkg/runtime"

// Typed returns content as its Go type, less any managedFields. From a field that does not fit, the rest may stay zero.
func Typed[T any](o Object) *T {
	var typed T
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(Without(o, "metadata", "managedFields"), &typed)
	return &typed
}

// Int returns the integer under keys, or 0.
func Int(o Object, keys ...string) int {
	n, _ := At(o, keys...).(int64)
	return int(n)
}
