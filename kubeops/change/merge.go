package change

import (
	"maps"
	"slices"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/secret"
)

// Value is a field's value in one version of an object, if it has one.
type Value struct {
	Content any
	Present bool
}

// Equal reports whether two versions agree.
func (v Value) Equal(w Value) bool {
	return v.Present == w.Present && object.Equal(v.Content, w.Content)
}

// Overlap is a place that two writers changed in different ways. In a text, the
// lines that are not disputed are merged already, alike in all three versions.
type Overlap struct {
	Path               object.Path
	Base, Theirs, Mine Value
}

// merge replays the change from base to mine on theirs. At each overlap it
// takes what choose returns. A list without keys is one value, since nothing
// says which of its items is which. Text merges by line.
func merge(base, mine, theirs object.Object, s *schema.Schema, choose Chooser) object.Object {
	return merger{choose, secret.Is(theirs)}.maps(nil, base, mine, theirs, s)
}

type merger struct {
	choose   Chooser
	isSecret bool
}

func (m merger) maps(p object.Path, base, mine, theirs object.Object, s *schema.Schema) object.Object {
	out := make(object.Object, len(theirs))
	maps.Copy(out, theirs)
	for _, k := range changedKeys(base, mine) {
		o := Overlap{p.Field(k), field(base, k), field(theirs, k), field(mine, k)}
		if v := m.value(o, k, s.Field(k)); v.Present {
			out[k] = v.Content
		} else {
			delete(out, k)
		}
	}
	return out
}

func field(m object.Object, k string) Value {
	v, ok := m[k]
	return Value{v, ok}
}

func (m merger) value(o Overlap, name string, s *schema.Schema) Value {
	switch {
	case o.Mine.Equal(o.Base), o.Mine.Equal(o.Theirs):
		return o.Theirs
	case o.Theirs.Equal(o.Base):
		return o.Mine
	case o.Mine.Present && o.Theirs.Present && sameScalar(o.Mine.Content, o.Theirs.Content, s):
		return o.Theirs
	}
	neitherRemoved := o.Mine.Present && o.Theirs.Present
	if base, mine, theirs, ok := sides[object.Object](o); ok && (neitherRemoved || isBag(name, s)) {
		merged := m.maps(o.Path, base, mine, theirs, s)
		return Value{merged, len(merged) > 0 || neitherRemoved}
	}
	if base, mine, theirs, ok := sides[[]any](o); ok {
		if merged, ok := m.lists(o.Path, base, mine, theirs, s); ok {
			return Value{merged, len(merged) > 0 || neitherRemoved}
		}
	}
	if narrowed, isText := narrow(o, m.isSecret); isText {
		o = narrowed
	}
	if o.Mine.Equal(o.Theirs) {
		return o.Mine
	}
	return m.choose(o)
}

// sides asserts the type of all three versions; an absent one is empty.
func sides[T any](o Overlap) (base, mine, theirs T, ok bool) {
	ok = true
	as := func(v Value) T {
		t, is := v.Content.(T)
		ok = ok && (is || !v.Present)
		return t
	}
	base, mine, theirs = as(o.Base), as(o.Mine), as(o.Theirs)
	return base, mine, theirs, ok
}

// indexed is a list whose items each have their own identity.
type indexed struct {
	order []string
	items map[string]Value
}

func index(list []any, s *schema.Schema) (x indexed, ok bool) {
	x.items = make(map[string]Value, len(list))
	for _, item := range list {
		id := keyOf(item, s)
		if s.Set {
			id = content(item)
		}
		x.order, x.items[id] = append(x.order, id), Value{item, true}
	}
	return x, len(x.items) == len(list)
}

// among returns x's order of the items that y has too.
func (x indexed) among(y indexed) []string {
	return slices.DeleteFunc(slices.Clone(x.order), func(id string) bool { return !y.items[id].Present })
}

func (x indexed) reorders(y indexed) bool { return !slices.Equal(x.among(y), y.among(x)) }

func (m merger) lists(p object.Path, baseList, mineList, theirsList []any, s *schema.Schema) ([]any, bool) {
	if s == nil || !s.Keyed() && !s.Set {
		return nil, false
	}
	base, baseOK := index(baseList, s)
	mine, mineOK := index(mineList, s)
	theirs, theirsOK := index(theirsList, s)
	if !baseOK || !mineOK || !theirsOK {
		return nil, false
	}
	lead, other := theirs, mine
	if mine.reorders(base) {
		if theirs.reorders(base) && theirs.reorders(mine) {
			return nil, false
		}
		lead, other = mine, theirs
	}
	// An item that only the other side has stays behind the one that it follows there.
	behind, last := map[string][]string{}, ""
	for _, id := range other.order {
		if lead.items[id].Present {
			last = id
		} else {
			behind[last] = append(behind[last], id)
		}
	}
	order := behind[""]
	for _, id := range lead.order {
		order = append(append(order, id), behind[id]...)
	}
	out := []any{}
	for _, id := range order {
		o := Overlap{Base: base.items[id], Theirs: theirs.items[id], Mine: mine.items[id]}
		item := o.Mine.Content
		if !o.Mine.Present {
			item = o.Theirs.Content
		}
		o.Path = p.Item(len(out), s.KeysOf(item)...)
		if v := m.value(o, "", s.Item()); v.Present {
			out = append(out, v.Content)
		}
	}
	return out, true
}
