package main

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

func TestWebhooks(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web := u.Create(t, u.ns, webDeployment)
	var answer atomic.Pointer[func(dryRun bool) admissionv1.AdmissionResponse]
	patches := func(dry, real string) {
		answer.Store(new(func(dryRun bool) admissionv1.AdmissionResponse {
			return admissionv1.AdmissionResponse{Allowed: true, Warnings: []string{"mind the gap"}, Patch: []byte(map[bool]string{true: dry, false: real}[dryRun])}
		}))
	}
	patches("", "")
	u.Webhook(t, u.ns, sandboxtest.Webhook{Mutating: true, Handle: func(r admissionv1.AdmissionRequest) admissionv1.AdmissionResponse {
		return (*answer.Load())(r.DryRun != nil && *r.DryRun)
	}})
	const label, revert = `[{"op": "add", "path": "/metadata/labels/mesh", "value": "on"}]`, `[{"op": "replace", "path": "/spec/replicas", "value": 3}]`

	patches(label, label)
	u.sed("s/web:1.4/web:1.5/")
	u.run("edit", "deploy/web", "--yes").exits(0, "mesh", "(by the server)", "webhook, adds metadata.labels.mesh", "Mind the gap").lacks("differs from the review")

	patches(revert, revert)
	u.sed("s/replicas: 3/replicas: 4/")
	if r := u.run("edit", "deploy/web", "--dry-run", "-o", "json").exits(1, `"ignored"`).report("refused"); r.Strategies[0].Outcome != "partial" {
		t.Errorf("strategies = %v", r.Strategies)
	}

	patches("", revert)
	u.sed("s/replicas: 3/replicas: 4/", "s/web:1.5/web:1.6/")
	u.run(with(yesJSON, "edit", "deploy/web")...).exits(3, "differs from the review").report("failed")
	u.has(web, webImage, `"shop/web:1.6"`)

	answer.Store(new(func(bool) admissionv1.AdmissionResponse {
		return admissionv1.AdmissionResponse{Result: &metav1.Status{Message: "frozen until Monday"}}
	}))
	u.run("edit", "deploy/web", "--yes").exits(1, "frozen until Monday").lacks("ecreate", "immutable")
}

func TestAWebhookThatRepeatsASecretIsNotQuoted(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Create(t, u.ns, "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {password: old-hunter2}}")
	u.Webhook(t, u.ns, sandboxtest.Webhook{Handle: func(r admissionv1.AdmissionRequest) admissionv1.AdmissionResponse {
		return admissionv1.AdmissionResponse{
			Allowed: r.Kind.Kind != "Secret", Warnings: []string{"was old-hunter2"}, Result: &metav1.Status{Message: "too weak: new-hunter2 in " + string(r.Object.Raw)},
		}
	}})
	u.sed("s/old-hunter2/new-hunter2/")
	u.run(with(yesJSON, "edit", "secret/s")...).exits(1, "too weak").lacks("hunter2", "bmV3LWh1bnRlcjI")
}

func TestAWebhookThatRefusesDryRunsLeavesThePushPossible(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web := u.Create(t, u.ns, webDeployment)
	// The v1 API no longer lets a webhook declare side effects, so they refuse by hand.
	u.Webhook(t, u.ns, sandboxtest.Webhook{
		SideEffects: registrationv1.SideEffectClassNoneOnDryRun,
		Rules: []registrationv1.RuleWithOperations{{
			Operations: []registrationv1.OperationType{registrationv1.Update},
			Rule:       registrationv1.Rule{APIGroups: []string{"apps"}, APIVersions: []string{"*"}, Resources: []string{"deployments"}},
		}},
		Handle: func(r admissionv1.AdmissionRequest) admissionv1.AdmissionResponse {
			return admissionv1.AdmissionResponse{Allowed: !*r.DryRun, Result: &metav1.Status{Message: "dry-run requests are not supported"}}
		},
	})
	u.sed("s/web:1.4/web:1.5/")
	u.run(with(yesJSON, "edit", "deploy/web")...).exits(0).finding("unchecked")
	u.has(web, webImage, `"shop/web:1.5"`)
}

func TestAPolicyThatRefusesUpdatesIsNotImmutability(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Create(t, u.ns, webDeployment)
	u.Create(t, "", `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: freeze}, spec: {
  matchConstraints: {resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [UPDATE], resources: [deployments]}]},
  validations: [{expression: "object.spec.replicas == oldObject.spec.replicas", message: "replicas are immutable this week"}]}}`)
	u.Create(t, "", fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: freeze}, spec: {
  policyName: freeze, validationActions: [Deny], matchResources: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %s}}}}}`, u.ns))
	u.sed("s/replicas: 3/replicas: 4/")
	sandboxtest.Eventually(t, "the policy is in force", func() error {
		if got := u.run("edit", "deploy/web", "--dry-run"); got.code != exitRefused {
			return fmt.Errorf("%s", got)
		}
		return nil
	})
	u.run(with(yesJSON, "edit", "deploy/web")...).exits(1, "this week").lacks(`"kind":"immutable"`, "ecreate")
}

func TestAUserWhoMayOnlyRead(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web, api := u.Create(t, u.ns, webDeployment), u.Create(t, u.ns, strings.Replace(webDeployment, "name: web", "name: api", 1))
	u.kubeconfig = u.User(t, u.ns,
		rbacv1.PolicyRule{APIGroups: []string{"apps"}, Resources: []string{"deployments"}, Verbs: []string{"get"}},
		rbacv1.PolicyRule{APIGroups: []string{"apps"}, Resources: []string{"deployments"}, Verbs: []string{"patch"}, ResourceNames: []string{"api"}})
	u.sed("s/app: web/app: shop/", "s/replicas: 3/replicaz: 3/")
	got := u.run("edit", "deploy/web", "--dry-run", "-o", "json").exits(1, "may not patch deployment/web")
	if got.finding("immutable").Source != "rule" || got.finding("unknown-field").Source != "schema" || len(got.report("refused").Changes) == 0 {
		t.Error(got)
	}
	u.untouched(web)
	u.sed("s/replicas: 3/replicas: 4/")
	u.run("edit", "deploy/api", "--yes", "--strategy", "recreate").exits(1, "may not delete")
	u.run("edit", "deploy/api", "--yes").exits(0).lacks("orbidden")
	u.has(api, "spec.replicas", "4")
}

func TestAnAutoscalerIsNamedOnlyWhereItMatters(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Create(t, u.ns, webDeployment)
	u.Create(t, u.ns, "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: elastic}, spec: {maxReplicas: 5, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}")
	u.sed("s/replicas: 3/replicas: 4/")
	u.run("edit", "deploy/web", "--dry-run").exits(0, "elastic")
	u.run("edit", "deploy/web", "--dry-run", "--subresource", "scale").exits(0, "elastic")
	u.sed("s/web:1.4/web:1.5/")
	u.run("edit", "deploy/web", "--dry-run").exits(0, "3 Pods").lacks("elastic")
}
