package push

import (
	"context"
	"slices"
	"time"

	"github.com/kamend/kamend/kubeops/breakage"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/impact"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/parallel"
	"github.com/kamend/kamend/kubeops/refs"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/kubeops/verdict"
)

// workloadsLast is how long a look-up of workloads is good enough for a finding.
const workloadsLast = time.Minute

// Workloads returns what runs in a namespace, from the look-up that the batch shares.
func (c *Cluster) Workloads(ctx context.Context, namespace string) impact.Workloads {
	return c.lookups.Workloads(ctx, namespace)
}

// prefetchWorkloads starts the look-up of who uses an object, if it is a ConfigMap or Secret.
func (c *Cluster) prefetchWorkloads(ctx context.Context, ref object.Ref) {
	if refs.IsConfig(ref) {
		parallel.Start(func() impact.Workloads { return c.Workloads(ctx, ref.Namespace) })
	}
}

// renewLookups drops the look-ups that are too old. Only those that were made while
// the editor was open are kept, for the first review, and never for a restart.
func (b Batch) renewLookups(ctx context.Context) {
	now, keptFrom := time.Now(), map[*Cluster]time.Time{}
	for _, item := range b {
		c, ref := item.Cluster, item.Intent.Subject().Ref
		if keptFrom[c].IsZero() {
			earlier := c.survey.Swap(breakage.NewSurvey(c.Client, c.lookups))
			keptFrom[c] = now
			c.lookups.Tools.Refresh(ctx, time.Second)
			if earlier == nil && !item.RestartUsers {
				keptFrom[c] = now.Add(-workloadsLast)
			}
		}
		c.lookups.ForgetWorkloads(ref.Namespace, keptFrom[c])
		if item.RestartUsers {
			c.prefetchWorkloads(ctx, ref)
		}
	}
}

// prefetchUsers lets the look-up of a changed config's users run beside its dry run.
func (p *Plan) prefetchUsers(ctx context.Context) {
	if refs.IsConfig(p.Ref) && p.Desired != nil && (impact.Config{Live: p.Live, Desired: p.Desired}).Changes() {
		p.Item.Cluster.prefetchWorkloads(ctx, p.Ref)
	}
}

// withUsers adds, to each trial that changes a ConfigMap or Secret, who uses it.
// That depends on what the rest of the batch does to them.
func withUsers(ctx context.Context, trials []*Trial) []*Trial {
	type after struct {
		cluster *Cluster
		stage   Stage
	}
	pushed := map[after]map[object.Ref]impact.Pushed{}
	out := slices.Clone(trials)
	for i, t := range trials {
		p, config := t.Plan, impact.Config{Live: t.Plan.Live, Desired: t.verdict.Shown}
		cannotHappen := p.Gone || t.CannotCheck || !t.passes() && finding.Has(t.Findings, finding.Immutable)
		if !refs.IsConfig(p.Ref) || config.Desired == nil || cannotHappen || !config.Changes() {
			continue
		}
		key := after{p.Item.Cluster, p.Item.Stage}
		if pushed[key] == nil {
			pushed[key] = pushedAfter(p.Item, trials)
		}
		workloads := p.Item.Cluster.Workloads(ctx, p.Ref.Namespace)
		with := *t
		with.users = config.Users(workloads, pushed[key])
		with.Findings = slices.Concat(t.Findings, t.locate(config.Findings(workloads, with.users, p.Item.RestartUsers)))
		finding.Sort(with.Findings)
		if t.passes() && !with.passes() {
			with.Outcome, with.Reason = verdict.Sum(with.Findings)
			with.UsersUnknown, with.CannotCheck = true, workloads.Err != nil
		}
		out[i] = &with
	}
	return out
}

// pushedAfter returns what the batch does to existing objects once an item is pushed.
func pushedAfter(item Item, trials []*Trial) map[object.Ref]impact.Pushed {
	pushed := map[object.Ref]impact.Pushed{}
	for _, t := range trials {
		p := t.Plan
		later := p.Item.Stage > item.Stage && t.verdict.Shown != nil
		if p.Item.Cluster != item.Cluster || p.Live == nil || p.Subresource != "" {
			continue
		}
		if t.Action == intent.Deleting {
			pushed[p.Ref] = impact.Pushed{Live: p.Live}
		} else if later {
			pushed[p.Ref] = impact.Pushed{Live: p.Live, Desired: t.verdict.Shown, ReplacesPods: t.Action == intent.Recreating && t.Cascade != strategy.Orphan}
		}
	}
	return pushed
}

// Restartable returns the workloads that use a value that this trial changes, and
// whose Pods the batch could replace but does not.
func (t *Trial) Restartable() (workloads []object.Ref) {
	for _, u := range t.users {
		if u.Restartable {
			workloads = append(workloads, u.Ref)
		}
	}
	return workloads
}
