package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox/link"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

var recreating = with(yesJSON, "--strategy", "recreate")

func uidOf(o object.Object) string { return object.String(o, "metadata", "uid") }

func TestRecreateChangesASelector(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web, proxy := u.Apply(t, u.ns, "helm", webDeployment), u.viaLink()
	u.sed("s/app: web/app: shop/")
	r := u.run("edit", "deploy/web", "--dry-run", "-o", "json").exits(1).report("refused")
	if got := fmt.Sprint(r.Strategies[0], r.Strategies[4]); got != "{patch rejected spec.selector.matchLabels.app is immutable} {recreate ok }" {
		t.Error(got)
	}
	if sent := proxy.Requests(func(r link.Request) bool { return r.Method == http.MethodDelete }); len(sent) > 0 {
		t.Fatalf("a review sent %v", sent)
	}
	if r := u.run(with(recreating, "resume", "deploy/web")...).exits(0, "Pods").report("pushed"); r.Action != "recreate" || uidOf(u.Get(t, web)) == uidOf(web) {
		t.Errorf("report = %+v", r)
	}
	u.has(web, "spec.selector.matchLabels.app", `"shop"`)
	u.ownedBy(web, webImage, "helm")
	u.run("drafts").exits(0, "no drafts")

	u.run("undo", "deploy/web", "--yes").exits(1, "selector")
	u.run(with(recreating, "undo", "deploy/web")...).exits(0)
	u.has(web, "spec.selector.matchLabels.app", `"web"`)
}

func TestRecreateChecksFirst(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web := u.Create(t, u.ns, webDeployment)
	u.sed("s/replicas: 3/replicas: -1/")
	u.run(with(recreating, "edit", "deploy/web")...).exits(1).finding("invalid")
	u.untouched(web)

	pod := u.Create(t, u.ns, fmt.Sprintf(`{apiVersion: v1, kind: Pod, spec: {containers: [{name: c, image: 'c:1', args: [slow]}]},
  metadata: {name: p, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: %s, controller: true}]}}`, uidOf(web)))
	u.sed("s/slow/fast/")
	u.run(with(recreating, "edit", "pod/p")...).exits(1, "deployment/web owns it")
	u.untouched(pod)

	claim := u.Create(t, u.ns, "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: c}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}")
	u.sed("s/2Gi/1Gi/")
	u.run(with(recreating, "edit", "pvc/c")...).exits(1, "--allow-data-loss")
	u.untouched(claim)
}

func TestRecreateMakesTheObjectThatWasReviewed(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	job := u.Create(t, u.ns, `{apiVersion: batch/v1, kind: Job, metadata: {name: j}, spec: {template: {metadata: {labels: {app: one}},
  spec: {restartPolicy: Never, containers: [{name: c, image: 'c:1'}]}}}}`)
	u.sed("s/c:1/c:latest/", "s/app: one/app: two/", `s/^spec:/&\n  parallelism: 3/`)
	u.run(with(recreating, "edit", "job/j")...).exits(0)
	u.has(job, "spec.completions", "1")
	u.has(job, "spec.template.spec.containers[0].imagePullPolicy", `"IfNotPresent"`)
	u.has(job, "spec.template.metadata.labels.app", `"two"`)
	if live := fmt.Sprint(u.Get(t, job)); strings.Contains(live, uidOf(job)) {
		t.Errorf("the old uid lives on: %s", live)
	}

	u.Create(t, u.ns, webDeployment)
	u.sed("s/type: RollingUpdate/type: Recreate/")
	u.run("edit", "deploy/web", "--view", "defaults", "--dry-run", "-o", "json").exits(1).lacks(`"immutable"`, `"outcome":"ok"`).finding("invalid")

	service := u.Create(t, u.ns, "{apiVersion: v1, kind: Service, metadata: {name: s}, spec: {ports: [{port: 80}]}}")
	ip := object.String(service, "spec", "clusterIP")
	u.sed("s/ port: 80/ port: 81/")
	u.run("edit", "svc/s", "--dry-run", "--strategy", "recreate").exits(0, "gives up cluster IP "+ip)
	u.sed(`s/^spec:/&\n  clusterIP: None/`)
	u.run(with(recreating, "edit", "svc/s")...).exits(0)
	u.run(with(recreating, "undo", "svc/s")...).exits(0)
	u.has(service, "spec.clusterIP", `"`+ip+`"`)
}

func TestRecreateKeepsANodePort(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	service := u.Create(t, u.ns, "{apiVersion: v1, kind: Service, metadata: {name: s}, spec: {type: LoadBalancer, ports: [{port: 80}]}}")
	port, _ := must(object.ParsePath("spec.ports[0].nodePort")).Get(service)
	u.sed(`s/^spec:/&\n  loadBalancerClass: example.com\/inner/`)
	u.run(with(recreating, "edit", "svc/s")...).exits(0)
	u.has(service, "spec.loadBalancerClass", `"example.com/inner"`)
	u.has(service, "spec.ports[0].nodePort", fmt.Sprint(port))
}

func TestRecreateIsJudgedLikeAnyOtherPush(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	service := u.Create(t, u.ns, "{apiVersion: v1, kind: Service, metadata: {name: s}, spec: {type: NodePort, ports: [{port: 80}]}}")
	u.sed("s/targetPort: 80/targetPort: 99999/")
	u.run("edit", "svc/s", "--dry-run", "-o", "json").exits(1).lacks(`"immutable"`, `"outcome":"ok"`)
	u.sed("s/nodePort: .*/nodePort: 8080/")
	u.run("edit", "svc/s", "--dry-run", "--strategy", "recreate").exits(0, "from 30000 to 32767")
	u.untouched(service)

	web := u.Create(t, u.ns, webDeployment)
	u.Webhook(t, u.ns, sandboxtest.Webhook{Mutating: true, Handle: func(r admissionv1.AdmissionRequest) admissionv1.AdmissionResponse {
		if !strings.Contains(string(r.Object.Raw), `"dropped"`) {
			return admissionv1.AdmissionResponse{Allowed: true}
		}
		return admissionv1.AdmissionResponse{Allowed: true, Patch: []byte(`[{"op": "remove", "path": "/spec/template/spec/hostname"}]`)}
	}})
	u.sed(`s/^    spec:/&\n      hostname: dropped/`)
	u.run(with(recreating, "edit", "deploy/web")...).exits(1).finding("ignored")
	u.untouched(web)
}

func TestStatusIsContentWhereThereIsNoSubresource(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Create(t, "", definition("disks", "Disk", "size: {type: integer}")+"          status: {type: object, properties: {id: {type: string}}}\n")
	disk := u.Create(t, u.ns, "{apiVersion: test.example.com/v1, kind: Disk, metadata: {name: d}, spec: {size: 1}, status: {id: one}}")
	u.sed("s/id: one/id: two/")
	u.run("edit", "disk/d", "--view", "raw", "--yes").exits(0)
	first := strings.Split(u.run("history", "-o", "json").stdout, `"`)[3]
	u.sed("s/size: 1/size: 2/")
	u.run(with(recreating, "edit", "disk/d")...).exits(0)
	u.has(disk, "status.id", `"two"`)
	u.run("undo", first, "--yes").exits(0)
	u.has(disk, "status.id", `"one"`)
	u.has(disk, "spec.size", "2")
}

func TestAFailedRecreatePutsTheOldObjectBack(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web := u.Apply(t, u.ns, "helm", webDeployment)
	u.viaLink().Fail(func(r link.Request) bool { return link.Writes(r) && r.Method == http.MethodPost }, 1, 403)
	u.sed("s/app: web/app: shop/")
	u.run(with(recreating, "edit", "deploy/web")...).exits(3, "put back", "Your edit is kept").report("failed")
	u.has(web, "spec.selector.matchLabels.app", `"web"`)
	u.ownedBy(web, webImage, "helm")
	u.run(with(recreating, "resume", "deploy/web")...).exits(0).report("pushed")
}

func TestAnInterruptedRecreateCanBeFinished(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	cm := u.Create(t, u.ns, "{apiVersion: v1, kind: ConfigMap, metadata: {name: c, finalizers: [example.com/slow]}, immutable: true, data: {a: old}}")
	u.sed("s/old/new/")
	cmd := u.command(with(recreating, "edit", "cm/c")...)
	var stdout strings.Builder
	cmd.Stdout = &stdout
	stderr := bufio.NewReader(must(cmd.StderrPipe()))
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for !strings.Contains(must(stderr.ReadString('\n')), "held by example.com/slow") {
	}
	_ = cmd.Process.Signal(os.Interrupt)
	rest := must(io.ReadAll(stderr))
	_ = cmd.Wait()
	outcome{t, cmd.ProcessState.ExitCode(), stdout.String(), string(rest)}.exits(3, "still terminating", "The old object is saved", "Your edit is kept")

	u.sed("/example.com.slow/d")
	u.run(with(yesJSON, "edit", "cm/c")...).exits(0).finding("deletes")
	u.run(with(yesJSON, "resume", "cm/c")...).exits(1, "was deleted")
	u.run(with(recreating, "resume", "cm/c")...).exits(0)
	u.has(cm, "data.a", `"new"`)
}

func TestAClaimTemplateGrowsWithItsPodsKept(t *testing.T) {
	t.Parallel()
	u := newUserOf(t, sandboxtest.WithControllers(t))
	set := u.Create(t, u.ns, `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {serviceName: db, selector: {matchLabels: {app: db}},
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: c, image: 'c:1'}]}},
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}`)
	var pod object.Object
	sandboxtest.Eventually(t, "the Pod is made", func() error {
		if pod = u.Get(t, u.named("v1", "Pod", "db-0")); pod == nil {
			return os.ErrNotExist
		}
		return nil
	})
	u.sed("s/1Gi/5Gi/")
	u.run(with(recreating, "edit", "sts/db", "--cascade", "orphan")...).exits(0, "do not grow").report("pushed")
	u.has(set, "spec.volumeClaimTemplates[0].spec.resources.requests.storage", `"5Gi"`)
	u.has(pod, "metadata.uid", `"`+uidOf(pod)+`"`)
	u.has(pod, "metadata.deletionTimestamp", "")
}
