package main

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox/cases"
	"github.com/kamend/kamend/kubeops/sandbox/link"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
	"github.com/kamend/kamend/kubeops/tidy"
)

const (
	hotImage    = webImage + "=shop/web:hot"
	hotReplicas = "spec.replicas=5"
	argoEnabled = "spec.syncPolicy.automated.enabled"
	fluxSwitch  = `metadata.annotations["kustomize.toolkit.fluxcd.io/reconcile"]`
)

// onCall is a user whose Deployment is under a recorded set-up.
type onCall struct {
	*user
	setUp cases.SetUp
	// before are the objects that a pause must leave as they were, the Deployment first.
	before []object.Object
}

func onCallUnder(t *testing.T, id string) *onCall {
	s, env := cases.LoadSetUp(t, id), sandboxtest.WithTools(t)
	u := &user{t: t, Env: env, ns: s.Namespace, home: t.TempDir(), kubeconfig: env.Kubeconfig}
	u.memoryFolder()
	return &onCall{u, s, slices.Clone(s.Objects)}
}

// colleague has another home, and only the given rights, in all namespaces.
func (u *onCall) colleague(rules ...rbacv1.PolicyRule) *user {
	return &user{t: u.t, Env: u.Env, ns: u.ns, home: u.t.TempDir(), kubeconfig: u.User(u.t, "", rules...)}
}

func mayOn(group, resource string, verbs ...string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{APIGroups: []string{group}, Resources: []string{resource}, Verbs: verbs}
}

// remember takes the objects as they are now, and more, as those to compare with.
func (u *onCall) remember(more ...object.Object) {
	u.before = append(u.before, more...)
	for i, o := range u.before {
		u.before[i] = u.Get(u.t, o)
	}
}

// sibling creates another object of the Deployment's manager.
func (u *onCall) sibling(document string) object.Object {
	o, target := u.Create(u.t, u.ns, document), u.setUp.Target()
	ref := object.RefOf(o)
	u.Delete(u.t, o)
	o = object.WithoutServerMetadata(tidy.Show(o, tidy.Clean, nil))
	manager := u.Get(u.t, u.setUp.Manager())
	if manager["kind"] == "Application" {
		o = object.With(o, fmt.Sprintf("%s:%s/%s:%s/%s", u.ns, ref.GVK().Group, ref.Kind, u.ns, ref.Name), "metadata", "annotations", "argocd.argoproj.io/tracking-id")
		o = u.Apply(u.t, u.ns, "argocd-controller", jsonText(o))
	} else {
		o = u.Apply(u.t, u.ns, "kustomize-controller", jsonText(object.With(o, object.At(target, "metadata", "labels"), "metadata", "labels")))
		entry := object.Object{"id": strings.Join([]string{u.ns, ref.Name, ref.GVK().Group, ref.Kind}, "_"), "v": "v1"}
		entries := append(object.List(manager, "status", "inventory", "entries"), entry)
		u.Patch(u.t, manager, "fixture", jsonText(object.With(nil, entries, "status", "inventory", "entries")), "status")
	}
	u.remember()
	return o
}

func jsonText(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

// hotfix sets values of the Deployment with a pause.
func (u *onCall) hotfix(args ...string) outcome {
	u.t.Helper()
	return u.run(append([]string{"set", "deploy/web", "--pause", "--yes"}, args...)...)
}

func (u *user) unpause(name string) outcome { return u.run("unpause", name, "--yes") }

// heldHotfixes names the objects that kamend pauses lists.
func (u *user) heldHotfixes(args ...string) string {
	u.t.Helper()
	var names []string
	for line := range strings.Lines(u.run(append([]string{"pauses", "-o", "json"}, args...)...).exits(0).stdout) {
		var p struct{ Object object.Ref }
		if err := json.Unmarshal([]byte(line), &p); err != nil {
			u.t.Fatal(err)
		}
		if p.Object.Namespace == u.ns {
			names = append(names, p.Object.Name)
		}
	}
	return strings.Join(slices.Sorted(slices.Values(names)), " ")
}

func (u *user) holds(want string) {
	u.t.Helper()
	if got := u.heldHotfixes(); got != want {
		u.t.Fatalf("pauses are listed for %q, want %q", got, want)
	}
}

// lasting is an object less what each write changes.
func lasting(o object.Object) object.Object {
	entries := object.Object{}
	for _, entry := range object.ManagedFields(o) {
		e := entry.(object.Object)
		entries[fmt.Sprint(e["manager"], " ", e["operation"], " ", e["subresource"])] = e["fieldsV1"]
	}
	o = object.Without(object.Without(o, "metadata", "resourceVersion"), "metadata", "generation")
	return object.Put(o, object.ManagedFieldsPath, entries)
}

// leftNoTrace checks that the managing objects are as they were, managedFields included, and that the Deployment has no mark.
func (u *onCall) leftNoTrace() {
	u.t.Helper()
	for _, was := range u.before[1:] {
		if ops := change.Diff(lasting(was), lasting(u.Get(u.t, was)), nil); len(ops) > 0 {
			u.t.Fatalf("%s has changed: %s", object.RefOf(was), jsonText(ops))
		}
	}
	u.hasNoMark(u.before[0])
}

func (u *user) hasNoMark(o object.Object) {
	u.t.Helper()
	marks := jsonText(u.Get(u.t, o)["metadata"])
	if strings.Contains(marks, "kamend/pause") || strings.Contains(marks, "fluxcd.io/reconcile") {
		u.t.Fatalf("a mark is left in %s", marks)
	}
}

func (u *onCall) wroteNothing() {
	u.t.Helper()
	for _, was := range u.before {
		if object.Version(u.Get(u.t, was)) != object.Version(was) {
			u.t.Fatalf("%s was written", object.RefOf(was))
		}
	}
}

// pauseSteps says what the writes so far have paused, in their order: "Application /spec/x=true".
func (u *onCall) pauseSteps(proxy *link.Proxy) (steps []string) {
	for _, r := range proxy.Requests(link.Writes) {
		at := slices.IndexFunc(u.before, func(o object.Object) bool {
			ref := object.RefOf(o)
			return path.Base(r.URL.Path) == ref.Name && path.Base(path.Dir(r.URL.Path)) == strings.ToLower(ref.Kind)+"s"
		})
		if at < 0 {
			continue
		}
		was, now := u.before[at], u.Get(u.t, u.before[at])
		step := object.RefOf(was).Kind
		if at > 1 && was["kind"] == u.before[1]["kind"] {
			step += " (parent)"
		}
		var changed []string
		for _, pointer := range []string{
			"/spec/suspend", "/metadata/annotations/kustomize.toolkit.fluxcd.io~1reconcile", "/metadata/annotations/autoscaling.keda.sh~1paused",
			"/spec/ignoreApplicationDifferences", "/spec/ignoreDifferences", "/spec/syncPolicy/syncOptions", "/spec/syncPolicy/automated/enabled",
		} {
			keys := strings.Split(pointer[1:], "/")
			keys[len(keys)-1] = strings.ReplaceAll(keys[len(keys)-1], "~1", "/")
			value := object.At(now, keys...)
			if object.Equal(value, object.At(was, keys...)) {
				continue
			}
			if list, isList := value.([]any); isList {
				value = list[len(object.List(was, keys...)):]
			}
			// Unlike the recorded rule, kamend's names the namespace too.
			changed = append(changed, pointer+"="+strings.ReplaceAll(jsonText(value), `,"namespace":"`+u.ns+`"`, ""))
		}
		if changed != nil {
			steps = append(steps, step+" "+strings.Join(changed, " "))
		}
	}
	return steps
}

// recordedSteps is pauseSteps for a pause that held in the recording of a set-up.
func (u *onCall) recordedSteps(id, name string) (steps []string) {
	all := cases.SetUps(u.t)
	recorded := all[slices.IndexFunc(all, func(s cases.SetUp) bool { return s.ID == id })]
	for _, held := range object.List(recorded.Pause, "held") {
		if held.(object.Object)["name"] != name {
			continue
		}
		for _, step := range object.List(held.(object.Object), "steps") {
			said, _, _ := strings.Cut(object.String(step.(object.Object), "object"), ",")
			for _, op := range object.List(step.(object.Object), "patch") {
				said += fmt.Sprintf(" %s=%s", op.(object.Object)["path"], jsonText(op.(object.Object)["value"]))
			}
			// kamend selects the container by name, with the expression that argo-ignore-jq-respect shows to hold.
			said = strings.ReplaceAll(said, `"jsonPointers":["/spec/template/spec/containers/0/image"]`, `"jqPathExpressions":[`+jsonText(recordedExpression(u.t))+`]`)
			steps = append(steps, strings.ReplaceAll(said, id, u.ns))
		}
	}
	if steps == nil {
		u.t.Fatalf("no pause %s held in %s", name, id)
	}
	return steps
}

func recordedExpression(t testing.TB) any {
	all := cases.SetUps(t)
	app := all[slices.IndexFunc(all, func(s cases.SetUp) bool { return s.ID == "argo-ignore-jq-respect" })].Manager()
	return object.List(object.List(app, "spec", "ignoreDifferences")[0].(object.Object), "jqPathExpressions")[1]
}
