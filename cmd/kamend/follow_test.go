//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/kamend/kamend/cmd/internal/ptytest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox/link"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

const following = "Following the push"

func newOnCallUser(t *testing.T) *user {
	t.Parallel()
	return newUserOf(t, sandboxtest.WithNodes(t))
}

// workload spells a workload with one container, named app. More are further fields of its spec.
func workloadYAML(kind, name, container, more string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {name: %s}, spec: {%s selector: {matchLabels: {app: %[2]s}},
  template: {metadata: {labels: {app: %[2]s}}, spec: {containers: [{name: app, %[4]s}]}}}}`+"\n", kind, name, more, container)
}

const (
	goodImage = "image: shop/app:1"
	appImage  = "spec.template.spec.containers[name=app].image"
)

// running makes a workload, and waits until it is healthy.
func (u *user) running(kind, name, more string) object.Object {
	u.t.Helper()
	o := u.Create(u.t, u.ns, workloadYAML(kind, name, goodImage, more))
	u.run("status", kind+"/"+name, "--wait").exits(0, "healthy")
	return o
}

type jsonRollout struct {
	State, Reason, Message, By string
	Undone                     bool
}

// rollouts returns them by their objects' names.
func (o outcome) rollouts() map[string]jsonRollout {
	o.t.Helper()
	all := map[string]jsonRollout{}
	for line := range strings.Lines(o.stdout) {
		var r struct {
			Object  struct{ Name string }
			Rollout jsonRollout
		}
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			o.t.Fatalf("%v in %s", err, o)
		}
		all[r.Object.Name] = r.Rollout
	}
	return all
}

func (o outcome) rollout(name, state, reason string, undone bool) outcome {
	o.t.Helper()
	if got := o.rollouts()[name]; got.State != state || !strings.Contains(got.Reason, reason) || got.Undone != undone {
		o.t.Fatalf("want %s to be %s for %q, undone %v, got %s", name, state, reason, undone, o)
	}
	return o
}

// failures are the ways in which a container is made to fail, with what kamend is to say.
var failures = []struct{ name, container, reason, says string }{
	{"pull", "image: shop/app:missing", "ImagePull", "The image shop/app:missing cannot be pulled: not found."},
	{"crash", "image: shop/app:crash-7", "CrashLoopBackOff", "Container app crashed with exit code 7."},
	{"memory", "image: shop/app:oom, resources: {limits: {memory: 64Mi}}", "OOMKilled", "ran out of memory. Its limit is 64Mi."},
	{"key", goodImage + ", env: [{name: A, valueFrom: {configMapKeyRef: {name: kube-root-ca.crt, key: nope}}}]", "CreateContainerConfigError", "couldn't find key nope"},
	{"probe", "image: shop/app:unready, readinessProbe: {httpGet: {port: 80}}", "ProbeFailed", "is not ready: Readiness probe failed"},
	{"node", goodImage + ", resources: {requests: {cpu: '900'}}", "Unschedulable", "No node can take the Pod: 0/2 nodes are available"},
	{"quota", goodImage + ", resources: {requests: {ephemeral-storage: 9Gi}}", "FailedCreate", "New Pods are refused: exceeded quota"},
}

func (u *user) limitStorage() {
	quota := u.Create(u.t, u.ns, `{apiVersion: v1, kind: ResourceQuota, metadata: {name: small}, spec: {hard: {requests.ephemeral-storage: 1Gi}}}`)
	sandboxtest.Eventually(u.t, "the quota", func() error {
		if object.At(u.Get(u.t, quota), "status", "used") == nil {
			return fmt.Errorf("it is not counted yet")
		}
		return nil
	})
}

func TestABatchThatFailsInEveryWayIsToldAndUndone(t *testing.T) {
	u := newOnCallUser(t)
	u.limitStorage()
	good, bad := []string{configMapYAML("calm")}, []string{configMapYAML("wild")}
	for _, f := range failures {
		good = append(good, workloadYAML("Deployment", f.name, goodImage, ""))
		bad = append(bad, workloadYAML("Deployment", f.name, f.container, ""))
	}
	u.pipe(strings.Join(good, "---\n"), "apply", "-f", "-", "--yes", "--wait").exits(0, "deployment/pull: healthy. Ready: 1 of 1 Pod.")

	out := u.pipe(strings.Join(bad, "---\n"), "apply", "-f", "-", "--yes", "--undo-on-failure", "-o", "json").exits(4, "Undone: configmap/settings.")
	failed := 0
	for _, f := range failures {
		got := out.rollouts()[f.name]
		if !strings.Contains(got.Reason, f.reason) || !strings.Contains(got.Message, f.says) || !strings.Contains(out.stderr, f.says) || !got.Undone {
			t.Errorf("%s: got %+v in %s", f.name, got, out)
		}
		if got.State == "failed" {
			failed++
		}
	}
	if failed == 0 {
		t.Errorf("none has failed: %s", out)
	}
	out.rollout("node", "progressing", "Unschedulable", true).rollout("settings", "healthy", "", true)
	u.run("status", "deploy", "--wait").exits(0)
	u.run("get", "deploy,cm").exits(0, "mode: calm").lacks("missing", "nope", "900")
}

func configMapYAML(mode string) string {
	return "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {mode: " + mode + "}}\n"
}

func TestTheScreenSaysWhyAPushFails(t *testing.T) {
	u := newOnCallUser(t)
	u.limitStorage()
	for _, f := range failures {
		u.Create(t, u.ns, workloadYAML("Deployment", f.name, goodImage, ""))
	}
	u.run("status", "deploy", "--wait").exits(0)
	for _, f := range failures {
		term := u.onScreen("apply", "-f", u.file("bad.yaml", workloadYAML("Deployment", f.name, f.container, "")))
		term.WaitFor(reviewIsOK)
		term.Send("p")
		term.WaitFor(following, f.reason, f.says, "old  "+f.name, "u reviews the undo")
		term.Send(ptytest.Esc)
		ends(term, 0, "Last seen: deployment/"+f.name+": progressing")
		u.run("status", "deploy/"+f.name).exits(4, f.says)
	}
}

func TestAFailingPushIsUndoneWithOneKey(t *testing.T) {
	u := newOnCallUser(t)
	web := u.running("Deployment", "web", "replicas: 2,")
	u.Create(t, u.ns, `{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: hunter-one}}`)
	batch := `{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: hunter-two}}` + "\n---\n" +
		workloadYAML("Deployment", "web", `image: shop/app:crash, env: [{name: SANDBOX_LOG, value: "\e]0;owned\alogin hunter-two\nfatal: no database"}]`, "replicas: 2,")
	term := u.onScreen("apply", "-f", u.file("batch.yaml", batch))
	term.WaitFor(reviewIsOK)
	term.Send("p")
	term.WaitFor("secret/db  healthy", "crashed with exit code 1", "│ fatal: no database", "with all 2 objects")
	if _, log, _ := strings.Cut(term.Screen(), "LOG"); strings.Contains(log, "hunter") || strings.Contains(term.Output(), "\x1b]0;owned") {
		term.Fatalf("the log shows a Secret's value, or acts on the terminal")
	}
	term.Send("u")
	term.WaitFor("This undoes the push of 2 objects", reviewIsOK)
	term.Send(ptytest.Esc)
	term.WaitFor(following)
	term.Send("u")
	term.WaitFor(reviewIsOK)
	term.Send("p")
	term.WaitFor(following, "deployment/web  healthy")
	term.Send(ptytest.Esc)
	ends(term, 0)
	u.has(web, appImage, `"shop/app:1"`)
	u.run("get", "secret/db", "--show-secrets").exits(0, "hunter-one")
}

func TestARevertedPushIsNeverHealthy(t *testing.T) {
	u := newOnCallUser(t)
	web := u.running("Deployment", "web", "")
	revert := func() {
		u.Patch(t, web, "argocd-controller", `{"spec":{"template":{"spec":{"containers":[{"name":"app","image":"shop/app:1"}]}}}}`)
	}
	u.sed("s/app:1/app:2/")
	term := u.onScreen("edit", "deploy/web")
	term.WaitFor(reviewIsOK)
	term.Send("p")
	term.WaitFor("deployment/web  healthy")
	revert()
	term.WaitFor("deployment/web  reverted", "argocd-controller", `back to "shop/app:1"`)
	term.Send("q")
	ends(term, 0, "reverted")

	u.run("status", "deploy/web", "--wait").exits(0)
	proxy := u.Link(t)
	u.kubeconfig = proxy.Kubeconfig
	proxy.After(func(r link.Request) bool { return r.URL.Query().Get("fieldSelector") == "metadata.name=web" }, revert)
	out := u.run("edit", "deploy/web", "--yes", "--undo-on-failure", "-o", "json").exits(4).rollout("web", "reverted", "Reverted", false)
	if by := out.rollouts()["web"].By; by != "argocd-controller" {
		t.Errorf("reverted by %q", by)
	}
}

func TestAFailingPushIsUndoneThoughAPartOfItWasChanged(t *testing.T) {
	u := newOnCallUser(t)
	web := u.running("Deployment", "web", "")
	proxy := u.Link(t)
	u.kubeconfig = proxy.Kubeconfig
	proxy.After(func(r link.Request) bool { return r.URL.Query().Get("fieldSelector") == "metadata.name=web" }, func() {
		u.Patch(t, web, "colleague", `{"spec":{"replicas":3}}`)
	})
	u.sed("s/app:1/app:crash/", "s/replicas: 1/replicas: 2/")
	u.run("edit", "deploy/web", "--yes", "--undo-on-failure", "--timeout", "5s").exits(4, "colleague set spec.replicas to 3. The rest of the push stands.", "Undone: deployment/web")
	u.has(web, appImage, `"shop/app:1"`)
	u.has(web, "spec.replicas", "3")
}

func TestOnlyWhatAPushCausesUndoesIt(t *testing.T) {
	u := newOnCallUser(t)
	u.Create(t, u.ns, workloadYAML("Deployment", "web", "image: shop/app:missing", ""))
	u.Create(t, u.ns, `{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}`)
	u.run("status", "deploy/web", "--wait", "--timeout", "4s").exits(4, "cannot be pulled")
	u.sed("s/^  name: web/&\\n  labels: {team: a}/")
	u.run("edit", "deploy/web", "--yes", "--undo-on-failure", "--timeout", "2s").exits(4, "This began before the push.").lacks("ndone")
	u.sed("s/app: web/app: wbe/")
	u.run("edit", "svc/web", "--yes", "--undo-on-failure", "--timeout", "3s").exits(4, "Its new selector matches no Pod", "Undone: service/web")
}

func TestAnUndoThatIsRefusedHoldsUpNoOther(t *testing.T) {
	u := newOnCallUser(t)
	batch := `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {storageClassName: standard, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}` +
		"\n---\n{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {user: " + u.ns + ", passwd: not-my-password}}\n---\n" +
		workloadYAML("Deployment", "web", goodImage+", env: [{name: A, valueFrom: {secretKeyRef: {name: db, key: passwd2}}}]", "")
	u.pipe(batch, "apply", "-f", "-", "--yes", "--undo-on-failure", "--timeout", "5s").
		exits(4, "couldn't find key passwd2 in Secret "+u.ns+"/db", "Not undone: persistentvolumeclaim/data", "--allow-data-loss", "Undone: deployment/web")
}

func TestAStuckStatefulSetIsHealedByDeletingItsPod(t *testing.T) {
	u := newOnCallUser(t)
	u.running("StatefulSet", "db", "replicas: 2, serviceName: db,")
	u.sed("s/app:1/app:missing/")
	term := u.onScreen("edit", "sts/db")
	term.WaitFor(reviewIsOK)
	term.Send("p")
	term.WaitFor("cannot be pulled", "That alone will not heal a StatefulSet")
	term.Send("u")
	term.WaitFor("This undoes", reviewIsOK)
	term.Send("p")
	term.WaitFor("Stuck", "ctrl+d reviews the deletion of Pod db-1")
	term.Send("\x04")
	term.WaitFor("makes it anew", "✓ ok")
	term.Send("p")
	term.WaitFor("Type db-1")
	term.Send("db-1", ptytest.Enter)
	term.WaitFor("statefulset/db  healthy")
	term.Send(ptytest.Esc)
	ends(term, 0, "pod/db-1: ", "This deletes the Pod")

	u.run("edit", "sts/db", "--yes", "--undo-on-failure", "--timeout", "5s").exits(4, "Not healthy after 5s", "Undone: statefulset/db", "kubectl delete pod db-1 -n "+u.ns)
}

func TestWhenNothingWillRollThatIsSaidAtOnce(t *testing.T) {
	u := newOnCallUser(t)
	u.sed("s/app:1/app:2/")
	for _, c := range []struct{ kind, name, spec, reason string }{
		{"Deployment", "paused", `{"paused":true}`, "Paused"},
		{"StatefulSet", "manual", `{"updateStrategy":{"type":"OnDelete","rollingUpdate":null}}`, "OnDelete"},
		{"StatefulSet", "parted", `{"updateStrategy":{"rollingUpdate":{"partition":1}}}`, "Partition"},
		{"DaemonSet", "agent", `{"updateStrategy":{"type":"OnDelete","rollingUpdate":null}}`, "OnDelete"},
	} {
		u.Patch(t, u.running(c.kind, c.name, ""), "test", `{"spec":`+c.spec+`}`)
		u.run("edit", c.kind+"/"+c.name, "--yes", "--undo-on-failure", "-o", "json").exits(4, "Nothing rolls").rollout(c.name, "progressing", c.reason, false)
	}
}

func TestEachKindIsWaitedFor(t *testing.T) {
	u := newOnCallUser(t)
	job := `{apiVersion: batch/v1, kind: Job, metadata: {name: %s}, spec: {backoffLimit: 0, ttlSecondsAfterFinished: %d, template: {spec: {restartPolicy: Never, containers: [{name: app, image: "%s"}]}}}}` + "\n"
	claim := `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: %s}, spec: {storageClassName: %s, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}` + "\n"
	apply := func(manifests []string, flags ...string) outcome {
		return u.pipe(strings.Join(manifests, "---\n"), append([]string{"apply", "-f", "-", "--yes", "--wait"}, flags...)...)
	}
	apply([]string{
		fmt.Sprintf(job, "once", 0, "shop/app:1"), fmt.Sprintf(claim, "data", "standard"), workloadYAML("DaemonSet", "agent", "image: shop/app:flaky", ""),
		`{apiVersion: v1, kind: Pod, metadata: {name: bare}, spec: {containers: [{name: app, image: "shop/app:1"}]}}` + "\n",
	}).exits(0, "job/once: healthy. It has completed.", "bound to a volume of 1Gi", "daemonset/agent: healthy. Ready: 2 of 2 Pods.", "pod/bare: healthy")
	apply([]string{fmt.Sprintf(job, "doomed", 600, "shop/app:crash-3")}).exits(4, "failed (Error). Container app crashed with exit code 3. The Job has given up", "LOG of container app")
	apply([]string{fmt.Sprintf(claim, "nowhere", "missing")}, "--timeout", "4s").exits(4, "(ProvisioningFailed)", `"missing" not found`)

	u.sed("s/app:1/app:missing/")
	u.run("edit", "pod/bare", "--yes", "--undo-on-failure", "--timeout", "4s", "-o", "json").exits(4).rollout("bare", "progressing", "ImagePull", true)
	u.run("status", "pod/bare", "--wait").exits(0)
}

func TestADaemonSetThatLosesEveryNodeIsNotHealthy(t *testing.T) {
	u := newOnCallUser(t)
	u.running("DaemonSet", "agent", "")
	u.run("set", "ds/agent", "spec.template.spec.nodeSelector.disk=tape", "--yes", "--wait", "--timeout", "3s").exits(4, "NoNodes", "it ran on 2 nodes")
	u.run("status", "ds/agent").exits(0, "No node is meant")
}

func TestACronJobIsAsHealthyAsItsLatestJob(t *testing.T) {
	u := newOnCallUser(t)
	u.Create(t, u.ns, `{apiVersion: batch/v1, kind: CronJob, metadata: {name: nightly}, spec: {schedule: "@yearly", jobTemplate: {spec: {backoffLimit: 0,
  template: {spec: {restartPolicy: Never, containers: [{name: app, image: "shop/app:crash-3"}]}}}}}}`)
	u.run("status", "cronjob/nightly").exits(0)
	u.kubectl("", "create", "job", "first", "--from", "cronjob/nightly")
	u.run("status", "job/first", "--wait").exits(4)
	u.run("status", "cronjob/nightly").exits(4, "Job first: Container app crashed with exit code 3", "LOG of container app")
}

func TestFollowingOutlastsACutLink(t *testing.T) {
	u := newOnCallUser(t)
	web := u.running("Deployment", "web", "")
	proxy := u.Link(t)
	u.kubeconfig = proxy.Kubeconfig
	term := u.onScreen("deploy")
	term.WaitFor("web")
	term.Send("d")
	term.WaitFor("deployment/web  healthy")
	proxy.Cut()
	term.WaitFor("kamend keeps trying", "stale")
	u.Patch(t, web, "colleague", `{"spec":{"template":{"spec":{"containers":[{"name":"app","image":"shop/app:oom"}]}}}}`)
	proxy.Heal()
	term.WaitFor("OOMKilled")
	term.WaitGone("keeps trying")
	for _, r := range proxy.Requests(link.Any) {
		if q := r.URL.Query(); strings.HasSuffix(r.URL.Path, "/pods") && q.Get("labelSelector") != "app=web" || strings.HasSuffix(r.URL.Path, "/events") && !q.Has("fieldSelector") {
			t.Errorf("%s reads more than this Deployment's", r)
		}
	}
}

func TestFollowingSaysWhatTheUserMayNotRead(t *testing.T) {
	u := newOnCallUser(t)
	u.Create(t, u.ns, workloadYAML("Deployment", "web", "image: shop/app:crash", ""))
	sandboxtest.Eventually(t, "the crash", func() error {
		if out := u.run("status", "deploy/web"); !strings.Contains(out.stdout, "LOG of") {
			return fmt.Errorf("%s", out)
		}
		return nil
	})
	getOnly := rbacv1.PolicyRule{APIGroups: []string{"apps"}, Resources: []string{"deployments"}, Verbs: []string{"get"}}
	u.kubeconfig = u.User(t, u.ns, getOnly)
	u.run("status", "deploy/web").exits(4, "Ready: 0 of 1 Pod.", "You may not list Pods", "You may not list events")
	u.kubeconfig = u.User(t, u.ns, getOnly, rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"pods"}, Verbs: []string{"list"}})
	u.run("status", "deploy/web").exits(4, "crashed with exit code 1", "You may not read logs")
}

func TestUndoTakesBackAWholeBatch(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	push := func(mode string) {
		u.pipe(configMapYAML(mode)+"---\n"+workloadYAML("Deployment", "web", "image: shop/"+mode, ""), "apply", "-f", "-", "--yes").exits(0)
	}
	push("calm")
	push("wild")
	u.run("undo", "--batch", "deploy/web", "--yes").exits(0, "This undoes the push of 2 objects")
	u.run("get", "deploy/web", "cm/settings").exits(0, "mode: calm", "shop/calm")

	push("wild")
	term := u.onScreen("deploy")
	term.WaitFor("web")
	term.Send("H")
	term.WaitFor("U undo batch")
	term.Send("U")
	term.WaitFor("the push of 2 objects", reviewIsOK)
	term.Send("p")
	term.WaitFor(following)
	u.run("get", "deploy/web", "cm/settings").exits(0, "mode: calm", "shop/calm")
}

func TestTheHistoryCallsARestartOne(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Create(t, u.ns, webDeployment)
	for range 2 {
		u.run("restart", "deploy/web", "--yes").exits(0)
	}
	if out := u.run("history"); strings.Count(out.stdout, " restart\n") != 2 {
		t.Errorf("got %s", out)
	}
}

func TestWaitFlagsThatMakeNoSenseAreRefused(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.run("edit", "deploy/web", "--wait").exits(2, "need --yes")
	u.run("edit", "deploy/web", "--yes", "--timeout", "1m").exits(2, "--timeout limits --wait")
	u.run("status", "deploy/web").exits(2, "not found")
}
