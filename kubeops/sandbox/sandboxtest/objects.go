package sandboxtest

import (
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/utils/ptr"

	"github.com/kamend/kamend/kubeops/sandbox"
)

// fixtureManager owns what Create makes.
const fixtureManager = "fixture"

// Namespace makes a namespace, with its default ServiceAccount, and returns its name.
func (e *Env) Namespace(t testing.TB) string {
	t.Helper()
	if e.nodes != nil {
		return e.NamespaceRunning(t, "")
	}
	return e.newNamespace(t)
}

func (e *Env) newNamespace(t testing.TB) string {
	t.Helper()
	name := e.uniqueName("test")
	must(t, e.CreateNamespace(background, name))
	return name
}

// Create is CreateObject for one YAML or JSON document.
func (e *Env) Create(t testing.TB, ns, document string) map[string]any {
	t.Helper()
	return e.CreateObject(t, ns, parse(t, document))
}

// CreateObject creates obj as the manager "fixture" and returns what was
// stored. An empty ns means obj's own, and a cluster-scoped kind ignores it.
// A CustomResourceDefinition is served, discoverable and in OpenAPI on return.
func (e *Env) CreateObject(t testing.TB, ns string, obj map[string]any) map[string]any {
	t.Helper()
	stored, err := e.Cluster.Create(background, ns, fixtureManager, obj)
	must(t, err)
	return stored
}

// Apply applies one document server-side, without force.
func (e *Env) Apply(t testing.TB, ns, manager, document string) map[string]any {
	t.Helper()
	stored, err := e.Cluster.Apply(background, ns, manager, parse(t, document))
	must(t, err)
	return stored
}

// Get reads obj afresh, and returns nil if it is not there.
func (e *Env) Get(t testing.TB, obj map[string]any) map[string]any {
	t.Helper()
	live, err := e.Resource(t, obj).Get(background, nameOf(obj), metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	must(t, err)
	return live.Object
}

// Patch sends a JSON merge patch and returns the result.
func (e *Env) Patch(t testing.TB, obj map[string]any, manager, mergePatch string, subresource ...string) map[string]any {
	t.Helper()
	live, err := e.Resource(t, obj).Patch(background, nameOf(obj), types.MergePatchType, []byte(mergePatch),
		metav1.PatchOptions{FieldManager: manager}, subresource...)
	must(t, err)
	return live.Object
}

// Delete deletes obj if it is there, with no grace period, as no kubelet would
// end one. Only a finalizer keeps it.
func (e *Env) Delete(t testing.TB, obj map[string]any) {
	t.Helper()
	err := e.Resource(t, obj).Delete(background, nameOf(obj), metav1.DeleteOptions{
		GracePeriodSeconds: ptr.To[int64](0),
		PropagationPolicy:  ptr.To(metav1.DeletePropagationBackground),
	})
	if !apierrors.IsNotFound(err) {
		must(t, err)
	}
}

// Resource returns an administrator's client for obj's kind and namespace.
func (e *Env) Resource(t testing.TB, obj map[string]any) dynamic.ResourceInterface {
	t.Helper()
	resource, err := e.Cluster.Resource("", obj)
	must(t, err)
	return resource
}

func nameOf(obj map[string]any) string {
	return (&unstructured.Unstructured{Object: obj}).GetName()
}

func parse(t testing.TB, document string) map[string]any {
	t.Helper()
	objects, err := sandbox.Parse([]byte(document))
	must(t, err)
	if len(objects) != 1 {
		t.Fatalf("want one object, but the text holds %d", len(objects))
	}
	return objects[0]
}
