package schema

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// node is the part of an OpenAPI schema that kamend reads. kube-openapi's own
// types decode much that is never used, and round large integer defaults.
type node struct {
	Ref         string           `json:"$ref"`
	AllOf       []*node          `json:"allOf"`
	Type        Type             `json:"type"`
	Format      string           `json:"format"`
	Properties  map[string]*node `json:"properties"`
	Additional  json.RawMessage  `json:"additionalProperties"`
	Items       *node            `json:"items"`
	Nullable    bool             `json:"nullable"`
	Required    []string         `json:"required"`
	Enum        json.RawMessage  `json:"enum"`
	Default     json.RawMessage  `json:"default"`
	Preserve    bool             `json:"x-kubernetes-preserve-unknown-fields"`
	IntOrString bool             `json:"x-kubernetes-int-or-string"`
	Embedded    bool             `json:"x-kubernetes-embedded-resource"`
	ListType    string           `json:"x-kubernetes-list-type"`
	ListKeys    []string         `json:"x-kubernetes-list-map-keys"`
	MapType     string           `json:"x-kubernetes-map-type"`
	PatchKey    string           `json:"x-kubernetes-patch-merge-key"`
	Patch       string           `json:"x-kubernetes-patch-strategy"`
	Rules       []Rule           `json:"x-kubernetes-validations"`
	*Limits

	Kinds []runtimeschema.GroupVersionKind `json:"x-kubernetes-group-version-kind"`
}

// Kinds holds the schemas of one API group version.
type Kinds map[runtimeschema.GroupVersionKind]*Schema

// definitionsTitle heads each document that kube-apiserver builds from
// CustomResourceDefinitions.
const definitionsTitle = "Kubernetes CRD Swagger"

// Document is the OpenAPI v3 document of one group version.
type Document struct {
	Kinds Kinds
	// FromDefinitions is true if the kinds are custom resources.
	FromDefinitions bool
}

// Parse returns the kinds of a Document.
func Parse(document []byte) (Kinds, error) {
	doc, err := ParseDocument(document)
	return doc.Kinds, err
}

// ParseDocument reads the OpenAPI v3 document of one group version.
func ParseDocument(document []byte) (Document, error) {
	var doc struct {
		Info       struct{ Title string }
		Components struct{ Schemas map[string]*node }
	}
	if err := json.Unmarshal(document, &doc); err != nil {
		return Document{}, fmt.Errorf("reading the OpenAPI document: %w", err)
	}
	r := resolver{nodes: doc.Components.Schemas, done: map[string]*Schema{}}
	kinds := Kinds{}
	for name, n := range r.nodes {
		if n == nil {
			continue
		}
		for _, gvk := range n.Kinds {
			s := r.named(name)
			s.Custom = !isBuiltIn(name)
			kinds[gvk] = s
		}
	}
	for _, finish := range r.later {
		finish()
	}
	return Document{kinds, doc.Info.Title == definitionsTitle}, nil
}

// isBuiltIn tells Go types, named for their packages, from custom resources,
// named for their reversed group, which may also end in k8s.io.
func isBuiltIn(name string) bool {
	return strings.HasPrefix(name, "io.k8s.api.") || strings.Contains(name, ".pkg.apis.")
}

type resolver struct {
	nodes map[string]*node
	done  map[string]*Schema
	// later holds copies of named schemas, which in a cycle are not yet whole.
	later []func()
}

func (r *resolver) named(name string) *Schema {
	if s, ok := r.done[name]; ok {
		return s
	}
	s := &Schema{}
	r.done[name] = s
	switch n := r.nodes[name]; {
	case strings.HasSuffix(name, ".resource.Quantity"):
		s.Type = Quantity
	case strings.HasSuffix(name, ".intstr.IntOrString"):
		s.Type = IntOrString
	case n != nil:
		r.fill(s, n)
		// RawExtension, FieldsV1 and their like name no fields and keep all.
		s.Open = s.Open || len(s.Properties) == 0 && s.Values == nil
		if strings.HasSuffix(name, ".RawExtension") {
			s.Type, s.Atomic = Any, true
		}
	}
	return s
}

func (r *resolver) resolve(n *node) *Schema {
	if n == nil {
		return nil
	}
	ref := n.Ref
	if len(n.AllOf) == 1 && n.AllOf[0] != nil && n.Type == Any {
		ref = n.AllOf[0].Ref
	}
	s := &Schema{}
	if ref == "" {
		r.fill(s, n)
		return s
	}
	target := r.named(strings.TrimPrefix(ref, "#/components/schemas/"))
	if n.MapType == "" {
		return target
	}
	// A field overrides its type either way: a volume's claimRef is granular.
	r.later = append(r.later, func() { *s = *target; s.Atomic = n.MapType == "atomic" })
	return s
}

func (r *resolver) fill(s *Schema, n *node) {
	*s = Schema{
		Type: n.Type, Format: n.Format, Items: r.resolve(n.Items), Open: n.Preserve,
		Nullable: n.Nullable, Required: n.Required, Rules: n.Rules, Atomic: n.MapType == "atomic", Limits: n.Limits,
	}
	// Both are absent or valid JSON, and absent leaves nil.
	_ = utiljson.Unmarshal(n.Default, &s.Default)
	_ = utiljson.Unmarshal(n.Enum, &s.Enum)
	if n.IntOrString {
		s.Type = IntOrString
	}
	if len(n.Properties) > 0 {
		s.Properties = make(map[string]*Schema, len(n.Properties))
		for name, p := range n.Properties {
			s.Properties[name] = r.resolve(p)
		}
	}
	var values node
	switch {
	case string(n.Additional) == "true":
		s.Open = true
	case json.Unmarshal(n.Additional, &values) == nil:
		s.Values = r.resolve(&values)
	}
	if n.Type == Array {
		s.describeList(n)
	}
}

func (s *Schema) describeList(n *node) {
	merges := n.ListType == "" && slices.Contains(strings.Split(n.Patch, ","), "merge")
	switch {
	case n.ListType == "map":
		s.ListKeys = n.ListKeys
	case merges && n.PatchKey != "":
		s.ListKeys = []string{n.PatchKey}
	case merges || n.ListType == "set":
		s.Set = true
	default:
		s.Atomic = true
	}
}
