package assign

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/secret"
)

// Complete returns what a partly typed path may become, one step further: the
// fields of the schema, and the keys and items of o. Each ends in what comes next,
// a dot or =. After the =, it offers the values that the field allows.
func Complete(o object.Object, s *schema.Schema, typed string) (words []string) {
	if spelled, _, found := Cut(typed); found {
		path, _ := ParsePath(spelled) // a path that cannot be read has no values
		for _, v := range allowed(schemaAt(s, path)) {
			words = append(words, spelled+"="+v)
		}
		return startingWith(typed, words)
	}
	o = secret.Decode(o)
	start := lastField(typed)
	parent, err := ParsePath(strings.TrimSuffix(typed[:start], "."))
	if err != nil && start > 0 {
		return nil
	}
	first := slices.Clone(parent)
	for i, step := range first {
		if isEvery(step) {
			first[i].Index = 0
		}
	}
	v, _ := first.Get(o)
	m, _ := v.(object.Object)
	names := slices.Collect(maps.Keys(m))
	if known := schemaAt(s, parent); known != nil {
		names = slices.AppendSeq(names, maps.Keys(known.Properties))
	}
	for _, name := range names {
		words = append(words, continuations(typed[:start]+name, m[name], schemaAt(s, parent.Field(name)))...)
	}
	return startingWith(typed, words)
}

// lastField returns where the name of the last field starts.
func lastField(typed string) (start int) {
	inside := false
	for i, c := range typed {
		if c == '[' || c == ']' {
			inside = c == '['
		} else if c == '.' && !inside {
			start = i + 1
		}
	}
	return start
}

func continuations(path string, v any, s *schema.Schema) (words []string) {
	list, _ := v.([]any)
	_, isMap := v.(object.Object)
	if isMap || s.Is(schema.Object) {
		return []string{path + "."}
	}
	if len(list) == 0 {
		return []string{path + "="}
	}
	for i, item := range list {
		words = append(words, continuations(path+object.Path{}.Item(i, s.KeysOf(item)...).String(), item, s.Item())...)
	}
	return append(words, continuations(path+"[*]", list[0], s.Item())...)
}

func startingWith(typed string, words []string) []string {
	slices.Sort(words)
	return slices.DeleteFunc(slices.Compact(words), func(w string) bool { return !strings.HasPrefix(w, typed) })
}

// allowed returns all values that a field may hold, if they are few.
func allowed(s *schema.Schema) (values []string) {
	if s.Is(schema.Boolean) {
		return []string{"false", "true"}
	}
	if s != nil {
		for _, v := range s.Enum {
			values = append(values, fmt.Sprint(v))
		}
	}
	return values
}
