package push

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
)

// PrepareAll prepares intents that are to be pushed together.
func PrepareAll(ctx context.Context, intents []*Intent) []*Plan {
	plans := each(intents, func(in *Intent) *Plan { return in.Prepare(ctx) })
	seen := map[[3]string]bool{}
	for _, p := range plans {
		id := [3]string{p.Ref.Type(), p.Ref.Namespace, p.Ref.Name}
		if seen[id] && p.Ref.Name != "" {
			p.fail(finding.Invalid, finding.Rule, object.Fields("metadata", "name"), fmt.Sprintf("%s is given twice. Keep one of the documents.", p.Ref))
		}
		seen[id] = true
	}
	return plans
}

// PreviewAll is Preview for a batch.
func PreviewAll(plans []*Plan, o Options) []*Trial {
	return deferDependents(each(plans, func(p *Plan) *Trial { return p.Preview(o) }))
}

// TryAll is Try for a batch. What the server refuses for want of another object
// in the batch is passed as not yet checkable, and checked just before its push.
func TryAll(ctx context.Context, plans []*Plan, o Options) []*Trial {
	return deferDependents(each(plans, func(p *Plan) *Trial { return p.Try(ctx, o) }))
}

func deferDependents(trials []*Trial) []*Trial {
	out := slices.Clone(trials)
	for i, t := range trials {
		if t.Outcome == OK || t.Outcome == Unavailable || t.Plan.client().Info.ReadOnly && finding.Has(t.Findings, finding.Forbidden) {
			continue
		}
		if j := slices.IndexFunc(trials, t.needs); j >= 0 {
			out[i] = t.deferred(trials[j].Plan.Ref.String())
		}
	}
	return out
}

// needs reports whether t's refusal may be put right by pushing other first.
func (t *Trial) needs(other *Trial) bool {
	ref, needed := t.Plan.Ref, other.Plan.Ref
	first, _ := finding.FirstError(t.Findings)
	switch {
	case other == t || other.Unchanged || other.desired == nil || first.Source == finding.Rule || first.Kind == finding.Unreachable:
		return false
	case needed.Type() == "CustomResourceDefinition.apiextensions.k8s.io":
		return object.String(other.desired, "spec", "group") == ref.GVK().Group && object.String(other.desired, "spec", "names", "kind") == ref.Kind
	case other.Action != Creating:
		return false
	}
	missing := strings.Contains(first.Detail, fmt.Sprintf("%q not found", needed.Name)) || strings.Contains(first.Detail, "with name "+needed.Name+" was found")
	return missing && (needed.Namespace == "" || needed.Namespace == ref.Namespace)
}

func (t *Trial) deferred(needed string) *Trial {
	plan := *t.Plan
	if plan.Trouble && plan.Intent.doc != nil {
		// Its type is yet to be made, so the review shows the document as it stands.
		if typed, _ := plan.Intent.doc.Decode(nil); !tooLarge(typed) {
			plan.Trouble, plan.findings, plan.typed, plan.mine = false, nil, typed, typed
		}
	}
	d := plan.begin(t.asked)
	if d.open() && cluster.BuiltIn(plan.Ref.GVK().Group) {
		d.add(d.advice()...)
	}
	d.waitsFor = needed
	d.add(warning(finding.Unchecked, finding.Server, nil, fmt.Sprintf("Not yet checkable: it needs %s. It is checked just before its own push.", needed)))
	return d.finish()
}

// PushAll pushes the trials, or none if any is refused. It calls done with each
// result as it comes, one call at a time, and returns them in the order given.
func PushAll(ctx context.Context, trials []*Trial, hooks Hooks, done func(Result)) []Result {
	results := make([]Result, len(trials))
	waves := map[int][]int{}
	for i, t := range trials {
		waves[t.wave()] = append(waves[t.wave()], i)
	}
	blocker := slices.IndexFunc(trials, func(t *Trial) bool { return t.Outcome != OK })
	var mu sync.Mutex
	for wave := range lastWave + 1 {
		each(waves[wave], func(i int) struct{} {
			r := trials[i].Unpushed()
			if blocker < 0 {
				r = trials[i].checkAndPush(ctx, hooks)
			} else if r.Status == Previewed {
				r = trials[i].Refuse(finding.Unchecked, fmt.Sprintf("Not pushed, since %s is refused. A batch is pushed only if all of it passes.", trials[blocker].Plan.Ref))
			}
			mu.Lock()
			defer mu.Unlock()
			results[i] = r
			done(r)
			return struct{}{}
		})
	}
	return results
}

const lastWave = 4

// wave orders a batch: what others live in, then what they refer to, then the
// rest, and last what would stand in the way of the rest.
func (t *Trial) wave() int {
	kind := t.Plan.Ref.Kind
	switch {
	case kind == "Namespace" || kind == "CustomResourceDefinition":
		return 0
	case slices.Contains([]string{"ServiceAccount", "Secret", "ConfigMap", "Role", "ClusterRole", "LimitRange", "ResourceQuota"}, kind), strings.HasSuffix(kind, "Class"):
		return 1
	case strings.HasSuffix(kind, "RoleBinding") || kind == "Service" || strings.HasPrefix(kind, "PersistentVolume"):
		return 2
	case t.Plan.Ref.GVK().Group == "admissionregistration.k8s.io" || kind == "APIService":
		return lastWave
	}
	return 3
}

func (t *Trial) checkAndPush(ctx context.Context, hooks Hooks) Result {
	if t.waitsFor == "" {
		return t.push(ctx, hooks)
	}
	// The server takes a moment to serve a new or changed definition.
	const settling = 5 * time.Second
	for deadline := time.Now().Add(settling); ; {
		checked := t.Plan.Intent.Prepare(ctx).Try(ctx, t.asked)
		switch {
		case checked.Outcome == OK && uid(checked.Plan.Live) != uid(t.Plan.Live):
			return t.Refuse(finding.ConcurrentChange, "It turns out to exist already, which the review did not show. Review it again.")
		case checked.Outcome == OK, time.Now().After(deadline), cluster.Sleep(ctx, pollPause) != nil:
			return checked.push(ctx, hooks)
		}
	}
}
