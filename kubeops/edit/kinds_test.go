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
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/sandbox/cases"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
	"github.com/kamend/kamend/kubeops/strategy"
)

// Every stable kind is created from its manifest, applied again, and changed in
// the editor. No strategy may change more, or raise a false alarm.
func TestEveryKindUnderEveryStrategy(t *testing.T) {
	env := sandboxtest.Shared(t)
	workspace := newWorkspace(t, env.Kubeconfig)
	workspace.Client.Info.Namespace = env.Namespace(t)
	for i, written := range must(cases.Kinds(env.Minor)) {
		ref, created := object.RefOf(written), []strategy.Name{strategy.ClientSide, strategy.ServerSide, strategy.ServerSide}[i%3]
		t.Run(fmt.Sprintf("%s/%s/%s", created, ref.Kind, ref.Name), func(t *testing.T) {
			file := must(workspace.Apply([]manifest.Source{{Name: "kind.yaml", Data: manifest.Print(written)}}))
			r := file.Push(t.Context(), plans(t, file).With(strategy.Options{Strategy: created}).Try(t.Context()), push.Consent{}, nil)[0]
			expectCalm(t, "creating by "+string(created), r.Findings())
			if r.Status != report.Pushed {
				t.FailNow()
			}
			defer env.Purge(t, r.After)

			s := typeInto(t, workspace, r.After, "", "")
			shown := object.With(s.buffer.Shown[0], "added", "metadata", "annotations", "note")
			if err := s.buffer.Write(manifest.Print(shown)); err != nil {
				t.Fatal(err)
			}
			defer s.Close()
			again, edited := plans(t, file), plans(t, s)
			for _, way := range strategy.All {
				trial := again.With(strategy.Options{Strategy: way.Name}).Try(t.Context()).Trials[0]
				expectCalm(t, "applying again by "+string(way.Name), trial.Findings)
				if changes := trial.Diff(true).Changes; len(changes) > 0 || way.Name == created && !trial.Unchanged {
					t.Errorf("applying again by %s changes %v", way.Name, changes)
				}
				trial = edited.With(strategy.Options{Strategy: way.Name}).Try(t.Context()).Trials[0]
				expectCalm(t, "editing by "+string(way.Name), trial.Findings)
				if changes := trial.Diff(true).Changes; fmt.Sprint(change.Paths(changes)) != "[metadata.annotations.note]" {
					t.Errorf("editing by %s changes %v", way.Name, changes)
				}
			}
		})
	}
}

func plans(t testing.TB, s *Session) push.Plans {
	return must(s.Batch(t.Context(), strategy.Options{})).Prepare(t.Context())
}

func expectCalm(t *testing.T, doing string, findings []finding.Finding) {
	t.Helper()
	for _, f := range findings {
		// Each fixture stands alone, without what it names or selects.
		expected := []finding.Kind{finding.ServerWarning, finding.Deletes, finding.Whitespace, finding.Reference, finding.Outage}
		if doing == "editing by client-side" {
			expected = append(expected, finding.Managed) // the next apply removes the addition
		}
		if f.Severity != finding.Note && !slices.Contains(expected, f.Kind) {
			t.Errorf("%s: %s at %s: %s", doing, f.Kind, f.Path, f.Message)
		}
	}
}
