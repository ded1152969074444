package main

import (
	"context"
	"sync"

	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/kubeops/verdict"
)

func (c *cli) dryRun(ctx context.Context, s *edit.Session, plans push.Plans) {
	var wg sync.WaitGroup
	var others []push.Review
	if c.write.dryRun != dryClient {
		others = make([]push.Review, len(strategy.All))
	}
	for i := range others {
		o := c.options
		o.Strategy, o.UsualStrategy = strategy.All[i].Name, ""
		wg.Go(func() { others[i] = plans.With(o).Try(ctx) })
	}
	var review push.Review
	switch c.write.dryRun {
	case dryClient:
		review = plans.Preview(ctx)
	case dryServer:
		review = s.AskServer(ctx, plans)
	default:
		review = plans.Try(ctx)
	}
	wg.Wait()
	results, alternatives := review.Results(), make([][]report.Alternative, len(plans))
	for n, other := range others {
		for i, t := range other.Trials {
			a := report.Alternative{Name: strategy.All[n].Name, Outcome: t.Outcome, Reason: t.Reason}
			if t.Plan.PatchOnly && a.Name != strategy.Patch {
				a.Outcome, a.Reason = verdict.Unavailable, "a restart is always a patch"
				if t.Plan.OnlyPauses {
					a.Reason = "a pause is always a patch"
				}
			}
			alternatives[i] = append(alternatives[i], a)
		}
	}
	s.NoteDryRun()
	s.Conclude(results)
	c.showReview(review)
	c.status = exitStatus(results, true)
	c.printReport(c.report(s, results, alternatives))
}
