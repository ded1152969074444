package owners

import (
	"maps"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/object"
)

// AppliedBy returns what one manager applies, or nil if it does not. Applied
// again under that name, with the object's identity added, it changes neither
// values nor ownership. To that end it departs from o as the manager did: a
// list key that was left to its default is left out, and an owned field that
// the server does not store (such as a false) is null. A Secret's values are
// all under data, since stringData would override a change made there.
func AppliedBy(o object.Object, name, subresource string) object.Object {
	x := NewIndex(o)
	p := projection{nulls: builtIn(o)}
	for id, m := range x.managers {
		if m.Applies && m.Name == name && m.Subresource == subresource {
			p.ids = append(p.ids, id)
		}
	}
	if len(p.ids) == 0 {
		return nil
	}
	return p.fields(x.root)
}

// projection picks a manager's values out of an Index.
type projection struct {
	ids []int
	// nulls is set where an owned field may be absent.
	nulls bool
}

func (p projection) among(ids []int) bool {
	return slices.ContainsFunc(p.ids, func(id int) bool { return slices.Contains(ids, id) })
}

func (p projection) value(n *node) any {
	if n.whole {
		return n.value
	}
	switch n.value.(type) {
	case object.Object:
		return p.fields(n)
	case []any:
		list := []any{}
		for _, i := range slices.Sorted(maps.Keys(n.items)) {
			if item := n.items[i]; p.among(item.within) {
				list = append(list, p.value(item))
			}
		}
		return list
	}
	return n.value
}

// freeForm are the maps of built-in kinds in which a null makes an empty entry.
var freeForm = strings.Fields("labels annotations data binaryData limits requests hard capacity overhead options volumeAttributes")

func (p projection) fields(n *node) object.Object {
	out := object.Object{}
	for name, c := range n.fields {
		switch {
		case !p.among(c.within):
		case c.present:
			v := p.value(c)
			if list, ok := v.([]any); ok && len(list) == 0 && !c.whole {
				v = nil // only a null makes a manager the owner of a keyed list itself
			}
			out[name] = v
		case p.nulls && p.among(c.owners) && !slices.Contains(freeForm, n.step.Field):
			out[name] = nil
		}
	}
	// A manager that spelled some of an item's keys left the others to defaults.
	if slices.ContainsFunc(n.step.Keys, func(k object.Key) bool { return out[k.Name] != nil }) {
		return out
	}
	item, _ := n.value.(object.Object)
	for _, k := range n.step.Keys {
		if v, ok := item[k.Name]; ok {
			out[k.Name] = v
		}
	}
	return out
}
