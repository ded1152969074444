package follow

import (
	"slices"
	"time"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/health"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/report"
)

// Item is an object to follow.
type Item struct {
	Target cluster.Target
	// afterPush is set if the object was in a batch that has just been pushed. A
	// problem that it already had then gets the same patience as a new one.
	afterPush bool
	// pushedAt is when, by the cluster's clock.
	pushedAt time.Time
	// before and after are the object around the push, if that changed it.
	before, after object.Object
	// deletes is set if the push deleted it. Another object may take its name, with another uid.
	deletes bool
	uid     string
	pushed  []pushedValue
}

// Objects returns the items for objects that are only looked at.
func Objects(targets ...cluster.Target) []Item {
	items := make([]Item, len(targets))
	for i, t := range targets {
		t.Subresource = ""
		items[i].Target = t
	}
	return items
}

// Results returns an item for each result of a push that went through.
func Results(results []push.Result) []Item {
	items, pushedAt := make([]Item, len(results)), time.Time{}
	for _, r := range results {
		for _, m := range owners.Of(r.After) {
			if m.Name == r.Trial.Manager && m.Time.After(pushedAt) && r.Trial.Plan.EarlierOwners == nil {
				pushedAt = m.Time
			}
		}
	}
	for i, r := range results {
		item := Objects(r.Trial.Plan.Target)[0]
		item.afterPush, item.pushedAt = true, pushedAt
		switch {
		case r.Trial.Action == intent.Deleting, object.Terminating(r.After):
			item.deletes, item.uid = true, object.UID(r.Trial.Plan.Live)
		case r.Status == report.Pushed:
			item.Target.Name = object.RefOf(r.After).Name // the server may have chosen it
			item.pushed = pushedValues(r)
			if r.Trial.Plan.Subresource != "scale" {
				item.before, item.after = r.Before, r.After
			}
		}
		items[i] = item
	}
	return items
}

// Rolls reports whether any result of a push starts Pods, or waits for storage or a finalizer.
func Rolls(results []push.Result) bool {
	return slices.ContainsFunc(results, func(r push.Result) bool {
		return r.Status == report.Pushed && (r.Terminating || health.Rolls(r.Before, r.After))
	})
}
