package change

import (
	"maps"
	"slices"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

// ApplyEdit returns live with the change from shown to edited applied. Shown is
// live less some fields and items, and what it lacks is never read as deleted.
// A hidden field that edited has is compared with its live value.
func ApplyEdit(live, shown, edited object.Object, s *schema.Schema) object.Object {
	return editApplier(align).maps(live, shown, edited, s)
}

// ApplyFile is ApplyEdit for a manifest, over the part of live that is Covered by it.
// There an item under a new key is a new item, and inherits nothing.
func ApplyFile(live, covered, file object.Object, s *schema.Schema) object.Object {
	return editApplier(correspond).maps(live, covered, file, s)
}

// editApplier applies an edit, given how to tell which shown item each edited one is.
type editApplier func(shown, edited []any, s *schema.Schema) pairing

func (ap editApplier) maps(live, shown, edited object.Object, s *schema.Schema) object.Object {
	out := make(object.Object, len(live))
	maps.Copy(out, live)
	remove := func(k string) {
		if rest, ok := hiddenIn(k, live[k], shown[k]); ok {
			out[k] = rest
		} else {
			delete(out, k)
		}
	}
	for k := range shown {
		if _, kept := edited[k]; !kept {
			remove(k)
		}
	}
	for k, e := range edited {
		was, wasShown := shown[k]
		switch {
		case wasShown && object.Equal(was, e):
		case e == nil && !keepsNull(k, s.Field(k)):
			remove(k)
		default:
			out[k] = ap.value(k, live[k], was, e, s.Field(k))
		}
	}
	return out
}

func (ap editApplier) value(name string, live, shown, edited any, s *schema.Schema) any {
	switch e := edited.(type) {
	case object.Object:
		l, sh, _ := both[object.Object](live, shown)
		return ap.maps(l, sh, e, s)
	case []any:
		l, sh, _ := both[[]any](live, shown)
		if shown == nil && (len(e) == 0 || !accumulates(name, s)) {
			sh = l // a default list that is typed over is replaced, and [] clears any
		}
		return ap.list(l, sh, e, s)
	}
	if sameScalar(live, edited, s) {
		return live
	}
	return edited
}

// accumulates reports whether a list's hidden items were put there by others,
// to stay beside the user's. Tolerations are such a list in all but the schema.
func accumulates(name string, s *schema.Schema) bool {
	merges := s != nil && (s.Keyed() || s.Set) && s.Default == nil
	return merges || name == "tolerations" || name == "finalizers"
}

func (ap editApplier) list(live, shown, edited []any, s *schema.Schema) []any {
	located := locate(shown, live)
	var hidden []int
	var hiddenItems []any
	for l, i := range located.reverse(len(live)) {
		if i < 0 {
			hidden, hiddenItems = append(hidden, l), append(hiddenItems, live[l])
		}
	}

	// source gives the live item behind each edited one.
	source, pairs := unpaired(len(edited)), ap(shown, edited, s)
	var typed []int
	var typedItems []any
	for j, i := range pairs {
		if i >= 0 {
			source[j] = located[i]
		} else {
			typed, typedItems = append(typed, j), append(typedItems, edited[j])
		}
	}
	for n, h := range retyped(hiddenItems, typedItems, s) {
		if h >= 0 {
			source[typed[n]] = hidden[h]
		}
	}

	// A hidden item stays behind the item that it followed.
	behind, last, position := map[int][]any{}, -1, source.reverse(len(live))
	for l, j := range position {
		if j >= 0 {
			last = j
		} else if _, isHidden := slices.BinarySearch(hidden, l); isHidden {
			behind[last] = append(behind[last], live[l])
		}
	}
	out := append(make([]any, 0, len(edited)+len(hidden)), behind[-1]...)
	for j, e := range edited {
		out = append(out, ap.value("", pick(live, source[j]), pick(shown, pairs[j]), e, s.Item()))
		out = append(out, behind[j]...)
	}
	return out
}

// retyped finds, for each new item, the hidden item that it spells out.
func retyped(hidden, typed []any, s *schema.Schema) pairing {
	if s.Keyed() {
		return correspond(hidden, typed, s)
	}
	p := unpaired(len(typed))
	p.pairBy(hidden, typed, func(item any) string {
		if m, _ := item.(object.Object); m["key"] != nil {
			return content([]any{m["key"], m["effect"]}) // what tells tolerations apart
		}
		return content(item)
	})
	return p
}

// hiddenIn returns what stays of a value that was removed from the buffer: the
// labels, annotations and list items that were hidden in it. Its hidden
// defaults have no meaning without it, and go.
func hiddenIn(name string, live, shown any) (any, bool) {
	if l, sh, ok := both[[]any](live, shown); ok {
		rest := editApplier(align).list(l, sh, nil, nil)
		return rest, len(rest) > 0
	}
	l, sh, _ := both[object.Object](live, shown)
	rest := object.Object{}
	for k, v := range l {
		was, wasShown := sh[k]
		if isMarks(name) && !wasShown {
			rest[k] = v
		} else if inner, ok := hiddenIn(k, v, was); ok {
			rest[k] = inner
		}
	}
	return rest, len(rest) > 0
}

// keepsNull reports whether a field can store a null. In any other, a null (as
// left by deleting a field's last child) means that the field is removed.
func keepsNull(name string, s *schema.Schema) bool {
	if s == nil {
		return !isMarks(name)
	}
	return s.Nullable
}

// Covered returns the part of live that a file speaks for, to be given to ApplyEdit
// as what was shown: whatever an earlier version of the file declared, and the
// clean view of each list that the file can only replace whole.
func Covered(live, clean, earlier, file object.Object, s *schema.Schema) object.Object {
	out := object.Object{}
	for k, v := range live {
		was, declared := earlier[k]
		if _, set := file[k]; !declared && !set {
			continue
		}
		switch l := v.(type) {
		case object.Object:
			out[k] = Covered(l, object.Map(clean, k), object.Map(earlier, k), object.Map(file, k), s.Field(k))
		case []any:
			if list := s.Field(k); list.Keyed() || list != nil && list.Set {
				out[k] = coveredItems(l, object.List(clean, k), object.List(earlier, k), object.List(file, k), list)
			} else if shown, ok := clean[k]; ok {
				out[k] = shown
			} else if accumulates(k, list) {
				out[k] = []any{}
			}
		default:
			if declared && was != nil {
				out[k] = v
			}
		}
	}
	return out
}

func coveredItems(live, clean, earlier, file []any, s *schema.Schema) []any {
	inClean, inEarlier, inFile := locate(clean, live).reverse(len(live)), correspond(earlier, live, s), correspond(file, live, s)
	out := []any{}
	for i, item := range live {
		l, isMap := item.(object.Object)
		switch {
		case inEarlier[i] < 0 && inFile[i] < 0:
		case !isMap || !s.Keyed():
			out = append(out, item)
		default:
			c, e, _ := both[object.Object](pick(clean, inClean[i]), pick(earlier, inEarlier[i]))
			f, _ := pick(file, inFile[i]).(object.Object)
			covered := Covered(l, c, e, f, s.Item())
			for k := range keyFields(f, s) {
				if v, ok := l[k]; ok {
					covered[k] = v
				}
			}
			out = append(out, covered)
		}
	}
	return out
}
