package push

import (
	"cmp"
	"context"
	"slices"

	"github.com/kamend/kamend/kubeops/breakage"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/parallel"
)

// change returns what the plan does to its object, if that comes to result.
func (p *Plan) change(result object.Object) (c breakage.Change, ok bool) {
	switch {
	case p.Gone, p.Action.KeepsValues(), p.Subresource == "status":
	case p.Action == intent.Deleting:
		return breakage.Change{Before: p.Live}, p.Live != nil
	case result == nil:
	case p.hasScaledParent():
		return breakage.Change{Before: p.scaledParent(p.Live), After: p.scaledParent(result)}, true
	case p.Subresource != "scale":
		if p.Ref.Namespace != "" {
			result = object.With(result, p.Ref.Namespace, "metadata", "namespace")
		}
		return breakage.Change{Before: p.Live, After: result}, true
	}
	return breakage.Change{}, false
}

// scaledParent returns the object behind a Scale, with that Scale's count.
func (p *Plan) scaledParent(scale object.Object) object.Object {
	return object.With(p.parent, cmp.Or(object.At(scale, "spec", "replicas"), any(int64(0))), "spec", "replicas")
}

// checkBreakage returns, for each plan, what it breaks if its object comes to the result beside it.
func (plans Plans) checkBreakage(ctx context.Context, results []object.Object, mayDryRun bool) [][]finding.Finding {
	batches, places := map[*Cluster][]breakage.Change{}, map[*Cluster][]int{}
	for i, p := range plans {
		if c, ok := p.change(results[i]); ok {
			batches[p.Item.Cluster], places[p.Item.Cluster] = append(batches[p.Item.Cluster], c), append(places[p.Item.Cluster], i)
		}
	}
	findings := make([][]finding.Finding, len(plans))
	for c, changes := range batches {
		for n, found := range c.survey.Load().Check(ctx, breakage.Batch{Changes: changes, MayDryRun: mayDryRun && !c.Info.ReadOnly}) {
			findings[places[c][n]] = found
		}
	}
	return findings
}

// prefetchBreakage runs the checks on the plans' goals, only so that their look-ups go beside the dry runs and not after them.
func (plans Plans) prefetchBreakage(ctx context.Context) {
	goals := make([]object.Object, len(plans))
	for i, p := range plans {
		goals[i] = p.Desired
	}
	parallel.Start(func() [][]finding.Finding { return plans.checkBreakage(ctx, goals, true) })
}

// withBreakage adds to each trial what it will break. That depends on the rest of the batch.
func withBreakage(ctx context.Context, trials []*Trial, mayDryRun bool) []*Trial {
	plans, results := make(Plans, len(trials)), make([]object.Object, len(trials))
	for i, t := range trials {
		plans[i], results[i] = t.Plan, t.verdict.Shown
	}
	out := slices.Clone(trials)
	for i, found := range plans.checkBreakage(ctx, results, mayDryRun) {
		t := *trials[i]
		// What is refused as it stands breaks nothing, and its Pods would be refused for the same reason.
		cannotHappen := t.CannotCheck || finding.AnyError(finding.Only(t.Findings, finding.Immutable, finding.Invalid, finding.UnknownField))
		if len(found) > 0 && !t.Unchanged && !cannotHappen {
			t.Findings = slices.Concat(t.Findings, t.locate(found))
			finding.Sort(t.Findings)
			out[i] = &t
		}
	}
	return out
}
