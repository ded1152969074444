// Package skeleton writes the shortest manifest of a new object, with blanks for
// what only the user can know. It is pure.
package skeleton

import (
	_ "embed" // for the table of kinds
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/text"
)

// Blank stands for a value or a key that the user is to fill in. It is one word to an editor.
const Blank = "FILL_IN"

// kinds has a document for each common kind. The first line of one names its API version
// and kind, and the rest follows the metadata.
//
//go:embed kinds.txt
var kinds string

// For returns the skeleton of an object: the one written for its kind, or else
// the fields that its schema requires.
func For(ref object.Ref, s *schema.Schema) []byte {
	head := object.Object{"apiVersion": ref.APIVersion, "kind": ref.Kind, "metadata": object.Object{"name": ref.Name}}
	if ref.Namespace != "" {
		head = object.With(head, ref.Namespace, "metadata", "namespace")
	}
	body, written := section(ref.APIVersion + " " + ref.Kind)
	if !written {
		return fromSchema(head, s)
	}
	// A name may be longer than a label, and hold more than a container's name may.
	word := "app"
	if len(validation.IsDNS1123Label(ref.Name)) == 0 {
		word = manifest.Inline(ref.Name)
	}
	return append(manifest.Print(head), strings.ReplaceAll(body, "$NAME", word)...)
}

func section(title string) (body string, found bool) {
	_, rest, found := strings.Cut(kinds, "== "+title+"\n")
	body, _, _ = strings.Cut(rest, "== ")
	return body, found
}

func fromSchema(head object.Object, s *schema.Schema) []byte {
	o := required(s, 0)
	delete(o, "status")
	// Most definitions do not require a spec, though an object means nothing without one.
	if spec := s.Field("spec"); spec.Is(schema.Object) {
		o["spec"] = required(spec, 1)
	}
	maps.Copy(o, head)
	return manifest.PrintCommented(o, func(path object.Path) string {
		v, _ := path.Get(o)
		return hint(v, s.At(path))
	})
}

// required returns the fields that an object must be given.
func required(s *schema.Schema, depth int) object.Object {
	const deepest = 12 // a schema may be cyclic
	o := object.Object{}
	if s == nil || depth > deepest {
		return o
	}
	for _, name := range s.Required {
		// Built-in kinds publish a zero value as the default of a field that has none.
		if field := s.Field(name); field == nil || object.IsEmpty(field.Default) {
			o[name] = placeholder(field, depth+1)
		}
	}
	return o
}

func placeholder(s *schema.Schema, depth int) any {
	switch {
	case s.Is(schema.Array):
		return []any{placeholder(s.Items, depth+1)}
	case s.Is(schema.Object) && s.Values != nil && len(s.Required) == 0:
		return object.Object{Blank: placeholder(s.Values, depth+1)}
	case s.Is(schema.Object):
		return required(s, depth)
	case s != nil && len(s.Enum) == 1:
		return s.Enum[0]
	}
	return Blank
}

// hint says what may go in a blank, or in an object that is empty.
func hint(v any, s *schema.Schema) string {
	m, isMap := v.(object.Object)
	switch {
	case s == nil:
	case isMap && len(m) == 0 && len(s.Properties) > 0:
		return text.Safe("may have " + text.List(slices.Sorted(maps.Keys(s.Properties))))
	case v != Blank:
	case len(s.Enum) > 0:
		var values []string
		for _, allowed := range s.Enum {
			values = append(values, fmt.Sprint(allowed))
		}
		return text.Safe("one of " + strings.Join(values, ", "))
	default:
		return text.Safe(strings.TrimSpace(string(s.Type) + " " + s.Format))
	}
	return ""
}

// Blanks returns the path of each value or key in v that is yet to be filled in.
func Blanks(v any, at object.Path) (paths []object.Path) {
	switch v := v.(type) {
	case string:
		if strings.Contains(v, Blank) {
			return []object.Path{at}
		}
	case []any:
		for i, item := range v {
			paths = append(paths, Blanks(item, at.Item(i))...)
		}
	case object.Object:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			if strings.Contains(key, Blank) {
				paths = append(paths, at.Field(key))
			} else {
				paths = append(paths, Blanks(v[key], at.Field(key))...)
			}
		}
	}
	return paths
}
