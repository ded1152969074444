package owners

import (
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
)

// HandBack returns the managedFields of current with everything at or below
// paths owned as it was in earlier, and whether that changes anything. A path
// into an atomic value stands for all of it. Of earlier, only managedFields
// are read.
func HandBack(current, earlier object.Object, paths []object.Path) (entries []any, changed bool) {
	t, before := entriesOf(current), entriesOf(earlier)
	r := newRegion(paths, current, object.With(current, object.At(earlier, "metadata", "managedFields"), "metadata", "managedFields"))
	for _, e := range t {
		owned, was := claims(current, e.set), before.find(e)
		e.remove(slices.DeleteFunc(slices.Clone(owned), func(c claim) bool { return !r.holds(c) }))
		e.removeHollow(owned, func(c claim) bool { return r.leadsTo(c) && (was == nil || !was.set.Has(c.member)) })
	}
	for _, was := range before {
		for _, c := range claims(current, was.set) {
			if r.holds(c) || c.present && r.leadsTo(c) {
				t.ensure(was).set.Insert(c.member)
			}
		}
	}
	entries = t.encode(current)
	return entries, !SameEntries(entries, entriesOf(current).encode(current))
}

// Inherit returns managedFields for created, which replaces old, that give its
// fields back to the managers of old. The changed paths, what old did not
// have, and the new status stay with those who wrote them.
func Inherit(old, created object.Object, changed []object.Path) []any {
	r := newRegion(changed, old, created)
	var (
		t      table
		finder object.Finder
	)
	for _, e := range entriesOf(old) {
		if e.subresource == "status" {
			continue
		}
		for _, c := range claims(old, e.set) {
			if !r.holds(c) && (!c.present || finder.Has(created, c.path)) {
				t.ensure(e).set.Insert(c.member)
			}
		}
	}
	x := NewIndex(created)
	for _, e := range entriesOf(created) {
		kept := slices.DeleteFunc(claims(created, e.set), func(c claim) bool {
			return finder.Has(old, stored(old, c.path)) && !r.holds(c) && e.subresource == ""
		})
		// An update under the name of an Apply manager would conflict with it.
		heir := t.find(&entry{name: e.name, applies: true, subresource: e.subresource})
		if heir == nil {
			heir = t.ensure(e)
		}
		heir.receive(kept, x)
	}
	return t.encode(created)
}

// region is a set of paths, each widened to the unit in which it is owned.
type region struct {
	object object.Object
	paths  *change.Index
}

func newRegion(paths []object.Path, objects ...object.Object) region {
	units := slices.Clone(paths)
	for _, o := range objects {
		x := NewIndex(o)
		for i, p := range units {
			units[i] = stored(o, x.Unit(p))
		}
	}
	return region{objects[0], change.IndexOf(units)}
}

func (r region) holds(c claim) bool { return r.paths.Holds(stored(r.object, c.path)) }

// leadsTo reports whether c is a map, list or item on the way into r.
func (r region) leadsTo(c claim) bool {
	for unit := range r.paths.Under(c.path) {
		if len(unit.Path) > len(c.path) {
			return true
		}
	}
	return false
}
