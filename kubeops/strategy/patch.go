package strategy

import (
	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
)

// mergedIn removes nothing that the manifest leaves out.
func mergedIn(g intent.Goal, _ string) object.Object { return g.Desired }

func patchWrites(g intent.Goal, desired object.Object, _ string) Writes {
	if g.Live == nil {
		return createWrites(desired)
	}
	patch := func(pinned bool) cluster.Write {
		return cluster.Write{Method: cluster.JSONPatch, Body: change.Patch(g.Live, desired, g.Schema, pinned)}
	}
	tested := patch(false)
	return Writes{Pinned: patch(true), Tested: &tested, DryRun: tested}
}

func createWrites(o object.Object) Writes {
	return only(cluster.Write{Method: cluster.Create, Body: o})
}
