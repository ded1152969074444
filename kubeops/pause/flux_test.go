package pause_test

import (
	"testing"

	"github.com/fluxcd/pkg/ssa"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/sandbox/cases"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/kubeops/tidy"
)

func TestMain(m *testing.M) { sandboxtest.Main(m) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// reconciler applies a manifest with Flux's own library, set up as kustomize-controller does.
func reconciler(t *testing.T, env *sandboxtest.Env, manifest object.Object) func() {
	const group = "kustomize.toolkit.fluxcd.io"
	manager := ssa.NewResourceManager(must(client.New(env.Config, client.Options{})), nil, ssa.Owner{Field: "kustomize-controller", Group: group})
	options := ssa.DefaultApplyOptions()
	options.ExclusionSelector = map[string]string{group + "/reconcile": "disabled", group + "/ssa": "Ignore"}
	options.Cleanup = ssa.ApplyCleanupOptions{
		Annotations:   []string{object.LastApplied},
		FieldManagers: []ssa.FieldManager{{Name: "kubectl", OperationType: metav1.ManagedFieldsOperationUpdate}},
	}
	return func() {
		must(manager.Apply(t.Context(), (&unstructured.Unstructured{Object: manifest}).DeepCopy(), options))
	}
}

// scale is a hotfix.
type scale struct{ ref object.Ref }

func (s scale) Subject() intent.Subject { return intent.Subject{Ref: s.ref} }

func (scale) Goal(now intent.State) intent.Goal {
	return intent.Goal{State: now, Action: intent.Updating, Desired: object.With(now.Live, int64(7), "spec", "replicas")}
}

func TestFluxRevertsAHotfixUnlessItIsPaused(t *testing.T) {
	env := sandboxtest.WithTools(t)
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	flags := genericclioptions.NewConfigFlags(false)
	flags.KubeConfig, flags.CacheDir = &env.Kubeconfig, sandboxtest.CacheDir(t)
	workspace := edit.NewWorkspace(must(cluster.Connect(flags, false)))

	for _, manager := range []string{"kamend", "kubectl-edit"} {
		web := cases.LoadSetUp(t, "flux-plain").Target()
		ref, reconcile := object.RefOf(web), reconciler(t, env, object.WithoutServerMetadata(tidy.Show(web, tidy.Clean, nil)))
		leaves := func(s *edit.Session, how edit.Preparation, replicas int) {
			t.Helper()
			defer s.Close()
			plans, _ := edit.Prepare(t.Context(), must(s.Batch(t.Context(), strategy.Options{Manager: manager})), how)
			for _, r := range s.Push(t.Context(), plans.Try(t.Context()), push.Consent{}, nil) {
				if r.Status != report.Pushed {
					t.Fatalf("%s: %v", r.Status, r.Findings())
				}
			}
			reconcile()
			if got := object.Int(env.Get(t, web), "spec", "replicas"); got != replicas {
				t.Fatalf("as %s, there are %d replicas after Flux has run, want %d", manager, got, replicas)
			}
		}
		leaves(workspace.Run(scale{ref}), edit.Preparation{}, 2)
		leaves(workspace.Run(scale{ref}), edit.Preparation{Pause: true}, 7)
		leaves(must(workspace.Unpause(t.Context(), ref)), edit.Preparation{}, 2)
	}
}
