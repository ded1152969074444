package edit

import (
	"context"
	"slices"
	"time"

	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/refs"
)

// Preparation says how a batch is prepared.
type Preparation struct {
	RestartUsers bool
	// Pause adds what keeps a GitOps tool from reverting the batch.
	Pause bool
	// OnlyReads is set if not even a dry run may be sent.
	OnlyReads bool
}

// Prepare is push.Batch.Prepare. With RestartUsers, the plans also restart each
// workload that uses a value that the batch changes, and restarted names those.
// The batch's own items keep their places, and new ones follow them.
func Prepare(ctx context.Context, batch push.Batch, how Preparation) (plans push.Plans, restarted []object.Ref) {
	plans, restarted = withRestarts(ctx, batch, how)
	if how.Pause || slices.ContainsFunc(plans, hasPauses) {
		plans = withPauses(ctx, plans)
	}
	return plans, restarted
}

func withRestarts(ctx context.Context, batch push.Batch, how Preparation) (plans push.Plans, restarted []object.Ref) {
	batch = slices.Clone(batch)
	for i := range batch {
		batch[i].RestartUsers = how.RestartUsers
	}
	plans = batch.Prepare(ctx)
	if !how.RestartUsers || !slices.ContainsFunc(plans, func(p *push.Plan) bool { return refs.IsConfig(p.Ref) }) {
		return plans, nil
	}
	// Only the server knows whether a workload's own change gives it a new template.
	judge := plans.Preview
	if !how.OnlyReads && slices.ContainsFunc(plans, func(p *push.Plan) bool { return intent.CheckRestart(p.Ref) == nil }) {
		judge = plans.Try
	}
	for _, p := range restartsFor(judge(ctx)).Prepare(ctx) {
		own := slices.IndexFunc(plans, func(other *push.Plan) bool { return isSame(other, p.Item.Cluster, p.Ref) })
		if own >= 0 {
			plans[own] = p
		} else {
			plans = append(plans, p)
		}
		restarted = append(restarted, p.Ref)
	}
	return plans, restarted
}

func isSame(p *push.Plan, c *push.Cluster, ref object.Ref) bool {
	return p.Item.Cluster == c && p.Ref.Same(ref)
}

// restartsFor returns one item for each workload to restart, staged after all its
// config. For one that the review already has, it is that item with the restart in it.
func restartsFor(review push.Review) (restarts push.Batch) {
	now := time.Now()
	for _, t := range review.Trials {
		config := t.Plan.Item
		for _, ref := range t.Restartable() {
			i := slices.IndexFunc(restarts, func(r push.Item) bool { return r.Cluster == config.Cluster && r.Intent.Subject().Ref.Same(ref) })
			if i < 0 {
				i, restarts = len(restarts), append(restarts, restartOf(ref, now, config, review))
			}
			restarts[i].Stage = max(restarts[i].Stage, config.Stage+1)
		}
	}
	return restarts
}

func restartOf(ref object.Ref, at time.Time, config push.Item, review push.Review) push.Item {
	for _, t := range review.Trials {
		if isSame(t.Plan, config.Cluster, ref) {
			item := t.Plan.Item
			item.Intent = intent.AndRestart{Intent: item.Intent, At: at}
			return item
		}
	}
	return config.Cluster.Batch(config.Options, intent.Restart{Ref: ref, At: at})[0]
}
