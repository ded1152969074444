package edit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/report"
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

func newWorkspace(t testing.TB, kubeconfig string) Workspace {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	flags := genericclioptions.NewConfigFlags(false)
	flags.KubeConfig, flags.CacheDir = &kubeconfig, sandboxtest.CacheDir(t)
	return NewWorkspace(must(cluster.Connect(flags, false)))
}

// typeInto opens an object and replaces text in its buffer, as an editor would.
func typeInto(t testing.TB, d Workspace, o object.Object, old, replacement string) *Session {
	s := must(d.Open(t.Context(), []cluster.Target{must(d.target(t.Context(), object.RefOf(o), ""))}, tidy.Clean))
	if err := os.WriteFile(s.buffer.Path(), bytes.Replace(must(s.buffer.Read()), []byte(old), []byte(replacement), 1), 0o600); err != nil {
		t.Fatal(err)
	}
	return s
}

const deployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, annotations: {start: "0"}}, spec: {selector: {matchLabels: {a: b}},
  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: 'c:1', args: [start], env: [{name: START}]}]}}}}`

// Each write adds one token to a map, a keyed list or a list without keys. In
// the end the object must hold each token that was reported as written, and no other.
func TestEditsRacingAnotherWriterLoseNoWrite(t *testing.T) {
	const edits, container = 200, "/spec/template/spec/containers/0"
	env := sandboxtest.Shared(t)
	web, workspace := env.Create(t, env.Namespace(t), deployment), newWorkspace(t, env.Kubeconfig)
	resource := env.Resource(t, web)

	var theirs []string
	var wg sync.WaitGroup
	turn := make(chan struct{}, 1)
	wg.Go(func() {
		random := rand.New(rand.NewPCG(2, 2))
		for range turn {
			time.Sleep(time.Duration(random.IntN(40)) * time.Millisecond) // to land at any point of the edit
			token := fmt.Sprintf("theirs%dx", len(theirs))
			op := []object.Object{
				{"op": "add", "path": "/metadata/annotations/" + token, "value": "1"},
				{"op": "add", "path": container + "/env/0", "value": object.Object{"name": token}},
				{"op": "add", "path": container + "/args/-", "value": token},
			}[random.IntN(3)]
			if _, err := resource.Patch(t.Context(), "web", types.JSONPatchType, must(json.Marshal([]any{op})), metav1.PatchOptions{}); err != nil {
				t.Error(err)
			}
			theirs = append(theirs, token)
		}
	})

	random, pushed := rand.New(rand.NewPCG(1, 1)), map[string]bool{}
	for i := range edits {
		token := fmt.Sprintf("mine%dx", i)
		change := [][2]string{
			{"  annotations:\n", "    " + token + ": '1'\n"}, {"        env:\n", "        - name: " + token + "\n"}, {"        args:\n", "        - " + token + "\n"},
		}[random.IntN(3)]
		turn <- struct{}{}
		s := typeInto(t, workspace, web, change[0], change[0]+change[1])
		options := strategy.Options{Strategy: strategy.All[random.IntN(4)].Name, Force: true}
		r := s.Push(t.Context(), plans(t, s).With(options).Try(t.Context()), push.Consent{}, nil)[0]
		pushed[token] = r.Status == report.Pushed
		if first, _ := finding.FirstError(r.Findings()); !pushed[token] && (r.Status != report.Refused || first.Kind != finding.ConcurrentChange) {
			t.Errorf("%s by %s: %s, %+v", token, options.Strategy, r.Status, first)
		}
		s.Close()
	}
	close(turn)
	wg.Wait()

	final := env.Get(t, web)
	text := must(json.Marshal([]any{final["spec"], object.Without(object.Map(final, "metadata", "annotations"), object.LastApplied)}))
	refused := 0
	for token, want := range pushed {
		if bytes.Contains(text, []byte(token)) != want {
			t.Errorf("%s: reported as pushed = %v, but the object says otherwise", token, want)
		}
		if !want {
			refused++
		}
	}
	if lost := slices.DeleteFunc(theirs, func(token string) bool { return bytes.Contains(text, []byte(token)) }); len(lost) > 0 {
		t.Errorf("overwrote %v", lost)
	}
	if drafts := len(workspace.Waiting()); drafts != refused || refused > edits/2 {
		t.Errorf("%d edits were refused, and %d drafts kept", refused, drafts)
	}
	t.Logf("%d of %d edits overlapped, and were kept as drafts", refused, edits)
}
