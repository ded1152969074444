package push

import (
	"context"
	"maps"
	"slices"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/parallel"
	"github.com/kamend/kamend/kubeops/verdict"
)

var resourceQuotas = cluster.Type{Version: "v1", Resource: "resourcequotas", Kind: "ResourceQuota", Namespaced: true}

type namespace struct {
	cluster *Cluster
	name    string
}

// quotas holds those of each namespace where a batch creates several objects of a type.
type quotas map[namespace][]object.Object

// creations returns the indexes of the plans that create an object, by namespace and type.
func (plans Plans) creations() map[namespace]map[string][]int {
	all := map[namespace]map[string][]int{}
	for i, p := range plans {
		if p.Action != intent.Creating || p.Desired == nil || p.Ref.Namespace == "" {
			continue
		}
		in, typeName := namespace{p.Item.Cluster, p.Ref.Namespace}, p.Target.Type.String()
		if all[in] == nil {
			all[in] = map[string][]int{}
		}
		all[in][typeName] = append(all[in][typeName], i)
	}
	return all
}

// readQuotas makes one request for each such namespace. They are read anew for
// each review, since a refusal sends the user off to change them.
func (plans Plans) readQuotas(ctx context.Context) quotas {
	var crowded []namespace
	for in, types := range plans.creations() {
		if slices.ContainsFunc(slices.Collect(maps.Values(types)), func(created []int) bool { return len(created) > 1 }) {
			crowded = append(crowded, in)
		}
	}
	lists := parallel.Map(crowded, func(in namespace) []object.Object {
		list, _ := in.cluster.List(ctx, resourceQuotas, cluster.Query{Namespace: in.name}) // without them, the write has the last word
		return list
	})
	all := quotas{}
	for i, in := range crowded {
		all[in] = lists[i]
	}
	return all
}

// refuseOverflow refuses the trials that each pass alone, but would stop their
// batch halfway at a quota.
func (q quotas) refuseOverflow(plans Plans, trials []*Trial) {
	for in, types := range plans.creations() {
		for _, quota := range q[in] {
			planned := plannedQuota(quota, in.cluster, trials)
			for typeName, indexes := range types {
				created := make([]object.Object, len(indexes))
				for n, i := range indexes {
					created[n] = plans[i].Desired
				}
				for n, over := range verdict.OverQuota(quota, planned, typeName, created) {
					if t := trials[indexes[n]]; t.passes() {
						t.Findings = append([]finding.Finding{over}, t.Findings...)
						t.Outcome, t.Reason = verdict.Sum(t.Findings)
					}
				}
			}
		}
	}
}

// plannedQuota returns a quota as the batch leaves it.
func plannedQuota(quota object.Object, c *Cluster, trials []*Trial) object.Object {
	for _, t := range trials {
		if t.Plan.Item.Cluster == c && t.Plan.Ref.Same(object.RefOf(quota)) && t.request.Desired != nil {
			return t.request.Desired
		}
	}
	return quota
}
