package follow

import (
	"context"
	"slices"
	"time"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/report"
)

// confirmFor is how long a push must be seen to stand. A container without a
// probe is ready until it crashes, and a GitOps tool takes a moment to revert.
const confirmFor = 3 * time.Second

// Look returns the progress of the items as it is now.
func Look(ctx context.Context, c *cluster.Client, items []Item) ([]Progress, error) {
	all := until(ctx, c, items, func(all []Progress) (time.Duration, bool) {
		return 0, every(all, func(p Progress) bool { return p.Whole || p.Err != nil })
	})
	for _, p := range all {
		if p.Err != nil {
			return nil, p.Err
		}
	}
	return all, ctx.Err()
}

// Wait follows the items until one fails, all are settled, or ctx ends. It calls tell at each change.
func Wait(ctx context.Context, c *cluster.Client, items []Item, tell func([]Progress)) []Progress {
	pushed := slices.ContainsFunc(items, func(item Item) bool { return item.pushed != nil || item.after != nil })
	return until(ctx, c, items, func(all []Progress) (time.Duration, bool) {
		tell(all)
		failed := slices.ContainsFunc(all, func(p Progress) bool { return p.Whole && p.State == report.Unhealthy })
		if pushed && !failed && slices.ContainsFunc(all, func(p Progress) bool { return p.State == report.Healthy }) {
			return confirmFor, every(all, Progress.settled)
		}
		return 0, failed || every(all, Progress.settled)
	})
}

// until watches until a test has held for as long as it asks.
func until(ctx context.Context, c *cluster.Client, items []Item, test func([]Progress) (holdFor time.Duration, ends bool)) []Progress {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	last := make([]Progress, len(items))
	var ending *time.Timer
	Watch(ctx, c, items, func(all []Progress) {
		last = all
		switch holdFor, ends := test(all); {
		case ends && holdFor == 0:
			cancel()
		case ends && ending == nil:
			ending = time.AfterFunc(holdFor, cancel)
		case !ends && ending != nil:
			ending.Stop()
			ending = nil
		}
	})
	return last
}

func every(all []Progress, test func(Progress) bool) bool {
	return !slices.ContainsFunc(all, func(p Progress) bool { return !test(p) })
}
