package owners

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/secret"
)

// claim is one member of a manager's set, found in an object. Items with twin
// keys share a member, and have a claim each.
type claim struct {
	member fieldpath.Path
	path   object.Path
	// leaf is true if the same set has nothing below.
	leaf    bool
	value   any
	present bool
}

// claims finds every member of set in o, parents before their children.
func claims(o object.Object, set *fieldpath.Set) []claim {
	return appendClaims(nil, claim{value: o}, set)
}

func appendClaims(out []claim, parent claim, set *fieldpath.Set) []claim {
	elements := slices.Collect(set.Children.All())
	for pe := range set.Members.All() {
		if _, ok := set.Children.Get(pe); !ok {
			elements = append(elements, pe)
		}
	}
	slices.SortFunc(elements, fieldpath.PathElement.Compare)
	list, _ := parent.value.([]any)
	items := newFinder(list, elements)

	for _, pe := range elements {
		below, _ := set.Children.Get(pe)
		c := claim{member: append(slices.Clip(parent.member), pe), leaf: below == nil || below.Empty()}
		visit := func() {
			if set.Members.Has(pe) {
				out = append(out, c)
			}
			if !c.leaf {
				out = appendClaims(out, c, below)
			}
		}
		if pe.FieldName != nil {
			m, _ := parent.value.(object.Object)
			c.path = parent.path.Field(*pe.FieldName)
			c.value, c.present = m[*pe.FieldName]
			visit()
			continue
		}
		keys := keysOf(pe)
		found := items.find(pe, keys)
		for _, i := range found {
			c.path, c.value, c.present = parent.path.Item(i, keys...), list[i], true
			visit()
		}
		if len(found) == 0 {
			c.path = parent.path.Item(-1, keys...)
			visit()
		}
	}
	return out
}

func keysOf(pe fieldpath.PathElement) []object.Key {
	if pe.Key == nil {
		return nil
	}
	keys := make([]object.Key, len(*pe.Key))
	for i, f := range *pe.Key {
		keys[i] = object.Key{Name: f.Name, Value: scalar(f.Value.Unstructured())}
	}
	return keys
}

// scalar spells a key's value. A set holds its integers as floats.
func scalar(v any) string {
	if f, ok := v.(float64); ok {
		return strconv.FormatFloat(f, 'f', -1, 64)
	}
	return fmt.Sprint(v)
}

// finder locates the items of one list, in constant time for most.
type finder struct {
	list []any
	// names are the list's key fields; there are none in a set of scalars.
	names  []string
	byID   map[string][]int
	byKeys *object.Finder
}

func newFinder(list []any, elements []fieldpath.PathElement) finder {
	f := finder{list: list}
	if len(list) == 0 {
		return f
	}
	f.byKeys = &object.Finder{}
	for _, pe := range elements {
		for _, k := range keysOf(pe) {
			if !slices.Contains(f.names, k.Name) {
				f.names = append(f.names, k.Name)
			}
		}
	}
	f.byID = make(map[string][]int, len(list))
	for i, item := range list {
		id := f.id(item)
		f.byID[id] = append(f.byID[id], i)
	}
	return f
}

// id spells an item's identity. A missing key reads as an empty one, which is
// how the server records an item without a name.
func (f finder) id(item any) string {
	m, ok := item.(object.Object)
	if !ok {
		return scalar(item)
	}
	var b strings.Builder
	for _, name := range f.names {
		if v := m[name]; v != nil {
			b.WriteString(scalar(v))
		}
		b.WriteByte(0)
	}
	return b.String()
}

func (f finder) find(pe fieldpath.PathElement, keys []object.Key) []int {
	switch {
	case pe.Value != nil:
		return f.byID[f.id((*pe.Value).Unstructured())]
	case pe.Index != nil && *pe.Index >= 0 && *pe.Index < len(f.list):
		return []int{*pe.Index}
	case pe.Key == nil:
		return nil
	}
	wanted := object.Object{}
	for _, k := range keys {
		wanted[k.Name] = k.Value
	}
	if found := f.byID[f.id(wanted)]; len(found) > 0 || len(keys) == 0 {
		return found
	}
	// The item may have left a key to its default.
	if i := f.byKeys.Find(object.Step{Item: true, Index: -1, Keys: keys}, f.list); i >= 0 {
		return []int{i}
	}
	return nil
}

// isKey reports whether p is one of the fields that identify a list item.
func isKey(p object.Path) bool {
	n := len(p)
	return n > 1 && !p[n-1].Item &&
		slices.ContainsFunc(p[n-2].Keys, func(k object.Key) bool { return k.Name == p[n-1].Field })
}

func isStringData(o object.Object, p object.Path) bool {
	return len(p) > 0 && p[0].Field == "stringData" && secret.Is(o)
}

// stored returns where o keeps the value that p spells: a Secret's stringData
// is stored under data, though an apply is recorded as it was sent.
func stored(o object.Object, p object.Path) object.Path {
	if isStringData(o, p) {
		return append(object.Fields("data"), p[1:]...)
	}
	return p
}
