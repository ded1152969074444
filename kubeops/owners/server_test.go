package owners_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

func TestMain(m *testing.M) { sandboxtest.Main(m) }

// web has what trips a projection: empty maps that the server fills, nulls,
// zeros that it does not store, a key left to its default and atomic values.
const web = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {app: web}, finalizers: [example.com/a]}
spec:
  replicas: 5
  strategy: {}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}, annotations: null}
    spec:
      hostNetwork: false
      securityContext: {}
      nodeSelector: {disk: ssd}
      imagePullSecrets: [{name: pull}]
      volumes: [{name: tmp, emptyDir: {}}]
      containers:
      - name: web
        image: nginx:1
        args: [a, b]
        resources: {}
        ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}]
        env:
        - {name: Z, value: ""}
        - {name: A, valueFrom: {secretKeyRef: {name: s, key: k}}}
      - {name: aux, image: aux:1, env: null}
`

const (
	image     = "spec.template.spec.containers[name=web].image"
	hotfix    = `[{"op":"replace","path":"/spec/template/spec/containers/0/image","value":"nginx:hot"}]`
	widgetCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              strategy: {type: object, x-kubernetes-map-type: atomic, additionalProperties: {type: string}}
              free: {type: object, x-kubernetes-preserve-unknown-fields: true}
              tags: {type: array, x-kubernetes-list-type: set, items: {type: integer}}
              slots:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [id, zone]
                items:
                  type: object
                  required: [id]
                  properties: {id: {type: integer}, zone: {type: string, default: a}, size: {type: string}}
`
)

// scene is a namespace on the shared server.
type scene struct {
	*sandboxtest.Env
	t  *testing.T
	ns string
}

func newScene(t *testing.T) scene {
	env := sandboxtest.Shared(t)
	return scene{env, t, env.Namespace(t)}
}

func toJSON(t testing.TB, v any) string {
	t.Helper()
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func (s scene) send(o object.Object, kind types.PatchType, manager, body string) (object.Object, error) {
	got, err := s.Resource(s.t, o).Patch(s.t.Context(), object.RefOf(o).Name, kind, []byte(body), metav1.PatchOptions{FieldManager: manager})
	if err != nil {
		return nil, err
	}
	return got.Object, nil
}

func (s scene) edit(o object.Object, manager, jsonPatch string) object.Object {
	s.t.Helper()
	got, err := s.send(o, types.JSONPatchType, manager, jsonPatch)
	if err != nil {
		s.t.Fatal(err)
	}
	return got
}

// write sets managedFields, and checks that the server keeps exactly those and
// changes no value.
func (s scene) write(o object.Object, entries []any) object.Object {
	s.t.Helper()
	got := s.Patch(s.t, o, "kamend", toJSON(s.t, object.With(nil, entries, "metadata", "managedFields")))
	if !owners.SameEntries(entriesIn(got), entries) {
		s.t.Fatalf("sent\n%s\nthe server kept\n%s", toJSON(s.t, entries), toJSON(s.t, entriesIn(got)))
	}
	s.sameValues(o, got)
	return got
}

func (s scene) release(o object.Object, from, field, to string) object.Object {
	s.t.Helper()
	entries, _, err := owners.Release(o, from, path(s.t, field), to)
	if err != nil {
		s.t.Fatal(err)
	}
	return s.write(o, entries)
}

func (s scene) sameValues(a, b object.Object) {
	s.t.Helper()
	for _, key := range []string{"managedFields", "resourceVersion", "generation"} {
		a, b = object.Without(a, "metadata", key), object.Without(b, "metadata", key)
	}
	if !object.Equal(a, b) {
		s.t.Fatalf("values changed from\n%s\nto\n%s", toJSON(s.t, a), toJSON(s.t, b))
	}
}

func (s scene) sameOwners(want, got []any) {
	s.t.Helper()
	var timeless []any
	for _, e := range want {
		timeless = append(timeless, object.Without(e.(object.Object), "time"))
	}
	if !owners.SameEntries(timeless, got) {
		s.t.Fatalf("want the owners\n%s\ngot\n%s", toJSON(s.t, want), toJSON(s.t, got))
	}
}

// reapply checks that applying AppliedBy changes nothing.
func (s scene) reapply(o object.Object, manager string) {
	s.t.Helper()
	config := object.With(owners.AppliedBy(o, manager, ""), object.RefOf(o).Name, "metadata", "name")
	config["apiVersion"], config["kind"] = o["apiVersion"], o["kind"]
	got := s.Apply(s.t, s.ns, manager, toJSON(s.t, config))
	s.sameValues(o, got)
	s.sameOwners(entriesIn(o), entriesIn(got))
}

func (s scene) conflicts(o object.Object, manager, document string) {
	s.t.Helper()
	if _, err := s.send(o, types.ApplyPatchType, manager, document); err == nil || !strings.Contains(err.Error(), "conflict") {
		s.t.Fatalf("an apply as %s gave %v, want a conflict", manager, err)
	}
}

func entriesIn(o object.Object) []any { return object.List(o, "metadata", "managedFields") }

func TestApplyingAppliedByChangesNothing(t *testing.T) {
	t.Run("deployment", func(t *testing.T) {
		s := newScene(t)
		o := s.Apply(t, s.ns, "helm", web)
		s.reapply(o, "helm")
		s.edit(o, "tuner", `[{"op":"add","path":"/spec/template/spec/containers/0/resources","value":{"limits":{"cpu":"1"}}},
			{"op":"add","path":"/spec/template/spec/volumes/0/emptyDir/medium","value":"Memory"},
			{"op":"add","path":"/spec/template/metadata/annotations","value":{"a":"b"}},
			{"op":"add","path":"/spec/template/spec/containers/1/env","value":[{"name":"T","value":"t"}]},
			{"op":"add","path":"/metadata/finalizers/-","value":"example.com/b"}]`)
		o = s.Apply(t, s.ns, "mesh", `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web},
spec: {replicas: 5, template: {spec: {containers: [{name: proxy, image: proxy:1}, {name: web, workingDir: /w}]}}}}`)
		s.reapply(o, "helm")
		s.reapply(o, "mesh")
	})
	t.Run("custom resource", func(t *testing.T) {
		s := newScene(t)
		s.Create(t, "", widgetCRD)
		s.Apply(t, s.ns, "a", `{apiVersion: example.com/v1, kind: Widget, metadata: {name: w},
spec: {strategy: {k: v}, tags: [3, 30000000], free: {deep: {x: 1, list: [{p: q}]}}, slots: [{id: 20000000, size: s}, {id: 1, zone: b}]}}`)
		o := s.Apply(t, s.ns, "b", `{apiVersion: example.com/v1, kind: Widget, metadata: {name: w}, spec: {tags: [2], free: {deep: {z: 2}}, slots: [{id: 1}]}}`)
		s.reapply(o, "a")
		s.reapply(o, "b")
	})
	for name, document := range map[string]string{
		"secret":  `{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {raw: /w==}}`,
		"service": `{apiVersion: v1, kind: Service, metadata: {name: s}, spec: {selector: {a: b}, ports: [{port: 80}]}}`,
		"policy":  `{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: p}, spec: {podSelector: {}, ingress: [{}]}}`,
		"binding": `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: b}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: r}}`,
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.reapply(s.Apply(t, s.ns, "helm", document), "helm")
		})
	}
}

func TestAppliedBySpellsStringDataAsData(t *testing.T) {
	const secret = `{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {one: a, two: a}}`
	s := newScene(t)
	o := s.Apply(t, s.ns, "helm", secret)
	config := object.With(owners.AppliedBy(o, "helm", ""), "s", "metadata", "name")
	config["apiVersion"], config["kind"] = "v1", "Secret"
	got := s.Apply(t, s.ns, "helm", toJSON(t, object.With(config, "Yg==", "data", "two")))
	s.sameValues(object.With(o, "Yg==", "data", "two"), got)

	// The manager's own next run puts both the value and its record back.
	got = s.Apply(t, s.ns, "helm", secret)
	s.sameValues(o, got)
	s.sameOwners(entriesIn(o), entriesIn(got))
}

func TestTwinAndNamelessItems(t *testing.T) {
	s := newScene(t)
	o := s.Create(t, s.ns, `{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {imagePullSecrets: [{}, {name: x}],
containers: [{name: c, image: i, env: [{name: A, value: "1"}, {name: B}, {name: A, value: "2"}]}]}}`)
	x := owners.NewIndex(o)
	for _, p := range []string{"spec.containers[0].env[0].value", "spec.containers[0].env[2].value", "spec.containers[0].env[name=B].name", "spec.imagePullSecrets[0]", "spec.imagePullSecrets[1].name"} {
		if got := names(x.Owning(path(t, p))); got != "fixture" {
			t.Errorf("%s is owned by %q", p, got)
		}
	}
	o = s.release(o, "fixture", "spec.containers[name=c].env[name=A]", "other")
	if got := names(owners.NewIndex(o).Owning(path(t, "spec.containers[0].env[2].value"))); got != "other" {
		t.Errorf("the second twin is owned by %q", got)
	}
}

func TestReleaseHandsReplicasOver(t *testing.T) {
	s := newScene(t)
	o := s.release(s.Apply(t, s.ns, "first", web), "first", "spec.replicas", "handover-to-hpa")
	s.reapply(o, "handover-to-hpa")
	o = s.Apply(t, s.ns, "first", strings.Replace(web, "  replicas: 5\n", "", 1))
	if got := object.At(o, "spec", "replicas"); got != int64(5) {
		t.Errorf("replicas = %v", got)
	}
}

func TestReleaseTo(t *testing.T) {
	s := newScene(t)
	start := s.Apply(t, s.ns, "helm", web)
	o := s.edit(start, "kamend", hotfix)
	s.conflicts(o, "helm", web)
	o = s.release(o, "kamend", image, "new")
	s.reapply(o, "new")
	o = s.release(o, "new", "", "helm")
	s.sameOwners(entriesIn(start), entriesIn(o))

	s.Patch(t, o, "kubectl", `{"spec":{"replicas":9}}`, "scale")
	s.sameOwners(entriesIn(start), entriesIn(s.release(s.Get(t, o), "kubectl", "", "helm")))
}

func TestReleaseMovesAnUpdaterToApply(t *testing.T) {
	s := newScene(t)
	s.reapply(s.release(s.Create(t, s.ns, web), "fixture", "", "gitops"), "gitops")
}

func TestReleaseNeverLeavesNoEntry(t *testing.T) {
	const config = `{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: "1"}}`
	s := newScene(t)
	o := s.release(s.Create(t, s.ns, config), "fixture", "", "")
	if len(entriesIn(o)) != 1 || len(owners.Of(o)) != 0 {
		t.Fatalf("entries = %s", toJSON(t, entriesIn(o)))
	}
	o = s.Apply(t, s.ns, "helm", strings.Replace(config, "1\"}", "2\"}", 1))

	// With no entry at all, the same apply is refused.
	s.Patch(t, o, "kamend", `{"metadata":{"managedFields":[{}]}}`)
	s.conflicts(o, "helm", config)
}

func TestHelmUpgradesAfterRelease(t *testing.T) {
	s := newScene(t)
	chart := t.TempDir()
	if err := os.Mkdir(filepath.Join(chart, "templates"), 0o700); err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{"Chart.yaml": "{apiVersion: v2, name: web, version: 1.0.0}", "templates/web.yaml": web} {
		if err := os.WriteFile(filepath.Join(chart, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	upgrade := func() (string, error) { return s.Helm(t, "upgrade", "--install", "-n", s.ns, "web", chart) }
	if out, err := upgrade(); err != nil {
		t.Fatal(out)
	}
	o := s.edit(object.With(parse(t, web), s.ns, "metadata", "namespace"), "kamend", hotfix)
	if out, err := upgrade(); err == nil || !strings.Contains(out, "conflict") {
		t.Fatalf("helm met no conflict: %s", out)
	}
	s.release(s.Get(t, o), "kamend", "", "")
	if out, err := upgrade(); err != nil {
		t.Fatal(out)
	}
	if got, _ := path(t, image).Get(s.Get(t, o)); got != "nginx:1" {
		t.Errorf("image = %v", got)
	}
}

func TestHandBackRestoresOwners(t *testing.T) {
	const container = "/spec/template/spec/containers/0"
	for name, c := range map[string]struct{ do, undo, path string }{
		"value": {hotfix, strings.Replace(hotfix, "hot", "1", 1), image},
		"atomic": {
			`[{"op":"add","path":"/spec/template/spec/nodeSelector/zone","value":"a"}]`,
			`[{"op":"remove","path":"/spec/template/spec/nodeSelector/zone"}]`, "spec.template.spec.nodeSelector.zone",
		},
		"last key of a map": {
			`[{"op":"remove","path":"/metadata/labels"}]`,
			`[{"op":"add","path":"/metadata/labels","value":{"app":"web"}}]`, "metadata.labels.app",
		},
		"item": {
			`[{"op":"remove","path":"` + container + `/ports/0"}]`,
			`[{"op":"add","path":"` + container + `/ports/0","value":{"containerPort":53}}]`,
			"spec.template.spec.containers[name=web].ports[containerPort=53,protocol=TCP]",
		},
		"all that a manager had": {
			`[{"op":"replace","path":"/spec/minReadySeconds","value":9}]`,
			`[{"op":"replace","path":"/spec/minReadySeconds","value":3}]`, "spec.minReadySeconds",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			earlier := s.Patch(t, s.Apply(t, s.ns, "helm", web), "tuner", `{"spec":{"minReadySeconds":3}}`)
			o := s.edit(s.edit(earlier, "kamend", c.do), "kamend", c.undo)
			paths := []object.Path{path(t, c.path)}
			entries, changed := owners.HandBack(o, earlier, paths)
			if !changed {
				t.Fatal("nothing to hand back")
			}
			o = s.write(o, entries)
			s.sameOwners(entriesIn(earlier), entriesIn(o))
			if _, changed := owners.HandBack(o, earlier, paths); changed {
				t.Error("a second hand-back changes something")
			}
		})
	}
}

func TestHandBackKeepsLaterOwners(t *testing.T) {
	s := newScene(t)
	earlier := s.Apply(t, s.ns, "helm", web)
	s.Patch(t, s.edit(earlier, "kamend", hotfix), "colleague", `{"spec":{"replicas":7}}`)
	o := s.edit(earlier, "kamend", strings.Replace(hotfix, "hot", "1", 1))
	entries, _ := owners.HandBack(o, earlier, []object.Path{path(t, image)})
	x := owners.NewIndex(s.write(o, entries))
	if got := names(x.Owning(path(t, image))) + "," + names(x.Owning(path(t, "spec.replicas"))); got != "helm,colleague" {
		t.Errorf("owners = %s", got)
	}
}

func TestCarryKeepsTheApplierWorking(t *testing.T) {
	for _, creator := range []string{"kamend", "helm"} {
		t.Run(creator, func(t *testing.T) {
			s := newScene(t)
			before := strings.Replace(web, ", finalizers: [example.com/a]", "", 1)
			after := strings.NewReplacer("matchLabels: {app: web}", "matchLabels: {app: web, tier: a}", "{labels: {app: web},", "{labels: {app: web, tier: a},").Replace(before)
			old := s.Patch(t, s.Apply(t, s.ns, "helm", before), "status-writer", `{"status":{"replicas":1}}`, "status")
			s.Delete(t, old)
			if out, err := s.Kubectl(t, after, "create", "-n", s.ns, "--field-manager", creator, "-f", "-"); err != nil {
				t.Fatal(out)
			}
			created := s.Get(t, old)
			o := s.write(created, owners.Inherit(old, created, []object.Path{path(t, "spec.selector.matchLabels.tier"), path(t, "spec.template.metadata.labels.tier")}))
			x := owners.NewIndex(o)
			for p, want := range map[string]string{"spec.selector": creator, "spec.template.metadata.labels.tier": creator, image: "helm", "spec.revisionHistoryLimit": "", "status": ""} {
				if got := names(x.Touching(path(t, p))); got != want {
					t.Errorf("%s is owned by %q, want %q", p, got, want)
				}
			}
			s.Apply(t, s.ns, "helm", strings.NewReplacer("nginx:1", "nginx:2", "replicas: 5", "revisionHistoryLimit: 2").Replace(after))
		})
	}
}

func TestNormalizedEntriesAreKept(t *testing.T) {
	s := newScene(t)
	o := s.Create(t, s.ns, `{apiVersion: v1, kind: ConfigMap, metadata: {name: c, labels: {l: x}}, data: {a: "1"}}`)
	written := object.List(parse(t, `entries:
- {manager: kubectl, operation: apply, apiVersion: v1, time: "2010-10-10T0:00:00Z", fieldsV1: {"f:metadata": {"f:labels": {"f:l": {}}}}}
- {manager: other, operation: Update, apiVersion: v1, fieldsType: FieldsV1, fieldsV1: {"f:data": {"f:a": null}}}`), "entries")
	entries, err := owners.Normalize(written)
	if err != nil {
		t.Fatal(err)
	}
	got := owners.Of(s.write(o, entries))
	if names(got) != "kubectl other" || !got[0].Applies || got[0].Time.Year() != 2010 {
		t.Errorf("managers = %+v", got)
	}

	// What Normalize refuses, the server would pass over in silence.
	o = s.Get(t, o)
	bad := []any{object.Without(written[1].(object.Object), "apiVersion")}
	if _, err := owners.Normalize(bad); err == nil {
		t.Error("an entry without apiVersion is accepted")
	}
	s.sameOwners(entriesIn(o), entriesIn(s.Patch(t, o, "kamend", toJSON(t, object.With(nil, bad, "metadata", "managedFields")))))
}

func TestConsequenceIsWhatHappens(t *testing.T) {
	const secret = `{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {raw: YQ==}, stringData: {word: a}}`
	for _, c := range []struct{ document, path, patch, want string }{
		{web, "spec.replicas", `{"spec":{"replicas":1}}`, "The next helm upgrade will fail"},
		{web, "spec.template.spec.nodeSelector.zone", `{"spec":{"template":{"spec":{"nodeSelector":{"zone":"a"}}}}}`, "The next helm upgrade will fail"},
		{web, "spec.template.spec.hostNetwork", `{"spec":{"template":{"spec":{"hostNetwork":true}}}}`, "The next helm upgrade will fail"},
		{web, "metadata.labels.new", `{"metadata":{"labels":{"new":"a"}}}`, "no other manager"},
		{web, "spec.template.metadata.annotations", `{"spec":{"template":{"metadata":{"annotations":{"a":"b"}}}}}`, "no other manager"},
		{web, "spec.template.spec.securityContext.runAsUser", `{"spec":{"template":{"spec":{"securityContext":{"runAsUser":1}}}}}`, "no other manager"},
		{web, "spec.strategy.rollingUpdate.maxSurge", `{"spec":{"strategy":{"rollingUpdate":{"maxSurge":1}}}}`, "no other manager"},
		{secret, "stringData.raw", `{"data":{"raw":"Yg=="}}`, "The next helm upgrade will fail"},
		{secret, "data.word", `{"data":{"word":"Yg=="}}`, "reverts this, with no warning"},
	} {
		t.Run(c.path, func(t *testing.T) {
			s := newScene(t)
			o := s.Apply(t, s.ns, "helm", c.document)
			if got := consequence(o, "kamend", []object.Path{path(t, c.path)}); !strings.Contains(got, c.want) {
				t.Errorf("Consequence = %q, want %q", got, c.want)
			}
			patched := s.Patch(t, o, "kamend", c.patch)
			if strings.HasSuffix(c.want, "will fail") {
				s.conflicts(o, "helm", c.document)
				return
			}
			if strings.HasPrefix(c.want, "reverts") {
				patched = o
			}
			s.sameValues(patched, s.Apply(t, s.ns, "helm", c.document))
		})
	}
}
