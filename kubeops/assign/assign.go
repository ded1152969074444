// Package assign reads changes that are stated as PATH=VALUE, and makes them in
// an object. It is pure. No error of it quotes a value, which may be a Secret's.
package assign

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/secret"
)

// Assignment gives a value to each field that a path matches, or removes them.
type Assignment struct {
	// Path may have a step that stands for every item of a list.
	Path object.Path
	// Text is the value as the user spelled it, or with FromFile the file's content.
	Text            string
	FromFile, Unset bool

	// edit is set while the assignment is being made.
	edit *Edit
}

// every is the step that is spelled [*].
var every = object.Step{Item: true, Index: -1}

func isEvery(s object.Step) bool { return s.Item && s.Index < 0 && len(s.Keys) == 0 }

// Cut splits PATH=VALUE at the first = outside brackets.
func Cut(word string) (path, value string, found bool) {
	inside := false
	for i := 0; i < len(word); i++ {
		switch c := word[i]; {
		case c == '"' && inside:
			quoted, _ := strconv.QuotedPrefix(word[i:]) // ParsePath reports one that does not end
			i += max(len(quoted)-1, 0)
		case c == '[' || c == ']':
			inside = c == '['
		case c == '=' && !inside:
			return word[:i], word[i+1:], true
		}
	}
	return word, "", false
}

// ParsePath reads a path as reports spell it, in which [*] is every item.
func ParsePath(spelled string) (object.Path, error) {
	path, err := object.ParsePath(spelled)
	if err != nil {
		return nil, err
	}
	if len(path) == 0 {
		return nil, errors.New("the path is empty; spell a change as in spec.replicas=3")
	}
	for i, step := range path {
		if step.Field == "*" && !strings.Contains(spelled, `["*"]`) {
			path[i] = every
		}
	}
	return path, nil
}

// Spell undoes ParsePath.
func Spell(path object.Path) string { return strings.ReplaceAll(path.String(), "[-1]", "[*]") }

// Miss says why a path matches nothing in an object. Another object may yet have it.
type Miss string

func (m Miss) Error() string { return string(m) }

// apply returns o, as the server stores it, with the assignment made. The error
// is a Miss if the path matches nothing.
func (a Assignment) apply(o object.Object, s *schema.Schema) (object.Object, error) {
	if s == nil {
		s = schema.BuiltIn(object.RefOf(o).GVK())
	}
	a.Path = withDottedKey(a.Path, s)
	if secret.Is(o) && secret.Holds(a.Path) {
		return a.applyToSecret(o)
	}
	changed, err := a.applyAt(o, s, nil)
	if err != nil {
		return nil, err
	}
	result := changed.(object.Object)
	if object.RefOf(result) != object.RefOf(o) {
		return nil, errors.New("the kind, name and namespace cannot be set; to make a copy, change the name in the editor")
	}
	return result, nil
}

// withDottedKey reads data.app.ini as data["app.ini"] where nothing else can be
// meant, since the map's values have no fields.
func withDottedKey(path object.Path, s *schema.Schema) object.Path {
	for i := 1; i < len(path)-1; i++ {
		entries := schemaAt(s, path[:i]).Field("")
		isFlat := entries != nil && entries.Type != schema.Any && entries.Type != schema.Object && entries.Type != schema.Array
		if !isFlat || slices.ContainsFunc(path[i:], func(step object.Step) bool { return step.Item }) {
			continue
		}
		var parts []string
		for _, step := range path[i:] {
			parts = append(parts, step.Field)
		}
		return path[:i].Field(strings.Join(parts, "."))
	}
	return path
}

var marks = &schema.Schema{Type: schema.Object, Values: &schema.Schema{Type: schema.String}}

// schemaAt also knows the labels and annotations of a kind that publishes no schema for them.
func schemaAt(s *schema.Schema, path object.Path) *schema.Schema {
	if s.At(path) == nil && (path.Under(object.Fields("metadata", "labels")) || path.Under(object.Fields("metadata", "annotations"))) {
		return marks.At(path[2:])
	}
	return s.At(path)
}
