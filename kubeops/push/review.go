package push

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/parallel"
	"github.com/kamend/kamend/kubeops/verdict"
)

// Review is what pushing a batch would do, with a trial for each item in order.
// Only a Review can be pushed.
type Review struct {
	Trials []*Trial
	made   time.Time
}

// Preview judges the plans by rules and schema alone. It sends no write.
func (plans Plans) Preview(ctx context.Context) Review {
	return newReview(ctx, parallel.Map(plans, func(p *Plan) *Trial { return p.preview(ctx) }), false)
}

// Try judges the plans by the server's dry runs. It sends none for a type on an
// aggregated API, whose trial is unchecked.
func (plans Plans) Try(ctx context.Context) Review {
	return plans.review(ctx, (*Plan).try)
}

// review judges each plan by itself, and then all of them against their quotas.
func (plans Plans) review(ctx context.Context, judge func(*Plan, context.Context) *Trial) Review {
	limits := parallel.Start(func() quotas { return plans.readQuotas(ctx) })
	plans.prefetchBreakage(ctx)
	r := newReview(ctx, parallel.Map(plans, func(p *Plan) *Trial { return judge(p, ctx) }), true)
	limits().refuseOverflow(plans, r.Trials)
	return r
}

// AskServer is Try for a user who asks for a dry run on every server. One that
// was stored all the same is among the review's Results, and the journal's.
func (plans Plans) AskServer(ctx context.Context, journal Journal) Review {
	r := plans.review(ctx, (*Plan).askServer)
	if stored := slices.DeleteFunc(r.Results(), func(r Result) bool { return !r.Status.Wrote() }); len(stored) > 0 {
		journal.Open(stored)
		journal.Close(stored)
	}
	return r
}

// newReview passes what the server refuses for want of another object in the
// batch. It is checked again just before its own push.
func newReview(ctx context.Context, trials []*Trial, mayDryRun bool) Review {
	reviewed := slices.Clone(trials)
	for i, t := range trials {
		if needed := t.prerequisite(trials); needed != nil {
			reviewed[i] = t.waitingFor(ctx, needed)
		}
	}
	return Review{withBreakage(ctx, withUsers(ctx, reviewed), mayDryRun), time.Now()}
}

// prerequisite returns the plan that must be pushed before t can be checked, or nil.
func (t *Trial) prerequisite(batch []*Trial) *Plan {
	switch {
	case t.Plan.unserved && t.Outcome == verdict.OK:
		return t.Plan.definition.Plan
	case t.refusal == nil || t.CannotCheck || t.Outcome == verdict.OK:
		return nil
	}
	for _, other := range batch {
		earlier := other.Plan.Item.Cluster == t.Plan.Item.Cluster && other.Plan.Item.Stage <= t.Plan.Item.Stage && other != t
		if earlier && !other.Unchanged && other.request.Desired != nil && verdict.Needs(t.attempt, t.refusal, other.attempt) {
			return other.Plan
		}
	}
	return nil
}

func (t *Trial) waitingFor(ctx context.Context, needed *Plan) *Trial {
	waiting := newTrial(ctx, t.Plan, t.strategy)
	// The server's schema of a custom resource may be about to change; the batch's is sure.
	if cluster.BuiltIn(t.Plan.Ref.GVK().Group) || t.Plan.definition != nil {
		waiting.add(slices.DeleteFunc(slices.Clone(waiting.attempt.Advice), func(f finding.Finding) bool {
			return needed.Ref.Kind == "StorageClass" && f.Kind == finding.Immutable // it went by the class as it is now
		})...)
	}
	waiting.waitsFor = &needed.Ref
	waiting.add(finding.NewWarning(finding.Unchecked, finding.Server, nil,
		fmt.Sprintf("Not yet checkable: it needs %s. It is checked just before its own push.", needed.Ref)))
	return waiting.finish(ctx)
}

// Refused returns the first trial that cannot be pushed, or nil.
func (r Review) Refused() *Trial {
	for _, t := range r.Trials {
		if t.Outcome != verdict.OK {
			return t
		}
	}
	return nil
}

// Results returns what comes of a review that is only looked at.
func (r Review) Results() []Result {
	results := make([]Result, len(r.Trials))
	for i, t := range r.Trials {
		results[i] = t.unpushed()
	}
	return results
}

// Refuse returns what comes of a review that may not be pushed, for a reason of the caller's.
func (r Review) Refuse(kind finding.Kind, message string) []Result {
	return parallel.Map(r.Trials, func(t *Trial) Result { return t.refused(kind, message) })
}
