package change

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

// testSchema has one field of each sort that the package tells apart.
var testSchema = &schema.Schema{Properties: map[string]*schema.Schema{
	"env": {Type: schema.Array, ListKeys: []string{"name"}},
	"ports": {Type: schema.Array, ListKeys: []string{"port", "protocol"}, Items: &schema.Schema{
		Properties: map[string]*schema.Schema{"protocol": {Default: "TCP"}},
	}},
	"rules":       {Type: schema.Array, Atomic: true},
	"finalizers":  {Type: schema.Array, Set: true},
	"modes":       {Type: schema.Array, Set: true, Default: []any{"x"}},
	"annotations": {Values: &schema.Schema{Type: schema.String}},
	"selector":    {Atomic: true},
	"cpu":         {Type: schema.Quantity},
	"limit":       {Nullable: true},
	"size":        {Type: schema.Integer},
}}

func parse(t *testing.T, text string) (o object.Object) {
	t.Helper()
	data, err := yaml.YAMLToJSONStrict([]byte("{" + text + "}"))
	if err == nil {
		err = utiljson.Unmarshal(data, &o)
	}
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return o
}

func check(t *testing.T, got object.Object, want string) {
	t.Helper()
	if !object.Equal(got, parse(t, want)) {
		t.Errorf("got %s, want %s", content(got), want)
	}
}

func TestDiff(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{"cpu: 1000m", "cpu: 1", ""},
		{"size: 9007199254740992", "size: 9007199254740993", "~size"},
		{"", "annotations: {a.b/c: x}", `+annotations["a.b/c"]`},
		{"limit: 1", "limit: null", "~limit"},
		{"env: [{name: a}, {name: b, v: 1}]", "env: [{name: b, v: 2}]", "-env[name=a] ~env[name=b].v"},
		{"env: [{name: a, v: 1}, {name: a, v: 2}]", "env: [{name: a, v: 1}, {name: a, v: 3}]", "~env[1].v"},
		{"env: [{name: a, v: 1}]", "env: [{name: b, v: 1}]", "~env[name=b].name"},
		{"env: [{name: a, v: 1}]", "env: [{name: b, v: 2}]", "-env[name=a] +env[name=b]"},
		{"env: [{name: a}, {name: b}]", "env: [{name: b}, {name: a}]", "~env"},
		{"ports: [{port: 53}]", "ports: [{port: 53}, {port: 53, protocol: UDP}]", "+ports[port=53,protocol=UDP]"},
		{"rules: [a, b, c]", "rules: [a, x, c]", "~rules[1]"},
		{"rules: [{k: 1, v: 1}, {k: 2, v: 2}]", "rules: [{k: 2, v: 3}]", "-rules[0] ~rules[0].v"},
		{"finalizers: [a]", "finalizers: [b]", "-finalizers[0] +finalizers[0]"},
	} {
		var got []string
		for _, op := range Diff(parse(t, c.before), parse(t, c.after), testSchema) {
			got = append(got, map[bool]string{true: "+"}[op.Added]+map[bool]string{true: "-"}[op.Removed]+map[bool]string{true: "~"}[!op.Added && !op.Removed]+op.Path.String())
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s to %s: got %v, want %s", c.before, c.after, got, c.want)
		}
	}
}

func TestLay(t *testing.T) {
	for name, c := range map[string]struct{ live, shown, edited, want string }{
		"hidden is not deleted":         {"a: 1, h: 2", "a: 1", "a: 3", "a: 3, h: 2"},
		"a hidden field is typed in":    {"m: {h: 1, i: 2}", "", "m: {h: 5}", "m: {h: 5, i: 2}"},
		"defaults go with their parent": {"m: {a: 1, h: 2}", "m: {a: 1}", "", ""},
		"hidden annotations stay":       {"annotations: {a: b, h: c}", "annotations: {a: b}", "", "annotations: {h: c}"},
		"the last child is deleted":     {"annotations: {a: b, h: c}", "annotations: {a: b}", "annotations: null", "annotations: {h: c}"},
		"hidden items stay":             {"env: [{name: a}, {name: h}]", "env: [{name: a}]", "", "env: [{name: h}]"},
		"a renamed item keeps its own":  {"env: [{name: a, v: 1, h: 2}]", "env: [{name: a, v: 1}]", "env: [{name: b, v: 1}]", "env: [{name: b, v: 1, h: 2}]"},
		"moved items keep their own":    {"env: [{name: a, h: 1}, {name: b, h: 2}]", "env: [{name: a}, {name: b}]", "env: [{name: b}, {name: a}]", "env: [{name: b, h: 2}, {name: a, h: 1}]"},
		"a hidden item is typed in":     {"env: [{name: h, v: 1}]", "", "env: [{name: h, w: 2}]", "env: [{name: h, v: 1, w: 2}]"},
		"a default list is typed over":  {"rules: [{k: 1}]", "", "rules: [{j: 2}]", "rules: [{j: 2}]"},
		"a hidden list is cleared":      {"finalizers: [h]", "", "finalizers: []", "finalizers: []"},
		"a default set is typed over":   {"modes: [x]", "", "modes: [z]", "modes: [z]"},
		"a hidden toleration is typed in": {
			"tolerations: [{key: a, s: 300}, {key: b, s: 300}]", "", "tolerations: [{key: a, s: 900}]", "tolerations: [{key: a, s: 900}, {key: b, s: 300}]",
		},
		"a hidden finalizer stays":       {"finalizers: [h]", "", "finalizers: [a]", "finalizers: [h, a]"},
		"a respelled quantity is none":   {"cpu: '1'", "cpu: '1'", "cpu: 1000m", "cpu: '1'"},
		"null is kept where it is legal": {"limit: 1, size: 1", "limit: 1, size: 1", "limit: null, size: null", "limit: null"},
	} {
		t.Run(name, func(t *testing.T) {
			check(t, ApplyEdit(parse(t, c.live), parse(t, c.shown), parse(t, c.edited), testSchema), c.want)
		})
	}
}

func TestCovered(t *testing.T) {
	live := parse(t, "a: 1, b: 2, c: 3, env: [{name: old}, {name: theirs}, {name: kept, v: 1, w: 2}], rules: [x, z]")
	earlier, file := parse(t, "a: 0, b: 2, env: [{name: old}, {name: kept, v: 1}]"), parse(t, "b: 5, env: [{name: kept}], rules: [x]")
	check(t, ApplyFile(live, Covered(live, live, earlier, file, testSchema), file, testSchema), "b: 5, c: 3, env: [{name: theirs}, {name: kept, w: 2}], rules: [x]")
	check(t, ApplyFile(live, Covered(live, live, nil, file, testSchema), file, testSchema), "a: 1, b: 5, c: 3, env: [{name: old}, {name: theirs}, {name: kept, v: 1, w: 2}], rules: [x]")
}

func TestRebase(t *testing.T) {
	for name, c := range map[string]struct{ base, mine, theirs, want, overlaps string }{
		"other fields":       {"a: 1, b: 1", "a: 2, b: 1", "a: 1, b: 2", "a: 2, b: 2", "[]"},
		"the same change":    {"a: 1", "a: 2", "a: 2", "a: 2", "[]"},
		"the same field":     {"a: 1", "a: 2", "a: 3", "a: 2", "[a]"},
		"removed and edited": {"m: {a: 1}", "", "m: {a: 1, b: 2}", "", "[m]"},
		"first annotations":  {"", "annotations: {a: x}", "annotations: {b: z}", "annotations: {a: x, b: z}", "[]"},
		"the last one gone":  {"annotations: {a: x}", "", "annotations: {a: x, b: z}", "annotations: {b: z}", "[]"},
		"a list of no keys":  {"rules: [a]", "rules: [b]", "rules: [a, c]", "rules: [b]", "[rules]"},
		"a set":              {"finalizers: [a, b]", "finalizers: [b]", "finalizers: [a, b, c]", "finalizers: [b, c]", "[]"},
		"keyed items": {
			"env: [{name: a}, {name: b}]", "env: [{name: a}, {name: m}, {name: b, v: 1}]", "env: [{name: t}, {name: a}, {name: b, w: 2}]",
			"env: [{name: t}, {name: a}, {name: m}, {name: b, v: 1, w: 2}]", "[]",
		},
		"my order": {"env: [{name: a}, {name: b}]", "env: [{name: b}, {name: a}]", "env: [{name: a, v: 1}, {name: b}]", "env: [{name: b}, {name: a, v: 1}]", "[]"},
		"they renamed my item": {
			"env: [{name: a, v: 1}]", "env: [{name: a, v: 2}]", "env: [{name: b, v: 1}]", "env: [{name: a, v: 2}, {name: b, v: 1}]", "[env[name=a]]",
		},
		"twins": {"env: [{name: a}, {name: a}]", "env: [{name: a}]", "env: [{name: a}, {name: a, v: 1}]", "env: [{name: a}]", "[env]"},
	} {
		t.Run(name, func(t *testing.T) {
			var overlaps []object.Path
			base := parse(t, c.base)
			check(t, Between(base, parse(t, c.mine), testSchema).Rebase(base, parse(t, c.theirs), testSchema, func(o Overlap) Value {
				overlaps = append(overlaps, o.Path)
				return o.Mine
			}), c.want)
			if fmt.Sprint(overlaps) != c.overlaps {
				t.Errorf("overlaps = %v", overlaps)
			}
		})
	}
}

func TestWriteInto(t *testing.T) {
	const before = "a: 1, b: 1, selector: {p: 1, q: 1}, rules: [{k: 1}, {k: 2}], env: [{name: x, v: 1}, {name: z, v: 1}]"
	for name, c := range map[string]struct{ document, from, to, want string }{
		"only the change":       {"", "a: 1", "a: 2", "a: 2"},
		"its old content stays": {"b: 7, env: [{name: lost}]", "a: 1", "a: 2", "a: 2, b: 7, env: [{name: lost}]"},
		"a removal":             {"a: 1, b: 1", "a: 1, ", "", "b: 1"},
		"one keyed item":        {"", "z, v: 1", "z, v: 2", "env: [{name: z, v: 2}]"},
		"an item not held":      {"", "z, v: 1", "z", ""},
		"an inserted item":      {"", "{name: z", "{name: m}, {name: z", "env: [{name: m}, {name: z}]"},
		"a renamed item":        {"", "name: z", "name: w", "env: [{name: w, v: 1}]"},
		"an atomic map":         {"", "p: 1", "p: 2", "selector: {p: 2, q: 1}"},
		"an atomic list":        {"", "k: 2", "k: 3", "rules: [{k: 1}, {k: 3}]"},
	} {
		t.Run(name, func(t *testing.T) {
			live := parse(t, before)
			check(t, WriteInto(parse(t, c.document), live, live, parse(t, strings.Replace(before, c.from, c.to, 1)), testSchema), c.want)
		})
	}
}

func TestFrameShowsHiddenValuesThatChange(t *testing.T) {
	before, after := Frame(parse(t, "a: 1, m: {h: 1, i: 1}, gone: 1, same: 1"), parse(t, "a: 1, m: {h: 2, i: 1}, same: 1"), parse(t, "a: 1"), testSchema)
	check(t, before, "a: 1, m: {h: 1}, gone: 1")
	check(t, after, "a: 1, m: {h: 2}")
}

func TestPatchTestsWhatItTouches(t *testing.T) {
	const meta = "metadata: {uid: u, resourceVersion: '7'}, "
	live, desired := parse(t, meta+"env: [{name: a, v: 1}], limit: 1"), parse(t, meta+"env: [{name: a, v: 2}], limit: null, a/b~: 1")
	got, _ := json.Marshal(Patch(live, desired, testSchema, false))
	want := `[{"op":"test","path":"/metadata/uid","value":"u"},{"op":"test","path":"/a~1b~0","value":null},` +
		`{"op":"test","path":"/env/0/name","value":"a"},{"op":"test","path":"/env/0/v","value":1},{"op":"test","path":"/limit","value":1},` +
		`{"op":"add","path":"/a~1b~0","value":1},{"op":"replace","path":"/env/0/v","value":2},{"op":"replace","path":"/limit","value":null}]`
	if string(got) != want {
		t.Errorf("got %s", got)
	}
	if back := Patch(desired, live, testSchema, false); back[len(back)-1].Path != "/metadata/resourceVersion" {
		t.Error("a patch that would test a null is not pinned")
	}
}
