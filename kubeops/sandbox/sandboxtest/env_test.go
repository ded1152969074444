package sandboxtest_test

import (
	"errors"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kamend/kamend/kubeops/sandbox"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

func TestMain(m *testing.M) { sandboxtest.Main(m) }

const configMap = `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {a: "1"}}`

func field(obj map[string]any, path ...string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(obj, path...)
	return value
}

func TestBehavesLikeARealCluster(t *testing.T) {
	env := sandboxtest.Shared(t)
	ns := env.Namespace(t)
	pod := env.Create(t, ns, `{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {nodeName: a, containers: [{name: c, image: i}]}}`)
	if field(pod, "spec", "volumes") == nil {
		t.Error("the Pod has no token volume")
	}
	service := env.Create(t, ns, `{apiVersion: v1, kind: Service, metadata: {name: s}, spec: {ports: [{port: 80}]}}`)
	if ip, _ := field(service, "spec", "clusterIP").(string); !strings.HasPrefix(ip, "10.96.") {
		t.Errorf("clusterIP = %q", ip)
	}
	env.Delete(t, pod)
	if env.Get(t, pod) != nil {
		t.Error("the Pod outlived Delete")
	}
}

func TestCustomResourceIsUsableAtOnce(t *testing.T) {
	env := sandboxtest.Shared(t)
	ns := env.Namespace(t)
	group := ns + ".example.com"
	env.Create(t, ns, `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.`+group+`}
spec:
  group: `+group+`
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer}}}}}`)
	if out, err := env.Kubectl(t, "", "explain", "widgets.size", "--api-version", group+"/v1"); err != nil {
		t.Errorf("kubectl explain: %v: %s", err, out)
	}
	widget := env.Apply(t, ns, "first", `{apiVersion: `+group+`/v1, kind: Widget, metadata: {name: w, namespace: other}, size: 9007199254740993}`)
	if got := env.Get(t, widget)["size"]; got != int64(9007199254740993) {
		t.Errorf("size = %#v", got)
	}
	patched := unstructured.Unstructured{Object: env.Patch(t, widget, "second", `{"size":1}`)}
	if entries := patched.GetManagedFields(); entries[len(entries)-1].Manager != "second" {
		t.Errorf("managers = %v", entries)
	}
}

func TestUserHasOnlyTheGrant(t *testing.T) {
	env := sandboxtest.Shared(t)
	ns := env.Namespace(t)
	env.Create(t, ns, configMap)
	user := "--kubeconfig=" + env.User(t, ns, rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"configmaps"}, Verbs: []string{"get"}})
	if out, err := env.Kubectl(t, "", user, "get", "cm/settings"); err != nil {
		t.Errorf("get: %v: %s", err, out)
	}
	if out, _ := env.Kubectl(t, "", user, "delete", "cm/settings"); !strings.Contains(out, "Forbidden") {
		t.Errorf("delete: %s", out)
	}
}

func TestHelmReachesTheSandbox(t *testing.T) {
	env := sandboxtest.Shared(t)
	t.Setenv("HELM_KUBECONTEXT", "elsewhere")
	if out, err := env.Helm(t, "list", "-o", "json"); err != nil || !strings.Contains(out, "[]") {
		t.Errorf("helm list: %v: %s", err, out)
	}
}

func TestWebhooks(t *testing.T) {
	env := sandboxtest.Shared(t)
	ns, other := env.Namespace(t), env.Namespace(t)
	var calls atomic.Int32
	env.Webhook(t, ns, sandboxtest.Webhook{Mutating: true, Handle: func(admissionv1.AdmissionRequest) admissionv1.AdmissionResponse {
		calls.Add(1)
		return admissionv1.AdmissionResponse{Allowed: true, Patch: []byte(`[{"op":"add","path":"/data/b","value":"2"}]`)}
	}})
	if got := field(env.Create(t, ns, configMap), "data", "b"); got != "2" {
		t.Errorf("in the webhook's namespace, data.b = %v", got)
	}
	env.Create(t, other, configMap)
	if calls.Load() != 1 {
		t.Errorf("the webhook was called %d times, want 1", calls.Load())
	}
	env.Webhook(t, other, sandboxtest.Webhook{Handle: func(admissionv1.AdmissionRequest) admissionv1.AdmissionResponse {
		return admissionv1.AdmissionResponse{Result: &metav1.Status{Message: "frozen"}}
	}})
	if out, _ := env.Kubectl(t, "", "-n", other, "label", "cm/settings", "a=b"); !strings.Contains(out, "frozen") {
		t.Errorf("label: %s", out)
	}
}

func TestControllersRun(t *testing.T) {
	env := sandboxtest.WithControllers(t)
	ns := env.Namespace(t)
	env.Create(t, ns, `{apiVersion: batch/v1, kind: Job, metadata: {name: j}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: i}]}}}}`)
	sandboxtest.Eventually(t, "the Job's Pod", func() error {
		pods, err := env.Client.CoreV1().Pods(ns).List(t.Context(), metav1.ListOptions{})
		if err != nil || len(pods.Items) == 0 {
			return errors.Join(errors.New("no Pod"), err)
		}
		if manager := pods.Items[0].ManagedFields[0].Manager; manager != "kube-controller-manager" {
			t.Errorf("the Pod's manager is %q", manager)
		}
		return nil
	})
}

func TestRestartKeepsDataAndStopRemovesIt(t *testing.T) {
	var dir string
	t.Run("private", func(t *testing.T) {
		env := sandboxtest.Start(t, sandbox.Options{})
		dir = env.Dir
		settings := env.Create(t, env.Namespace(t), configMap)
		watch, err := env.Resource(t, settings).Watch(t.Context(), metav1.ListOptions{})
		if err != nil {
			t.Fatal(err)
		}
		env.Restart(t)
		for range watch.ResultChan() { // ends only if the old server is gone
		}
		if env.Get(t, settings) == nil {
			t.Error("the restart lost the ConfigMap")
		}
	})
	if _, err := os.Stat(dir); !os.IsNotExist(err) {
		t.Errorf("%s is still there: %v", dir, err)
	}
}
