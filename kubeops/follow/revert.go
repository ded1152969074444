package follow

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/pause"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/tidy"
)

// pushedValue is a field that a push set or removed.
type pushedValue struct {
	path     object.Path
	from, to change.Value
	// optional is set if the object may not have the field at all.
	optional bool
}

// pushedValues lists what must hold for a push to stand. A new object has no such
// fields, since its controllers may rightly fill in and change any of them.
func pushedValues(r push.Result) []pushedValue {
	p := r.Trial.Plan
	view := func(o object.Object) object.Object { return intent.Show(o, tidy.Defaults, p.Subresource, nil) }
	switch {
	case r.Before == nil, r.Trial.Action.KeepsValues():
		return nil
	case p.Subresource == "scale":
		// A Scale leaves out a zero, and a custom resource may keep its count anywhere.
		count := func(scale object.Object) change.Value {
			n, _ := object.At(scale, "spec", "replicas").(int64)
			return change.Value{Content: n, Present: true}
		}
		return []pushedValue{{object.Fields("spec", "replicas"), count(r.Before), count(r.After), true}}
	case r.Trial.Action == intent.Recreating:
		view = func(o object.Object) object.Object { return tidy.Fresh(o, nil, false) }
	}
	var values []pushedValue
	for _, op := range change.Between(object.WithoutLastApplied(view(r.Before)), object.WithoutLastApplied(view(r.After)), p.Schema) {
		values = appendLeaves(values, op.Path, change.Value{Content: op.From, Present: !op.Added}, change.Value{Content: op.To, Present: !op.Removed})
	}
	// Lifting a pause reverts nothing of its hotfix.
	return slices.DeleteFunc(values, func(v pushedValue) bool { return p.Paused != nil && pause.IsMarkAt(v.path) })
}

// appendLeaves splits a map that was added or removed whole, since others may put their own keys in it.
func appendLeaves(values []pushedValue, path object.Path, from, to change.Value) []pushedValue {
	whole, isMap := to.Content.(object.Object)
	if !to.Present {
		whole, isMap = from.Content.(object.Object)
	}
	if !isMap || len(whole) == 0 || from.Present && to.Present {
		return append(values, pushedValue{path: path, from: from, to: to})
	}
	inner := func(v change.Value, key string) change.Value {
		if !v.Present {
			return v
		}
		return change.Value{Content: whole[key], Present: true}
	}
	for _, key := range slices.Sorted(maps.Keys(whole)) {
		values = appendLeaves(values, path.Field(key), inner(from, key), inner(to, key))
	}
	return values
}

// revert says how an object no longer holds what was pushed.
type revert struct {
	message, by string
	// partly is set if some of the pushed fields still hold.
	partly bool
}

func (item Item) revert(live object.Object) (r revert, reverted bool) {
	for _, v := range item.pushed {
		var now change.Value
		now.Content, now.Present = v.path.Get(live)
		pushed := change.Op{Path: v.path, From: v.from.Content, To: v.to.Content}
		if now.Equal(v.to) || v.optional && !now.Present || pushed.LinesStandIn(live) {
			r.partly = true
		} else if !reverted {
			r.by, reverted = item.writer(live, v.path), true
			r.message = item.describe(v, now, r.by)
		}
	}
	return r, reverted
}

func (item Item) describe(v pushedValue, now change.Value, by string) string {
	who := "Someone"
	if by != "" {
		who = "The field manager " + by
	}
	switch value := secret.Mention(item.Target.Ref(), v.path, now.Content); {
	case !now.Present:
		return fmt.Sprintf("%s removed %s.", who, v.path)
	case now.Equal(v.from):
		return fmt.Sprintf("%s set %s back to %s.", who, v.path, value)
	default:
		return fmt.Sprintf("%s set %s to %s.", who, v.path, value)
	}
}

// writer names who last wrote a field. A removal leaves no mark on the field, so
// it is put down to the only manager that has written anything but status since the push.
func (item Item) writer(live object.Object, path object.Path) string {
	if managers := owners.NewIndex(live).Touching(path); len(managers) > 0 && object.Has(live, path) {
		return slices.MaxFunc(managers, func(a, b owners.Manager) int { return a.Time.Compare(b.Time) }).Name
	}
	earlier := owners.Of(item.after)
	since := slices.DeleteFunc(owners.Of(live), func(m owners.Manager) bool {
		return m.Subresource == "status" || slices.ContainsFunc(earlier, func(e owners.Manager) bool { return e.Name == m.Name && e.Time.Equal(m.Time) })
	})
	if len(since) != 1 {
		return ""
	}
	return since[0].Name
}
