package main

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/gitops"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/pause"
	"github.com/kamend/kamend/kubeops/sandbox"
	"github.com/kamend/kamend/kubeops/sandbox/cases"
	"github.com/kamend/kamend/kubeops/sandbox/link"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
	"github.com/kamend/kamend/kubeops/tidy"
)

// argoDeclares has a parent Application apply its child with another sync policy.
func argoDeclares(value any, keys ...string) func(*onCall) {
	return func(u *onCall) {
		keys = append([]string{"spec", "syncPolicy"}, keys...)
		applied, _ := tidy.LastApplied(u.setUp.Manager())
		patch := object.Put(object.With(nil, value, keys...), object.LastAppliedPath, jsonText(object.With(applied, value, keys...)))
		u.Patch(u.t, u.setUp.Manager(), "argocd-controller", jsonText(patch))
	}
}

func declaresNoSuspension(u *onCall) {
	declared := object.WithoutServerMetadata(tidy.Show(u.setUp.Manager(), tidy.Clean, nil))
	declared = object.With(object.Without(declared, "metadata", "finalizers"), false, "spec", "suspend")
	u.Apply(u.t, u.setUp.Home, "kustomize-controller", jsonText(declared))
}

func parentHas(patch string) func(*onCall) {
	return func(u *onCall) { u.Patch(u.t, u.setUp.Parent(), "fixture", patch) }
}

func scaledByKEDA(u *onCall) {
	u.remember(u.Create(u.t, u.ns, `{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: web}, spec: {scaleTargetRef: {name: web}, maxReplicaCount: 4}}`))
}

func TestThePauseIsTheNarrowestThatHeld(t *testing.T) {
	t.Parallel()
	const (
		narrow, wide = "argo-selfheal ignore-and-respect", "argo-selfheal enabled-false"
		parentFirst  = "argo-app-of-apps parent-then-child-enabled-false-when-git-declares-true"
		setFirst     = "argo-appset set-ignores-then-enabled-false"
		annotation   = "flux-plain annotation"
		suspend      = "helm-drift-enabled suspend"
		kedaPaused   = `ScaledObject /metadata/annotations/autoscaling.keda.sh~1paused="true"`
		annotated    = ` /metadata/annotations/kustomize.toolkit.fluxcd.io~1reconcile="disabled"`
	)
	one, several := []string{hotImage}, []string{hotImage, hotReplicas, "--unset", "spec.template.spec.containers[name=web].env"}
	for _, c := range []struct {
		id, variant string
		given       func(*onCall)
		edit        []string
		// held names a set-up and its recorded pause. Steps are for what was not recorded.
		held  string
		steps []string
	}{
		{id: "argo-manual", edit: one, held: narrow},
		{id: "argo-automated", edit: several, held: "argo-automated enabled-false"},
		{id: "argo-selfheal", variant: "one field", edit: one, held: narrow},
		{id: "argo-selfheal", variant: "several", edit: several, held: wide},
		{id: "argo-ignore-pointers", variant: "one field", edit: one, held: narrow},
		{id: "argo-ignore-pointers", variant: "several", edit: several, held: "argo-ignore-pointers enabled-false"},
		{id: "argo-ignore-jq", edit: several, held: "argo-ignore-jq enabled-false"},
		{id: "argo-ignore-jq-respect", edit: several, held: "argo-ignore-jq-respect enabled-false"},
		{id: "argo-ignore-managers-respect", edit: several, held: "argo-ignore-managers-respect enabled-false"},
		{id: "argo-ssa-ignore-managers-respect", edit: several, held: "argo-ssa-ignore-managers-respect enabled-false"},
		{id: "argo-replace", edit: one, held: "argo-replace enabled-false"},
		{id: "argo-label-tracking", edit: several, held: "argo-label-tracking enabled-false"},
		{id: "argo-label-tracking-custom-key", edit: several, held: "argo-label-tracking-custom-key enabled-false"},
		{id: "argo-deny-window", edit: several, held: wide},
		{id: "argo-appset", edit: one, held: setFirst},
		{id: "argo-appset", variant: "that ignores the field", edit: one, held: wide,
			given: parentHas(`{"spec": {"ignoreApplicationDifferences": [{"jsonPointers": ["/spec/syncPolicy"]}]}}`)},
		{id: "argo-app-of-apps", variant: "one field", edit: one, held: "argo-app-of-apps ignore-and-respect"},
		{id: "argo-app-of-apps", variant: "several", edit: several, held: "argo-app-of-apps enabled-false"},
		{id: "argo-app-of-apps", variant: "git declares options", edit: one, held: wide, given: argoDeclares([]any{"CreateNamespace=true"}, "syncOptions")},
		{id: "argo-app-of-apps", variant: "git declares enabled", edit: several, held: parentFirst, given: argoDeclares(true, "automated", "enabled")},
		{id: "argo-app-of-apps", variant: "parent replaces", edit: one, held: parentFirst, given: parentHas(`{"spec": {"syncPolicy": {"syncOptions": ["Replace=true"]}}}`)},
		{id: "argo-selfheal", variant: "with options of its own", edit: one, held: narrow, given: func(u *onCall) {
			u.Patch(u.t, u.setUp.Manager(), "argocd-server", `{"spec": {"syncPolicy": {"syncOptions": ["CreateNamespace=true"]}}}`)
		}},
		{id: "flux-plain", edit: several, held: annotation},
		{id: "flux-plain", variant: "as kubectl", edit: []string{hotImage, "--field-manager", "kubectl-edit"}, held: "flux-plain annotation-as-kubectl"},
		{id: "flux-ignore-rules", edit: several, held: "flux-ignore-rules annotation"},
		{id: "flux-parent", edit: one, held: "flux-parent annotation"},
		{id: "helm-drift-off", edit: one, held: "helm-drift-off suspend"},
		{id: "helm-drift-off-client-side", edit: one, held: "helm-drift-off-client-side suspend"},
		{id: "helm-drift-enabled", edit: one, held: suspend},
		{id: "helm-drift-disabled-in-chart", edit: one, held: suspend},
		{id: "helm-parent", edit: one, held: "helm-parent suspend"},
		{id: "helm-parent", variant: "git declares false", edit: one, given: declaresNoSuspension, steps: []string{"HelmRelease /spec/suspend=true" + annotated}},
		{id: "flux-ifnotpresent", variant: "KEDA", edit: []string{hotReplicas}, given: scaledByKEDA, steps: []string{kedaPaused}},
		{id: "flux-plain", variant: "KEDA", edit: []string{hotReplicas}, given: scaledByKEDA, steps: []string{kedaPaused, "Deployment" + annotated}},
	} {
		t.Run(strings.TrimSpace(c.id+" "+c.variant), func(t *testing.T) {
			t.Parallel()
			u := onCallUnder(t, c.id)
			if c.given != nil {
				c.given(u)
				u.remember()
			}
			want, proxy := c.steps, u.viaLink()
			if id, name, recorded := strings.Cut(c.held, " "); recorded {
				want = u.recordedSteps(id, name)
			}
			u.hotfix(c.edit...).exits(0, "This pauses", "To lift the pause: kamend unpause deployment/web").lacks("reverts this within", "--pause")
			if got := u.pauseSteps(proxy); !slices.Equal(got, want) {
				t.Fatalf("the steps are\n%q, want\n%q", got, want)
			}
			writes := proxy.Requests(link.Writes)
			if !strings.Contains(string(writes[0].Body), "lift: kamend unpause") || !strings.HasSuffix(writes[len(writes)-1].URL.Path, "/deployments/web") {
				t.Errorf("want the record in the first write and the hotfix in the last: %v", writes)
			}
			lifted := u.unpause("deploy/web").exits(0, "Unless its source has the fix by now")
			if all := strings.Join(want, " "); strings.Contains(lifted.stdout, "Other edits made under it") != (strings.Contains(all, "enabled=") || strings.Contains(all, "suspend=")) {
				t.Errorf("only a wide pause covers other edits: %s", lifted)
			}
			u.leftNoTrace()
		})
	}
}

func TestWhatNothingRevertsGetsNoPause(t *testing.T) {
	t.Parallel()
	for _, id := range []string{"argo-manual", "argo-skip-reconcile", "flux-reconcile-disabled", "flux-ifnotpresent", "helm-suspended"} {
		t.Run(id, func(t *testing.T) {
			t.Parallel()
			u := onCallUnder(t, id)
			edit := []string{hotImage, hotReplicas}
			if id == "argo-skip-reconcile" {
				edit = []string{"metadata.labels.hot=fix"}
			}
			said := "nothing to pause"
			if id == "argo-manual" || id == "helm-suspended" {
				said = "No pause is added"
			}
			u.hotfix(edit...).exits(0, said).lacks("kamend/pause", "add --pause")
			// Whatever is paused here, kamend did not pause.
			u.remember()
			u.unpause("deploy/web").exits(exitRefused, "lifts no other")
			u.wroteNothing()
		})
	}
}

func TestBeforeArgoCD31AutomatedIsRemovedAndPutBack(t *testing.T) {
	t.Parallel()
	u := &onCall{user: newUserOf(t, sandboxtest.Start(t, sandbox.Options{}))}
	u.Create(t, "", `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: applications.argoproj.io}, spec: {group: argoproj.io,
  scope: Namespaced, names: {kind: Application, plural: applications}, versions: [{name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object,
  properties: {spec: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {syncPolicy: {type: object, properties: {automated: {type: object,
  properties: {prune: {type: boolean}, selfHeal: {type: boolean}}}}}}}}}}}]}}`)
	app := u.Create(t, u.ns, `{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: shop},
  spec: {destination: {name: in-cluster}, syncPolicy: {automated: {prune: true, selfHeal: true}}}}`)
	tracked := fmt.Sprintf("  name: web\n  annotations: {argocd.argoproj.io/tracking-id: 'shop:apps/Deployment:%s/web'}\n", u.ns)
	u.remember(u.Apply(t, u.ns, "argocd-controller", strings.Replace(webDeployment, "  name: web\n", tracked, 1)), app)
	sandboxtest.Eventually(t, "the schema", func() error {
		_, err := u.Kubectl(t, "", "explain", "applications.spec.syncPolicy")
		return err
	})
	u.hotfix(hotImage, hotReplicas).exits(0)
	u.has(app, "spec.syncPolicy", "{}")
	u.unpause("deploy/web").exits(0, "within seconds")
	u.leftNoTrace()
}

func TestEachWayOfPushingTakesAPauseAndItsUndoLiftsIt(t *testing.T) {
	t.Parallel()
	set := func(args ...string) []string { return append([]string{"set", "deploy/web", hotImage}, args...) }
	ways := map[string][]string{
		"server-side": set("--strategy", "server-side", "--force-conflicts"),
		"client-side": set("--strategy", "client-side"),
		"replace":     set("--strategy", "replace"),
		"recreate":    set("--strategy", "recreate"),
		"as kubectl":  set("--field-manager", "kubectl-edit"),
		"scale":       {"set", "deploy/web", hotReplicas, "--subresource", "scale"},
		"apply":       {"apply", "-f", "web.yaml"},
		"delete":      {"delete", "deploy/web"},
	}
	for _, id := range []string{"flux-plain", "helm-parent"} {
		for name, args := range ways {
			t.Run(id+" "+name, func(t *testing.T) {
				t.Parallel()
				u := onCallUnder(t, id)
				web, manager := u.setUp.Target(), u.setUp.Manager()
				u.file("web.yaml", strings.ReplaceAll(jsonText(object.WithoutServerMetadata(tidy.Show(web, tidy.Clean, nil))), "web:1.0", "web:hot"))
				u.run(append(args, "--pause", "--yes")...).exits(0, "This pauses")
				if id == "flux-plain" && name != "delete" {
					u.has(web, fluxSwitch, `"disabled"`)
				} else {
					u.has(manager, "spec.suspend", "true")
					u.ownedBy(manager, "spec.suspend", "kamend")
				}
				if applied := object.LastAppliedText(u.Get(t, web)); strings.Contains(applied, "kamend/pause") {
					t.Errorf("last-applied has the pause: %s", applied)
				}
				u.holds("web")
				u.run("undo", "deploy/web", "--yes").exits(0)
				u.has(web, "spec", jsonText(web["spec"]))
				u.leftNoTrace()
			})
		}
	}
}

func TestADryRunShowsThePauseAndWritesNothing(t *testing.T) {
	t.Parallel()
	u := onCallUnder(t, "argo-appset")
	for _, flag := range []string{"--dry-run", "--dry-run=client"} {
		u.run("set", "deploy/web", hotImage, "--pause", flag).exits(0, "enabled: false", "ignoreApplicationDifferences", "None of its objects is updated or healed").lacks("To lift")
	}
	u.wroteNothing()
}

func TestThePauseOfASecretHoldsNoValue(t *testing.T) {
	t.Parallel()
	for _, id := range []string{"flux-plain", "argo-selfheal"} {
		u := onCallUnder(t, id)
		secret := u.sibling(`{apiVersion: v1, kind: Secret, metadata: {name: keys}, data: {token: b2xkLXZhbHVl}}`)
		values := []string{"old-value", "b2xkLXZhbHVl", "new-value", "bmV3LXZhbHVl"}
		u.run("set", "secret/keys", "stringData.token=new-value", "--pause", "--yes").exits(0, "This pauses").lacks(values...)
		outcome{t: t, stdout: jsonText(u.Get(t, secret)["metadata"]) + jsonText(u.Get(t, u.setUp.Manager()))}.exits(0, "field: data.token").lacks(values...)
		u.run("history", "-o", "json").exits(0, `"paused"`).lacks(values...)
		u.unpause("secret/keys").exits(0, "reverts the hotfix in secret/keys").lacks(values...)
		u.hasNoMark(secret)
		u.leftNoTrace()
	}
}

func TestRestartsGoWithAPause(t *testing.T) {
	t.Parallel()
	u := onCallUnder(t, "argo-selfheal")
	u.sibling(modeConfig)
	user := u.sibling(running("Deployment", "api", readsMode, ""))
	proxy := u.viaLink()
	u.run("set", "cm/mode", "data.MODE=wild", "--restart-users", "--pause", "--yes").exits(0)
	if writes := proxy.Requests(link.Writes); len(writes) != 3 || !strings.Contains(writes[0].URL.Path, "applications") || u.restartedAt(user) == "" {
		t.Fatalf("want the pause, the change and the restart, got %v", writes)
	}
	u.holds("mode")
	u.run("undo", "--batch", "cm/mode", "--yes").exits(0)
	u.leftNoTrace()
}

func TestOnlyTheHotfixIsWaitedForAndItsFailureLiftsThePause(t *testing.T) {
	t.Parallel()
	u := onCallUnder(t, "argo-appset")
	// No controller runs here, so the rollout times out.
	out := u.hotfix(hotImage, "--undo-on-failure", "--timeout", "1s", "-o", "json").exits(exitUnhealthy, `"undone":true`)
	if lines := strings.Split(out.stdout, "\n"); !strings.Contains(lines[0], `"rollout":`) || strings.Count(out.stdout, `"rollout":`) != 1 || len(out.reports()) != 3 {
		t.Fatalf("want three reports, and a rollout in the Deployment's alone: %s", out)
	}
	u.leftNoTrace()

	u.sibling(modeConfig)
	u.run("set", "cm/mode", "data.MODE=wild", "--pause", "--yes", "--wait").exits(0)
	u.holds("mode")
}

func TestARunningSyncIsWaitedFor(t *testing.T) {
	t.Parallel()
	u := onCallUnder(t, "argo-selfheal")
	app := u.setUp.Manager()
	phase := func(phase string) {
		u.Patch(t, app, "argocd-application-controller", `{"status": {"operationState": {"phase": "`+phase+`"}}}`)
	}
	phase("Running")

	flags := genericclioptions.NewConfigFlags(false)
	flags.KubeConfig, flags.CacheDir = &u.Kubeconfig, sandboxtest.CacheDir(t)
	client, err := cluster.Connect(flags, true)
	if err != nil {
		t.Fatal(err)
	}
	release := cases.LoadSetUp(t, "helm-drift-enabled").Manager()
	u.Patch(t, release, "helm-controller", `{"status": {"conditions": [
  {"type": "Reconciling", "status": "True", "reason": "Progressing", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"}]}}`, "status")
	for _, busy := range []object.Object{app, release} {
		gate := gitops.Gate{Client: client, Patience: 10 * time.Millisecond, Pauses: []pause.Pause{{For: object.RefOf(u.setUp.Target()), Holder: object.RefOf(busy)}}}
		err := gate.Quiet(t.Context(), func(string) {})
		if err == nil || !strings.Contains(err.Error(), "is still running after 10ms") {
			t.Fatalf("a sync of %s that does not end gives %v", object.RefOf(busy), err)
		}
	}

	proxy := u.viaLink()
	var reads atomic.Int32
	proxy.Before(func(r link.Request) bool {
		return r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, "/applications/"+u.ns) && reads.Add(1) == 5
	}, func() {
		if writes := proxy.Requests(link.Writes); len(writes) > 0 {
			t.Errorf("written during the sync: %v", writes)
		}
		phase("Succeeded")
	})
	u.hotfix(hotImage).exits(0, "Waiting up to 30s for a sync")
	u.has(u.setUp.Target(), webImage, `"shop/web:hot"`)
}

func TestAPauseThatDoesNotStandStopsThePush(t *testing.T) {
	t.Parallel()
	u := onCallUnder(t, "argo-selfheal")
	u.viaLink().After(link.Writes, func() {
		u.Patch(t, u.setUp.Manager(), "operator", `{"spec": {"syncPolicy": {"automated": {"enabled": null}}}}`)
	})
	u.hotfix(hotImage, hotReplicas).exits(exitPartial, "he pause did not stand", "is still there", "To remove that: kamend unpause deployment/web").lacks("Paused ")
	u.has(u.setUp.Target(), "spec.replicas", "2")
	u.unpause("deploy/web").exits(0, "Nothing will revert").lacks("Unless its source", "syncs again")
	u.leftNoTrace()
}

func TestWhereNoPauseWouldHoldNothingIsWritten(t *testing.T) {
	t.Parallel()
	u := onCallUnder(t, "argo-appset")
	deployments := mayOn("apps", "deployments", "get", "patch")
	for want, someone := range map[string]*user{
		"cannot make the pause, as you may not read the Application": u.colleague(deployments),
		"may not patch": u.colleague(deployments, mayOn("argoproj.io", "*", "get", "list"), mayOn("argoproj.io", "applications", "patch")),
	} {
		someone.run("set", "deploy/web", hotImage, "--pause", "--yes").exits(exitRefused, want).lacks("No pause would hold")
	}
	u.Create(t, u.ns, `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web},
  spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 3}}`)
	u.hotfix(hotReplicas).exits(exitRefused, "No pause would hold: kamend cannot pause HorizontalPodAutoscaler web")
	u.hotfix("spec.replicas=2").exits(exitRefused, "No pause would hold")
	u.wroteNothing()
}
