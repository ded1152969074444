package sandboxtest

import (
	"cmp"
	"encoding/json"
	"encoding/pem"
	"errors"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
)

// A Webhook is an admission webhook for a test.
type Webhook struct {
	Mutating bool
	// SideEffects is None by default.
	SideEffects registrationv1.SideEffectClass
	// Rules match every create and update by default.
	Rules []registrationv1.RuleWithOperations
	// Handle may be called concurrently. Its answer needs no UID or PatchType.
	Handle func(admissionv1.AdmissionRequest) admissionv1.AdmissionResponse
}

// probeLabel marks the dry runs that show when a webhook is in force.
const probeLabel = "sandbox.invalid/probe"

// Webhook serves hook on loopback for the objects in ns. It is in force on
// return, and removed when the test ends.
func (e *Env) Webhook(t testing.TB, ns string, hook Webhook) {
	t.Helper()
	name := e.uniqueName("webhook")
	var probed atomic.Bool
	mux := http.NewServeMux()
	mux.Handle("/admit", admit(hook.Handle))
	mux.Handle("/probe", admit(func(admissionv1.AdmissionRequest) admissionv1.AdmissionResponse {
		probed.Store(true)
		return admissionv1.AdmissionResponse{Allowed: true}
	}))
	server := httptest.NewTLSServer(mux)
	t.Cleanup(server.Close)

	// A configuration takes effect whole, so a second webhook in it can be
	// probed without Handle ever seeing a request that the test did not make.
	admission := registration(server, "admit", ns, hook.Rules)
	admission.SideEffects = ptr.To(cmp.Or(hook.SideEffects, registrationv1.SideEffectClassNone))
	admission.ObjectSelector = &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
		{Key: probeLabel, Operator: metav1.LabelSelectorOpDoesNotExist},
	}}
	probe := registration(server, "probe", ns, nil)
	probe.ObjectSelector = &metav1.LabelSelector{MatchLabels: map[string]string{probeLabel: name}}

	config, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&registrationv1.ValidatingWebhookConfiguration{
		TypeMeta:   metav1.TypeMeta{APIVersion: registrationv1.SchemeGroupVersion.String(), Kind: "ValidatingWebhookConfiguration"},
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Webhooks:   []registrationv1.ValidatingWebhook{admission, probe},
	})
	must(t, err)
	if hook.Mutating {
		config["kind"] = "MutatingWebhookConfiguration" // which has all the same fields
	}
	e.CreateObject(t, "", config)
	t.Cleanup(func() { e.Delete(t, config) })

	marked := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: probe.ObjectSelector.MatchLabels}}
	Eventually(t, name, func() error {
		_, err := e.Client.CoreV1().ConfigMaps(ns).Create(background, marked, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		if probed.Load() {
			return nil
		}
		return errors.Join(errors.New("not called yet"), err)
	})
}

func registration(server *httptest.Server, path, ns string, rules []registrationv1.RuleWithOperations) registrationv1.ValidatingWebhook {
	if len(rules) == 0 {
		all := []string{"*"}
		rules = []registrationv1.RuleWithOperations{{
			Operations: []registrationv1.OperationType{registrationv1.Create, registrationv1.Update},
			Rule:       registrationv1.Rule{APIGroups: all, APIVersions: all, Resources: all},
		}}
	}
	hook := registrationv1.ValidatingWebhook{
		Name: path + ".sandbox.example.com",
		ClientConfig: registrationv1.WebhookClientConfig{
			URL:      ptr.To(server.URL + "/" + path),
			CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
		},
		NamespaceSelector:       &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: ns}},
		SideEffects:             ptr.To(registrationv1.SideEffectClassNone),
		TimeoutSeconds:          ptr.To[int32](30),
		AdmissionReviewVersions: []string{"v1"},
	}
	for _, rule := range rules {
		// A namespace selector does not keep out cluster-scoped objects.
		rule.Scope = ptr.To(registrationv1.NamespacedScope)
		hook.Rules = append(hook.Rules, rule)
	}
	return hook
}

func admit(handle func(admissionv1.AdmissionRequest) admissionv1.AdmissionResponse) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil || review.Request == nil {
			http.Error(w, "not an AdmissionReview", http.StatusBadRequest)
			return
		}
		response := handle(*review.Request)
		response.UID = review.Request.UID
		if len(response.Patch) > 0 {
			response.PatchType = ptr.To(admissionv1.PatchTypeJSONPatch)
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(admissionv1.AdmissionReview{TypeMeta: review.TypeMeta, Response: &response})
	}
}
