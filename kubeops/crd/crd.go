// Package crd reads a CustomResourceDefinition, for the objects that are pushed
// in one batch with theirs.
package crd

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kamend/kamend/kubeops/object"
)

// Type is the type of a definition, as Ref.Type spells it.
const Type = "CustomResourceDefinition.apiextensions.k8s.io"

// Defines reports whether definition is that of ref's kind, in any version.
func Defines(definition object.Object, ref object.Ref) bool {
	return object.String(definition, "spec", "group") == ref.GVK().Group && object.String(definition, "spec", "names", "kind") == ref.Kind
}

// Served returns the names of the versions that definition serves.
func Served(definition object.Object) (names []string) {
	for _, v := range object.Maps(definition, "spec", "versions") {
		if v["served"] == true {
			names = append(names, object.String(v, "name"))
		}
	}
	return names
}

// OpenAPI returns the openAPIV3Schema of a version, or nil.
func OpenAPI(definition object.Object, version string) object.Object {
	return object.Map(named(definition, version), "schema", "openAPIV3Schema")
}

// HasStatus reports whether a version has the status subresource.
func HasStatus(definition object.Object, version string) bool {
	return object.At(named(definition, version), "subresources", "status") != nil
}

// Plural returns the name of the resource, as in URLs.
func Plural(definition object.Object) string {
	return object.String(definition, "spec", "names", "plural")
}

// Namespaced reports whether its objects live in namespaces.
func Namespaced(definition object.Object) bool {
	return object.String(definition, "spec", "scope") != "Cluster"
}

func named(definition object.Object, version string) object.Object {
	for _, v := range object.Maps(definition, "spec", "versions") {
		if v["name"] == version {
			return v
		}
	}
	return nil
}

// Kinds returns what definition defines, in each version that it serves.
func Kinds(definition object.Object) (kinds []schema.GroupVersionKind) {
	for _, version := range Served(definition) {
		kinds = append(kinds, schema.GroupVersionKind{
			Group: object.String(definition, "spec", "group"), Version: version, Kind: object.String(definition, "spec", "names", "kind"),
		})
	}
	return kinds
}
