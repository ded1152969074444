package assign

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/object/objecttest"
	"github.com/kamend/kamend/kubeops/schema"
)

const (
	pod = `{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [
  {name: web, image: a, args: [x, z], env: [{name: LOG_LEVEL, value: info}, {name: PEER_1, value: a}],
   ports: [{containerPort: 53, protocol: TCP}, {containerPort: 53, protocol: UDP}]},
  {name: side, image: b}]}}`
	login = `{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {pass: b2xk}}`
)

func podSchema() *schema.Schema {
	type fields = map[string]*schema.Schema
	word := &schema.Schema{Type: schema.String}
	of := func(f fields) *schema.Schema { return &schema.Schema{Type: schema.Object, Properties: f} }
	list := func(item *schema.Schema, keys ...string) *schema.Schema {
		return &schema.Schema{Type: schema.Array, Items: item, ListKeys: keys}
	}
	containers := list(of(fields{
		"name": word, "image": word, "args": list(word), "env": list(of(fields{"name": word, "value": word}), "name"),
		"ports":     list(of(fields{"name": word, "protocol": word, "containerPort": {Type: schema.Integer}}), "containerPort", "protocol"),
		"resources": of(fields{"limits": {Type: schema.Object, Values: &schema.Schema{Type: schema.Quantity}}}),
	}), "name")
	return of(fields{"metadata": {Type: schema.Object}, "spec": of(fields{
		"containers": containers, "initContainers": containers, "priority": {Type: schema.Integer}, "hostPID": {Type: schema.Boolean},
		"restartPolicy": {Type: schema.String, Enum: []any{"Always", "Never"}},
	})})
}

// made spells what a word changes, or its error. A word without = unsets.
func made(t *testing.T, o object.Object, s *schema.Schema, word string, fromFile bool) string {
	spelled, value, found := Cut(word)
	path, err := ParsePath(spelled)
	if err != nil {
		return err.Error()
	}
	before := object.Copy(o)
	edit := NewEdit(o, s)
	err = edit.Make(Assignment{Path: path, Text: value, Unset: !found, FromFile: fromFile})
	result := edit.Result()
	if !object.Equal(o, before) {
		t.Errorf("%s changed the object that it was given", word)
	}
	if err != nil {
		return err.Error()
	}
	var ops []string
	for _, op := range change.Diff(o, result, s) {
		ops = append(ops, fmt.Sprintf("%s %s", strings.TrimPrefix(op.Path.String(), "spec.containers"), must(json.Marshal(op.To))))
	}
	return strings.Join(ops, "; ")
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestApply(t *testing.T) {
	o := objecttest.Parse(t, pod)
	for word, want := range map[string]string{
		"spec.priority=010":                      "spec.priority 8",
		"spec.hostPID=yes":                       "spec.hostPID true",
		"metadata.labels.a.io/b=1.10":            `metadata.labels["a.io/b"] "1.10"`,
		`metadata.labels["a=]"]=b=c`:             `metadata.labels["a=]"] "b=c"`,
		"@[name=web].image=null # [x":            `[name=web].image "null # [x"`,
		"@[*].image=c":                           `[name=web].image "c"; [name=side].image "c"`,
		"@[0].args=[1, no]":                      `[name=web].args[0] "1"; [name=web].args[1] "no"`,
		"@[1].resources.limits.a.io/gpu=1":       `[name=side].resources {"limits":{"a.io/gpu":1}}`,
		"@[1].env[name=1].value=":                `[name=side].env [{"name":"1","value":""}]`,
		"@[0].env[name=PEER_2].value=b":          `[name=web].env[name=PEER_2] {"name":"PEER_2","value":"b"}`,
		"@[1].ports[containerPort=80]={name: a}": `[name=side].ports [{"containerPort":80,"name":"a"}]`,
		"@[0].env[name=PEER_1]={value: b}":       `[name=web].env[name=PEER_1].value "b"`,
		"@[*].env[name=PEER_1]":                  "[name=web].env[name=PEER_1] null",
		"spec.priorty=1":                         "spec.priorty 1",
		"@[name=wbe].image=c":                    `spec.containers has no item [name=wbe]; did you mean "web"?`,
		"@[name=db].env[name=A].value=c":         "spec.containers has no item [name=db]; it has web and side",
		"@[2].image=c":                           "spec.containers has only 2 items, counted from 0",
		"@.image=c":                              "spec.containers is a list; name an item in brackets, as in containers[name=web], or all by [*]",
		"@[0].ports[containerPort=53].name=a":    "spec.containers[0].ports[containerPort=53] matches 2 items; name one by its position, as in spec.containers[name=web].ports[0]",
		"@[1].ports[containerPort=80].name=a":    "spec.containers[name=side].ports has no item [containerPort=80]",
		"@[*].env[name=LOG_LEVL].value=a":        `spec.containers[name=web].env has no item [name=LOG_LEVL]; did you mean "LOG_LEVEL"? To add it all the same, give the whole item: env[name=LOG_LEVL]={value: ...}`,
		"spec.initContainers[*].image=c":         "spec.initContainers has no items",
		"spec.contaners[*].image=c":              `spec has no "contaners"; did you mean "containers"?`,
		"@[0].image.tag=c":                       "spec.containers[name=web].image is a single value, and has no fields",
		"spec[0]=c":                              "spec is not a list",
		"spec.priority":                          "spec.priority is not set",
		"@[0].imag":                              `spec.containers[name=web] has no "imag"; did you mean "image"?`,
		"spec.priority=":                         "the value is empty; --unset removes a field",
		"metadata.name=q":                        "the kind, name and namespace cannot be set; to make a copy, change the name in the editor",
		"=1":                                     "the path is empty; spell a change as in spec.replicas=3",
		"@[0].image=\xff":                        "the value is not UTF-8 text; a ConfigMap takes other files under binaryData",
	} {
		if got := made(t, o, podSchema(), strings.Replace(word, "@", "spec.containers", 1), false); got != want {
			t.Errorf("%s:\n got %s\nwant %s", word, got, want)
		}
	}
	if got := made(t, o, podSchema(), "spec.containers[0].args=[hunter2", false); !strings.HasPrefix(got, "the value cannot be read") || strings.Contains(got, "hunter2") {
		t.Error(got)
	}
}

func TestApplyToASecret(t *testing.T) {
	for _, c := range []struct {
		word     string
		fromFile bool
		want     string
	}{
		{word: "stringData.pass=new", want: `data.pass "bmV3"`},
		{word: "stringData.tls.key=new", want: `data["tls.key"] "bmV3"`},
		{word: "data.pass=bmV3", want: `data.pass "bmV3"`},
		{word: "data.pass=\xff", fromFile: true, want: `data.pass "/w=="`},
		{word: "data.pass=hunter22", want: "data takes the base64 of text, and this is not; set stringData.pass for plain text, or use --from-file for binary"},
		{word: "stringData.pass", want: "data.pass null"},
		{word: "data.pas", want: `there is no key "pas"; did you mean "pass"?`},
		{word: "stringData={a: b}", want: "a Secret's values are set one by one, as stringData.KEY"},
	} {
		if got := made(t, objecttest.Parse(t, login), nil, c.word, c.fromFile); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.word, got, c.want)
		}
	}
}

func TestComplete(t *testing.T) {
	for typed, want := range map[string]string{
		"sp":                            "spec.",
		"spec.con":                      "spec.containers[*]. spec.containers[name=side]. spec.containers[name=web].",
		"spec.containers[name=w":        "spec.containers[name=web].",
		"spec.containers[*].im":         "spec.containers[*].image=",
		"spec.containers[0].env[name=L": "spec.containers[0].env[name=LOG_LEVEL].",
		"spec.restartPolicy=N":          "spec.restartPolicy=Never",
		"spec..":                        "",
	} {
		if got := strings.Join(Complete(objecttest.Parse(t, pod), podSchema(), typed), " "); got != want {
			t.Errorf("%s: got %q, want %q", typed, got, want)
		}
	}
}

func TestCommonFields(t *testing.T) {
	const custom = `{apiVersion: a.io/v1, kind: Queue, metadata: {name: q}, spec: {size: 3, tag: "3", text: "a\nb", more: {a: b}}}`
	for want, objects := range map[string][]object.Object{
		"image of web [a c]; image of side [b]; ": {objecttest.Parse(t, pod), objecttest.Parse(t, pod, "image: a", "image: c")},
		"pass []; ":             {objecttest.Parse(t, login)},
		`size [3]; tag ["3"]; `: {objecttest.Parse(t, custom)},
	} {
		var s *schema.Schema
		if objects[0]["kind"] == "Pod" {
			s = podSchema()
		}
		got := ""
		for _, f := range Common(objects, s) {
			got += fmt.Sprintf("%s %v; ", f.Label, f.Values)
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestCommonFieldsHaveTheVariablesThatAreSpelledOut(t *testing.T) {
	o := objecttest.Parse(t, `{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: d}, spec: {template: {spec: {containers: [
		{name: web, env: [{name: MODE, value: calm}, {name: KEY, valueFrom: {secretKeyRef: {name: s, key: k}}}, {name: LOG, value: info}]}]}}}}`)
	var got []string
	for _, f := range Common([]object.Object{o}, schema.BuiltIn(object.RefOf(o).GVK())) {
		if strings.HasPrefix(f.Label, "env") {
			got = append(got, f.Label+"="+f.Values[0])
		}
	}
	if want := []string{"env MODE=calm", "env LOG=info"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAFieldTakesTheStartOfAnAllowedValue(t *testing.T) {
	f := must(FieldAt(objecttest.Parse(t, pod), podSchema(), object.Fields("spec", "restartPolicy")))
	if a := must(f.Set("n")); a.Text != "Never" || !must(f.Set("")).Unset {
		t.Errorf("%+v", a)
	}
	if _, err := f.Set("x"); err == nil || err.Error() != "restartPolicy is one of: Always, Never" {
		t.Error(err)
	}
}

func TestAllPathsMeanTheObjectAsItWasSeen(t *testing.T) {
	const args, env = "{name: w, args: [a, b, c, d]}", "{name: w, env: [{name: A, value: a}, {name: B, value: b}]}"
	in := func(containers string) object.Object {
		return objecttest.Parse(t, "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: ["+containers+"]}}")
	}
	for _, c := range []struct{ before, words, want string }{
		{args, "[0].args[0] [0].args[1]", "{name: w, args: [c, d]}"},
		{args, "[0].args[3] [*].args[0] [name=w].args[2]", "{name: w, args: [b]}"},
		{args, "[0].args[1] [name=w].args[1]", "{name: w, args: [a, c, d]}"},
		{args, "[0].args[0] [0].args [0].args[1]", "{name: w}"},
		{"{name: v}, " + args, "[0] [1].args[0]", "{name: w, args: [b, c, d]}"},
		{env, "[0].env[name=A].name=C [0].env[name=A].value=c", "{name: w, env: [{name: C, value: c}, {name: B, value: b}]}"},
		{env, "[0].env[name=A].name=B [0].env[name=B]", "{name: w, env: [{name: B, value: a}]}"},
		{env, "[0].env=[{name:\tB}] [0].env[name=A].value=c", "{name: w, env: [{name: B}, {name: A, value: c}]}"},
	} {
		edit := NewEdit(in(c.before), podSchema())
		for word := range strings.SplitSeq(c.words, " ") {
			path, value, found := Cut("spec.containers" + strings.ReplaceAll(word, "\t", " "))
			must(0, edit.Make(Assignment{Path: must(ParsePath(path)), Text: value, Unset: !found}))
		}
		if got := edit.Result(); !object.Equal(got, in(c.want)) {
			t.Errorf("%s: got %v, want %s", c.words, got["spec"], c.want)
		}
	}
}
