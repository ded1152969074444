package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/kamend/kamend/kubeops/sandbox"
	"github.com/kamend/kamend/kubeops/sandbox/link"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

func TestUndoingACreateSparesWhatWasAddedMeanwhile(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	cm, proxy := u.named("v1", "ConfigMap", "c"), u.viaLink()
	u.apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: b}}").exits(0)
	proxy.Before(link.Writes, func() { u.Patch(t, cm, "colleague", `{"data": {"theirs": "x"}}`) })
	u.run(with(yesJSON, "undo", "cm/c")...).exits(1).finding("concurrent-change")
	u.has(cm, "data.theirs", `"x"`)
}

func TestUndoSparesAColleagueOfTheSameName(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web := u.Create(t, u.ns, webDeployment)
	u.viaLink().Before(link.Writes, func() { u.Patch(t, web, "kamend", `{"spec": {"replicas": 9}}`) })
	u.sed("s/web:1.4/web:1.5/")
	u.run("edit", "deploy/web", "--yes").exits(0).lacks("webhook")
	u.run("undo", "deploy/web", "--yes").exits(0)
	u.has(web, webImage, `"shop/web:1.4"`)
	u.has(web, "spec.replicas", "9")
}

func TestTheDiffOfARecreateShowsTheNewObject(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	pod := u.Create(t, u.ns, "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, image: 'c:1', args: [slow]}]}}")
	u.Patch(t, pod, "kubectl-debug", `{"spec": {"ephemeralContainers": [{"name": "debugger", "image": "busybox"}]}}`, "ephemeralcontainers")
	u.Webhook(t, u.ns, sandboxtest.Webhook{Mutating: true, Handle: func(r admissionv1.AdmissionRequest) admissionv1.AdmissionResponse {
		if r.Operation != admissionv1.Create {
			return admissionv1.AdmissionResponse{Allowed: true}
		}
		return admissionv1.AdmissionResponse{Allowed: true, Patch: fmt.Appendf(nil,
			`[{"op": "add", "path": "/spec/containers/-", "value": {"name": "sidecar", "image": "mesh:1", "args": ["--for=%s"]}}]`, r.Name)}
	}})
	u.sed("s/slow/fast/")
	u.run("edit", "pod/p", "--strategy", "recreate", "--yes").
		exits(0, "+  - name: sidecar", "- --for=p\n", "webhook, adds spec.containers[name=sidecar]", "-  ephemeralContainers:", "cannot have spec.ephemeralContainers").
		lacks("differs from the review")
	u.has(pod, "spec.containers[1].name", `"sidecar"`)
	u.has(pod, "spec.ephemeralContainers", "")
}

func TestWhatAWebhookDoesOnlyToTheRealWriteIsReported(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Create(t, u.ns, "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: old, keep: me, stamp: none}}")
	var calls atomic.Int64
	u.Webhook(t, u.ns, sandboxtest.Webhook{Mutating: true, Handle: func(r admissionv1.AdmissionRequest) admissionv1.AdmissionResponse {
		patch := fmt.Sprintf(`{"op": "add", "path": "/data/stamp", "value": "call-%d"}`, calls.Add(1))
		if !*r.DryRun {
			patch += `, {"op": "remove", "path": "/data/keep"}`
		}
		return admissionv1.AdmissionResponse{Allowed: true, Patch: []byte("[" + patch + "]")}
	}})
	u.sed("s/old/new/")
	got := u.run(with(yesJSON, "edit", "cm/c")...)
	stamp := fmt.Sprintf("call-%d", calls.Load())
	got.exits(0, "differs from the review. The server, or a webhook, removed data.keep", `set data.stamp to \"`+stamp, `"to":"`+stamp+`"`)
	u.run("history", "-o", "json").exits(0, `{"path":"data.keep","from":"me"}`, stamp)
}

func TestRenamingAnotherManagersItemLeavesOne(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.apply(webDeployment).exits(0)
	u.kubectl("", "set", "env", "deploy/web", "DEBUG=1")
	u.sed("s/DEBUG/TRACE/")
	r := u.run("edit", "deploy/web", "--dry-run", "-o", "json").exits(0, "kubectl-set manages it too").lacks("webhook").report("previewed")
	if r.Strategy != "patch" || r.Strategies[1].Outcome != "partial" {
		t.Errorf("report = %+v", r)
	}
	u.run("resume", "deploy/web", "--yes").exits(0, "This goes by patch, because server-side would fail")
	u.has(u.named("apps/v1", "Deployment", "web"), "spec.template.spec.containers[0].env", `[{"name": "MODE", "value": "calm"}, {"name": "TRACE", "value": "1"}]`)
}

func TestOneWordChangesInALargePageOfHTML(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	page := strings.Repeat("<p><b>&lt;</b></p>\n", 40_000)
	cm := u.named("v1", "ConfigMap", "site")
	cm["data"] = map[string]any{"index.html": "<h1>old</h1>\n" + page}
	u.CreateObject(t, u.ns, cm)
	u.sed("s/>old</>new</")
	u.run("edit", "cm/site", "--yes").exits(0)
	u.has(cm, `data["index.html"]`, fmt.Sprintf("%q", "<h1>new</h1>\n"+page))
}

func TestAnAggregatedAPIGetsNoDryRunUnasked(t *testing.T) {
	u := newUser(t)
	api := u.AggregatedAPI(t)
	gadget := u.Create(t, u.ns, fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: g}, spec: {mode: old}}", api.APIVersion, api.Kind))
	name, made := api.Resource+"/g", len(api.Writes())
	u.sed("s/mode: old/mode: new/")
	for _, strategy := range []string{"auto", "recreate"} {
		u.run("edit", name, "--dry-run", "--strategy", strategy).exits(0, "unchecked", "publishes no schema")
	}
	if sent := api.Writes()[made:]; len(sent) > 0 {
		t.Fatalf("a review sent %v", sent)
	}
	u.run(with(yesJSON, "edit", name)...).exits(0).report("pushed")
	u.has(gadget, "spec.mode", `"new"`)
	if sent := api.Writes()[made:]; len(sent) != 1 {
		t.Fatalf("a push sent %v", sent)
	}

	u.sed("s/mode: new/mode: asked/")
	u.run("edit", name, "--dry-run=server", "-o", "json").exits(3, "stored the dry run").report("failed")
	u.run("undo", name, "--yes").exits(0)
	u.has(gadget, "spec.mode", `"new"`)
}

func TestClustersBehindOneAddressKeepTheirOwnRecords(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Create(t, u.ns, webDeployment)
	u.viaLink()
	config := must(clientcmd.LoadFromFile(u.kubeconfig))
	behind := func(serverName string) {
		config.Clusters[config.Contexts[sandbox.Context].Cluster].TLSServerName = serverName
		u.kubeconfig = u.file(serverName, string(must(clientcmd.Write(*config))))
	}
	behind("one.example.com")
	u.sed("s/web:1.4/web:1.5/")
	u.run("edit", "deploy/web", "--yes").exits(0)
	u.sed("s/web:1.5/web:1.6/")
	id := u.run("edit", "deploy/web", "--dry-run", "-o", "json").exits(0).report("previewed").Draft
	behind("two.example.com")
	u.run("history").exits(0, "No pushes")
	u.run("resume", id, "--yes").exits(1, "another cluster")
	behind("one.example.com")
	u.run("history").exits(0, "deployment/web")
}

// The records in testdata/store/v1-session were made by the release of format 1,
// from webDeployment: one push of an image, and one draft of replicas.
func TestTheRecordsOfFormat1StillWork(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web := u.Create(t, u.ns, strings.Replace(webDeployment, "1.4", "1.5", 1))
	u.sed("s/calm/loud/")
	u.run("edit", "deploy/web", "--dry-run").exits(0)
	here := u.run("drafts", "-o", "json").stdout
	field := func(name, in string) string {
		_, rest, _ := strings.Cut(in, `"`+name+`":"`)
		return rest[:strings.Index(rest, `"`)]
	}
	state := filepath.Join(u.home, ".local/state/kamend")
	if err := os.RemoveAll(state); err != nil {
		t.Fatal(err)
	}
	const recorded = "../../testdata/store/v1-session/kamend"
	moved := strings.NewReplacer("@SERVER@", field("server", here), "@CA@", field("ca", here), "@NAMESPACE@", u.ns, "@UID@", uidOf(web))
	for _, path := range append(must(filepath.Glob(recorded+"/history/*")), must(filepath.Glob(recorded+"/drafts/*/*"))...) {
		u.file(".local/state/kamend"+strings.TrimPrefix(path, recorded), moved.Replace(string(must(os.ReadFile(path)))))
	}
	u.run("history", "-o", "json").exits(0, `"changes":[{"path":"`+webImage+`","from":"shop/web:1.4","to":"shop/web:1.5"}]`)
	u.run("undo", "deploy/web", "--yes").exits(0)
	u.run("resume", "deploy/web", "--yes").exits(0)
	u.has(web, webImage, `"shop/web:1.4"`)
	u.has(web, "spec.replicas", "5")
	u.run("drafts").exits(0, "no drafts")
}
