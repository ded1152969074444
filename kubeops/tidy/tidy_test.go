package tidy_test

import (
	"testing"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/tidy"
)

func TestViews(t *testing.T) {
	for name, next := range map[string]tidy.View{"clean": tidy.Defaults, "defaults": tidy.Raw, "raw": tidy.Clean} {
		if v, err := tidy.ParseView(name); err != nil || v.Next() != next {
			t.Errorf("after %s comes %s (%v), want %s", name, v.Next(), err, next)
		}
	}
	if _, err := tidy.ParseView("tidy"); err == nil || err.Error() != `unknown view "tidy": use clean, defaults or raw` {
		t.Errorf("an unknown view gives %v", err)
	}
}

const exportedService = `
apiVersion: v1
kind: Service
metadata:
  name: web
  uid: u
  resourceVersion: "7"
  managedFields: [{manager: helm, operation: Apply, fieldsV1: {"f:spec": {"f:sessionAffinity": {}}}}]
  labels: {app: web, app.kubernetes.io/managed-by: Helm}
  annotations: {meta.helm.sh/release-name: shop, endpoints.kubernetes.io/last-change-trigger-time: then}
  finalizers: [service.kubernetes.io/load-balancer-cleanup, example.com/dns]
  ownerReferences: [{kind: Shop, name: one}]
spec:
  type: NodePort
  sessionAffinity: None
  clusterIP: 10.0.0.9
  ports: [{port: 80, protocol: TCP, targetPort: 80, nodePort: 30001}]
status: {loadBalancer: {}}
`

func TestWhatEachFunctionLeavesOut(t *testing.T) {
	o := parse(t, exportedService)
	const identity = "metadata.uid = null; metadata.resourceVersion = null"
	const defaults = identity + `; status = null; metadata.managedFields = null; metadata.annotations = {meta.helm.sh/release-name: shop}`
	const clean = defaults + "; metadata.finalizers = [example.com/dns]; spec.clusterIP = null; spec.ports[0].protocol = null"
	expect(t, "raw", tidy.Show(o, tidy.Raw, nil), o)
	expect(t, "defaults", tidy.Show(o, tidy.Defaults, nil), changed(t, o, defaults))
	expect(t, "clean", tidy.Show(o, tidy.Clean, nil), changed(t, o, clean))
	expect(t, "bare", tidy.Bare(o, nil), changed(t, o, clean+"; spec.sessionAffinity = null; spec.ports = [{port: 80}]"))
	expect(t, "recreated", tidy.Fresh(o, nil, false), changed(t, o, clean))
	expect(t, "copied", tidy.Fresh(o, nil, true), changed(t, o, clean+"; metadata = {name: web, labels: {app: web}}; spec.ports[0].nodePort = null"))
	expect(t, "restorable", tidy.Restorable(o), changed(t, o, identity))
	if !tidy.IsExport(o) || tidy.IsExport(tidy.Show(o, tidy.Defaults, nil)) {
		t.Error("an export is not told from its tidied form")
	}
}

func TestClean(t *testing.T) {
	tests := []struct{ name, object, applied, hides string }{
		{
			name:   "the finalizer that holds up a delete is shown",
			object: `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {deletionTimestamp: then, finalizers: [kubernetes.io/pvc-protection]}}`,
			hides:  "metadata.deletionTimestamp = null",
		},
		{
			name:    "the declared one of two aliases is shown",
			object:  `{apiVersion: v1, kind: Pod, spec: {serviceAccount: a, serviceAccountName: a}}`,
			applied: `{spec: {serviceAccount: a}}`, hides: "spec.serviceAccountName = null",
		},
		{
			name:    "a declaration follows its item through a reordering",
			object:  `{apiVersion: v1, kind: Service, spec: {ports: [{port: 1, protocol: TCP}, {port: 2, protocol: TCP}]}}`,
			applied: `{spec: {ports: [{port: 2, protocol: TCP}, {port: 1}]}}`, hides: "spec.ports[0].protocol = null",
		},
		{
			name:    "a generator's blanks do not poison",
			object:  `{apiVersion: v1, kind: PodTemplate, template: {metadata: {creationTimestamp: null}, spec: {dnsPolicy: ClusterFirst}}}`,
			applied: `{metadata: {creationTimestamp: null}, template: {metadata: {creationTimestamp: null}, spec: {dnsPolicy: ClusterFirst}}, status: {}}`,
			hides:   "template.metadata = null",
		},
		{
			name:    "declared parallelism alone would make a work queue",
			object:  `{apiVersion: batch/v1, kind: Job, spec: {parallelism: 1, completions: 1}}`,
			applied: `{spec: {parallelism: 1}}`,
		},
		{
			name:   "a kind of the same name in another group has no such defaults",
			object: `{apiVersion: serving.example/v1, kind: Service, spec: {type: ClusterIP, limit: null}}`,
		},
		{
			name:   "a volume that only looks like the token is shown",
			object: `{apiVersion: v1, kind: Pod, spec: {volumes: [{name: kube-api-access-mine, emptyDir: {}}]}}`,
		},
		{
			name:   "a null in a schema is the author's",
			object: `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {versions: [{schema: {openAPIV3Schema: {default: {a: null}}}}]}}`,
		},
		{
			name:   "IPv6 with no record of who chose it is shown",
			object: `{apiVersion: v1, kind: Service, spec: {ipFamilies: [IPv6]}}`,
		},
	}
	for _, tt := range tests {
		o := parse(t, tt.object)
		live := o
		if tt.applied != "" {
			live = withLastApplied(object.With(o, "one", "metadata", "name"), parse(t, tt.applied))
		}
		expect(t, tt.name, object.Without(tidy.Show(live, tidy.Clean, nil), "metadata", "name"), changed(t, o, tt.hides))
	}
}

func TestCopyLosesWhatOnlyOneObjectCanHold(t *testing.T) {
	for text, loses := range map[string]string{
		`{apiVersion: v1, kind: Node, spec: {podCIDR: a, podCIDRs: [a], providerID: b, unschedulable: true}}`:                 "spec = {unschedulable: true}",
		`{apiVersion: v1, kind: PersistentVolume, spec: {claimRef: {name: data}, storageClassName: a}}`:                       "spec.claimRef = null",
		`{apiVersion: v1, kind: PersistentVolumeClaim, spec: {volumeName: disk, storageClassName: ""}}`:                       "spec.volumeName = null",
		`{apiVersion: v1, kind: Service, spec: {clusterIP: None, clusterIPs: [None]}}`:                                        "spec.clusterIPs = null",
		`{apiVersion: v1, kind: ServiceAccount, secrets: [{name: bot-token-x7k2p}, {name: keys}]}`:                            "secrets = [{name: keys}]",
		`{apiVersion: v1, kind: Secret, type: kubernetes.io/service-account-token, data: {token: a, ca.crt: b, extra: c}}`:    "data = {extra: c}",
		`{apiVersion: v1, kind: Secret, data: {token: a}}`:                                                                    "",
		`{apiVersion: v1, kind: Pod, spec: {ephemeralContainers: [{name: debug}], hostname: a}}`:                              "spec.ephemeralContainers = null",
		`{apiVersion: certificates.k8s.io/v1, kind: CertificateSigningRequest, spec: {username: a, groups: [b], request: c}}`: "spec = {request: c}",
		`{kind: Thing, metadata: {labels: {app.kubernetes.io/managed-by: us, kustomize.toolkit.fluxcd.io/name: a}}}`:          "metadata.labels = {app.kubernetes.io/managed-by: us}",
		`{kind: Thing, metadata: {labels: {app.kubernetes.io/instance: a}, managedFields: [{manager: argocd-controller}]}}`:   "metadata = {}",
	} {
		o := parse(t, text)
		expect(t, text, tidy.Fresh(o, nil, true), changed(t, o, loses))
	}
}

func TestLastAppliedAndPoison(t *testing.T) {
	holding := func(text string) object.Object {
		return object.With(nil, text, "metadata", "annotations", object.LastApplied)
	}
	applied, _ := tidy.LastApplied(holding(`{"n":9007199254740993}`))
	expect(t, "a large integer", applied["n"], int64(9007199254740993))
	for _, text := range []string{"", "null", "[]", "{"} {
		if _, ok := tidy.LastApplied(holding(text)); ok || tidy.Poisoned(holding(text)) || tidy.Healed(holding(text), nil) != nil {
			t.Errorf("%q is read as a manifest", text)
		}
	}
	for text, want := range map[string]bool{
		`{"metadata":{"creationTimestamp":null},"status":{}}`:     false,
		`{"status":{"loadBalancer":{},"replicas":0,"list":null}}`: false,
		`{"metadata":{"resourceVersion":"7"}}`:                    true,
		`{"metadata":{"generation":2}}`:                           true,
		`{"metadata":{"creationTimestamp":"then"}}`:               true,
		`{"status":{"phase":"Bound"}}`:                            true,
	} {
		if got := tidy.Poisoned(holding(text)); got != want {
			t.Errorf("Poisoned(%s) = %v", text, got)
		}
	}
	sound := parse(t, `{apiVersion: v1, kind: Secret, type: Opaque}`)
	expect(t, "a sound manifest", tidy.Healed(withLastApplied(nil, sound), nil), sound)
}
