package edit

import (
	"fmt"
	"slices"
	"testing"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/sandbox/cases"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

// Every stable kind is created from its manifest, applied again, and changed in
// the editor. No strategy may change more, or raise a false alarm.
func TestEveryKindUnderEveryStrategy(t *testing.T) {
	env := sandboxtest.Shared(t)
	workspace := newWorkspace(t, env.Kubeconfig)
	workspace.Client.Info.Namespace = env.Namespace(t)
	for i, written := range must(cases.Kinds(env.Minor)) {
		ref, created := object.RefOf(written), []push.Strategy{push.ClientSide, push.ServerSide, push.ServerSide}[i%3]
		t.Run(fmt.Sprintf("%s/%s/%s", created, ref.Kind, ref.Name), func(t *testing.T) {
			file := must(workspace.Apply([]manifest.Source{{Name: "kind.yaml", Data: manifest.Print(written)}}))
			trial := plan(t, file).Try(t.Context(), push.Options{Strategy: created})
			r := file.Push(t.Context(), []*push.Trial{trial}, nil)[0]
			if expectCalm(t, "creating", r.Trial); r.Status != push.Pushed {
				t.FailNow()
			}
			defer env.Purge(t, r.After)

			s := typeInto(t, workspace, r.After, "", "")
			shown := object.With(s.held.Shown[0], "added", "metadata", "annotations", "note")
			if err := s.held.Write(manifest.Print(shown)); err != nil {
				t.Fatal(err)
			}
			defer s.Close()
			again, edited := plan(t, file), plan(t, s)
			for _, strategy := range push.Strategies {
				// Unforced, an apply conflicts with the create over the defaults inside atomic values.
				trial := again.Try(t.Context(), push.Options{Strategy: strategy, Force: true})
				// It also really removes what admission added to such a value, as the diff shows.
				exact := strategy != push.ServerSide || ref.Kind != "Node"
				if expectCalm(t, "applying again", trial); exact && len(trial.Changes(true)) > 0 || exact && strategy == created && !trial.Unchanged {
					t.Errorf("applying again by %s changes %v", strategy, trial.Changes(true))
				}
				trial = edited.Try(t.Context(), push.Options{Strategy: strategy})
				if expectCalm(t, "editing", trial); fmt.Sprint(change.Paths(trial.Changes(true))) != "[metadata.annotations.note]" {
					t.Errorf("editing by %s changes %v", strategy, trial.Changes(true))
				}
			}
		})
	}
}

func plan(t *testing.T, s *Session) *push.Plan {
	return must(s.Intents(t.Context()))[0].Prepare(t.Context())
}

func expectCalm(t *testing.T, doing string, trial *push.Trial) {
	t.Helper()
	for _, f := range trial.Findings {
		expected := []finding.Kind{finding.ServerWarning, finding.Deletes, finding.Whitespace}
		if f.Severity != finding.Note && !slices.Contains(expected, f.Kind) {
			t.Errorf("%s by %s: %s at %s: %s", doing, trial.Strategy, f.Kind, f.Path, f.Message)
		}
	}
}
