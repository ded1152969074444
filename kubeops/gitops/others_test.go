package gitops_test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"

	"k8s.io/client-go/util/cert"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/object/objecttest"
	"github.com/kamend/kamend/kubeops/sandbox"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
	"github.com/kamend/kamend/kubeops/strategy"
)

var web = strings.Replace(deployment, "NAME", "web", 1)

func TestScalers(t *testing.T) {
	const target = "{apiVersion: apps/v1, kind: Deployment, name: web}"
	hpa := func(spec string) string {
		return "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: s}, spec: {scaleTargetRef: " + target + ", " + spec + "}}"
	}
	keda := func(annotations, spec string) string {
		return "{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: s, annotations: {" + annotations + "}}, spec: {scaleTargetRef: {name: web}, maxReplicaCount: 6, " + spec + "}}"
	}
	vpa := func(spec string) string {
		return "{apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, metadata: {name: s}, spec: {targetRef: " + target + ", " + spec + "}}"
	}
	const byKEDA, byVPA = " by ScaledObject/s", "at-once by VerticalPodAutoscaler/s"
	s := newScene(t, sandboxtest.WithTools(t))
	for scaler, want := range map[string]fates{
		hpa("minReplicas: 2, maxReplicas: 6"):                      {replicas(9): "on-interval by HorizontalPodAutoscaler/s", replicas(4): "unknown…may move", addEnv: stays},
		hpa("minReplicas: 4, maxReplicas: 4"):                      {replicas(4): stays},
		keda("", ""):                                               {replicas(9): "on-interval" + byKEDA, replicas(4): "unknown" + byKEDA, replicas(0): "unknown…trigger", addEnv: stays},
		keda("", "minReplicaCount: 2"):                             {replicas(0): "on-interval" + byKEDA},
		keda("", "minReplicaCount: 6"):                             {replicas(6): stays},
		keda("autoscaling.keda.sh/paused: 'true'", ""):             {replicas(9): stays},
		keda("autoscaling.keda.sh/paused-replicas: '3'", ""):       {replicas(3): stays, replicas(4): "next-sync" + byKEDA},
		keda("autoscaling.keda.sh/paused-scale-in: 'true'", ""):    {replicas(4): stays, replicas(1): "unknown" + byKEDA},
		strings.Replace(keda("", ""), "name: web", "name: api", 1): {replicas(9): stays},
		vpa(""):                                  {cpu("1"): byVPA, image("2"): stays},
		vpa("updatePolicy: {updateMode: 'Off'}"): {cpu("1"): stays},
		vpa("resourcePolicy: {containerPolicies: [{containerName: '*', controlledValues: RequestsOnly}]}"): {cpu("1"): stays},
		vpa("resourcePolicy: {containerPolicies: [{containerName: web, controlledResources: [memory]}]}"):  {cpu("1"): stays},
		vpa("resourcePolicy: {containerPolicies: [{containerName: other, mode: 'Off'}]}"):                  {cpu("1"): byVPA},
	} {
		t.Run("", func(t *testing.T) {
			ns := s.Namespace(t)
			t.Log(scaler)
			s.Create(t, ns, scaler)
			s.in(t).expectAll(s.Create(t, ns, web), want)
		})
	}
}

func TestSecretControllers(t *testing.T) {
	const change, add = "data: {word: Yg==}", "data: {more: Yg==}"
	s := newScene(t, sandboxtest.WithTools(t))
	secret := func(ns, manager, metadata string) object.Object {
		return must(s.Cluster.Create(t.Context(), ns, manager, objecttest.Parse(t, password, "NAME", "s, "+metadata)))
	}
	owned := func(apiVersion, kind string) string {
		return fmt.Sprintf("ownerReferences: [{apiVersion: %s, kind: %s, name: s, uid: u, controller: true}]", apiVersion, kind)
	}

	const manager, external = "externalsecrets.external-secrets.io/s", "at-once by ExternalSecret/s"
	s.expectAll(secret(s.Namespace(t), manager, owned("external-secrets.io/v1", "ExternalSecret")),
		fates{change: external + "…provider", add: external, addLabel: stays, deletion: external + "…makes this again"})
	s.expect(secret(s.Namespace(t), manager, ""), change, "unknown…not in this cluster")
	for policy, want := range map[string]fates{
		"Merge": {change: external, add: stays, deletion: stays}, "Orphan": {change: "on-interval…next refresh"}, "None": {change: stays},
	} {
		ns := s.Namespace(t)
		s.Create(t, ns, "{apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: s}, spec: {data: [{secretKey: word}], target: {creationPolicy: "+policy+"}}}")
		o := secret(ns, manager, "")
		s.expectAll(o, want)
		s.push(o, "data: {word: Yw==}")
		s.expect(o, change, want[change])
	}

	const sealed = "next-sync by SealedSecret/s…kubeseal"
	o := secret(s.Namespace(t), "controller", owned("bitnami.com/v1alpha1", "SealedSecret"))
	s.expectAll(o, fates{change: sealed, add: sealed, deletion: "at-once by SealedSecret/s…makes this again"})
	s.arrange(o, "metadata: {annotations: {sealedsecrets.bitnami.com/patch: 'true'}}")
	s.expectAll(o, fates{change: sealed, add: stays})

	pair := func() (certificate, key string) {
		c, k, err := cert.GenerateSelfSignedCertKey("shop.example.com", nil, nil)
		return base64.StdEncoding.EncodeToString(must(c, err)), base64.StdEncoding.EncodeToString(k)
	}
	certificate, key := pair()
	otherCertificate, otherKey := pair()
	o = s.Apply(t, s.Namespace(t), "cert-manager-certificates-issuing", fmt.Sprintf(`{apiVersion: v1, kind: Secret, data: {tls.crt: %s, tls.key: %s},
  metadata: {name: s, labels: {team: a}, annotations: {cert-manager.io/certificate-name: shop, cert-manager.io/issuer-name: a}}}`, certificate, key))
	const reissues = "at-once by Certificate/shop…issues a new"
	s.expectAll(o, fates{
		"data: {tls.crt: " + otherCertificate + "}": reissues, "data: {tls.crt: " + otherCertificate + ", tls.key: " + otherKey + "}": reissues,
		"metadata: {annotations: {cert-manager.io/issuer-name: b}}": reissues, "metadata: {labels: {team: b}}": "at-once…puts this back",
		"data: {ca.crt: " + certificate + "}": "next-sync", add: stays, addLabel: stays, deletion: reissues,
	})
	o = s.Create(t, "", `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: injected, annotations: {cert-manager.io/inject-ca-from: a/b}},
  webhooks: [{name: a.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {service: {namespace: a, name: b}}}]}`)
	t.Cleanup(func() { s.Delete(t, o) })
	s.expectAll(o, fates{"[{op: add, path: /webhooks/0/clientConfig/caBundle, value: " + certificate + "}]": "at-once…injector", addLabel: stays})
}

func TestOtherDeployers(t *testing.T) {
	s := newScene(t, sandboxtest.WithTools(t))
	applied := func(labels string) object.Object {
		o := objecttest.Parse(t, web, "{name: web}", "{name: web, namespace: "+s.Namespace(t)+", labels: {"+labels+"}}")
		if out, err := s.Kubectl(t, asJSON(o), "apply", "-f", "-"); err != nil {
			t.Fatal(out)
		}
		return o
	}
	o := s.Create(t, s.Namespace(t), strings.Replace(web, "{name: web}", "{name: web, labels: {olm.owner: shop.v1, olm.owner.kind: ClusterServiceVersion}}", 1))
	s.expectAll(o, fates{image("2"): "unknown by ClusterServiceVersion/shop.v1", addLabel: stays, deletion: "at-once"})
	s.expectAll(applied("addonmanager.kubernetes.io/mode: Reconcile"), fates{image("2"): "on-interval…addon manager", addEnv: stays, deletion: "on-interval"})

	o = applied("addonmanager.kubernetes.io/mode: EnsureExists")
	s.expectAll(o, fates{image("2"): "next-sync…kubectl apply", addEnv: stays})
	s.by(strategy.ClientSide, "").expect(o, addEnv, "next-sync…the next apply of the manifest removes it")
	s.by(strategy.ClientSide, "").push(o, addEnv)
	if out, err := s.Kubectl(t, asJSON(o), "apply", "-f", "-"); err != nil || strings.Contains(asJSON(s.Get(t, o)["spec"]), "DEBUG") {
		t.Errorf("the addition outlived an apply: %s", out)
	}

	// Only of kubectl and Helm is it known that they do not force.
	s.expect(s.Apply(t, s.Namespace(t), "kubectl", web), image("2"), "next-sync…will fail with a conflict")
	s.expect(s.Apply(t, s.Namespace(t), "pulumi", web), image("2"), "next-sync…conflicts or reverts")
}

// wordsIn lets rules be compared however they are grouped, as the API server splits those that it restores.
func wordsIn(value any) []string {
	words := strings.FieldsFunc(asJSON(value), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return slices.Compact(slices.Sorted(slices.Values(words)))
}

func TestWhatTheControlPlaneRestores(t *testing.T) {
	env := sandboxtest.Start(t, sandbox.Options{Controllers: true})
	ns := env.Namespace(t)
	env.Create(t, "", `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: knobs.example.com},
  spec: {group: example.com, scope: Namespaced, names: {plural: knobs, kind: Knob}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`)
	service := env.Create(t, ns, "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}")
	s := newScene(t, env)
	find := func(apiVersion, kind, name string) (o object.Object) {
		sandboxtest.Eventually(t, kind, func() error {
			if o = env.Get(t, object.Object{"apiVersion": apiVersion, "kind": kind, "metadata": object.Object{"name": name, "namespace": ns}}); o == nil {
				return errors.New("not there yet")
			}
			return nil
		})
		return o
	}
	// restored pushes an edit, and returns the function that waits for a part to be as it was.
	restored := func(o object.Object, part, edit, want string) func() {
		s.expectAll(o, fates{edit: want, addLabel: stays})
		s.push(o, edit)
		return func() {
			sandboxtest.Eventually(t, "the restoring of "+object.RefOf(o).String(), func() error {
				if now := env.Get(t, o); now == nil || !slices.Equal(wordsIn(now[part]), wordsIn(o[part])) {
					return fmt.Errorf("it is %v", now[part])
				}
				return nil
			})
		}
	}
	const rbac, flows, dropRule = "rbac.authorization.k8s.io/v1", "flowcontrol.apiserver.k8s.io/v1", "[{op: remove, path: /rules/0}]"
	root, endpoints := find("v1", "ConfigMap", "kube-root-ca.crt"), find("v1", "Endpoints", "web")
	restored(root, "data", "data: {more: a}", "at-once")()
	restored(root, "data", deletion, "at-once")()
	restored(find("apiregistration.k8s.io/v1", "APIService", "v1.example.com"), "spec", "spec: {versionPriority: 7}", "at-once")()
	sandboxtest.Eventually(t, "the aggregation", func() error {
		if find(rbac, "ClusterRole", "view")["rules"] == nil {
			return errors.New("no rules yet")
		}
		return nil
	})
	restored(find(rbac, "ClusterRole", "view"), "rules", dropRule, "at-once…gathered")()
	wait := restored(endpoints, "subsets", "subsets: [{addresses: [{ip: 192.0.2.1}], ports: [{port: 80}]}]", "next-sync")
	env.Create(t, ns, "{apiVersion: v1, kind: Service, metadata: {name: later}, spec: {selector: {app: web}, ports: [{port: 80}]}}")
	find("v1", "Endpoints", "later")
	if env.Get(t, endpoints)["subsets"] == nil {
		t.Error("the Endpoints were restored before their Service changed")
	}
	s.arrange(service, "metadata: {labels: {team: a}}")
	wait()
	restored(endpoints, "subsets", deletion, "at-once")()

	optedOut := find(rbac, "ClusterRole", "system:heapster")
	const optOut = "metadata: {annotations: {rbac.authorization.kubernetes.io/autoupdate: 'false'}}\nrules: []"
	s.expectAll(optedOut, fates{optOut: stays, "[{op: add, path: /rules/-, value: {nonResourceURLs: [/a], verbs: [get]}}]": stays})
	s.push(optedOut, optOut)
	s.expect(find(flows, "FlowSchema", "probes"), "metadata: {annotations: {apf.kubernetes.io/autoupdate-spec: 'false'}}\nspec: {matchingPrecedence: 77}", stays)
	waits := []func(){
		restored(find(rbac, "ClusterRole", "system:basic-user"), "rules", dropRule, "next-sync…next starts"),
		restored(find(rbac, "ClusterRole", "system:node-problem-detector"), "rules", deletion, "next-sync…next starts"),
		restored(find(flows, "FlowSchema", "probes"), "spec", "spec: {matchingPrecedence: 77}", "on-interval"),
	}
	env.Restart(t)
	for _, wait := range waits {
		wait()
	}
	if rules := object.List(env.Get(t, optedOut), "rules"); len(rules) > 0 {
		t.Errorf("a role that opted out got %v", rules)
	}
}
