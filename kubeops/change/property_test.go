package change

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"slices"
	"testing"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"pgregory.net/rapid"

	"github.com/kamend/kamend/kubeops/object"
)

func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "3000", "rapid.nofailfile": "true"} {
		_ = flag.Set(name, value)
	}
	os.Exit(m.Run())
}

// anyObject draws from few names, so that twins, moves and renames are common.
// Whatever is called "hidden" is what view hides.
func anyObject(hidden bool) *rapid.Generator[object.Object] {
	scalar := rapid.SampledFrom([]any{"a", "b", "", "<&>", int64(1), int64(9007199254740993), 1.5, true})
	names := []string{"v", "w", "a/b~"}
	itemNames := []any{"a", "b", "c"}
	if hidden {
		names, itemNames = append(names, "hidden"), append(itemNames, "hidden")
	}
	fields := rapid.MapOfN(rapid.SampledFrom(names), scalar, 0, 3)
	items := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) any {
		return object.With(fields.Draw(t, "fields"), rapid.SampledFrom(itemNames).Draw(t, "name"), "name")
	}), 0, 4)
	return rapid.Custom(func(t *rapid.T) object.Object {
		o := object.With(fields.Draw(t, "top"), object.Object{"uid": "u", "resourceVersion": "1"}, "metadata")
		o["env"], o["rules"] = items.Draw(t, "env"), items.Draw(t, "rules")
		o["finalizers"] = rapid.SliceOfNDistinct(rapid.SampledFrom(itemNames), 0, 3, rapid.ID).Draw(t, "finalizers")
		o["selector"] = fields.Draw(t, "selector")
		return o
	})
}

func isHiddenItem(item any) bool {
	m, _ := item.(object.Object)
	return item == "hidden" || m["name"] == "hidden"
}

func view(v any) any {
	switch v := v.(type) {
	case object.Object:
		out := object.Object{}
		for k, inner := range v {
			if k != "hidden" {
				out[k] = view(inner)
			}
		}
		return out
	case []any:
		out := []any{}
		for _, item := range v {
			if !isHiddenItem(item) {
				out = append(out, view(item))
			}
		}
		return out
	}
	return v
}

func same(t *rapid.T, what string, got, want any) {
	if !object.Equal(got, want) {
		t.Fatalf("%s:\n got %s\nwant %s", what, content(got), content(want))
	}
}

func TestEditProperties(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		live, edited := anyObject(true).Draw(t, "live"), anyObject(false).Draw(t, "edited")
		original, shown := object.Copy(live), view(live).(object.Object)
		same(t, "an untouched buffer", ApplyEdit(live, shown, shown, testSchema), live)

		desired := ApplyEdit(live, shown, edited, testSchema)
		same(t, "live and the change, as shown", view(desired), edited)
		same(t, "a hidden field", desired["hidden"], live["hidden"])
		for _, list := range []string{"env", "rules", "finalizers"} {
			hiddenOf := func(o object.Object) int {
				return len(slices.DeleteFunc(slices.Clone(object.List(o, list)), func(item any) bool { return !isHiddenItem(item) }))
			}
			same(t, "the hidden items of "+list, hiddenOf(desired), hiddenOf(live))
		}
		before, after := Frame(live, desired, shown, testSchema)
		same(t, "the diff's before", view(before), shown)
		same(t, "the diff's after", view(after), edited)
		same(t, "the argument", live, original)
	})
}

func TestChangeProperties(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := anyObject(true).Draw(t, "a"), anyObject(true).Draw(t, "b")
		same(t, "an empty diff", len(Diff(a, b, testSchema)) == 0, object.Equal(a, b))
		same(t, "a change written into the whole", WriteInto(a, a, a, b, testSchema), b)

		overlap := func(o Overlap) Value { t.Fatalf("an overlap at %s", o.Path); return o.Mine }
		same(t, "a replay on the base", merge(a, b, a, testSchema, overlap), b)
		same(t, "a replay of nothing", merge(a, a, b, testSchema, overlap), b)
		busy := maps.Clone(a)
		busy["status"] = "busy"
		same(t, "a replay beside another change", merge(a, b, busy, testSchema, overlap), object.With(b, "busy", "status"))

		// This is the library with which the API server applies a JSON patch.
		encoded, _ := json.Marshal(Patch(a, b, testSchema, false))
		patch, err := jsonpatch.DecodePatch(encoded)
		if err != nil {
			t.Fatal(err)
		}
		patched, err := patch.Apply([]byte(content(a)))
		var got object.Object
		if err != nil || utiljson.Unmarshal(patched, &got) != nil {
			t.Fatalf("%s: %v", encoded, err)
		}
		same(t, "the patch", got, b)
	})
}
