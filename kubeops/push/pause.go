package push

import (
	"context"
	"slices"

	"github.com/kamend/kamend/kubeops/gitops"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/pause"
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
		e.Recreates = t.Action == intent.Recreating
	}
	return p.Item.Cluster.lookups.Tools.Pause(ctx, e)
}

// Hotfixes returns the results but for those that only make or lift pauses.
func Hotfixes(results []Result) []Result {
	return slices.DeleteFunc(slices.Clone(results), func(r Result) bool { return r.Trial.Plan.OnlyPauses })
}

// PausesMade returns those whose record the results have written.
func PausesMade(results []Result) (made []pause.Pause) {
	for _, r := range results {
		for _, p := range r.Trial.Plan.Paused {
			if r.Status.Wrote() && r.Trial.Plan.Subresource == "" && p.Holder.Same(r.Trial.Plan.Ref) {
				made = append(made, p)
			}
		}
	}
	return made
}
