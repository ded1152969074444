package match

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/secret"
)

// Field is a value that holds the pattern.
type Field struct {
	// Path is spelled as in a report. A Secret's text is under stringData.
	Path  object.Path
	Value any
	Lines []Line
	// IsSecret is set if the value is to be shown only where the user asked.
	IsSecret bool
}

// Fields returns the values of o that hold the pattern, in order of their keys.
// Without a schema, list items are named by their positions.
func (p *Pattern) Fields(o object.Object, s *schema.Schema) []Field {
	w := walker{pattern: p}
	o = secret.Decode(o)
	w.walk(searched(o), s)
	if len(w.found) > 0 && secret.Is(o) {
		masked := secret.Mask(o)
		for i, f := range w.found {
			shown, _ := f.Path.Get(masked)
			w.found[i].IsSecret = shown != f.Value || secret.Holds(f.Path)
		}
	}
	return w.found
}

// searched leaves out what nobody wrote, what all objects of a list have alike,
// and base64, in which a match would be chance.
func searched(o object.Object) object.Object {
	ref, out := object.RefOf(o), object.WithoutServerMetadata(object.WithoutLastApplied(o))
	unsearched := [][]string{
		{"apiVersion"}, {"kind"}, {"status"}, {"metadata", "namespace"}, {"metadata", "managedFields"},
		{"metadata", "annotations", "deployment.kubernetes.io/revision"},
	}
	switch ref.Type() {
	case "Secret":
		unsearched = append(unsearched, []string{secret.Data})
	case "ConfigMap":
		unsearched = append(unsearched, []string{"binaryData"})
	}
	for _, keys := range unsearched {
		out = object.Without(out, keys...)
	}
	return out
}

type walker struct {
	pattern *Pattern
	// path leads to the value that is being looked at.
	path  object.Path
	found []Field
}

func (w *walker) walk(v any, s *schema.Schema) {
	switch v := v.(type) {
	case object.Object:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			w.enter(object.Step{Field: key}, v[key], s.Field(key))
		}
	case []any:
		for i, keys := range change.ItemKeys(v, s) {
			w.enter(object.Step{Item: true, Index: i, Keys: keys}, v[i], s.Item())
		}
	default:
		isBase64 := s != nil && s.Format == "byte"
		lines := w.pattern.Lines(textOf(v))
		if lines != nil && !isBase64 {
			w.found = append(w.found, Field{Path: slices.Clone(w.path), Value: v, Lines: lines})
		}
	}
}

func (w *walker) enter(step object.Step, v any, s *schema.Schema) {
	w.path = append(w.path, step)
	w.walk(v, s)
	w.path = w.path[:len(w.path)-1]
}

// textOf spells a string, number or boolean as the server does. Anything else has no text.
func textOf(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case int64, float64, bool:
		spelled, _ := json.Marshal(v) // it came from JSON
		return string(spelled)
	}
	return ""
}
