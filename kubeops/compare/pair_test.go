package compare

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/object/objecttest"
	"github.com/kamend/kamend/kubeops/recorded"
)

func TestWhatCountsAsADifference(t *testing.T) {
	const hook = "apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, webhooks: [{name: a, clientConfig: {caBundle: X}}], metadata: {name: a"
	// X is "shop" on this side and "shop-eu" on the other, as are the namespaces.
	for text, want := range map[string]string{
		"apiVersion: v1, kind: ConfigMap, data: {namespace: X}, metadata: {name: a":                                                                          "[data.namespace]",
		"apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {argocd.argoproj.io/tracking-id: 'shop:/C:X/shop'}":                               "[]",
		"apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {owner: X}":                                                                       "[metadata.annotations.owner]",
		"apiVersion: v1, kind: ConfigMap, metadata: {name: a, ownerReferences: [{kind: K, name: b, uid: X}]":                                                 "[]",
		"apiVersion: v1, kind: ConfigMap, metadata: {name: a, ownerReferences: [{kind: K, name: X, uid: X}]":                                                 "[metadata.ownerReferences[0].name]",
		"apiVersion: a/v1, kind: K, spec: {to: [{kind: K, name: b, uid: X, namespace: X}]}, status: {a: X}, metadata: {name: a":                              "[]",
		"apiVersion: v1, kind: ServiceAccount, secrets: [{name: X-token-abcde}], metadata: {name: a":                                                         "[]",
		"apiVersion: v1, kind: PersistentVolumeClaim, spec: {volumeName: X}, metadata: {name: a":                                                             "[spec.volumeName]",
		"apiVersion: v1, kind: PersistentVolumeClaim, spec: {volumeName: X}, metadata: {name: a, annotations: {pv.kubernetes.io/bound-by-controller: 'yes'}": "[]",
		hook: "[]",
		hook + `, managedFields: [{manager: helm, operation: Apply, fieldsV1: {"f:webhooks": {'k:{"name":"a"}': {"f:clientConfig": {"f:caBundle": {}}}}}}]`: "[webhooks[0].clientConfig.caBundle]",
	} {
		side := func(ns string) object.Object {
			return objecttest.Parse(t, strings.ReplaceAll("{"+text+", namespace: X}}", "X", ns))
		}
		p := NewPair(object.RefOf(side("shop")), side("shop"), side("shop-eu"), nil, nil)
		if got := fmt.Sprint(change.Paths(p.Differences)); got != want {
			t.Errorf("%s:\ngot %s, want %s", text, got, want)
		}
	}
}

func anyDeployment(t *rapid.T) object.Object {
	words := rapid.SampledFrom([]any{"a", "b", "c"})
	var containers []any
	for _, name := range rapid.SliceOfNDistinct(words, 1, 3, rapid.ID).Draw(t, "containers") {
		containers = append(containers, object.Object{"name": name, "image": words.Draw(t, "image"), "args": rapid.SliceOfN(words, 1, 3).Draw(t, "args")})
	}
	o := object.Object{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": object.Object{"name": "web"}}
	for _, key := range rapid.SliceOfN(words, 0, 2).Draw(t, "labels") {
		o = object.With(o, words.Draw(t, "label"), "metadata", "labels", key.(string))
	}
	return object.With(o, containers, "spec", "template", "spec", "containers")
}

func TestTakingSomeDifferencesAndThenTheRestLeavesNone(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "1000", "rapid.nofailfile": "true"} {
		_ = flag.Set(name, value)
	}
	s := objecttest.DeploymentSchema()
	rapid.Check(t, func(t *rapid.T) {
		here, there := anyDeployment(t), anyDeployment(t)
		take := func(chosen func() bool) {
			p := NewPair(object.RefOf(here), here, there, s, s)
			var indexes []int
			for i := range p.Differences {
				if chosen() {
					indexes = append(indexes, i)
				}
			}
			g := intent.Replay{Changes: []recorded.Change{p.Take(indexes)}}.Goal(intent.State{Subject: intent.Subject{Ref: p.Ref}, Live: here, Schema: s})
			if slices.ContainsFunc(g.Findings, func(f finding.Finding) bool { return f.Severity != finding.Note }) || (indexes == nil) != object.Equal(g.Desired, here) {
				t.Fatalf("taking %v of %v gives %v, with %v", indexes, p.Differences, g.Desired, g.Findings)
			}
			here = g.Desired
		}
		take(func() bool { return rapid.Bool().Draw(t, "chosen") })
		take(func() bool { return true })
		if p := NewPair(object.RefOf(here), here, there, s, s); p.Result != Same {
			t.Fatalf("these are left: %v", p.Differences)
		}
	})
}
