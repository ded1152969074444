package push

import (
	"context"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/impact"
	"github.com/kamend/kamend/kubeops/object"
)

// facts are what a review needs beyond the object that is written.
type facts struct {
	impact.Facts
	// parent is the object behind a Scale, which itself names no managers.
	parent object.Object
}

// lookUp skips quietly whatever the user may not read.
func lookUp(ctx context.Context, c *cluster.Client, target cluster.Target, live object.Object) facts {
	var f facts
	if target.Subresource == "scale" {
		target.Subresource = ""
		if f.parent, _ = c.Get(ctx, target); object.At(f.parent, "spec", "replicas") != nil {
			live = f.parent
		}
	}
	f.Facts = impact.Look(ctx, c, live)
	return f
}
