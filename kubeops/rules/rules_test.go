package rules

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox"
	"github.com/kamend/kamend/kubeops/sandbox/cases"
	"github.com/kamend/kamend/kubeops/schema"
)

var update = flag.Bool("update", false, "rewrite the table in docs/rules.md")

func parse(document string) object.Object { return must(sandbox.Parse([]byte(document)))[0] }

func TestTableIsCurrent(t *testing.T) {
	const path, begin, end = "../../docs/rules.md", "<!-- begin rules -->\n", "<!-- end rules -->"
	page := string(must(os.ReadFile(path)))
	head, rest, _ := strings.Cut(page, begin)
	_, tail, ok := strings.Cut(rest, end)
	if !ok {
		t.Fatalf("%s lacks its markers", path)
	}
	want := head + begin + markdownTable() + end + tail
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if page != want {
		t.Errorf("%s is stale: run go test ./kubeops/rules -run Table -update", path)
	}
}

const ownedPod = `
apiVersion: v1
kind: Pod
metadata:
  name: web-1
  ownerReferences: [{kind: ReplicaSet, name: web, controller: true}]
spec:
  nodeName: worker
  tolerations: [{operator: Exists}]
  containers:
  - {name: app, image: a, args: [x], env: [{name: A, value: a}, {name: B, value: b}], resources: {limits: {cpu: 1}}}
`

func TestFindingsNameTheEdit(t *testing.T) {
	container := func(name string, to any) cases.Step {
		return cases.Step{Set: cases.Route{"spec", "containers", int64(0), name}, To: to}
	}
	const advice = " cannot change. Edit its controller, replicaset/web."
	for name, c := range map[string]struct {
		edit cases.Steps
		want []string
	}{
		"beside an accepted edit": {
			cases.Steps{container("image", "b"), container("tty", true)},
			[]string{"spec.containers[0].tty This Pod's tty" + advice},
		},
		"several arguments": {
			cases.Steps{container("args", []any{"x", "y", "z"})},
			[]string{"spec.containers[0].args This Pod's args" + advice},
		},
		"many fields": {
			cases.Steps{container("tty", true), container("stdin", true), container("workingDir", "/"), container("args", nil)},
			[]string{"spec.containers[0] This Pod's args, stdin, tty and workingDir" + advice},
		},
		"a renamed container": {
			cases.Steps{container("name", "other")},
			[]string{"spec.containers[0].name This Pod's name" + advice},
		},
		"a limit, but not the request that it implies": {
			cases.Steps{container("resources", parse("limits: {cpu: 2}"))},
			[]string{"spec.containers[name=app].resources.limits.cpu A Pod's resources change only with --subresource resize."},
		},
	} {
		live := parse(ownedPod)
		var got []string
		for _, f := range Check(Update{Live: live, Desired: must(c.edit.Apply(live))}) {
			got = append(got, fmt.Sprint(f.Path, " ", f.Message))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestFixed(t *testing.T) {
	equal := &schema.Schema{Rules: []schema.Rule{{Rule: "oldSelf  == self"}}}
	custom := &schema.Schema{Custom: true, Properties: map[string]*schema.Schema{"spec": {
		Rules: []schema.Rule{{Rule: "!has(oldSelf.a__dash__b) || (has(self.a__dash__b) && self.a__dash__b == oldSelf.a__dash__b)"}},
		Properties: map[string]*schema.Schema{
			"zone":  equal,
			"size":  {Rules: []schema.Rule{{Rule: "self >= oldSelf"}}},
			"ports": {ListKeys: []string{"name"}, Items: &schema.Schema{Properties: map[string]*schema.Schema{"protocol": equal}}},
		},
	}}}
	const claim = "{apiVersion: v1, kind: PersistentVolumeClaim, spec: {volumeName: a, resources: {requests: {storage: 1}}}, status: {phase: %s}}"
	for _, c := range []struct {
		live   string
		schema *schema.Schema
		want   string
	}{
		{ownedPod, nil, "[spec.containers[0].args spec.containers[0].env spec.containers[0].name spec.nodeName]"},
		{fmt.Sprintf(claim, "Pending"), nil, "[spec.volumeName spec.resources.requests.storage]"},
		{fmt.Sprintf(claim, "Bound"), nil, "[spec.volumeName]"},
		{"{apiVersion: v1, kind: ConfigMap, data: {a: b}}", nil, "[]"},
		{"{apiVersion: v1, kind: Secret, immutable: true, stringData: {a: b}, type: Opaque}", nil, "[stringData immutable type]"},
		{"{apiVersion: v1, kind: Service, spec: {clusterIP: None, ipFamilies: [IPv4]}}", nil, "[spec.clusterIP]"},
		{"{apiVersion: a.b/v1, kind: Pod, spec: {a-b: 1, zone: a, size: 1, ports: [{name: a, protocol: TCP}]}}", custom, "[spec.a-b spec.ports[0].protocol spec.zone]"},
	} {
		if got := fmt.Sprint(Fixed(parse(c.live), c.schema, 34)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.live, got, c.want)
		}
	}
}

func TestRulesThatCannotRunAreLeftToTheServer(t *testing.T) {
	live := parse("{apiVersion: a.b/v1, kind: Thing, list: [" + strings.Repeat("1, ", 200) + "1]}")
	desired := object.With(live, []any{int64(2)}, "list")
	for rule, want := range map[string]int{
		"self == oldSelf":                    1,
		"self ==  oldSelf &&":                0,
		"self.isSorted() && self == oldSelf": 0,
		"self[7] == oldSelf[7]":              0,
		"!oldSelf.all(a, oldSelf.all(b, oldSelf.all(c, a + b + c > 0)))": 0,
	} {
		s := &schema.Schema{Custom: true, Properties: map[string]*schema.Schema{"list": {Rules: []schema.Rule{{Rule: rule, Message: "no\x1b[2J"}}}}}
		found := Check(Update{Live: live, Desired: desired, Schema: s})
		if len(found) != want || want > 0 && strings.Contains(found[0].Message, "\x1b") {
			t.Errorf("%s: got %+v", rule, found)
		}
	}
}

// A buffer can hold any value anywhere.
func TestWrongShapesLeaveInputsAlone(t *testing.T) {
	for name, f := range must(cases.Verdicts("rules.yaml")).Fixtures {
		live := object.With(f.Object, f.Status, "status")
		saved := object.Copy(live)
		for _, step := range mutations(nil, live, nil) {
			if step.Delete == nil || strings.HasPrefix(name, "crd") {
				continue
			}
			for _, v := range []any{nil, "1e999999999", []any{nil, int64(1)}, object.Object{"name": []any{}}} {
				desired := must(cases.Steps{{Set: step.Delete, To: v}}.Apply(live))
				before := object.Copy(desired)
				Check(Update{Live: live, Desired: desired, HasStatus: true})
				if !object.Equal(desired, before) || !object.Equal(live, saved) {
					t.Fatalf("%s: Check changed its input with %v at %s", name, v, step.Delete.Path())
				}
			}
		}
	}
}

func BenchmarkFixed(b *testing.B) {
	live := parse(ownedPod)
	for b.Loop() {
		Fixed(live, nil, 34)
	}
}
