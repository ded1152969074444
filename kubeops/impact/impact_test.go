package impact_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/impact"
	"github.com/kamend/kamend/kubeops/object"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// merged lays YAML merge patches over o.
func merged(t testing.TB, o object.Object, patches ...string) object.Object {
	t.Helper()
	data := []byte("{}")
	if o != nil {
		data = must(json.Marshal(o))
	}
	for _, p := range patches {
		data = must(jsonpatch.MergePatch(data, must(yaml.YAMLToJSON([]byte(p)))))
	}
	var out object.Object
	if err := json.Unmarshal(data, &out); err != nil {
		t.Fatal(err)
	}
	return out
}

func edit(t testing.TB, live object.Object, patch string) impact.Change {
	desired := merged(t, live, patch)
	return impact.Change{Live: live, Desired: desired, Ops: change.Diff(live, desired, nil), Manager: "kamend", Flags: " -n shop"}
}

// expect checks that the findings are just those wanted, each given by parts
// of "severity kind path: message" with "…" between them.
func expect(t *testing.T, got []finding.Finding, want ...string) {
	t.Helper()
	var lines []string
	for _, f := range got {
		lines = append(lines, fmt.Sprintf("%s %s %s: %s", f.Severity, f.Kind, f.Path, f.Message))
		words, _, _ := strings.Cut(f.Message, ": kamend ") // a command to paste may follow
		if f.Severity == finding.Error || utf8.RuneCountInString(words) > 2*76 {
			t.Errorf("an error, or longer than two lines: %s", f.Message)
		}
	}
	ok := len(lines) == len(want)
	for i := 0; ok && i < len(want); i++ {
		for part := range strings.SplitSeq(want[i], "…") {
			ok = ok && strings.Contains(lines[i], part)
		}
	}
	if !ok {
		t.Errorf("got  %q\nwant %q", lines, want)
	}
}

func kind(apiVersion, kind string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: web}}", apiVersion, kind)
}

const (
	workload = `spec: {replicas: 3, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {priority: 1}}}`
	template = `spec: {template: {spec: {priority: 2}}}`
	nothing  = `{}`
)

func TestRollout(t *testing.T) {
	const (
		onDelete  = `spec: {updateStrategy: {type: OnDelete}}`
		scheduled = `status: {observedGeneration: 1, desiredNumberScheduled: 4, updatedNumberScheduled: 1}`
	)
	partition := func(n int) string { return fmt.Sprintf("spec: {updateStrategy: {rollingUpdate: {partition: %d}}}", n) }
	for _, c := range []struct{ kind, live, edit, want string }{
		{"Deployment", nothing, template, "note rollout spec.template.spec.priority: This rolls out 3 Pods."},
		{"Deployment", nothing, `spec: {replicas: 4}`, ""},
		{"Deployment", nothing, `metadata: {labels: {a: b}}`, ""},
		{"Deployment", `spec: {replicas: 0}`, template, ""},
		{"Deployment", `spec: {paused: true}`, template, "once it is resumed"},
		{"Deployment", `spec: {strategy: {type: Recreate}}`, template, "note…3 Pods."},
		{"Deployment", `{spec: {paused: true}, status: {replicas: 3}}`, `spec: {paused: null}`, "spec.paused: This rolls out 3 Pods"},
		{"Deployment", `{spec: {paused: true}, status: {replicas: 3, updatedReplicas: 3}}`, `spec: {paused: null}`, ""},
		{"StatefulSet", nothing, template, "This rolls out 3 Pods"},
		{"StatefulSet", `spec: {replicas: 1}`, template, "note…1 Pod."},
		{"StatefulSet", `spec: {replicas: 0}`, template, ""},
		{"StatefulSet", onDelete, template, "under OnDelete"},
		{"StatefulSet", partition(2), template, "1 of 3 Pods"},
		{"StatefulSet", partition(5), template, "No Pod restarts"},
		{"StatefulSet", partition(2), partition(0), ""},
		{"StatefulSet", partition(2) + "\nstatus: {currentRevision: a, updateRevision: b}", partition(0), "up to 2 Pods"},
		{"DaemonSet", scheduled, template, "4 Pods, on 4 nodes"},
		{"DaemonSet", nothing, template, "every node"},
		{"DaemonSet", `status: {observedGeneration: 1}`, template, ""},
		{"DaemonSet", onDelete, template, "under OnDelete"},
		{"DaemonSet", onDelete + "\n" + scheduled, `spec: {updateStrategy: {type: RollingUpdate}}`, "3 Pods"},
		{"ReplicaSet", nothing, template, "does not roll out"},
	} {
		t.Run(c.kind+" "+c.want, func(t *testing.T) {
			got := impact.Of(edit(t, merged(t, nil, kind("apps/v1", c.kind), workload, c.live), c.edit))
			expect(t, got, wanted(c.want)...)
		})
	}
}

func wanted(s string) []string { return strings.FieldsFunc(s, func(r rune) bool { return r == '|' }) }

func TestLastFinalizer(t *testing.T) {
	kept := merged(t, nil, kind("v1", "ConfigMap"), `metadata: {finalizers: [a, b]}`)
	going := merged(t, kept, `metadata: {deletionTimestamp: "2024-01-01T00:00:00Z"}`)
	const none = `metadata: {finalizers: null}`
	expect(t, impact.Of(edit(t, going, none)), "warning deletes metadata.finalizers…goes for good")
	expect(t, impact.Of(edit(t, going, `metadata: {finalizers: [a]}`)))
	expect(t, impact.Of(edit(t, kept, none)))
	expect(t, impact.Of(edit(t, merged(t, going, `{kind: Namespace, spec: {finalizers: [kubernetes]}}`), none)))
}

func TestRecreate(t *testing.T) {
	const claims = `spec: {volumeClaimTemplates: [{metadata: {name: data}, spec: {resources: {requests: {storage: 1Gi}}}}]}`
	const deletes = `spec: {persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}}`
	deployment, stateful := kind("apps/v1", "Deployment"), kind("apps/v1", "StatefulSet")
	for _, c := range []struct {
		live                []string
		edit, cascade, want string
		losesData           bool
	}{
		{[]string{deployment, workload}, nothing, "background", "deletes its 3 Pods…--cascade orphan", false},
		{[]string{deployment, workload}, nothing, "foreground", "deletes its 3 Pods|only once all", false},
		{[]string{deployment, workload}, template, "orphan", "adopts them, then updates", false},
		{[]string{deployment, workload}, `spec: {selector: {matchLabels: {app: api}}}`, "orphan", "selector misses them", false},
		{[]string{deployment, workload}, `spec: {selector: {matchExpressions: [{key: tier, operator: Exists}]}}`, "orphan", "selector misses them", false},
		{[]string{stateful, workload, claims}, strings.Replace(claims, "1Gi", "2Gi", 1), "orphan", "do not grow…data-web-*|keeps its 3 Pods", false},
		{[]string{stateful, workload, claims}, strings.Replace(claims, "name: data", "name: db", 1), "background", "deletes its 3 Pods|no new Pod mounts", false},
		{[]string{stateful, workload, claims, deletes}, nothing, "background", "deletes its 3 Pods|deletes its claims", true},
		{[]string{stateful, workload, claims, deletes}, nothing, "orphan", "keeps its 3 Pods", true},
		{[]string{kind("batch/v1", "Job")}, nothing, "background", "runs again|logs", false},
		{[]string{kind("v1", "Pod")}, nothing, "background", "emptyDir", false},
		{
			[]string{kind("v1", "Service"), `spec: {type: LoadBalancer, clusterIP: 10.0.0.9, ports: [{nodePort: 30080}]}`},
			`spec: {clusterIP: null, ports: []}`, "background", "IP 10.0.0.9|load balancer|node port 30080", false,
		},
		{[]string{kind("v1", "Namespace")}, nothing, "orphan", "Everything in namespace web", true},
		{[]string{kind("apiextensions.k8s.io/v1", "CustomResourceDefinition"), `spec: {names: {kind: Widget}}`}, nothing, "background", "Every Widget", true},
		{
			[]string{kind("v1", "PersistentVolumeClaim"), `{metadata: {finalizers: [kubernetes.io/pvc-protection]}, spec: {volumeName: pv1}}`},
			nothing, "background", "data in volume pv1|while a Pod uses it", true,
		},
		{[]string{kind("v1", "PersistentVolume"), `spec: {persistentVolumeReclaimPolicy: Delete}`}, nothing, "background", "with its data", true},
		{[]string{kind("example.com/v1", "Namespace"), `metadata: {finalizers: ["x\e[2J"]}`}, nothing, "background", `that it controls|hold up…x\x1b[2J`, false},
	} {
		t.Run(c.want, func(t *testing.T) {
			live := merged(t, nil, c.live...)
			expect(t, impact.Recreate(live, merged(t, live, c.edit), c.cascade), wanted(c.want)...)
			if got := impact.LosesData(live); got != c.losesData {
				t.Errorf("LosesData = %v", got)
			}
		})
	}
}
