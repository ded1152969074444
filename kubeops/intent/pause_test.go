package intent

import (
	"testing"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/object/objecttest"
	"github.com/kamend/kamend/kubeops/pause"
)

func TestALiftingHeedsAPauseThatHasJoinedSinceItsReview(t *testing.T) {
	parent := objecttest.Parse(t, `{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: root, namespace: ops}, spec: {syncPolicy: {automated: {}}}}`)
	ref, child := object.RefOf(parent), object.With(parent, "child", "metadata", "name")
	edits := []pause.Edit{pause.Set(parent, pause.ArgoEnabled, false), pause.Set(child, pause.ArgoEnabled, false)}
	for objects, refused := range map[int]bool{1: false, 2: true} {
		mine := pause.Pause{ID: "a", For: object.Ref{APIVersion: "v1", Kind: "Service", Name: "web"}, Holder: ref, Edits: edits[:objects]}
		theirs := mine
		theirs.ID = "b"
		g := Pauses{Ref: ref, Lifted: []pause.Pause{mine}}.Goal(State{Subject: Subject{Ref: ref}, Live: theirs.Make(ref, mine.Make(ref, parent))})
		if !object.Equal(g.Desired, theirs.Make(ref, parent)) || finding.AnyError(g.Findings) != refused {
			t.Errorf("with %d objects, the goal is %v, with %v", objects, g.Desired, g.Findings)
		}
	}
}
