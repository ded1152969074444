package overlay

import (
	"regexp"
	"strings"

	"github.com/kamend/kamend/kubeops/object"
)

// hashMark stands for the hash in a generated name. No real name has capitals.
const hashMark = "-HASH"

// hashSuffix is ten hexadecimal digits, some of which kustomize swaps for letters so that no word can form.
var hashSuffix = regexp.MustCompile(`-[24-9bcdfghkmt]{10}$`)

// WithMark returns a generated name as Render gives it, and any other name as it is.
func WithMark(name string) string { return hashSuffix.ReplaceAllString(name, hashMark) }

// isGenerated reports whether a rendered name has the mark, and so changes with its object's content.
func isGenerated(name string) bool { return strings.HasSuffix(name, hashMark) }

// WithoutMark returns a rendered name as its generator would give it with no hash.
func WithoutMark(name string) string { return strings.TrimSuffix(name, hashMark) }

func withoutHashes(objects []object.Object) []object.Object {
	marked := map[string]string{}
	for _, o := range objects {
		if ref := object.RefOf(o); generatorFields[ref.Type()] != "" {
			marked[ref.Name] = WithMark(ref.Name)
		}
	}
	out := make([]object.Object, len(objects))
	for i, o := range objects {
		out[i] = object.MapText(o, func(s string) string {
			if name, isName := marked[s]; isName {
				return name
			}
			return s
		}).(object.Object)
	}
	return out
}

// WithMarks returns a value from the cluster with each name marked that is generated among the rendered objects.
func WithMarks(v any, rendered []object.Object) any {
	generated := map[string]bool{}
	for _, o := range rendered {
		generated[object.RefOf(o).Name] = true
	}
	return object.MapText(v, func(s string) string {
		if marked := WithMark(s); generated[marked] {
			return marked
		}
		return s
	})
}
