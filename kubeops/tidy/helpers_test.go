package tidy_test

import (
	"encoding/json"
	"testing"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox/cases"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

func TestMain(m *testing.M) { sandboxtest.Main(m) }

// parse reads one YAML map, which need not have a kind.
func parse(t testing.TB, text string) object.Object {
	t.Helper()
	data, err := yaml.YAMLToJSONStrict([]byte(text))
	must(t, err)
	var o object.Object
	must(t, utiljson.Unmarshal(data, &o))
	return o
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func spell(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

func expect(t testing.TB, what string, got, want any) {
	t.Helper()
	if !object.Equal(got, want) {
		t.Errorf("%s:\n got %s\nwant %s", what, spell(got), spell(want))
	}
}

// withLastApplied returns o as kubectl apply would send it.
func withLastApplied(o, manifest object.Object) object.Object {
	return object.With(o, spell(manifest), "metadata", "annotations", object.LastApplied)
}

// corpus returns the manifests that a server of that minor version takes.
func corpus(t testing.TB, minor int) []object.Object {
	t.Helper()
	all, err := cases.Kinds(minor)
	must(t, err)
	return all
}

type leaf struct {
	path  object.Path
	value any
}

// leaves returns the scalars and the empty maps and lists in v.
func leaves(at object.Path, v any) []leaf {
	var all []leaf
	switch v := v.(type) {
	case object.Object:
		for key, field := range v {
			all = append(all, leaves(at.Field(key), field)...)
		}
	case []any:
		for i, item := range v {
			all = append(all, leaves(at.Item(i), item)...)
		}
	}
	if all == nil {
		return []leaf{{at, v}}
	}
	return all
}

// lacking returns the leaves of a that b does not have.
func lacking(a, b object.Object) []leaf {
	var missing []leaf
	for _, l := range leaves(nil, a) {
		if v, ok := l.path.Get(b); !ok || !object.Equal(v, l.value) {
			missing = append(missing, l)
		}
	}
	return missing
}
