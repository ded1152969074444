package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/object/objecttest"
	"github.com/kamend/kamend/kubeops/sandbox/link"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

const (
	modeConfig = "{apiVersion: v1, kind: ConfigMap, metadata: {name: mode}, data: {MODE: calm, OTHER: same}}\n"
	modeSecret = "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {PASS: calm}}\n"

	readsMode  = "containers: [{name: m, image: app, env: [{name: M, valueFrom: {configMapKeyRef: {name: mode, key: MODE}}}]}]"
	readsOther = "containers: [{name: m, image: app, env: [{name: M, valueFrom: {configMapKeyRef: {name: mode, key: OTHER}}}]}]"
	readsBoth  = "containers: [{name: m, image: app, envFrom: [{configMapRef: {name: mode}}, {secretRef: {name: login}}]}]"
	mountsMode = "containers: [{name: m, image: app, volumeMounts: [{name: v, mountPath: /etc/m}]}], volumes: [{name: v, configMap: {name: mode}}]"
)

func running(kind, name, pod, more string) string {
	return fmt.Sprintf("{apiVersion: apps/v1, kind: %s, metadata: {name: %s, labels: {app: %[2]s}}, "+
		"spec: {selector: {matchLabels: {app: %[2]s}}, template: {metadata: {labels: {app: %[2]s}}, spec: {%s}}, %s}}\n", kind, name, pod, more)
}

func wild(documents ...string) string {
	return strings.ReplaceAll(strings.Join(documents, "---\n"), "calm", "wild")
}

func (u *user) restartedAt(workload object.Object) string {
	at, _ := object.RestartedAtPath.Get(u.Get(u.t, workload))
	stamp, _ := at.(string)
	return stamp
}

// objectsAre checks which objects the report has, in order.
func (o outcome) objectsAre(want string) outcome {
	o.t.Helper()
	var names []string
	for _, r := range o.reports() {
		names = append(names, r.Object.Name)
	}
	if strings.Join(names, " ") != want {
		o.t.Fatalf("want a report of %s, got %s", want, o)
	}
	return o
}

func TestTheReviewOfConfigNamesItsUsersAndRestartsThem(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Create(t, u.ns, modeConfig)
	u.Create(t, u.ns, modeSecret)
	web := u.Create(t, u.ns, running("Deployment", "web", readsBoth, ""))
	u.Create(t, u.ns, running("Deployment", "other", readsOther, ""))
	u.Create(t, u.ns, running("Deployment", "idle", readsMode, "replicas: 0"))
	u.Create(t, u.ns, running("DaemonSet", "agent", mountsMode, ""))
	u.Create(t, u.ns, "{apiVersion: v1, kind: Pod, metadata: {name: debug}, spec: {"+readsMode+"}}")
	job := "{template: {spec: {restartPolicy: Never, " + readsMode + "}}}"
	u.Create(t, u.ns, "{apiVersion: batch/v1, kind: Job, metadata: {name: once}, spec: "+job+"}")
	u.Create(t, u.ns, "{apiVersion: batch/v1, kind: CronJob, metadata: {name: nightly}, spec: {schedule: '@daily', jobTemplate: {spec: "+job+"}}}")

	u.sed("s/calm/wild/")
	proxy := u.viaLink()
	f := u.run("edit", "cm/mode", "--dry-run", "-o", "json").exits(0, "deployment/web will not see this until", "pod/debug will not see", "job/once is running",
		"daemonset/agent gets the changed file", "cronjob/nightly gets this at its next run", "deployment/idle needs no restart").lacks("deployment/other").finding("rollout")
	if f.Severity != "warning" || f.Path != "data.MODE" || f.Line == 0 {
		t.Errorf("%+v", f)
	}
	if asked := proxy.Requests(func(r link.Request) bool { return strings.HasSuffix(r.URL.Path, "/pods") }); len(asked) != 1 {
		t.Errorf("Pods were listed %d times", len(asked))
	}

	u.apply(modeConfig, "--restart-users").exits(0).objectsAre("mode").lacks("rollout")
	u.pipe(wild(modeConfig), "apply", "-f", "-", "--dry-run", "-o", "json", "--restart-users").
		exits(0, "a restart is always a patch").objectsAre("mode web agent").resultsAre("previewed previewed previewed")
	if u.restartedAt(web) != "" {
		t.Fatal("a dry run restarted web")
	}
	proxy.Clear()
	u.apply(wild(modeConfig, modeSecret), "--restart-users", "--strategy", "recreate").
		exits(0).objectsAre("mode login web agent").resultsAre("pushed pushed pushed pushed").lacks("until it is restarted")
	u.has(web, "metadata.generation", "2")
	writes := proxy.Requests(link.Writes)
	for _, w := range writes[len(writes)-2:] {
		if w.Method != http.MethodPatch || !strings.HasPrefix(w.URL.Path, "/apis/apps/") {
			t.Errorf("the last writes are not the two restarts: %+v", w)
		}
	}
}

func TestAWorkloadOfTheSameBatchIsRestartedInItsOwnWrite(t *testing.T) {
	t.Parallel()
	for _, strategy := range []string{"patch", "server-side", "client-side", "replace"} {
		t.Run(strategy, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			files := func(replicas, image string) []string {
				return []string{
					running("Deployment", "scaled", readsMode, "replicas: "+replicas), running("Deployment", "same", readsMode, ""),
					running("Deployment", "rolled", strings.Replace(readsMode, "image: app", "image: "+image, 1), ""), modeConfig,
				}
			}
			u.apply(strings.Join(files("1", "app"), "---\n"), "--strategy", strategy).exits(0)
			next := wild(files("2", "app2")...)
			u.apply(next, "--strategy", strategy, "--restart-users").exits(0).objectsAre("scaled same rolled mode").resultsAre("pushed pushed pushed pushed")
			for i, wantRestart := range []bool{true, true, false} {
				workload := object.With(objecttest.Parse(t, files("", "")[i]), u.ns, "metadata", "namespace")
				u.has(workload, "metadata.generation", "2")
				if restarted := u.restartedAt(workload) != ""; restarted != wantRestart {
					t.Errorf("%s restarted: %v", object.RefOf(workload), restarted)
				}
			}
			if strategy != "replace" { // which removes whatever a file lacks
				u.apply(next, "--strategy", strategy, "--restart-users").exits(0).resultsAre("unchanged unchanged unchanged unchanged")
			}
		})
	}
}

func TestAWorkloadIsRestartedIfTheServerTakesItsNewTemplateForTheOld(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Webhook(t, u.ns, sandboxtest.Webhook{Mutating: true, Handle: func(r admissionv1.AdmissionRequest) admissionv1.AdmissionResponse {
		if r.Kind.Kind != "Deployment" {
			return admissionv1.AdmissionResponse{Allowed: true}
		}
		return admissionv1.AdmissionResponse{Allowed: true, Patch: []byte(`[{"op": "add", "path": "/spec/template/metadata/labels/mesh", "value": "on"}]`)}
	}})
	u.Create(t, u.ns, modeConfig)
	file := running("Deployment", "web", readsMode, "")
	web := u.Create(t, u.ns, file)
	proxy := u.viaLink()
	u.pipe(wild(modeConfig, file), "apply", "-f", "-", "--restart-users", "--strategy", "replace", "--dry-run=client").exits(0)
	if sent := proxy.Requests(func(r link.Request) bool { return r.Method != http.MethodGet }); len(sent) > 0 {
		t.Errorf("--dry-run=client sent %v", sent)
	}
	u.apply(wild(modeConfig, file), "--restart-users", "--strategy", "replace").exits(0)
	if u.restartedAt(web) == "" {
		t.Error("web was not restarted")
	}
}

func TestRestartsGoByTheWorkloadsAsTheyAreWhenTheEditorCloses(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Create(t, u.ns, modeConfig)
	gone := u.Create(t, u.ns, running("Deployment", "gone", readsMode, ""))
	u.viaLink().After(func(r link.Request) bool { return strings.HasSuffix(r.URL.Path, "/deployments") }, func() {
		u.Delete(t, gone)
		u.Create(t, u.ns, running("Deployment", "late", readsMode, ""))
		u.file("listed", "")
	})
	u.editor(`until [ -e "$HOME/listed" ]; do sleep 0.05; done; sed s/calm/wild/ "$1" > "$HOME/new" && cat "$HOME/new" > "$1"`)
	u.run("edit", "cm/mode", "--yes", "-o", "json", "--restart-users").exits(0).objectsAre("mode late")
}

func TestUsersThatCannotBeListed(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	config := u.Create(t, u.ns, modeConfig)
	u.Create(t, u.ns, running("Deployment", "web", readsMode, ""))
	u.viaLink().Fail(func(r link.Request) bool { return strings.HasSuffix(r.URL.Path, "/deployments") }, 100, http.StatusInternalServerError)
	u.apply(wild(modeConfig), "--restart-users").exits(2, "Cannot tell what to restart").resultsAre("refused")

	configMaps := rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"configmaps"}, Verbs: []string{"*"}}
	u.kubeconfig = u.User(t, u.ns, configMaps)
	u.apply(wild(modeConfig), "--restart-users").exits(1, "you may not list workloads").resultsAre("refused")
	u.run("restart", "cm/mode", "--yes").exits(1, "you may not list workloads")
	u.has(config, "data.MODE", `"calm"`)
	if f := u.apply(wild(modeConfig)).exits(0).finding("rollout"); f.Severity != "note" {
		t.Errorf("%+v", f)
	}

	u.kubeconfig = u.User(t, u.ns, configMaps, rbacv1.PolicyRule{APIGroups: []string{"apps"}, Resources: []string{"deployments"}, Verbs: []string{"*"}})
	u.apply(modeConfig, "--restart-users").exits(0, "You may not list StatefulSets and DaemonSets").resultsAre("pushed pushed")
}

func TestRestart(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Create(t, u.ns, modeConfig)
	u.Create(t, u.ns, modeSecret)
	web := u.Apply(t, u.ns, "helm", running("Deployment", "web", readsMode, ""))
	u.Create(t, u.ns, running("StatefulSet", "db", readsOther, "updateStrategy: {type: OnDelete}"))
	u.Create(t, u.ns, running("Deployment", "idle", readsMode, "replicas: 0"))
	restart := func(args ...string) outcome {
		return u.run(append([]string{"restart", "--yes", "-o", "json"}, args...)...)
	}

	for _, strategy := range []string{"recreate", "server-side"} {
		before := u.restartedAt(web)
		r := restart("deploy/web", "--strategy", strategy).exits(0, "This rolls out 1 Pod").lacks("managed", "warning").report("pushed")
		if r.Strategy != "patch" || len(r.Changes) != 1 || u.restartedAt(web) == before {
			t.Errorf("%+v", r)
		}
	}
	restart("cm/mode", "deploy/web").exits(0, "under OnDelete", "Left out", "deployment/idle").objectsAre("web db")
	restart("deploy,sts", "-l", "app=idle").exits(0, "this Deployment has none").objectsAre("idle")
	restart("secret/login").exits(0, "Nothing to restart").objectsAre("")
	restart("secret/logn").exits(2, "not found")
	restart("deploy/wb").exits(2, "There is no deployment/wb")
	restart("deploy/web", "pod/web").exits(2, "pod/web cannot be restarted").objectsAre("")
	u.has(web, "metadata.generation", "4")
}
