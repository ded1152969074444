package gitops_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"sigs.k8s.io/yaml"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/history"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
	"github.com/kamend/kamend/kubeops/store"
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

// Edits are merge patches or JSON patches, in YAML. This one deletes the object.
const deletion = "delete"

const (
	container = "/spec/template/spec/containers/0"
	addEnv    = `[{op: add, path: ` + container + `/env/-, value: {name: DEBUG, value: "1"}}]`
	changeEnv = `[{op: replace, path: ` + container + `/env/1/value, value: "2"}]`
	addLabel  = `metadata: {labels: {hotfix: a}}`
	unlimit   = `[{op: remove, path: ` + container + `/resources/limits}]`
)

func image(tag string) string {
	return `[{op: replace, path: ` + container + `/image, value: "registry.example.com/web:` + tag + `"}]`
}

func replicas(n int) string { return fmt.Sprintf("spec: {replicas: %d}", n) }

// scene is a user of kamend, who pushes with the same options each time.
type scene struct {
	t testing.TB
	*sandboxtest.Env
	client *cluster.Client
	strategy.Options
	subresource string
}

func newScene(t testing.TB, env *sandboxtest.Env) scene {
	return scene{t: t, Env: env}.with(env.Kubeconfig)
}

func (s scene) with(kubeconfig string) scene {
	flags := genericclioptions.NewConfigFlags(false)
	flags.KubeConfig, flags.CacheDir = &kubeconfig, sandboxtest.CacheDir(s.t)
	s.client = must(cluster.Connect(flags, false))
	return s
}

func (s scene) in(t testing.TB) scene {
	s.t = t
	return s
}

func (s scene) by(name strategy.Name, manager string) scene {
	s.Strategy, s.Manager, s.Force = name, manager, name == strategy.ServerSide
	return s
}

// arrange changes an object as somebody other than the user.
func (s scene) arrange(o object.Object, mergePatch string, subresource ...string) {
	s.t.Helper()
	s.Patch(s.t, o, "fixture", string(must(yaml.YAMLToJSON([]byte(mergePatch)))), subresource...)
}

func (s scene) intent(c *push.Cluster, o object.Object, edit string) intent.Intent {
	s.t.Helper()
	ctx, subject := s.t.Context(), intent.Subject{Ref: object.RefOf(o), Subresource: s.subresource}
	if edit == deletion {
		return intent.Delete{Ref: subject.Ref, UID: object.UID(s.Get(s.t, o))}
	}
	target := cluster.Target{Type: must(c.TypeOf(ctx, subject.Ref.GVK())), Namespace: subject.Ref.Namespace, Name: subject.Ref.Name, Subresource: s.subresource}
	opened := intent.Opened{Subject: subject, View: tidy.Raw, Base: must(c.Get(ctx, target)), Schema: must(c.SchemaOf(ctx, subject))}
	opened.Shown = intent.Show(opened.Base, opened.View, s.subresource, opened.Schema)
	patch, text := must(yaml.YAMLToJSON([]byte(edit))), must(json.Marshal(opened.Shown))
	if patch[0] == '[' {
		text = must(must(jsonpatch.DecodePatch(patch)).Apply(text))
	} else {
		text = must(jsonpatch.MergePatch(text, patch))
	}
	var typed object.Object
	if err := utiljson.Unmarshal(text, &typed); err != nil {
		s.t.Fatal(err)
	}
	return must(intent.Set(opened, typed))
}

func (s scene) review(o object.Object, edit string) push.Review {
	s.t.Helper()
	c := push.NewCluster(s.client)
	review := c.Batch(s.Options, s.intent(c, o, edit)).Prepare(s.t.Context()).Try(s.t.Context())
	if trial := review.Trials[0]; review.Refused() != nil || trial.Unchanged {
		s.t.Fatalf("%s is refused or changes nothing: %+v", edit, trial.Findings)
	}
	return review
}

type journal struct{ *history.Recorder }

func (journal) Backup(object.Object) (string, error) { return "", nil }

func (s scene) push(o object.Object, edit string) {
	s.t.Helper()
	review := s.review(o, edit)
	consent := push.Consent{Given: review.Confirmations(push.Policy{})}
	if r := review.Push(s.t.Context(), consent, journal{&history.Recorder{Store: store.At(s.t.TempDir())}}, nil)[0]; r.Status != report.Pushed {
		s.t.Fatalf("%s: %s %+v", edit, r.Summary(), r.Findings())
	}
}

// says returns the managed findings in the JSON report of an edit, each as "FATE by KIND/NAME: MESSAGE".
func (s scene) says(o object.Object, edit string) (lines []string) {
	s.t.Helper()
	var read struct {
		Findings []struct {
			Kind, Message, Fate string
			By                  struct{ Kind, Name string }
		}
	}
	if err := json.Unmarshal(must(json.Marshal(s.review(o, edit).Results()[0].Report(false))), &read); err != nil {
		s.t.Fatal(err)
	}
	for _, f := range read.Findings {
		if f.Kind != "managed" {
			continue
		}
		// A command to paste may follow. Names in tests are short, so each counts double.
		if words, _, _ := strings.Cut(f.Message, ": kamend "); utf8.RuneCountInString(words)+len(f.By.Name)*strings.Count(words, " "+f.By.Name+" ") > 2*76 {
			s.t.Errorf("longer than two lines: %s", f.Message)
		}
		lines = append(lines, fmt.Sprintf("%s by %s/%s: %s", f.Fate, f.By.Kind, f.By.Name, f.Message))
	}
	return lines
}

// stays is the fate of a change that gets no finding.
const stays = ""

// expect checks that an edit gets one finding, which has the parts of want between its "…", and starts with the first.
func (s scene) expect(o object.Object, edit, want string) {
	s.t.Helper()
	got := s.says(o, edit)
	parts := strings.Split(want, "…")
	ok := want == stays && len(got) == 0 || want != stays && len(got) == 1 && strings.HasPrefix(got[0], parts[0])
	for _, part := range parts[1:] {
		ok = ok && strings.Contains(got[0], part)
	}
	if !ok {
		s.t.Errorf("%s as %q by %q:\n got %q\nwant %q", edit, s.Manager, s.Strategy, got, want)
	}
}

// fates maps edits to what expect wants.
type fates map[string]string

func (s scene) expectAll(o object.Object, want fates) {
	s.t.Helper()
	for edit, fate := range want {
		s.expect(o, edit, fate)
	}
}

func asJSON(value any) string { return string(must(json.Marshal(value))) }
