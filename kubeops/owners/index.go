package owners

import (
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/object"
)

// Index answers who owns a path of one object. It is safe for concurrent use.
type Index struct {
	object   object.Object
	managers []Manager
	root     *node
	finder   object.Finder
}

// node is a value that some manager owns, or owns a part of. Managers are
// given by their position in Index.managers.
type node struct {
	step    object.Step
	value   any
	present bool
	fields  map[string]*node
	items   map[int]*node
	// owners own the value itself, and within own it or something below.
	owners, within []int
	// asText are the owners that gave a Secret's value as stringData.
	asText []int
	// whole is true if owning the value means owning all that is in it.
	whole bool
}

// NewIndex reads the managedFields of o.
func NewIndex(o object.Object) *Index {
	x := &Index{object: o, root: &node{value: o, present: true}}
	for id, e := range entriesOf(o) {
		owned := claims(o, e.set)
		x.managers = append(x.managers, e.manager(owned))
		for _, c := range owned {
			x.insert(id, c.path)
		}
	}
	return x
}

func (x *Index) insert(id int, p object.Path) {
	n := x.root
	n.within = including(n.within, id)
	for i, s := range stored(x.object, p) {
		if s.Item && s.Index < 0 {
			return
		}
		next := n.child(s)
		if next == nil {
			next = n.add(s)
			next.whole = x.mayBeAtomic(p[:i+1], next)
		}
		n.whole = false
		n = next
		n.within = including(n.within, id)
	}
	n.owners = including(n.owners, id)
	if isStringData(x.object, p) {
		n.asText = including(n.asText, id)
	}
}

// including appends id, which is never less than the last of ids.
func including(ids []int, id int) []int {
	if len(ids) > 0 && ids[len(ids)-1] == id {
		return ids
	}
	return append(ids, id)
}

func (n *node) child(s object.Step) *node {
	if s.Item {
		return n.items[s.Index]
	}
	return n.fields[s.Field]
}

func (n *node) add(s object.Step) *node {
	next := &node{step: s}
	next.value, next.present = object.Path{{Field: s.Field, Item: s.Item, Index: s.Index}}.Get(n.value)
	if n.fields == nil {
		n.fields, n.items = map[string]*node{}, map[int]*node{}
	}
	if s.Item {
		n.items[s.Index] = next
	} else {
		n.fields[s.Field] = next
	}
	return next
}

// granular are fields of built-in kinds whose parts are owned one by one, and
// that manifests often leave empty for the server or another tool to fill.
var granular = strings.Fields(`metadata labels annotations spec status template jobTemplate strategy
	updateStrategy rollingUpdate persistentVolumeClaimRetentionPolicy resources limits requests securityContext
	affinity lifecycle livenessProbe readinessProbe startupProbe emptyDir configMap secret projected downwardAPI
	sessionAffinityConfig clientIP behavior scaleUp scaleDown env ports volumes volumeMounts initContainers
	imagePullSecrets`)

// mayBeAtomic judges a value in which nobody owns a part. managedFields spell
// an atomic map and one applied as {} alike. In doubt it is atomic: applying
// too much of it changes no value, and applying too little would.
func (x *Index) mayBeAtomic(p object.Path, n *node) bool {
	name := n.step.Field
	m, isMap := n.value.(object.Object)
	switch {
	case !isMap && n.value != nil:
		return true
	case isMap && len(m) == 0:
		return strings.HasSuffix(strings.ToLower(name), "selector")
	case p[0].Field == "metadata":
		return len(p) > 2
	case len(p) == 1 && (name == "data" || name == "binaryData"):
		return object.String(x.object, "apiVersion") != "v1"
	}
	return !builtIn(x.object) || !slices.Contains(granular, name)
}

// builtIn reports whether o is of a group that no custom resource can have.
func builtIn(o object.Object) bool { return !strings.Contains(object.RefOf(o).GVK().Group, ".") }

// locate returns the node at p, or else the atomic value that holds p, or nil.
// depth is the length of that node's path.
func (x *Index) locate(p object.Path) (n *node, depth int) {
	n = x.root
	for i, s := range stored(x.object, p) {
		if n.whole {
			return n, i
		}
		if list, _ := n.value.([]any); s.Item && !isAt(s, list) {
			s.Index = x.finder.Find(s, list)
		}
		if n = n.child(s); n == nil {
			return nil, 0
		}
	}
	return n, len(p)
}

// isAt reports whether the index of s is right, which spares a search.
func isAt(s object.Step, list []any) bool {
	if s.Index < 0 || s.Index >= len(list) {
		return false
	}
	item, _ := list[s.Index].(object.Object)
	return !slices.ContainsFunc(s.Keys, func(k object.Key) bool { return scalar(item[k.Name]) != k.Value })
}

// Owning returns the managers that own p itself, or an atomic value that holds
// it. Items in p may be given by keys or by index alone.
func (x *Index) Owning(p object.Path) []Manager {
	if n, _ := x.locate(p); n != nil {
		return x.pick(n.owners)
	}
	return nil
}

// Touching is Owning, plus the managers of anything below p.
func (x *Index) Touching(p object.Path) []Manager {
	if n, _ := x.locate(p); n != nil {
		return x.pick(n.within)
	}
	return nil
}

// Appliers returns the Apply managers whose next run undoes a new value at p.
// Those in conflicting meet a conflict; those in silent gave the value as a
// Secret's stringData, on which there is none.
func (x *Index) Appliers(p object.Path) (conflicting, silent []Manager) {
	n, _ := x.locate(p)
	if n == nil {
		return nil, nil
	}
	for _, id := range n.within {
		switch m := x.managers[id]; {
		case !m.Applies:
		case n.declared(id, false):
			conflicting = append(conflicting, m)
		case n.declared(id, true):
			silent = append(silent, m)
		}
	}
	return conflicting, silent
}

// declared reports whether a manager gave a value at or below n, as opposed to
// an empty map that others may fill.
func (n *node) declared(id int, asText bool) bool {
	if n.whole {
		return slices.Contains(n.owners, id) && slices.Contains(n.asText, id) == asText
	}
	for _, c := range n.fields {
		if c.declared(id, asText) {
			return true
		}
	}
	for _, c := range n.items {
		if c.declared(id, asText) {
			return true
		}
	}
	return false
}

// Unit returns the path that is owned in one piece with p: the atomic value
// that holds it, or else p.
func (x *Index) Unit(p object.Path) object.Path {
	if n, depth := x.locate(p); n != nil {
		return slices.Clip(p[:depth])
	}
	return p
}

func (x *Index) pick(ids []int) []Manager {
	var out []Manager
	for _, id := range ids {
		out = append(out, x.managers[id])
	}
	return out
}
