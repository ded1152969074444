package gitops

// managedFields says who wrote a field last, and not who writes it next. This file
// finds out what a tool's source sets, from the best evidence that there is.

import (
	"slices"
	"time"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/tidy"
)

type certainty int

const (
	no certainty = iota
	maybe
	yes
)

// Manifest is what a tool last applied to an object.
type Manifest struct {
	content, desired object.Object
	finder           *object.Finder
	// departs has the answers by path, as all the edited items of a list without keys ask about the whole list.
	departs    map[string]bool
	bySpelling bool
}

// NewManifest returns one to hold the desired object against. Content may be nil.
func NewManifest(content, desired object.Object) *Manifest {
	return &Manifest{content: secret.Encode(content), desired: secret.Encode(desired), finder: &object.Finder{}, departs: map[string]bool{}}
}

// Opposes reports whether the manifest says otherwise than op.
func (m *Manifest) Opposes(op change.Op) bool {
	p := secret.StoredPath(object.RefOf(m.desired), asKnown(op).Path.WholeList())
	declared, _ := m.finder.Get(p, m.content)
	if fields, isMap := declared.(object.Object); declared == nil || isMap && len(fields) == 0 && !op.Removed {
		return false
	}
	departs, known := m.departs[p.String()]
	if !known {
		desired, _ := m.finder.Get(p, m.desired)
		departs = !m.meets(desired, declared, slices.ContainsFunc(p, func(s object.Step) bool { return holdsAmounts(s.Field) }))
		m.departs[p.String()] = departs
	}
	return departs
}

// meets reports whether a value has all that is declared. It may have more fields, such as
// defaults, and the server's spelling of an amount.
func (m *Manifest) meets(value, declared any, isAmount bool) bool {
	switch declared := declared.(type) {
	case nil:
		return true
	case object.Object:
		fields, isMap := value.(object.Object)
		for name, part := range declared {
			isMap = isMap && m.meets(fields[name], part, isAmount || holdsAmounts(name))
		}
		return isMap
	case []any:
		items, _ := value.([]any)
		return slices.EqualFunc(items, declared, func(item, part any) bool { return m.meets(item, part, isAmount) })
	}
	return object.Equal(value, declared) || isAmount && !m.bySpelling && object.SameQuantity(value, declared)
}

func holdsAmounts(field string) bool {
	return field == "limits" || field == "requests" || field == "hard"
}

// opposesWhole is Opposes for a value that is written in one piece, and so loses whatever is added to it.
func (m *Manifest) opposesWhole(p object.Path) bool {
	declared, _ := m.finder.Get(p, m.content)
	desired, _ := m.finder.Get(p, m.desired)
	fields, _ := declared.(object.Object)
	kept, _ := desired.(object.Object)
	return m.Opposes(change.Op{Path: p}) || len(fields) > 0 && len(kept) > len(fields)
}

// Sets reports whether the manifest has the field of op at all.
func (m *Manifest) Sets(op change.Op) bool {
	_, has := m.finder.Get(secret.StoredPath(object.RefOf(m.desired), op.Path), m.content)
	return has
}

// asKnown turns the renaming of an item into its removal, since others know it only by its old key.
func asKnown(op change.Op) change.Op {
	if old, renamed := op.RenamedItem(); renamed {
		return change.Op{Path: old, Removed: true}
	}
	return op
}

// declaredBy returns the test of whether a tool's source opposes a change. The manifest is the tool's own, or nil.
func (e Edit) declaredBy(managers []string, manifest object.Object) func(change.Op) certainty {
	isTool := func(m owners.Manager) bool { return slices.Contains(managers, m.Name) }
	entries := slices.DeleteFunc(e.index.Touching(nil), func(m owners.Manager) bool { return !isTool(m) })
	applies := slices.ContainsFunc(entries, func(m owners.Manager) bool { return m.Applies })
	known, finder := NewManifest(manifest, e.Desired), &object.Finder{}
	known.bySpelling = e.bySpelling
	var written object.Object // the object without its defaults
	return func(op change.Op) certainty {
		op = asKnown(op)
		// A list without keys is replaced whole by any apply, and an atomic map by a server-side one.
		unit := e.index.Unit(op.Path)
		isPart := len(unit) < len(op.Path) && (applies || op.Path[len(unit)].Item)
		switch {
		case !e.allDeclared && manifest == nil && e.isPushed(op):
			return e.declaredOnceEdited(managers, op.Path)
		case e.allDeclared, applies && e.Applies && slices.Contains(managers, e.Manager) && !op.Removed && !known.Sets(op):
			return yes // what is applied under its name, it prunes
		case manifest != nil && (known.Opposes(op) || isPart && known.opposesWhole(unit)):
			return yes
		case manifest != nil:
			return no
		}
		if conflicting, silent := e.index.Appliers(op.Path); slices.ContainsFunc(slices.Concat(conflicting, silent), isTool) {
			return yes
		}
		if written == nil {
			written = secret.Encode(tidy.Show(object.WithoutLastApplied(e.Live), tidy.Clean, nil))
		}
		path := op.Path.WholeList()
		if isPart {
			path = unit
		}
		_, isWritten := finder.Get(path, written)
		writers := e.index.Touching(op.Path)
		switch {
		case !isWritten, op.Path.Under(object.RestartedAtPath):
			return no
		case slices.ContainsFunc(writers, isTool):
			return yes
		case len(entries) == 0, slices.ContainsFunc(writers, mayHaveTakenOver) && e.isInItemOf(isTool, op.Path):
			return maybe
		}
		return no
	}
}

func (e Edit) isPushed(op change.Op) bool {
	return slices.ContainsFunc(e.Pushed, func(p object.Path) bool { return op.Path.Under(p) })
}

// declaredOnceEdited judges a field that has been pushed. If the tool still owns it, it has the value of the tool's source.
func (e Edit) declaredOnceEdited(managers []string, path object.Path) certainty {
	value, _ := path.Get(e.Live)
	owned := slices.ContainsFunc(e.index.Owning(path), func(m owners.Manager) bool { return slices.Contains(managers, m.Name) })
	if owned && value != nil && !object.IsCollection(value) && !slices.Contains(managers, e.Manager) && !e.writtenSincePause(managers) {
		return no
	}
	return yes
}

// writtenSincePause reports whether a tool, or a user under its name, has written the object since it was paused.
func (e Edit) writtenSincePause(managers []string) bool {
	return !e.pausedAt.IsZero() && slices.ContainsFunc(object.Maps(e.Live, "metadata", "managedFields"), func(entry object.Object) bool {
		at, _ := time.Parse(time.RFC3339, object.String(entry, "time"))
		return slices.Contains(managers, object.String(entry, "manager")) && !at.Before(e.pausedAt)
	})
}

// mayHaveTakenOver reports whether a manager may be an earlier hotfix. An autoscaler's is none.
func mayHaveTakenOver(m owners.Manager) bool {
	return m.Name != "kube-controller-manager" && m.Name != kedaManager
}

// isInItemOf is false for a field of a list item that the tool has no part in, and so did not make.
func (e Edit) isInItemOf(isTool func(owners.Manager) bool, path object.Path) bool {
	for end := len(path); end > 0; end-- {
		if len(path[end-1].Keys) > 0 {
			return slices.ContainsFunc(e.index.Touching(path[:end]), isTool)
		}
	}
	return true
}

// declaredByLastApplied is declaredBy for a tool that applies client-side.
func (e Edit) declaredByLastApplied(managers []string) func(change.Op) certainty {
	before, _ := tidy.LastApplied(e.Live)
	after, _ := tidy.LastApplied(e.Desired)
	writers := e.index.Owning(object.LastAppliedPath)
	isOwn := len(writers) == 0 || slices.ContainsFunc(writers, func(m owners.Manager) bool { return slices.Contains(managers, m.Name) })
	earlier, recorded, declared := NewManifest(before, e.Desired), NewManifest(after, e.Desired), e.declaredBy(managers, before)
	byWriters := e.declaredBy(managers, nil)
	return func(op change.Op) certainty {
		// What last-applied has and the source lacks, the next apply removes.
		switch {
		case e.isPushed(op) && (!isOwn || e.writtenSincePause(managers)):
			return byWriters(op) // a sync that respects a pause copies the hotfix into last-applied
		case before != nil && recorded.Sets(op) && !earlier.Sets(op):
			return yes
		case before == nil, isOwn:
			return declared(op)
		case recorded.Sets(op), declared(op) == yes:
			return max(maybe, byWriters(op))
		}
		return byWriters(op)
	}
}
