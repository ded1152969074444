package sandboxtest

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kamend/kamend/kubeops/sandbox"
	"github.com/kamend/kamend/kubeops/sandbox/binaries"
)

// standIns are kinds that take any content. Like the real one, an Application has no status subresource.
var standIns = []struct {
	group, version, kind string
	hasStatus            bool
}{
	{"argoproj.io", "v1alpha1", "Application", false},
	{"argoproj.io", "v1alpha1", "ApplicationSet", true},
	{"argoproj.io", "v1alpha1", "AppProject", false},
	{"keda.sh", "v1alpha1", "ScaledObject", true},
	{"autoscaling.k8s.io", "v1", "VerticalPodAutoscaler", true},
	{"external-secrets.io", "v1", "ExternalSecret", true},
}

var fluxKinds = []string{"Kustomization", "HelmRelease", "GitRepository", "HelmChart", "OCIRepository", "HelmRepository", "Bucket"}

var toolKinds struct {
	once sync.Once
	err  error
}

// WithTools returns a third shared server. It has Flux's real definitions, and stand-ins for
// those of Argo CD, KEDA, the vertical autoscaler and External Secrets. No controller runs.
func WithTools(t testing.TB) *Env {
	t.Helper()
	env, flux := tooled.get(t), Tool(t, binaries.Flux)
	toolKinds.once.Do(func() { toolKinds.err = env.defineTools(t, flux) })
	must(t, toolKinds.err)
	return env
}

func (e *Env) defineTools(t testing.TB, flux string) error {
	// With no version named, the command prints what is built into it, and asks no server.
	text, err := e.run(t, flux, "", []string{"install", "--export", "--components=source-controller,kustomize-controller,helm-controller"})
	if err != nil {
		return fmt.Errorf("flux install --export: %w: %s", err, text)
	}
	wanted := slices.Clone(fluxKinds)
	for _, s := range standIns {
		subresources := "{}"
		if s.hasStatus {
			subresources = "{status: {}}"
		}
		wanted = append(wanted, s.kind)
		text += fmt.Sprintf(`
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[4]ss.%[1]s, annotations: {api-approved.kubernetes.io: unapproved}}
spec: {group: %[1]s, scope: Namespaced, names: {kind: %[3]s, plural: %[4]ss}, versions: [{name: %[2]s, served: true, storage: true,
  subresources: %[5]s, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}
`, s.group, s.version, s.kind, strings.ToLower(s.kind), subresources)
	}
	objects, err := sandbox.Parse([]byte(text))
	if err != nil {
		return err
	}
	var group errgroup.Group
	for _, o := range objects {
		kind, _, _ := unstructured.NestedString(o, "spec", "names", "kind")
		if kind == "Kustomization" {
			allowIgnoreRules(o)
		}
		if slices.Contains(wanted, kind) {
			group.Go(func() error {
				_, err := e.Cluster.Create(background, "", fixtureManager, o)
				return err
			})
		}
	}
	return group.Wait()
}

// allowIgnoreRules adds a Kustomization's spec.ignore, which is newer than conda-forge's flux.
func allowIgnoreRules(definition map[string]any) {
	for _, version := range definition["spec"].(map[string]any)["versions"].([]any) {
		found, _, _ := unstructured.NestedFieldNoCopy(version.(map[string]any), "schema", "openAPIV3Schema", "properties", "spec", "properties")
		if fields := found.(map[string]any); fields["ignore"] == nil {
			fields["ignore"] = map[string]any{"type": "array", "items": map[string]any{"type": "object", "x-kubernetes-preserve-unknown-fields": true}}
		}
	}
}
