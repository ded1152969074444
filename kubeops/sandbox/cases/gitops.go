package cases

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

// SetUp is a Deployment under Argo CD or Flux, as the real controllers left it.
type SetUp struct {
	ID string `json:"id"`
	// Objects has the Deployment first, and a parent after its child.
	Objects []object.Object `json:"objects"`
	Edits   []FatedEdit     `json:"edits"`
	// Pause has the pauses that were tried, as recorded.
	Pause object.Object `json:"pause"`
	// Namespace is the Deployment's and Home the tool's, once it is loaded.
	Namespace, Home string `json:"-"`
}

// FatedEdit is an edit of a set-up's Deployment, with what became of it.
type FatedEdit struct {
	Name string `json:"name"`
	// Patch is a JSON patch.
	Patch        json.RawMessage `json:"patch"`
	FieldManager string          `json:"fieldManager"`
	Fate         string          `json:"fate"`
}

var setUps = sync.OnceValues(func() ([]SetUp, error) { return load[[]SetUp]("gitops.yaml") })

// SetUps returns the recordings in gitops.yaml, which must not be changed.
func SetUps(t testing.TB) []SetUp {
	t.Helper()
	all, err := setUps()
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// homes matches a tool's namespace as a value, and in a tracking or an inventory id.
var homes = regexp.MustCompile(`([":])(?:argocd|argocd-label|argocd-key|flux-system)(\\?"|/|_)`)

// LoadSetUp puts a recording on sandboxtest.WithTools, with its statuses and managedFields, and returns
// it as stored. It gets two namespaces of its own, and the Deployment's replaces its id in every name.
func LoadSetUp(t testing.TB, id string) SetUp {
	t.Helper()
	env, all := sandboxtest.WithTools(t), SetUps(t)
	at := slices.IndexFunc(all, func(s SetUp) bool { return s.ID == id })
	if at < 0 {
		t.Fatalf("gitops.yaml has no set-up %q", id)
	}
	s := SetUp{Namespace: env.Namespace(t), Home: env.Namespace(t)}
	moved := homes.ReplaceAllString(strings.ReplaceAll(asJSON(t, all[at]), id, s.Namespace), "${1}"+s.Home+"${2}")
	if err := utiljson.Unmarshal([]byte(moved), &s); err != nil {
		t.Fatal(err)
	}
	s.ID = id
	for i, o := range slices.Backward(s.Objects) {
		for _, owner := range object.List(o, "metadata", "ownerReferences") {
			owner := owner.(object.Object)
			owner["uid"] = object.UID(s.Object(object.String(owner, "kind")))
		}
		s.Objects[i] = replay(t, env, o)
	}
	return s
}

// replay creates an object with the status and the managedFields that it has.
func replay(t testing.TB, env *sandboxtest.Env, o object.Object) object.Object {
	t.Helper()
	stored := env.CreateObject(t, "", object.Without(o, "metadata", "managedFields"))
	if o["status"] != nil && object.RefOf(o).Kind != "Application" {
		// The recordings leave out the times, which Flux's definitions require.
		const then = "2026-01-01T00:00:00Z"
		for list, fields := range map[string][]string{"conditions": {"lastTransitionTime"}, "history": {"firstDeployed", "lastDeployed"}} {
			for _, item := range object.List(o, "status", list) {
				for _, field := range fields {
					item.(object.Object)[field] = then
				}
			}
		}
		if artifact := object.Map(o, "status", "artifact"); artifact != nil {
			artifact["lastUpdateTime"] = then
		}
		stored = env.Patch(t, stored, "fixture", asJSON(t, object.Object{"status": o["status"]}), "status")
	}
	if entries := object.ManagedFields(o); entries != nil {
		stored = env.Patch(t, stored, "fixture", asJSON(t, object.With(nil, entries, "metadata", "managedFields")))
	}
	return stored
}

// Target returns the Deployment.
func (s SetUp) Target() object.Object { return s.Objects[0] }

// Manager returns the Application, Kustomization or HelmRelease of the Deployment.
func (s SetUp) Manager() object.Object { return s.Objects[1] }

// Parent returns what manages the Manager, in a set-up that has that.
func (s SetUp) Parent() object.Object { return s.Objects[2] }

// Object returns the first of a kind, or nil.
func (s SetUp) Object(kind string) object.Object {
	for _, o := range s.Objects {
		if o["kind"] == kind {
			return o
		}
	}
	return nil
}

func asJSON(t testing.TB, value any) string {
	t.Helper()
	data, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
