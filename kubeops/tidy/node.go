package tidy

import (
	"maps"

	"github.com/kamend/kamend/kubeops/object"
)

// origin is where a value came from.
type origin uint8

const (
	// written values are a person's, as far as anyone can tell.
	written origin = iota
	// handy values are defaults that people come to edit.
	handy
	// nodePort is allocated, and yet people come to edit it.
	nodePort
	// defaulted values come back by themselves when left out.
	defaulted
	// chosen values were picked by admission from the cluster's settings of the
	// day, so an object made again must spell them to stay the same.
	chosen
	// allocated values are the cluster's, unless a person is on record as
	// having set them.
	allocated
	// generated values are made anew for each object.
	generated
	// derived values are generated, and a create that spells them may be refused.
	derived
	// bookkeeping is what controllers note in annotations.
	bookkeeping
	// state is status and server metadata, which nobody can declare.
	state
)

// shell says what a map or list means once nothing in it is shown.
type shell uint8

const (
	// solid means something even when empty, like emptyDir.
	solid shell = iota
	// hollow is the same empty as absent.
	hollow
	// void is hollow, and tools declare it empty on their own.
	void
)

// node is a value with what the rules found out about it. Children are made
// when first visited, so what no rule looks at costs nothing. A nil *node is an
// absent value, and every method that rules use takes one.
type node struct {
	value  any
	claims []claim
	origin origin
	shell  shell
	// unowned is set when managers own the value's neighbours but not it,
	// which is how admission's additions look.
	unowned bool
	// urgent values are shown whatever their origin.
	urgent bool
	// dropped values are left out whatever their origin.
	dropped bool

	fields map[string]*node
	items  []*node
}

// at returns the node under a chain of map keys.
func (n *node) at(keys ...string) *node {
	for _, key := range keys {
		v, ok := n.content()[key]
		if !ok {
			return nil
		}
		child := n.fields[key]
		if child == nil {
			child = &node{value: v}
			child.claims, child.unowned = fieldClaims(n.claims, key)
			if n.fields == nil {
				n.fields = map[string]*node{}
			}
			n.fields[key] = child
		}
		n = child
	}
	return n
}

// each returns the items of the list under keys. They must not be changed.
func (n *node) each(keys ...string) []*node {
	if n = n.at(keys...); n == nil {
		return nil
	}
	if list, _ := n.value.([]any); len(n.items) != len(list) {
		n.items = make([]*node, len(list))
		for i, claims := range itemClaims(n.claims, list) {
			n.items[i] = &node{value: list[i], claims: claims}
		}
	}
	return n.items
}

// get returns the value under keys, or nil.
func (n *node) get(keys ...string) any {
	if n == nil {
		return nil
	}
	if len(keys) == 0 {
		return n.value
	}
	return object.At(n.content(), keys...)
}

func (n *node) content() object.Object {
	if n == nil {
		return nil
	}
	m, _ := n.value.(object.Object)
	return m
}

func (n *node) text(keys ...string) string {
	s, _ := n.get(keys...).(string)
	return s
}

// is reports whether the value is present and equal to v, which may be an int.
func (n *node) is(v any) bool {
	if i, ok := v.(int); ok {
		v = int64(i)
	}
	return n != nil && object.Equal(v, n.value)
}

func (n *node) mark(o origin) {
	if n != nil {
		n.origin = o
	}
}

// markIf marks the value if it equals v.
func (n *node) markIf(v any, o origin) {
	if n.is(v) {
		n.origin = o
	} else if field, ok := n.get().(*leftOut); ok && (o == defaulted || o == handy) {
		field.usual = v
	}
}

// markChosen marks a value that admission fills in, if no manager wrote it.
func (n *node) markChosen() {
	if n != nil && n.unowned {
		n.origin = chosen
	}
}

func (n *node) markShell() {
	if n != nil {
		n.shell = hollow
	}
}

func (n *node) markVoid() {
	if n != nil {
		n.shell = void
	}
}

// shellAt returns the node under keys, having marked each on the way a shell.
func (n *node) shellAt(keys ...string) *node {
	for _, key := range keys {
		n = n.at(key)
		n.markShell()
	}
	return n
}

func (n *node) drop() {
	if n != nil {
		n.dropped = true
	}
}

// values are fields with their defaults.
type values map[string]any

// defaults marks each field that has its default.
func (n *node) defaults(table values) {
	for key, v := range table {
		n.at(key).markIf(v, defaulted)
	}
}

// A filter says whether to leave a value out. empty is true of a map or list
// in which nothing is left.
type filter func(n *node, empty bool) bool

// without returns the object at the root n less what hide selects.
func (n *node) without(hide filter) object.Object {
	v, _ := n.project(hide)
	o, _ := v.(object.Object)
	return o
}

func (n *node) project(hide filter) (v any, shown bool) {
	empty := false
	switch content := n.value.(type) {
	case object.Object:
		if len(n.fields) > 0 {
			content = maps.Clone(content)
		}
		for key, child := range n.fields {
			if content[key], shown = child.project(hide); !shown {
				delete(content, key)
			}
		}
		v, empty = content, len(content) == 0
	case []any:
		if len(n.items) > 0 {
			content = make([]any, 0, len(content))
		}
		for _, child := range n.items {
			if item, shown := child.project(hide); shown {
				content = append(content, item)
			}
		}
		v, empty = content, len(content) == 0
	default:
		v = content
	}
	return v, !n.dropped && !hide(n, empty)
}
