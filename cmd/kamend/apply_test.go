package main

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/sandbox/link"
	"github.com/kamend/kamend/kubeops/tidy"
)

// named stands for a live object in the user's namespace.
func (u *user) named(apiVersion, kind, name string) object.Object {
	return object.Object{"apiVersion": apiVersion, "kind": kind, "metadata": object.Object{"name": name, "namespace": u.ns}}
}

// asYAML keeps an older kubectl from taking flow-style YAML for JSON.
const asYAML = "---\n"

func (u *user) kubectl(stdin string, args ...string) string {
	u.t.Helper()
	out, err := u.Kubectl(u.t, asYAML+stdin, append([]string{"-n", u.ns}, args...)...)
	if err != nil {
		u.t.Fatalf("kubectl %v: %v\n%s", args, err, out)
	}
	return out
}

func (u *user) apply(manifest string, flags ...string) outcome {
	u.t.Helper()
	return u.pipe(manifest, append(with(yesJSON, "apply", "-f", "-"), flags...)...)
}

func definition(plural, kind, properties string) string {
	return fmt.Sprintf(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[1]s.test.example.com}
spec:
  group: test.example.com
  scope: Namespaced
  names: {plural: %[1]s, kind: %[2]s}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: object, properties: {%[3]s}}
`, plural, kind, properties)
}

func TestAnExportDoesNotPoisonLastApplied(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Create(t, "", definition("gauges", "Gauge", "size: {type: integer}, unit: {type: string, default: cm}"))
	const original = "{apiVersion: test.example.com/v1, kind: Gauge, metadata: {name: g}, spec: {size: 1}}"
	gauge := u.named("test.example.com/v1", "Gauge", "g")
	export := func() string {
		return strings.Replace(u.kubectl("", "get", "gauge/g", "-o", "yaml"), "size: 1", "size: 2", 1)
	}
	poison := func() {
		t.Helper()
		u.kubectl(export(), "apply", "-f", "-")
		if out, err := u.Kubectl(t, asYAML+original, "apply", "-n", u.ns, "-f", "-"); err == nil || !strings.Contains(out, "resourceVersion") {
			t.Fatalf("kubectl no longer poisons last-applied: %s", out)
		}
	}
	u.kubectl(original, "apply", "-f", "-")

	if r := u.apply(export()).exits(0).report("pushed"); r.Strategy != "client-side" {
		t.Errorf("strategy = %s", r.Strategy)
	}
	u.has(gauge, "spec.size", "2")
	u.kubectl(original, "apply", "-f", "-")

	poison()
	if !strings.Contains(u.buffer("edit", "gauge/g"), "kamend repair") {
		t.Error("the buffer does not offer the repair")
	}
	u.apply(original).exits(0).report("pushed")
	u.has(gauge, "spec.size", "1")
	u.kubectl(original, "apply", "-f", "-")

	poison()
	u.run(with(yesJSON, "repair", "gauges", "-A")...).exits(0, `"action":"repair"`).report("pushed")
	if applied, _ := tidy.LastApplied(u.Get(t, gauge)); fmt.Sprint(applied["spec"]) != "map[size:2]" {
		t.Errorf("last-applied = %v", applied)
	}
	u.run(with(yesJSON, "repair", "gauge/g")...).exits(0).report("unchanged")
	u.kubectl(original, "apply", "-f", "-")
}

func TestAScheduledPodTakesItsManifestAgain(t *testing.T) {
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: p, labels: {a: b%s}}, spec: {containers: [{name: c, image: 'c:1', ports: [{containerPort: 80}]}]}}"
	for _, strategy := range []string{"auto", "patch", "server-side", "client-side", "replace"} {
		t.Run(strategy, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			live := u.Create(t, u.ns, fmt.Sprintf(pod, ""))
			u.kubectl("{apiVersion: v1, kind: Binding, metadata: {name: p}, target: {kind: Node, name: n1}}", "create", "-f", "-")
			before := u.Get(t, live)
			u.pipe(fmt.Sprintf(pod, ", c: d"), "apply", "-f", "-", "--dry-run=client", "--strategy", strategy).exits(0)
			if r := u.apply(fmt.Sprintf(pod, ", c: d"), "--strategy", strategy).exits(0).report("pushed"); len(r.Changes) != 1 || len(r.Findings) != 0 {
				t.Errorf("report = %+v", r)
			}
			u.has(live, "metadata.labels.c", `"d"`)
			if after := u.Get(t, live); !object.Equal(before["spec"], after["spec"]) || object.String(after, "spec", "nodeName") != "n1" {
				t.Errorf("the spec became %v", after["spec"])
			}
		})
	}
}

func TestANewNameMakesACopy(t *testing.T) {
	for kind, manifest := range map[string]string{
		"node":    "{apiVersion: v1, kind: Node, metadata: {name: original}, spec: {podCIDR: 10.1.0.0/24}}",
		"service": "{apiVersion: v1, kind: Service, metadata: {name: original}, spec: {type: NodePort, ports: [{port: 80}]}}",
		"job":     "{apiVersion: batch/v1, kind: Job, metadata: {name: original}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: 'c:1'}]}}}}",
		"pvc": `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: original, annotations: {pv.kubernetes.io/bind-completed: "yes"}},
  spec: {volumeName: disk, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`,
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			original := u.Create(t, u.ns, manifest)
			copied := object.With(original, "twin", "metadata", "name")
			args := with(yesJSON, "edit", kind+"/original")
			u.sed("s/^  name: original/  name: twin/")
			u.run(args...).exits(1, "--copy")
			if u.Get(t, copied) != nil {
				t.Fatal("copied unasked")
			}
			if r := u.run(append(args, "--copy")...).exits(0).report("pushed"); r.Action != "create" || r.Object.Name != "twin" {
				t.Errorf("report = %+v", r)
			}
			copied = u.Get(t, copied)
			u.has(copied, "spec.volumeName", "")
			for _, strategy := range []string{"auto", "server-side", "replace", "recreate"} {
				u.run(append(args, "--copy", "--force-conflicts", "--strategy", strategy)...).exits(1, "The name is taken")
			}
			u.untouched(copied)
			if kind != "node" {
				other := u.Namespace(t)
				u.sed("s/^  namespace: .*/  namespace: " + other + "/")
				u.run(append(args, "--copy")...).exits(0)
				u.has(object.With(original, other, "metadata", "namespace"), "metadata.name", `"original"`)
			}
			u.untouched(original)
		})
	}
}

func TestHandWrittenManagedFieldsAreSet(t *testing.T) {
	t.Parallel()
	const manifest = `apiVersion: v1
kind: ConfigMap
metadata:
  name: owned
  managedFields:
  - manager: %s
    operation: Apply
    apiVersion: v1
    time: "2010-10-10T0:00:00Z"
    fieldsType: FieldsV1
    fieldsV1: {f:data: {f:key: {}}}
data: {key: %s}
`
	u := newUser(t)
	cm := u.named("v1", "ConfigMap", "owned")
	for _, step := range [][2]string{{"first", "a"}, {"first", "b"}, {"second", "b"}, {"third", "c"}} {
		u.apply(fmt.Sprintf(manifest, step[0], step[1])).exits(0).report("pushed")
		u.has(cm, "data.key", `"`+step[1]+`"`)
		if got := owners.Of(u.Get(t, cm)); len(got) != 1 || got[0].Name != step[0] || got[0].Time.Year() != 2010 {
			t.Fatalf("after %v the owners are %+v", step, got)
		}
	}
	u.apply(fmt.Sprintf(manifest, "third", "c")).exits(0).report("unchanged")
	u.sed("s/manager: third/manager: fourth/")
	u.run("edit", "cm/owned", "--view", "raw", "--yes").exits(0, "fourth")
	u.ownedBy(cm, "data.key", "fourth")
	u.run("undo", "cm/owned", "--yes").exits(0)
	u.ownedBy(cm, "data.key", "third")
}

func TestLastAppliedHoldsWhatTheUserWrote(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web := u.named("apps/v1", "Deployment", "web")
	applied := func() string { return object.String(u.Get(t, web), "metadata", "annotations", object.LastApplied) }
	u.apply(webDeployment, "--strategy", "client-side").exits(0)
	first := applied()
	u.apply(webDeployment).exits(0).report("unchanged")
	u.sed("s/web:1.4/web:1.5/")
	u.run("edit", "deploy/web", "--yes", "--strategy", "client-side", "--view", "defaults").exits(0)
	if got := applied(); got != strings.Replace(first, "1.4", "1.5", 1) || strings.Contains(got, "dnsPolicy") || !strings.Contains(got, "MODE") {
		t.Errorf("last-applied went from %s to %s", first, got)
	}
	without := strings.Replace(webDeployment, "        env:\n        - {name: MODE, value: calm}\n", "", 1)
	u.pipe(without, "diff", "-f", "-", "--strategy", "patch").exits(1).lacks("-        env")
	u.apply(without).exits(0).finding("drops")
	u.has(web, "spec.template.spec.containers[0].env", "")

	big := "{apiVersion: v1, kind: ConfigMap, metadata: {name: big}, data: {a: " + strings.Repeat("x", 300<<10) + "}}"
	got := u.pipe(big, "apply", "-f", "-", "--dry-run", "-o", "json").exits(0).report("previewed").Strategies[2]
	if got.Name != "client-side" || got.Outcome != "unavailable" || !strings.Contains(got.Reason, "256 KiB") {
		t.Errorf("got %+v", got)
	}
}

func TestHandingReplicasOver(t *testing.T) {
	t.Parallel()
	const partial = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 3}}"
	without := strings.Replace(webDeployment, "  replicas: 3\n", "", 1)
	for _, handOver := range []func(*user) outcome{
		func(u *user) outcome { return u.apply(partial, "--field-manager", "handover-to-hpa") },
		func(u *user) outcome {
			return u.run(with(yesJSON, "release", "deploy/web", "--field-manager", "ci", "--field", "spec.replicas", "--to", "handover-to-hpa")...)
		},
	} {
		u := newUser(t)
		web := u.named("apps/v1", "Deployment", "web")
		u.apply(webDeployment, "--field-manager", "ci").exits(0)
		if f := u.apply(without, "--field-manager", "ci", "--dry-run").exits(0).finding("drops"); f.Severity != "warning" || !strings.Contains(f.Message, "from 3 back to 1") {
			t.Errorf("finding = %+v", f)
		}
		u.apply(partial, "--field-manager", "ci").exits(1).lacks(`"immutable"`).finding("drops")
		handOver(u).exits(0).report("pushed")
		u.apply(without, "--field-manager", "ci").exits(0).lacks("drops")
		u.has(web, "spec.replicas", "3")
		u.ownedBy(web, "spec.replicas", "handover-to-hpa")
		u.run("owners", "deploy/web").exits(0, "handover-to-hpa", "ci")
	}
}

func TestHelmKeepsWorkingAfterAHotfix(t *testing.T) {
	for name, hotfix := range map[string][][]string{
		"as helm":      {{"edit", "deploy/web", "--field-manager", "helm"}},
		"released":     {{"edit", "deploy/web"}, {"release", "deploy/web", "--field-manager", "kamend"}},
		"undone":       {{"edit", "deploy/web"}, {"undo", "deploy/web"}},
		"left as such": {{"edit", "deploy/web"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			u.file("chart/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}")
			u.file("chart/templates/web.yaml", strings.Replace(webDeployment, "1.4", "{{ .Values.tag }}", 1))
			helm := func(tag string) (string, error) {
				return u.Helm(t, "upgrade", "--install", "web", u.home+"/chart", "-n", u.ns, "--set-string", "tag="+tag)
			}
			must(helm("1.4"))
			u.sed("s/web:1.4/web:1.4-hotfix/")
			for _, args := range hotfix {
				u.run(with(yesJSON, args...)...).exits(0).report("pushed")
			}
			if out, err := helm("1.5"); (err != nil) != (name == "left as such") {
				t.Errorf("helm upgrade: %v\n%s", err, out)
			}
		})
	}
}

func TestABatchIsOrderedAndCheckedFirst(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	ns := u.ns + "-new"
	u.file("all/a.yaml", fmt.Sprintf(`{apiVersion: test.example.com/v1, kind: Lamp, metadata: {name: l, namespace: %[1]s}, spec: {model: 1.10}}
---
{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: %[1]s}, spec: {serviceAccountName: runner, containers: [{name: c, image: 'c:1'}]}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: runner, namespace: %[1]s}}`, ns))
	u.file("all/deep/b.yaml", definition("lamps", "Lamp", "model: {type: string}")+"---\n---\n{apiVersion: v1, kind: Namespace, metadata: {name: "+ns+"}}")
	bad := u.file("bad.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: NOT_VALID, namespace: default}}")
	run := func(args ...string) outcome {
		cmd := append([]string{"apply", "-n", "", "-R", "-f", "all", "-o", "json"}, args...)
		return u.run(cmd...)
	}
	proxy := u.viaLink()
	if got := fmt.Sprint(results(run("--dry-run").exits(0, "Not yet checkable"))); got != "[previewed previewed previewed previewed previewed]" {
		t.Error(got)
	}
	run("--yes", "-f", bad).exits(1)
	if sent := proxy.Requests(link.Writes); len(sent) > 0 {
		t.Fatalf("wrote %v", sent)
	}
	if got := fmt.Sprint(results(run("--yes").exits(0))); got != "[pushed pushed pushed pushed pushed]" {
		t.Error(got)
	}
	u.has(object.With(u.named("test.example.com/v1", "Lamp", "l"), ns, "metadata", "namespace"), "spec.model", `"1.10"`)
	if got := fmt.Sprint(results(run("--yes").exits(0))); got != "[unchanged unchanged unchanged unchanged unchanged]" {
		t.Error(got)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	const clean = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c\ndata:\n  text: |\n    one\n    two\n"
	const asJSON = `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c"}, "data": {"text": "one\ntwo\n"}}`
	u.pipe(clean, "diff", "-f", "-").exits(1, "+    one")
	u.apply(clean).exits(0)
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	for _, saved := range []string{
		crlf, "\ufeff" + crlf, must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)),
		"---\n# nothing\n---\n" + clean + "---\n", asJSON, `{"apiVersion": "v1", "kind": "List", "items": [` + asJSON + "]}",
	} {
		if got := u.pipe(saved, "diff", "-f", "-").exits(0); got.stdout != "" {
			t.Errorf("%q differs: %s", saved, got)
		}
	}
	u.pipe(clean+"  text: again\n", "diff", "-f", "-").exits(2, "9")
	u.apply(clean+"---\n"+clean+"  more: text\n").exits(1, "given twice")
	u.apply("{apiVersion: v9, kind: Wombat, metadata: {name: w}}").exits(2, "no resource type")
	u.apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: elsewhere}}").exits(2, "-n says")
	u.apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: {UNRENDERED}}}").exits(1, "must be a string")

	u.sed("s/two/three/")
	u.run("edit", "-f", u.file("c.yaml", crlf), "--yes").exits(0)
	u.has(u.named("v1", "ConfigMap", "c"), "data.text", `"one\nthree\n"`)
}

func TestEmptyValuesThatTheServerOmitsAreNoChange(t *testing.T) {
	t.Parallel()
	manifest := webDeployment + "        - {name: NONE, value: ''}\n      hostNetwork: false\n      tolerations: []\n  paused: false\n"
	for _, strategy := range []string{"patch", "server-side", "client-side", "replace"} {
		u := newUser(t)
		u.apply(manifest, "--strategy", strategy).exits(0).report("pushed")
		u.apply(manifest, "--strategy", strategy).exits(0).report("unchanged")
		u.pipe(manifest, "diff", "-f", "-", "--strategy", strategy).exits(0)
	}
}

func TestANewKeyInAFileIsANewItem(t *testing.T) {
	t.Parallel()
	const service = "{apiVersion: v1, kind: Service, metadata: {name: s}, spec: {ports: [{port: %d}]}}"
	for _, strategy := range []string{"client-side", "server-side", "replace", "recreate"} {
		u := newUser(t)
		u.apply(fmt.Sprintf(service, 80), "--strategy", strategy).exits(0)
		u.apply(fmt.Sprintf(service, 8080), "--strategy", strategy).exits(0)
		u.has(u.named("v1", "Service", "s"), "spec.ports", `[{"port": 8080, "targetPort": 8080, "protocol": "TCP"}]`)
	}
}

func TestAnOldExportSaysWhatItReverts(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web := u.Create(t, u.ns, strings.Replace(webDeployment, "  replicas: 3\n", "  replicas: 3\n  revisionHistoryLimit: 5\n", 1))
	export := strings.Replace(u.kubectl("", "get", "deploy/web", "-o", "yaml"), "revisionHistoryLimit: 5", "revisionHistoryLimit: 10", 1)
	u.Patch(t, web, "controller", `{"status": {"replicas": 1}}`, "status")
	u.apply(export, "--dry-run").exits(0, "spec.revisionHistoryLimit").lacks("concurrent-change")
	u.Patch(t, web, "colleague", `{"spec": {"replicas": 9}}`)
	if f := u.apply(export, "--dry-run").exits(0).finding("concurrent-change"); !strings.Contains(f.Message, "spec.replicas") {
		t.Errorf("finding = %+v", f)
	}
}

func TestApplyNeverOverwritesWhatAppearsAfterTheCheck(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	const manifest = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: %s}}"
	u.viaLink().Before(link.Writes, func() { u.Create(t, u.ns, fmt.Sprintf(manifest, "theirs")) })
	u.apply(fmt.Sprintf(manifest, "mine"), "--force-conflicts").exits(1).finding("concurrent-change")
	u.has(u.named("v1", "ConfigMap", "c"), "data.a", `"theirs"`)
}

func TestABrokenGeneratorsValuesAreNotQuoted(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.file("k/db.env", "A=hunter2\n\xff=hunter2\n")
	for source, want := range map[string]string{
		`literals: [a=hunter2, "b:hunter2"]`: "literals is not like KEY=VALUE",
		`envs: [db.env]`:                     "[db.env]: a line is not like KEY=VALUE",
		`envs: [gone.env]`:                   "no such file",
	} {
		u.file("k/kustomization.yaml", "secretGenerator:\n- name: db\n  "+source+"\n")
		u.run("diff", "-k", "k").exits(2, want).lacks("hunter2")
	}
}
