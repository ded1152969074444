package match

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/object/objecttest"
	"github.com/kamend/kamend/kubeops/schema"
)

// pattern reads a text that starts with ~ as an expression.
func pattern(t *testing.T, text string) *Pattern {
	t.Helper()
	p, err := Compile(strings.CutPrefix(text, "~"))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestBadInputIsExplained(t *testing.T) {
	for _, c := range []struct{ text, with, want string }{
		{"", "", "is empty"},
		{"\xff", "", "not UTF-8"},
		{"~db(old", "", "missing closing ) in `db(old`"},
		{"~(?<=a)b", "", "cannot be read"},
		{"~x*", "", "also matches no text at all"},
		{"~(a)", "$2", "character 1 of the replacement names no group of the expression, which has 1 group"},
		{"~(a)", "é$1x", "character 2"},
		{"~(a)", "$01", "names no group"},
		{"~a", "${HOME}", "$$ for a dollar sign"},
		{"a", "\xff", "not UTF-8"},
	} {
		p, err := Compile(strings.CutPrefix(c.text, "~"))
		if err == nil {
			_, err = p.With(c.with)
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q with %q: %v, want %q", c.text, c.with, err, c.want)
		}
	}
}

func TestLines(t *testing.T) {
	for _, c := range []struct{ text, value, want string }{
		{"a.b", "a.b axb a.b", "[{0 a.b axb a.b [{0 3} {8 11}]}]"},
		{"A", "a", "[]"},
		{"~(?i)A", "a", "[{0 a [{0 1}]}]"},
		{"x", "x\n", "[{1 x [{0 1}]}]"},
		{"x", "\n\nax\r\nb\nxx", "[{3 ax [{1 2}]} {5 xx [{0 1} {1 2}]}]"},
		{"~^b.*$", "ab\nbc\r\n", "[{2 bc [{0 2}]}]"},
		{`~a\s+b`, "a\nb", "[]"},
		{`~a\nb`, "c\nca\nb", "[{2 ca [{1 2}]}]"},
		{"\nb", "a\nb\nb", "[{1 a [{1 1}]} {2 b [{1 1}]}]"},
		{`~\b`, "word", "[]"},
	} {
		if got := fmt.Sprint(pattern(t, c.text).Lines(c.value)); got != c.want {
			t.Errorf("%q in %q: %s, want %s", c.text, c.value, got, c.want)
		}
	}
}

func TestFields(t *testing.T) {
	const secret = `{apiVersion: v1, kind: Secret, metadata: {name: s, annotations: {note: hunter is rotated, copy: "is hunter2hunter2"}},
		data: {password: aHVudGVyMmh1bnRlcjI=, binary: AAH/}}`
	caBundle := &schema.Schema{Properties: map[string]*schema.Schema{"ca": {Type: schema.String, Format: "byte"}}}
	for name, c := range map[string]struct {
		text, object string
		schema       *schema.Schema
		want         string
	}{
		"items by their keys": {"web:", objecttest.Deployment, objecttest.DeploymentSchema(), "spec.template.spec.containers[name=web].image"},
		"twins by position": {"x", `{spec: {template: {spec: {containers: [{name: a, env: [{name: A, value: x}, {name: A, value: x}]}]}}}}`, objecttest.DeploymentSchema(),
			"spec.template.spec.containers[name=a].env[0].value spec.template.spec.containers[name=a].env[1].value"},
		"numbers":  {"80", `{a: 8080, b: 1.805, c: "80", d: [80], "80": 1, e: null}`, nil, "a b c d[0]"},
		"booleans": {"true", `{a: true, b: false}`, nil, "a"},
		"no bookkeeping": {"x", `{apiVersion: x/v1, kind: x, status: {a: x}, metadata: {name: x, namespace: x, uid: x, managedFields: [{manager: x}],
			annotations: {kubectl.kubernetes.io/last-applied-configuration: x}}}`, nil, "metadata.name"},
		"a Secret's text":      {"hunter", secret, nil, "metadata.annotations.copy(secret) metadata.annotations.note stringData.password(secret)"},
		"a Secret's base64":    {"~aHVu|AAH", secret, nil, ""},
		"binary data":          {"AA", `{apiVersion: v1, kind: ConfigMap, binaryData: {a: AAH/}, data: {b: AA}}`, nil, "data.b"},
		"base64 by the schema": {"AA", `{ca: AAH/, b: AA}`, caBundle, "b"},
	} {
		var got []string
		o := objecttest.Parse(t, c.object)
		for _, f := range pattern(t, c.text).Fields(o, c.schema) {
			got = append(got, f.Path.String()+map[bool]string{true: "(secret)"}[f.IsSecret])
		}
		if strings.Join(got, " ") != c.want || !object.Equal(o, objecttest.Parse(t, c.object)) {
			t.Errorf("%s: got %q, want %q and the object as it was", name, got, c.want)
		}
	}
}

func TestApply(t *testing.T) {
	for _, c := range []struct {
		text, with string
		value      any
		as         schema.Type
		want       any // nil for a refusal
	}{
		{"a.b", "$1$", "a.b axb a.b", "", "$1$ axb $1$"},
		{"~(?P<w>o)ld", "${1}k$$$w", "old", "", "ok$o"},
		{"~=.*$", "=2", "a=1\r\nb\nc=3\n", "", "a=2\r\nb\nc=2\n"},
		{"~=[^ ]+", "=2", "a=1\nb c", "", "a=2\nb c"},
		{"b\n", "", "a\nb\nc\n", "", "a\nc\n"},
		{"a", "", "a", "", ""},
		{"a", "b", "c", "", nil},
		{"80", "90", "80", schema.String, "90"},
		{"80", "90", int64(8080), schema.Integer, int64(9090)},
		{"1", "3", int64(9007199254740991), "", int64(9007399254740993)},
		{"5", "25", 1.5, schema.Number, 1.25},
		{"80", "http", int64(80), schema.Integer, nil},
		{"80", "007", int64(80), schema.Integer, nil},
		{"80", "1.5", int64(80), schema.Integer, nil},
		{"80", "", int64(80), "", nil},
		{"80", "http", int64(80), schema.IntOrString, "http"},
		{"http", "80", "http", schema.IntOrString, int64(80)},
		{"true", "false", true, "", false},
		{"true", "no", true, "", nil},
	} {
		r, err := pattern(t, c.text).With(c.with)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := r.Apply(c.value, &schema.Schema{Type: c.as}); got != c.want || (err != nil) != (c.want == nil) {
			t.Errorf("%q to %q in %#v: %#v, %v; want %#v", c.text, c.with, c.value, got, err, c.want)
		}
	}
}

func TestMayBeInRejectsWhatLacksTheText(t *testing.T) {
	for _, text := range []string{"db.old", "http://db<x>", `~db\.(old|older)\d*`, "~left|right", "~(?i)port:5432", "~(xy){2,}"} {
		if pattern(t, text).MayBeIn([]byte(`{"a":"redis.new:6379"}`)) {
			t.Errorf("%q is not rejected", text)
		}
	}
}

func TestMayBeInNeverRejectsAMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func(most int, parts ...string) (s string) {
		for range 1 + random.IntN(most) {
			s += parts[random.IntN(len(parts))]
		}
		return s
	}
	letters := []string{"a", "b", "k", "K", "\u212a", "1", "<", "&", `"`, "/", "é", "\n", "\t", "\u2028", " ", `\`}
	matches := 0
	for range 30_000 {
		value := some(12, letters...)
		p, err := Compile(some(3, letters...), false)
		if random.IntN(2) == 0 {
			p, err = Compile(some(5, append(letters, "|", "?", "*", "+", "{0,2}", "{2}", "(ab)", "(a|<)", "(?i)", "[ab]", ".", "^", "$")...), true)
		}
		if err != nil || p.Lines(value) == nil {
			continue
		}
		matches++
		encoded, _ := json.Marshal(value)
		thorough := strings.NewReplacer("/", `\/`, "é", `\u00e9`).Replace(string(encoded))
		if !p.MayBeIn(encoded) || !p.MayBeIn([]byte(thorough)) {
			t.Fatalf("%q is in %s, but was rejected", p.Text, encoded)
		}
	}
	if matches < 2000 {
		t.Errorf("only %d cases had a match", matches)
	}
}
