package sandboxtest_test

import (
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

func TestAggregatedAPI(t *testing.T) {
	env := sandboxtest.Shared(t)
	var group string
	t.Run("while it runs", func(t *testing.T) {
		api, ns := env.AggregatedAPI(t), env.Namespace(t)
		group = api.Group
		gadget := env.Create(t, ns, `{apiVersion: `+api.APIVersion+`, kind: Gadget, metadata: {name: a}, spec: {size: 1}}`)
		client := env.Resource(t, gadget)
		patch := func(kind types.PatchType, body string, dryRun ...string) error {
			_, err := client.Patch(t.Context(), "a", kind, []byte(body), metav1.PatchOptions{FieldManager: "test", DryRun: dryRun})
			return err
		}
		if err := patch(types.MergePatchType, `{"spec":{"size":2}}`, metav1.DryRunAll); err != nil || object.At(env.Get(t, gadget), "spec", "size") != int64(2) {
			t.Errorf("the dry run was not stored: %v", err)
		}
		if writes := api.Writes(); len(writes) != 2 || !writes[1].URL.Query().Has("dryRun") {
			t.Errorf("writes = %v", writes)
		}
		if err := patch(types.JSONPatchType, `[{"op":"test","path":"/spec/size","value":1}]`); !apierrors.IsInvalid(err) {
			t.Errorf("a failed test: %v", err)
		}
		if err := patch(types.ApplyPatchType, `{}`); !apierrors.IsUnsupportedMediaType(err) {
			t.Errorf("an apply: %v", err)
		}
		if _, err := client.Update(t.Context(), &unstructured.Unstructured{Object: gadget}, metav1.UpdateOptions{}); !apierrors.IsConflict(err) {
			t.Errorf("a stale update: %v", err)
		}
		if err := client.Delete(t.Context(), "a", *metav1.NewPreconditionDeleteOptions("other")); !apierrors.IsConflict(err) {
			t.Errorf("a delete of another uid: %v", err)
		}
		if out, err := env.Kubectl(t, "", "get", "gadgets", "-n", ns, "-o", "name"); err != nil || out != "gadget."+group+"/a\n" {
			t.Errorf("kubectl: %v: %s", err, out)
		}
		if env.Delete(t, gadget); env.Get(t, gadget) != nil {
			t.Error("it was not deleted")
		}
	})
	if out, err := env.Kubectl(t, "", "api-resources"); err != nil || strings.Contains(out, group) {
		t.Errorf("after the test: %v: %s", err, out)
	}
}
