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
		return slices.ContainsFunc(index.Owning(path), isOther) && !withinAtomic(g.Schema, path)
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

func withinAtomic(s *schema.Schema, path object.Path) bool {
	for i := range path {
		if at := s.At(path[:i]); at != nil && at.Atomic {
			return true
		}
	}
	return false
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
		body := change.ApplyEdit(nil, nil, keepingRestart(g, manager).Manifest.Content, g.Schema)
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
