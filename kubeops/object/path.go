package object

import "slices"

// Path leads from an object's root to one value.
type Path []Step

// Step is a map key, or a list item if Item is set.
type Step struct {
	Field string
	Item  bool
	// Index is the item's position, or -1 when only its keys are known.
	Index int
	// Keys identify the item wherever it moves. They are empty for an item
	// that has only its position.
	Keys []Key
}

// Key is one of the fields that identify a list item, with its value as text.
type Key struct{ Name, Value string }

// Fields returns the path through a chain of map keys.
func Fields(names ...string) Path {
	p := make(Path, len(names))
	for i, name := range names {
		p[i] = Step{Field: name}
	}
	return p
}

// Field returns p extended by a map key.
func (p Path) Field(name string) Path { return append(slices.Clip(p), Step{Field: name}) }

// Item returns p extended by a list item.
func (p Path) Item(index int, keys ...Key) Path {
	return append(slices.Clip(p), Step{Item: true, Index: index, Keys: keys})
}

// WithoutKeys returns p with its items named by their positions alone.
func (p Path) WithoutKeys() Path {
	p = slices.Clone(p)
	for i := range p {
		p[i].Keys = nil
	}
	return p
}

// WholeList cuts p at the first item that has no keys. Positions shift, so such
// a list is compared and merged only whole.
func (p Path) WholeList() Path {
	if i := slices.IndexFunc(p, func(s Step) bool { return s.Item && len(s.Keys) == 0 }); i >= 0 {
		return p[:i]
	}
	return p
}

// Find returns the position in list of the item that s names, or -1. Keys win
// over the index. A key that an item lacks may have been left to its default,
// so such an item matches when no other does.
func (s Step) Find(list []any) int {
	if len(s.Keys) == 0 {
		if s.Index < len(list) {
			return s.Index
		}
		return -1
	}
	if s.heldAtIndex(list) == len(s.Keys) {
		return s.Index
	}
	found, best := -1, 0
	for i, item := range list {
		if n := s.keysHeld(item); n > best || n > 0 && n == best && i == s.Index {
			found, best = i, n
		}
	}
	return found
}

// heldAtIndex is keysHeld of the item at the index of s, if there is one.
func (s Step) heldAtIndex(list []any) int {
	if s.Index < 0 || s.Index >= len(list) {
		return 0
	}
	return s.keysHeld(list[s.Index])
}

// keysHeld counts the keys of s that item holds, or is 0 if one differs.
func (s Step) keysHeld(item any) int {
	m, _ := item.(Object)
	n := 0
	for _, k := range s.Keys {
		v, ok := m[k.Name]
		if !ok {
			continue
		}
		if keyText(v) != k.Value {
			return 0
		}
		n++
	}
	return n
}

// Get returns the value at p. A null is present. For many paths, use a Finder.
func (p Path) Get(root any) (value any, present bool) { return (*Finder)(nil).Get(p, root) }

// Under reports whether p is ancestor or lies below it. Items are compared by
// their keys when both steps have them, and by position otherwise.
func (p Path) Under(ancestor Path) bool {
	return len(p) >= len(ancestor) && slices.EqualFunc(p[:len(ancestor)], ancestor, sameStep)
}

// Overlaps reports whether one of the two paths is or lies below the other.
func (p Path) Overlaps(q Path) bool { return p.Under(q) || q.Under(p) }

func sameStep(a, b Step) bool {
	switch {
	case !a.Item || !b.Item:
		return a.Item == b.Item && a.Field == b.Field
	case len(a.Keys) > 0 && len(b.Keys) > 0:
		return holdsAll(a.Keys, b.Keys) || holdsAll(b.Keys, a.Keys)
	}
	return a.Index == b.Index
}

func holdsAll(keys, wanted []Key) bool {
	return !slices.ContainsFunc(wanted, func(k Key) bool { return !slices.Contains(keys, k) })
}
