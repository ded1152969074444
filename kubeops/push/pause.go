package push

import (
	"context"

	"github.com/kamend/kamend/kubeops/gitops"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/strategy"
)

// Pause returns the pause that would keep the trial's change from being reverted.
func (t *Trial) Pause(ctx context.Context) (gitops.Plan, error) {
	p, e := t.Plan, gitops.Deletion(t.Plan.Live)
	switch {
	case t.Action == intent.Deleting:
	case t.verdict.Actual == nil, t.Action.KeepsValues(), p.Subresource == "status":
		return gitops.Plan{}, gitops.ErrNothingToPause
	default:
		ch := t.impactOf(ctx, strategy.ContentDiff(p.Goal, t.verdict.Shown))
		if err := ch.Unpausable(); err != nil {
			return gitops.Plan{}, err
		}
		e = ch.Edit()
	}
	return p.Item.Cluster.lookups.Tools.Pause(ctx, e)
}
