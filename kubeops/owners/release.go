package owners

import (
	"fmt"
	"slices"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/text"
)

// Release returns the managedFields of o once from gives up field and all
// below it (nil means everything), and the leaves that it gave up. They go to
// the manager to, or to nobody if that is "". A manager that exists keeps its
// way of writing, apply before update; a new one applies.
func Release(o object.Object, from string, field object.Path, to string) (entries []any, released []object.Path, err error) {
	if from == to {
		return nil, nil, fmt.Errorf("%s cannot release fields to itself", text.Safe(from))
	}
	if err := checkName(to); err != nil {
		return nil, nil, err
	}
	x := NewIndex(o)
	if err := x.checkRelease(from, field); err != nil {
		return nil, nil, err
	}
	t, target := entriesOf(o), stored(o, field)
	for _, e := range slices.Clone(t) {
		if e.name != from {
			continue
		}
		owned := claims(o, e.set)
		given := slices.DeleteFunc(slices.Clone(owned), func(c claim) bool { return !stored(o, c.path).Under(target) })
		if len(given) == 0 {
			continue
		}
		for _, c := range given {
			if c.leaf && isKey(c.path) && len(c.path) == len(field) {
				return nil, nil, fmt.Errorf("%s identifies its item; release %s instead", spell(field), spell(field[:len(field)-1]))
			}
			if c.leaf {
				released = append(released, c.path)
			}
		}
		e.remove(given)
		e.removeHollow(owned, func(c claim) bool { return !c.leaf })
		if to != "" {
			t.heir(to, e).receive(given, x)
		}
	}
	if len(released) == 0 {
		return nil, nil, x.notOwner(from, field)
	}
	return t.encode(o), released, nil
}

func (x *Index) checkRelease(from string, field object.Path) error {
	named := func(m Manager) bool { return m.Name == from }
	switch {
	case len(x.managers) == 0:
		return fmt.Errorf("%s has no field managers", text.Safe(object.RefOf(x.object).String()))
	case !slices.ContainsFunc(x.managers, named):
		return fmt.Errorf("%s has no manager %q; it has %s", text.Safe(object.RefOf(x.object).String()), from, listAll(x.managers))
	}
	if unit := x.Unit(field); len(unit) < len(field) && slices.ContainsFunc(x.Owning(field), named) {
		return fmt.Errorf("%s is managed only as a whole; release that instead of %s", spell(unit), spell(field))
	}
	return nil
}

func (x *Index) notOwner(from string, field object.Path) error {
	if others := x.Touching(field); len(others) > 0 {
		return fmt.Errorf("%s does not manage %s; it belongs to %s", text.Safe(from), spell(field), listAll(others))
	}
	why := "nobody does"
	if _, ok := stored(x.object, field).Get(x.object); !ok {
		why = "there is no such field"
	}
	return fmt.Errorf("%s does not manage %s: %s (the object's managers: %s)", text.Safe(from), spell(field), why, listAll(x.managers))
}

// listAll names every manager, since the user has to pick one.
func listAll(managers []Manager) string {
	all := names(managers)
	list := all[0]
	for _, name := range all[1:] {
		list += ", " + name
	}
	return list
}

func spell(p object.Path) string { return text.Safe(p.String()) }

// heir returns the entry in which name takes over fields from giver.
func (t *table) heir(name string, giver *entry) *entry {
	like := entry{name: name, applies: true, subresource: giver.subresource, apiVersion: giver.apiVersion, time: giver.time}
	if like.subresource == "scale" || like.subresource == "resize" {
		like.subresource = "" // their fields are part of the manifest
	}
	if t.find(&like) == nil {
		like.applies = !slices.ContainsFunc(*t, func(e *entry) bool { return e.name == name && e.subresource == like.subresource })
	}
	return t.ensure(&like)
}

// receive adds claims to e. An Apply entry gets what applying them would have
// recorded: each item on the way with its keys, and no map but an empty one.
func (e *entry) receive(given []claim, x *Index) {
	for _, c := range given {
		if !e.applies {
			e.set.Insert(c.member)
			continue
		}
		if c.leaf {
			e.set.Insert(c.member)
		}
		for i, s := range c.path {
			item := c.member[: i+1 : i+1]
			if !s.Item || e.set.Has(item) {
				continue
			}
			e.set.Insert(item)
			for _, k := range s.Keys {
				if len(x.Owning(c.path[:i+1].Field(k.Name))) > 0 {
					e.set.Insert(append(item, fieldpath.FieldNameElement(k.Name)))
				}
			}
		}
	}
}

func (e *entry) remove(gone []claim) {
	set := fieldpath.NewSet()
	for _, c := range gone {
		set.Insert(c.member)
	}
	e.set = e.set.Difference(set)
}

// removeHollow takes from e the maps and lists, among the candidates in owned,
// in which it no longer owns anything. An update owns those that it created.
func (e *entry) removeHollow(owned []claim, candidate func(claim) bool) {
	var byDepth [][]claim
	for _, c := range owned {
		for len(byDepth) <= len(c.member) {
			byDepth = append(byDepth, nil)
		}
		byDepth[len(c.member)] = append(byDepth[len(c.member)], c)
	}
	// Deepest first, since a removal can leave the parent hollow.
	for _, level := range slices.Backward(byDepth) {
		e.remove(slices.DeleteFunc(level, func(c claim) bool { return !candidate(c) || e.ownsBelow(c) }))
	}
}

func (e *entry) ownsBelow(c claim) bool {
	below := e.set
	for _, pe := range c.member {
		below = below.WithPrefix(pe)
	}
	return !below.Empty()
}
