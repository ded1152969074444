package impact_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/impact"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

func TestMain(m *testing.M) { sandboxtest.Main(m) }

const (
	web = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {team: a}}, spec: {replicas: 3, selector: {matchLabels: {app: web}},
template: {metadata: {labels: {app: web}}, spec: {nodeSelector: {a: b, c: d}, containers: [{name: web, image: "nginx:1"}]}}}}`
	scale    = `spec: {replicas: 9}`
	addLabel = `metadata: {labels: {debug: "1"}}`
	undriven = `spec: {revisionHistoryLimit: 2}`
)

func connect(t *testing.T, kubeconfig string) *cluster.Client {
	flags := genericclioptions.NewConfigFlags(false)
	flags.KubeConfig, flags.CacheDir = &kubeconfig, sandboxtest.CacheDir(t)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	return must(cluster.Connect(flags, true))
}

func managed(ch impact.Change) (out []finding.Finding) {
	for _, f := range impact.Of(ch) {
		if f.Kind == finding.Managed {
			out = append(out, f)
		}
	}
	return out
}

func TestAutoscalers(t *testing.T) {
	env := sandboxtest.Shared(t)
	ns := env.Namespace(t)
	live := env.Create(t, ns, web)
	for name, target := range map[string]string{"web-cpu": "Deployment, name: web", "other-name": "Deployment, name: api", "other-kind": "StatefulSet, name: web"} {
		env.Create(t, ns, fmt.Sprintf(`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: %s},
spec: {minReplicas: 2, maxReplicas: 6, scaleTargetRef: {apiVersion: apps/v1, kind: %s}}}`, name, target))
	}
	facts := impact.NewLookups(connect(t, env.Kubeconfig)).Look(t.Context(), live)
	of := func(patch, subresource string) []finding.Finding {
		ch := edit(t, live, patch)
		ch.Facts, ch.Subresource = facts, subresource
		return impact.Of(ch)
	}
	const movesBack = "warning managed spec.replicas: HorizontalPodAutoscaler web-cpu will move this back…2 to 6…kamend edit hpa/web-cpu -n shop"
	expect(t, of(scale, ""), movesBack)
	expect(t, of(scale, "scale"), movesBack)
	expect(t, of(`spec: {replicas: 0}`, ""), "note…stops scaling")
	expect(t, of(addLabel, ""))
	expect(t, of(`spec: {replicas: 6}`, ""), "warning…web-cpu may move this…between 2 and 6…To hold 6")

	if got := impact.NewLookups(connect(t, env.User(t, ns))).Look(t.Context(), live); got.Autoscalers != nil {
		t.Errorf("a user with no rights learns %+v", got)
	}
}

func TestExpandable(t *testing.T) {
	env := sandboxtest.Shared(t)
	for name, allow := range map[string]bool{"grows": true, "fixed": false} {
		class := env.Create(t, "", fmt.Sprintf(`{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: %s}, provisioner: example.com/p, allowVolumeExpansion: %v}`, name, allow))
		t.Cleanup(func() { env.Delete(t, class) })
	}
	claim := func(class string) object.Object {
		return merged(t, nil, kind("v1", "PersistentVolumeClaim"), fmt.Sprintf("spec: {storageClassName: %q}", class))
	}
	admin := connect(t, env.Kubeconfig)
	for class, want := range map[string]bool{"grows": true, "fixed": false, "missing": false, "": false} {
		if got := impact.NewLookups(admin).Look(t.Context(), claim(class)).Expandable; got == nil || *got != want {
			t.Errorf("class %q: want %v", class, want)
		}
	}
	if got := impact.NewLookups(connect(t, env.User(t, env.Namespace(t)))).Look(t.Context(), claim("grows")).Expandable; got != nil {
		t.Errorf("a user with no rights learns %v", *got)
	}
}

func TestTools(t *testing.T) {
	const (
		helm = `metadata: {annotations: {meta.helm.sh/release-name: shop}}`
		argo = `metadata: {annotations: {argocd.argoproj.io/tracking-id: "shop:apps/Deployment:NS/web"}}`
		flux = `metadata: {labels: {kustomize.toolkit.fluxcd.io/name: apps}}`
		stop = "The next helm upgrade will fail…m on screen, or --field-manager helm…kamend release deployment/web --field-manager kamend -n shop"
	)
	env := sandboxtest.Shared(t)
	for name, c := range map[string]struct {
		verb, manager, marks string
		edits                map[string]string
	}{
		"helm 4": {"apply --server-side", "helm", helm, map[string]string{
			scale: "warning managed spec.replicas: " + stop, addLabel: "", undriven: "",
			`metadata: {labels: {team: null}}`:                     "puts this back, with no warning",
			`spec: {template: {spec: {nodeSelector: {a: null}}}}`:  stop,
			`{metadata: {labels: {team: b}}, spec: {replicas: 1}}`: stop,
		}},
		"helm 3":            {"create", "helm", helm, map[string]string{scale: "Helm release shop reverts this at its next upgrade", addLabel: ""}},
		"argo":              {"apply", "argocd-controller", argo, map[string]string{scale: "Argo CD application shop may revert", addLabel: "", undriven: ""}},
		"argo server-side":  {"apply --server-side", "argocd-controller", argo, map[string]string{scale: "Argo CD application shop may revert", addLabel: "", undriven: ""}},
		"argo mark alone":   {"create", "someone", argo, map[string]string{scale: "Argo CD application shop", addLabel: ""}},
		"argo mark copied":  {"create", "someone", strings.Replace(argo, "/web", "/api", 1), map[string]string{scale: ""}},
		"flux":              {"apply --server-side", "kustomize-controller", flux, map[string]string{scale: "Flux Kustomization apps may revert", addLabel: "", undriven: ""}},
		"flux told to skip": {"apply --server-side", "kustomize-controller", `metadata: {annotations: {kustomize.toolkit.fluxcd.io/reconcile: disabled}}`, map[string]string{scale: ""}},
		"flux helm":         {"create", "helm-controller", `metadata: {labels: {helm.toolkit.fluxcd.io/name: shop}, annotations: {meta.helm.sh/release-name: shop}}`, map[string]string{scale: "Flux HelmRelease shop", addLabel: ""}},
		"kubectl":           {"apply", "kubectl-client-side-apply", nothing, map[string]string{scale: "note…kubectl apply", addLabel: "", undriven: ""}},
		"by hand":           {"create", "kubectl-create", nothing, map[string]string{scale: ""}},
		"kamend":            {"apply --server-side", "kamend", nothing, map[string]string{scale: ""}},
	} {
		t.Run(name, func(t *testing.T) {
			ns := env.Namespace(t)
			o := object.With(merged(t, nil, web, strings.ReplaceAll(c.marks, "NS", ns)), ns, "metadata", "namespace")
			if out, err := env.Kubectl(t, string(must(json.Marshal(o))), append(strings.Fields(c.verb), "--field-manager", c.manager, "-f", "-")...); err != nil {
				t.Fatal(out)
			}
			live := env.Get(t, o)
			for patch, want := range c.edits {
				ch := edit(t, live, patch)
				ch.Facts = impact.NewLookups(connect(t, env.Kubeconfig)).Look(t.Context(), live)
				expect(t, managed(ch), wanted(want)...)
			}
		})
	}
}

func TestChoiceOfManager(t *testing.T) {
	env := sandboxtest.Shared(t)
	ns := env.Namespace(t)
	ch := edit(t, env.Apply(t, ns, "helm", web), scale)
	ch.Manager = "helm"
	expect(t, impact.Of(ch), "although you push as helm…server-side")
	ch.Applying = true
	expect(t, impact.Of(ch), "helm keeps working…overwrites")
	ch.Manager = "on call"
	expect(t, impact.Of(ch), "--field-manager 'on call' --field spec.replicas -n shop")

	secret := env.Apply(t, ns, "helm", `{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {word: a}}`)
	expect(t, impact.Of(edit(t, secret, `data: {word: Yg==}`)), "with no warning…through stringData")
}

func TestOwningController(t *testing.T) {
	env := sandboxtest.Shared(t)
	owned := func(ns, document, owner string) object.Object {
		return env.CreateObject(t, ns, merged(t, nil, document, `metadata: {ownerReferences: [{uid: u, controller: true, `+owner+`}]}`))
	}
	ns := env.Namespace(t)
	pod := owned(ns, `{apiVersion: v1, kind: Pod, metadata: {name: p, labels: {app: web, pod-template-hash: 5d}}, spec: {containers: [{name: c, image: i}]}}`,
		"apiVersion: apps/v1, kind: ReplicaSet, name: web-5d")
	if got, _ := object.Controller(pod); got != (object.Ref{APIVersion: "apps/v1", Kind: "ReplicaSet", Namespace: ns, Name: "web-5d"}) {
		t.Errorf("Controller = %+v", got)
	}
	expect(t, impact.Of(edit(t, pod, addLabel)))
	expect(t, impact.Of(edit(t, pod, `metadata: {labels: {app: other}}`)), "stops controlling this Pod")
	expect(t, impact.Of(edit(t, pod, `spec: {activeDeadlineSeconds: 5}`)), "until ReplicaSet web-5d replaces…kamend edit deployment/web -n shop")

	set := owned(ns, strings.Replace(web, "Deployment", "ReplicaSet", 1), "apiVersion: apps/v1, kind: Deployment, name: web")
	expect(t, impact.Of(edit(t, set, scale)), "Deployment web will reset")
	expect(t, impact.Of(edit(t, set, addLabel)))

	operated := env.Patch(t, owned(ns, web, "apiVersion: example.com/v1, kind: Shop, name: main"), "someone", `{"spec":{"minReadySeconds":1}}`)
	expect(t, impact.Of(edit(t, operated, scale)), "Shop main controls…kamend edit shop.example.com/main")
	expect(t, impact.Of(edit(t, operated, `spec: {minReadySeconds: 2}`)))
	expect(t, impact.Of(edit(t, operated, addLabel)))

	ch := edit(t, env.Patch(t, operated, "operator", `{"status":{"replicas":1}}`, "status"), `status: {replicas: 2}`)
	expect(t, impact.Of(ch))
	ch.Subresource = "status"
	expect(t, impact.Of(ch), "operator wrote this status")
}
