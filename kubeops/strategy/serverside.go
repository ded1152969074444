package strategy

import (
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/spelling"
	"github.com/kamend/kamend/kubeops/tidy"
)

// replacingApplied removes what the manager applied before and the manifest
// leaves out. Such a field stays for as long as another manager owns it.
func replacingApplied(g intent.Goal, manager string) object.Object {
	if g.Live == nil {
		return g.Desired
	}
	g = keepingRestart(g, manager)
	index := owners.NewIndex(g.Live)
	isOther := func(m owners.Manager) bool { return m.Name != manager || !m.Applies }
	return g.Replacing(owners.AppliedBy(g.Live, manager, ""), func(path object.Path) bool {
		return slices.ContainsFunc(index.Owning(path), isOther) && len(ownedUnit(g.Schema, path)) == len(path)
	})
}

// keepingRestart adds to the manifest the time of a restart that went with the
// manager's last apply. To leave it out would remove it, and restart the Pods again.
func keepingRestart(g intent.Goal, manager string) intent.Goal {
	if !object.Has(g.Live, object.RestartedAtPath) || object.Has(g.Manifest.Content, object.RestartedAtPath) {
		return g
	}
	at, applied := object.RestartedAtPath.Get(owners.AppliedBy(g.Live, manager, ""))
	if applied {
		m := *g.Manifest
		m.Content = object.Put(m.Content, object.RestartedAtPath, at)
		g.Manifest = &m
	}
	return g
}

// ownedUnit returns the atomic value that path leads into, or else path.
func ownedUnit(s *schema.Schema, path object.Path) object.Path {
	for i := range path {
		if s.At(path[:i]).IsAtomic() {
			return path[:i]
		}
	}
	return path
}

// spelledAsLive gives body the live spelling of each value that it leaves as it
// is. The server looks for conflicts before it respells or fills in defaults, so
// it would take cpu: 0.5 for a change of another manager's 500m.
func spelledAsLive(g intent.Goal, body object.Object) object.Object {
	if g.Live == nil {
		return body
	}
	filledIn, finder := tidy.FilledIn(g.Live, g.Schema), &object.Finder{}
	changes := change.NewIndex(slices.DeleteFunc(change.Diff(g.Live, spelling.AsStored(body), g.Schema), func(op change.Op) bool {
		return op.Removed && filledIn(op.Path)
	}))
	return change.Revert(body, slices.DeleteFunc(change.LiteralDiff(g.Live, body, g.Schema), func(op change.Op) bool {
		unit := ownedUnit(g.Schema, op.Path)
		// What the body lists is what its manager owns, so that must stay the same.
		return changes.Touches(unit) || !finder.Has(body, unit) || !finder.Has(g.Live, unit)
	}))
}

func applyWrites(g intent.Goal, desired object.Object, manager string) Writes {
	body := applyConfiguration(g, desired, manager)
	apply := func(o object.Object) cluster.Write { return cluster.Write{Method: cluster.Apply, Body: o} }
	if g.Live == nil {
		// An apply creates whatever the version, but cannot update under a wrong
		// one. So this one never overwrites an object that has appeared meanwhile.
		return only(apply(object.With(body, "1", "metadata", "resourceVersion")))
	}
	body = object.With(body, object.UID(desired), "metadata", "uid")
	return Writes{
		Pinned: apply(object.With(body, object.Version(g.Live), "metadata", "resourceVersion")),
		DryRun: apply(object.Without(body, "metadata", "resourceVersion")),
	}
}

func applyConfiguration(g intent.Goal, desired object.Object, manager string) object.Object {
	switch {
	case g.Manifest != nil:
		// This takes nulls out, so that one means "leave it out", as for the other strategies.
		body := spelledAsLive(g, change.ApplyEdit(nil, nil, keepingRestart(g, manager).Manifest.Content, g.Schema))
		if applied := object.LastAppliedText(desired); secret.Is(body) && applied != object.LastAppliedText(g.Live) {
			return object.Put(body, object.LastAppliedPath, applied)
		}
		return body
	case g.Live != nil:
		applied := owners.AppliedBy(g.Live, manager, g.Subresource)
		return object.NamedLike(change.WriteInto(applied, g.Live, g.Live, desired, g.Schema), g.Live)
	}
	return desired
}
