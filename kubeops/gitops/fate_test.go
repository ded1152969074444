package gitops_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox/cases"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
	"github.com/kamend/kamend/kubeops/strategy"
)

func TestEachRecordedEditGetsItsRecordedFate(t *testing.T) {
	admin := newScene(t, sandboxtest.WithTools(t))
	for _, recorded := range cases.SetUps(t) {
		t.Run(recorded.ID, func(t *testing.T) {
			up := cases.LoadSetUp(t, recorded.ID)
			by := object.RefOf(up.Manager())
			for _, e := range up.Edits {
				want := fmt.Sprintf("%s by %s/%s:…%[3]s reverts this", e.Fate, by.Kind, by.Name)
				if e.Fate == "never" {
					want = stays
				}
				admin.in(t).by("", e.FieldManager).expect(up.Target(), string(e.Patch), want)
			}
		})
	}
}

// variant is a recorded set-up with other settings.
type variant struct {
	name, from string
	// changes are merge patches, by the kind of object.
	changes map[string]string
	want    fates
}

func checkVariants(t *testing.T, variants []variant) {
	admin := newScene(t, sandboxtest.WithTools(t))
	for _, v := range variants {
		t.Run(v.name, func(t *testing.T) {
			s, up := admin.in(t), cases.LoadSetUp(t, v.from)
			for kind, patch := range v.changes {
				kind, subresource, _ := strings.Cut(kind, "/")
				s.arrange(up.Object(kind), patch, strings.Fields(subresource)...)
			}
			s.expectAll(up.Target(), v.want)
		})
	}
}

func of(kind, patch string) map[string]string { return map[string]string{kind: patch} }

func TestArgoSettings(t *testing.T) {
	const heals, waits = "at-once by Application/…self-heals", "next-sync by Application/…sync windows"
	const ignored = "next-sync by Application/…syncs anything else"
	hotfix := image("2")
	// This window opened in the current hour of Tokyo, where it is nine hours later than in UTC.
	inTokyo := fmt.Sprintf(`schedule: "0 %d * * *", duration: 2h`, (time.Now().UTC().Hour()+9)%24)
	window := func(settings string) map[string]string {
		return of("AppProject", "spec: {syncWindows: [{"+settings+"}]}")
	}
	const always, all = `schedule: "* * * * *", duration: 1h`, `, applications: ["*"]`
	ignore := func(rule string) map[string]string {
		return of("Application", "spec: {ignoreDifferences: [{jsonPointers: [/spec/replicas], "+rule+"}]}")
	}
	option := func(value string) string {
		return "metadata: {annotations: {argocd.argoproj.io/sync-options: " + value + "}}"
	}
	checkVariants(t, []variant{
		{"switched off", "argo-selfheal", of("Application", "spec: {syncPolicy: {automated: {enabled: false}}}"),
			fates{hotfix: "next-sync…manual sync", deletion: "next-sync by Application…makes this again at its next manual sync"}},
		{"switched on", "argo-selfheal", of("Application", "spec: {syncPolicy: {automated: {enabled: true}}}"),
			fates{hotfix: heals, deletion: "at-once by Application…makes this again within seconds"}},
		{"server-side", "argo-ssa-ignore-managers-respect", of("Application", "spec: {ignoreDifferences: null}"), fates{hotfix: heals, addEnv: stays, addLabel: stays}},
		{"after a failed sync", "argo-selfheal", of("Application", "status: {operationState: {phase: Failed}}"), fates{hotfix: "next-sync…next commit"}},
		{"after an older failure", "argo-selfheal", of("Application", "status: {operationState: {phase: Failed, syncResult: {revision: old}}}"), fates{hotfix: heals}},
		{"a hook", "argo-selfheal", of("Deployment", "metadata: {annotations: {argocd.argoproj.io/hook: Sync}}"), fates{hotfix: "next-sync"}},
		{"an open allow window", "argo-selfheal", window("kind: allow, timeZone: Asia/Tokyo, " + inTokyo + all), fates{hotfix: heals}},
		{"a closed allow window", "argo-selfheal", window("kind: allow, " + inTokyo + all), fates{hotfix: waits}},
		{"an open deny window", "argo-selfheal", window("kind: deny, timeZone: Asia/Tokyo, " + inTokyo + all), fates{hotfix: waits}},
		{"a closed deny window", "argo-selfheal", window("kind: deny, " + inTokyo + all), fates{hotfix: heals}},
		{"a window by namespace", "argo-selfheal", window("kind: deny, applications: [other], namespaces: [test-*], " + always), fates{hotfix: waits}},
		{"a window for both", "argo-selfheal", window("kind: deny, andOperator: true, applications: [other], namespaces: [test-*], " + always), fates{hotfix: heals}},
		{"a broken window", "argo-selfheal", window(`kind: deny, schedule: "TZ=UTC", duration: 1h` + all), fates{hotfix: heals}},
		{"ignored by wildcard", "argo-selfheal", ignore(`group: "*", kind: "*"`),
			fates{replicas(3): ignored, hotfix: heals, replicas(3) + "\nmetadata: {labels: {app: x}}": heals}},
		{"ignored for another name", "argo-selfheal", ignore("group: apps, kind: Deployment, name: api"), fates{replicas(3): heals}},
		{"ignored for another group", "argo-selfheal", ignore("kind: Deployment"), fates{replicas(3): heals}},
		{"a broken expression", "argo-selfheal", ignore(`group: apps, kind: Deployment, jqPathExpressions: [".spec["]`), fates{replicas(3): ignored, hotfix: heals}},
		{"ignored for all", "argo-selfheal", of("ConfigMap", `data: {resource.customizations.ignoreDifferences.all: "jsonPointers: [/spec/replicas]"}`),
			fates{replicas(3): ignored, hotfix: heals}},
		{"ignored the old way", "argo-selfheal", of("ConfigMap", `data: {resource.customizations: "apps/*: {ignoreDifferences: 'jsonPointers: [/spec/replicas]'}"}`),
			fates{replicas(3): ignored}},
		{"replaced by its own option", "argo-selfheal", of("Deployment", option("Replace=true")), fates{addEnv: "next-sync", hotfix: heals}},
		{"exempt from replacing", "argo-replace", of("Deployment", option("Replace=false")), fates{addEnv: stays}},
		{"respect is not an object's option", "argo-ignore-jq", of("Deployment", option("RespectIgnoreDifferences=true")), fates{hotfix: ignored}},
		{"a namesake for another cluster", "argo-selfheal", of("Application", "spec: {destination: {server: 'https://other.example.com'}}"),
			fates{hotfix: "unknown…not in this cluster", addEnv: stays, deletion: "unknown…may make this again"}},
	})
}

func TestFluxSettings(t *testing.T) {
	const corrects, upgrades = "on-interval by HelmRelease/…within 30s", "next-sync by HelmRelease/…next upgrade"
	const elsewhere = "spec: {kubeConfig: {secretRef: {name: other}}}"
	hotfix := image("2")
	drift := func(settings string) map[string]string {
		return of("HelmRelease", "spec: {driftDetection: "+settings+"}")
	}
	checkVariants(t, []variant{
		{"suspended", "flux-plain", of("Kustomization", "spec: {suspend: true}"), fates{hotfix: "next-sync by Kustomization/…resumed", addEnv: stays}},
		{"IfNotPresent on the live object", "flux-plain", of("Deployment", "metadata: {annotations: {kustomize.toolkit.fluxcd.io/ssa: IfNotPresent}}"),
			fates{hotfix: "on-interval by Kustomization/…within 30s"}},
		{"switched off by a label", "flux-plain", of("Deployment", "metadata: {labels: {kustomize.toolkit.fluxcd.io/reconcile: Disabled}}"),
			fates{hotfix: stays, deletion: "on-interval by Kustomization/…makes this again"}},
		{"switched by the edit", "flux-plain", nil, fates{"metadata: {annotations: {kustomize.toolkit.fluxcd.io/reconcile: disabled}}\n" + replicas(3): stays}},
		{"ignored elsewhere", "flux-plain", of("Kustomization", "spec: {ignore: [{paths: [/spec/replicas], target: {name: we}}]}"), fates{replicas(3): "on-interval"}},
		{"dropped from its source", "flux-plain", of("Kustomization/status", "status: {inventory: {entries: [{id: a_b__ConfigMap, v: v1}]}}"), fates{hotfix: stays, deletion: stays}},
		{"a Kustomization for another cluster", "flux-plain", of("Kustomization", elsewhere), fates{hotfix: "unknown…not in this cluster", addEnv: stays}},
		{"a release for another cluster", "helm-drift-enabled", of("HelmRelease", elsewhere), fates{hotfix: "unknown…not in this cluster", addEnv: stays}},
		{"drift is only reported", "helm-drift-enabled", drift("{mode: warn}"), fates{hotfix: upgrades, deletion: "next-sync…makes this again at its next upgrade"}},
		{"drift is ignored", "helm-drift-enabled", drift(`{ignore: [{paths: [/spec/replicas], target: {kind: "Deploy.*", labelSelector: app=web}}]}`),
			fates{replicas(3): upgrades, hotfix: corrects}},
		{"drift is ignored elsewhere", "helm-drift-enabled", drift(`{ignore: [{paths: [/spec/replicas], target: {labelSelector: app=api}}]}`), fates{replicas(3): corrects}},
		{"all drift is ignored", "helm-drift-enabled", drift(`{ignore: [{paths: [""], target: {kind: Deployment}}]}`), fates{hotfix: upgrades}},
	})
}

func TestAManagerThatCannotBeRead(t *testing.T) {
	admin := newScene(t, sandboxtest.WithTools(t))
	for _, id := range []string{"argo-selfheal", "flux-plain", "helm-drift-enabled"} {
		up := cases.LoadSetUp(t, id)
		limited := admin.with(admin.User(t, up.Namespace, rbacv1.PolicyRule{APIGroups: []string{"apps"}, Resources: []string{"deployments"}, Verbs: []string{"get", "patch"}}))
		limited.expectAll(up.Target(), fates{image("2"): "unknown…you may not read the ", addEnv: stays})
		admin.arrange(up.Manager(), "metadata: {finalizers: null}")
		admin.Delete(t, up.Manager())
		admin.expectAll(up.Target(), fates{image("2"): "unknown…not in this cluster", addEnv: stays})
	}
}

func TestWhichObjectsAToolManages(t *testing.T) {
	s := newScene(t, sandboxtest.WithTools(t))
	t.Run("an application outside Argo CD's namespace", func(t *testing.T) {
		s, up, team := s.in(t), cases.LoadSetUp(t, "argo-deny-window"), s.Namespace(t)
		s.CreateObject(t, team, object.With(up.Manager(), object.Object{"name": "shop"}, "metadata"))
		s.arrange(up.Target(), fmt.Sprintf("metadata: {annotations: {argocd.argoproj.io/tracking-id: '%s_shop:apps/Deployment:%s/web'}}", team, up.Namespace))
		s.expect(up.Target(), image("2"), "next-sync by Application/shop…sync windows")
	})
	t.Run("an object with no namespace", func(t *testing.T) {
		s, argo, flux := s.in(t), cases.LoadSetUp(t, "argo-selfheal"), cases.LoadSetUp(t, "flux-plain")
		const role = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: "shop:%s", %s}, rules: [{nonResourceURLs: [/a], verbs: [get]}]}`
		const edit = "[{op: add, path: /rules/0/verbs/-, value: post}]"
		name := argo.Namespace
		s.expect(s.Apply(t, "", "argocd-controller", fmt.Sprintf(role, name,
			fmt.Sprintf("annotations: {argocd.argoproj.io/tracking-id: '%s:rbac.authorization.k8s.io/ClusterRole:%[1]s/shop:%[1]s'}", name))), edit, "at-once by Application/"+name)
		name = flux.Namespace
		s.arrange(flux.Manager(), "status: {inventory: {entries: [{v: v1, id: _shop__"+name+"_rbac.authorization.k8s.io_ClusterRole}]}}", "status")
		s.expect(s.Apply(t, "", "kustomize-controller", fmt.Sprintf(role, name,
			fmt.Sprintf("labels: {kustomize.toolkit.fluxcd.io/name: %s, kustomize.toolkit.fluxcd.io/namespace: %s}", name, flux.Home))), edit, "on-interval by Kustomization/"+name)
	})
	t.Run("marks that a controller has copied", func(t *testing.T) {
		for _, id := range []string{"argo-selfheal", "argo-label-tracking", "argo-label-tracking-custom-key", "flux-plain", "helm-drift-enabled"} {
			s, up := s.in(t), cases.LoadSetUp(t, id)
			web := object.WithoutLastApplied(up.Target())
			meta := object.Object{
				"name": "web-1", "labels": object.At(web, "metadata", "labels"), "annotations": object.With(object.Map(web, "metadata", "annotations"), "1", "note"),
				"ownerReferences": []any{object.Object{"apiVersion": "apps/v1", "kind": "Deployment", "name": "web", "uid": "u", "controller": true}},
			}
			set := object.Object{"apiVersion": "apps/v1", "kind": "ReplicaSet", "metadata": meta,
				"spec": object.Object{"selector": object.At(web, "spec", "selector"), "template": object.At(web, "spec", "template")}}
			s.expect(s.CreateObject(t, up.Namespace, set), replicas(3), "unknown by Deployment/web…will reset")
			pod := object.Object{"apiVersion": "v1", "kind": "Pod", "metadata": meta, "spec": object.At(web, "spec", "template", "spec")}
			s.expect(s.CreateObject(t, up.Namespace, pod), "spec: {activeDeadlineSeconds: 9}", "unknown by Deployment/web…replaces the Pod")
		}
	})
	t.Run("a chart's instance label, and an object that was dropped", func(t *testing.T) {
		s, up := s.in(t), cases.LoadSetUp(t, "argo-selfheal")
		other := s.Create(t, up.Namespace, "{apiVersion: v1, kind: ConfigMap, metadata: {name: other, labels: {app.kubernetes.io/instance: "+up.Namespace+"}}, data: {a: b}}")
		s.expect(other, "data: {a: c}", stays)
		s.arrange(up.Manager(), "status: {resources: [{group: apps, kind: Deployment, name: web, namespace: "+up.Namespace+", requiresPruning: true}]}")
		s.expect(up.Target(), image("2"), stays)
	})
}

func TestAnEditOfAManagingObject(t *testing.T) {
	const revision, off = "spec: {source: {targetRevision: hotfix}}", "spec: {syncPolicy: {automated: {enabled: false}}}"
	const refresh, note = "metadata: {annotations: {argocd.argoproj.io/refresh: hard}}", "metadata: {annotations: {note: a}}"
	s := newScene(t, sandboxtest.WithTools(t))
	up := cases.LoadSetUp(t, "argo-appset")
	const bySet = "at-once by ApplicationSet/"
	s.expectAll(up.Manager(), fates{revision: bySet, off: bySet, note: bySet, refresh: stays, deletion: bySet + "…makes this again"})
	s.arrange(up.Parent(), "spec: {preservedFields: {annotations: [note]}, ignoreApplicationDifferences: [{jsonPointers: [/spec/syncPolicy]}]}")
	s.expectAll(up.Manager(), fates{revision: bySet, off: stays, note: stays})
	s.arrange(up.Parent(), "spec: {syncPolicy: {applicationsSync: create-delete}}")
	s.expect(up.Manager(), revision, stays)

	up = cases.LoadSetUp(t, "argo-app-of-apps")
	s.expectAll(up.Manager(), fates{revision: "at-once by Application/" + up.Namespace + "-root", off: stays})
	s.expect(up.Parent(), revision, stays)

	for _, id := range []string{"flux-parent", "helm-parent"} {
		up = cases.LoadSetUp(t, id)
		byParent := "on-interval by Kustomization/" + up.Namespace + "-root"
		s.expectAll(up.Manager(), fates{"spec: {interval: 1h}": byParent, "spec: {suspend: true}": stays})
		s.by("", "kubectl-edit").expect(up.Manager(), "spec: {suspend: true}", byParent)
		s.expect(up.Parent(), "spec: {interval: 1h}", stays)
	}
}

func TestEachWayOfPushing(t *testing.T) {
	s := newScene(t, sandboxtest.WithTools(t))
	argo, flux := cases.LoadSetUp(t, "argo-selfheal").Target(), cases.LoadSetUp(t, "flux-plain").Target()
	const heals, reconciles = "at-once by Application/", "on-interval by Kustomization/"
	for _, name := range []strategy.Name{strategy.Patch, strategy.ServerSide, strategy.Replace, strategy.Recreate} {
		s.by(name, "").expectAll(argo, fates{image("2"): heals, addEnv: stays})
		s.by(name, "").expectAll(flux, fates{image("2"): reconciles, addEnv: stays})
	}
	// What is in last-applied and not in the source, Argo CD removes.
	s.by(strategy.ClientSide, "").expectAll(argo, fates{image("2"): heals, addEnv: heals, "spec: {revisionHistoryLimit: 2}": heals})
	s.by(strategy.ClientSide, "").expectAll(flux, fates{image("2"): reconciles, addEnv: stays})
	s.by("", "kustomize-controller").expect(flux, addEnv, reconciles)
	s.by("", "argocd-controller").expect(argo, addEnv, stays)

	trusting := cases.LoadSetUp(t, "argo-ssa-ignore-managers-respect").Target()
	s.by("", "someone").expect(trusting, image("2"), "at-once")
	s.by(strategy.ServerSide, "argocd-controller").expect(trusting, addEnv, heals)

	s.subresource = "scale"
	s.expect(argo, replicas(3), heals)
	s.expect(flux, replicas(3), reconciles)
	s.expect(cases.LoadSetUp(t, "argo-ignore-jq-respect").Target(), replicas(3), stays)
}

func TestTheSecondEditOfAField(t *testing.T) {
	admin := newScene(t, sandboxtest.WithTools(t))
	const may = "…may revert this"
	for id, c := range map[string]struct{ again, back string }{
		"argo-selfheal":              {"at-once…reverts this", stays},
		"argo-replace":               {"at-once" + may, "at-once" + may},
		"flux-plain":                 {"on-interval" + may, "on-interval" + may},
		"helm-drift-enabled":         {"on-interval" + may, "on-interval" + may},
		"helm-drift-off-client-side": {"next-sync" + may, "next-sync" + may},
	} {
		t.Run(id, func(t *testing.T) {
			s, web := admin.in(t), cases.LoadSetUp(t, id).Target()
			for _, hotfix := range []string{image("2"), replicas(1), addEnv} {
				s.push(web, hotfix)
			}
			s.expectAll(web, fates{image("3"): c.again, replicas(4): c.again, image("1.0"): c.back})
			if id != "argo-replace" {
				s.expect(web, changeEnv, stays)
			}
		})
	}
	t.Run("back to the declared value, in another spelling", func(t *testing.T) {
		s, web := admin.in(t), cases.LoadSetUp(t, "argo-selfheal").Target()
		s.push(web, unlimit)
		limits := func(value string) string {
			return "[{op: add, path: " + container + "/resources, value: {limits: " + value + "}}]"
		}
		s.expectAll(web, fates{limits("{memory: 1Gi}"): "at-once", limits(`{memory: "134217728", cpu: "1"}`): stays})
	})
}

func TestTheManagerPickerAgreesWithTheFindings(t *testing.T) {
	s := newScene(t, sandboxtest.WithTools(t))
	for _, id := range []string{"argo-selfheal", "argo-ssa-ignore-managers-respect", "flux-plain", "flux-reconcile-disabled", "helm-drift-off"} {
		web := cases.LoadSetUp(t, id).Target()
		for _, edit := range []string{image("2"), addEnv} {
			trial := s.review(web, edit).Trials[0]
			for _, manager := range []string{"kamend", "kubectl-edit"} {
				said, found := trial.Consequence(manager), s.by("", manager).says(web, edit)
				if found == nil && !strings.HasPrefix(said, "Recorded as") || found != nil && !strings.Contains(found[0], said) {
					t.Errorf("%s, %s as %s: the picker says %q, and the findings %q", id, edit, manager, said, found)
				}
			}
		}
	}
}
