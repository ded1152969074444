package strategy

import (
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/tidy"
)

// replacingAll keeps only what the server and controllers filled in.
func replacingAll(g intent.Goal, _ string) object.Object {
	written := tidy.Bare(g.Live, g.Schema)
	return g.Replacing(object.Without(object.Without(written, "metadata", "ownerReferences"), "metadata", "finalizers"), nil)
}

func replaceWrites(g intent.Goal, desired object.Object, _ string) Writes {
	if g.Live == nil {
		return createWrites(desired)
	}
	return only(cluster.Write{Method: cluster.Update, Body: desired})
}
