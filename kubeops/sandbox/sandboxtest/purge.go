package sandboxtest

import (
	"context"
	"errors"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kamend/kamend/kubeops/object"
)

// Purge deletes obj and waits until it is gone. It does the work of the
// controllers that finalizers wait for.
func (e *Env) Purge(t testing.TB, obj object.Object) {
	t.Helper()
	live := e.Get(t, obj)
	if live == nil {
		return
	}
	if object.At(live, "metadata", "finalizers") != nil {
		e.Patch(t, obj, "fixture", `{"metadata":{"finalizers":null}}`)
	}
	ctx, client, name := context.Background(), e.Resource(t, obj), object.RefOf(obj).Name
	err := client.Delete(ctx, name, metav1.DeleteOptions{GracePeriodSeconds: new(int64(0)), PropagationPolicy: new(metav1.DeletePropagationBackground)})
	if err == nil && obj["kind"] == "Namespace" {
		finalized := &unstructured.Unstructured{Object: object.Without(e.Get(t, obj), "spec")}
		_, err = client.Update(ctx, finalized, metav1.UpdateOptions{}, "finalize")
	}
	if err != nil {
		t.Fatalf("purging %s: %v", name, err)
	}
	Eventually(t, name+" to go", func() error {
		if e.Get(t, obj) != nil {
			return errors.New("it is still there")
		}
		return nil
	})
}
