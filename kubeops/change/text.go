package change

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/textdiff"
)

// texts are three versions of a multi-line string.
type texts struct {
	base, mine, theirs string
	// wrap turns a text back into a value of the place that these came from.
	wrap func(string) any
}

// textsOf finds the text in which three values differ: the values themselves, or
// the only difference within them, such as the script in args: [-c, script].
func textsOf(o Overlap, isSecret bool) (texts, bool) {
	encoded := isSecret && len(o.Path) == 2 && o.Path[0].Field == secret.Data
	return textsIn(o.Base.Content, o.Mine.Content, o.Theirs.Content, encoded)
}

func textsIn(base, mine, theirs any, encoded bool) (texts, bool) {
	switch base := base.(type) {
	case string:
		m, t, ok := both[string](mine, theirs)
		if !ok {
			return texts{}, false
		}
		return readTexts(base, m, t, encoded)
	case object.Object:
		m, t, ok := both[object.Object](mine, theirs)
		keys := changedKeys(base, m)
		if !ok || len(keys) != 1 || !slices.Equal(keys, changedKeys(base, t)) {
			return texts{}, false
		}
		inner, ok := textsIn(base[keys[0]], m[keys[0]], t[keys[0]], false)
		return inner.within(func(v any) any { return object.With(base, v, keys[0]) }), ok
	case []any:
		m, t, _ := both[[]any](mine, theirs)
		i := onlyChangedItem(base, m)
		if i < 0 || i != onlyChangedItem(base, t) {
			return texts{}, false
		}
		inner, ok := textsIn(base[i], m[i], t[i], false)
		return inner.within(func(v any) any { return slices.Concat(base[:i], []any{v}, base[i+1:]) }), ok
	}
	return texts{}, false
}

func readTexts(base, mine, theirs string, encoded bool) (texts, bool) {
	t := texts{base, mine, theirs, func(s string) any { return s }}
	if encoded {
		t.wrap = func(s string) any { return base64.StdEncoding.EncodeToString([]byte(s)) }
		for _, version := range []*string{&t.base, &t.mine, &t.theirs} {
			decoded, isText := secret.Text(*version)
			if !isText {
				return texts{}, false
			}
			*version = decoded
		}
	}
	return t, strings.Contains(strings.TrimSuffix(t.base, "\n"), "\n")
}

func (t texts) within(outer func(any) any) texts {
	return texts{t.base, t.mine, t.theirs, func(s string) any { return outer(t.wrap(s)) }}
}

// onlyChangedItem returns the one position at which two lists differ, or -1.
func onlyChangedItem(a, b []any) int {
	if len(a) != len(b) {
		return -1
	}
	for i := range a {
		if object.Equal(a[i], b[i]) {
			continue
		}
		if object.Equal(a[i+1:], b[i+1:]) {
			return i
		}
		break
	}
	return -1
}

// narrow merges the lines of an overlap that are not disputed, if it is in a text.
func narrow(o Overlap, isSecret bool) (_ Overlap, isText bool) {
	t, isText := textsOf(o, isSecret)
	if isText {
		base, mine, theirs := textdiff.Narrow(t.base, t.mine, t.theirs)
		o.Base.Content, o.Mine.Content, o.Theirs.Content = t.wrap(base), t.wrap(mine), t.wrap(theirs)
	}
	return o, isText
}

// InText reports whether the overlap is about some lines of a text. IsSecret says
// that values under data are in base64.
func (o Overlap) InText(isSecret bool) bool {
	_, isText := textsOf(o, isSecret)
	return isText
}

// against returns op's text before and after, and as o has it.
func (op Op) against(o object.Object) (texts, bool) {
	now, _ := op.Path.Get(o)
	return textsOf(Overlap{Path: op.Path, Base: Value{op.From, true}, Mine: Value{op.To, true}, Theirs: Value{now, true}}, secret.Is(o))
}

// MergesLinesWith reports whether op changes a text, and o has a third version of it.
func (op Op) MergesLinesWith(o object.Object) bool {
	t, isText := op.against(o)
	return isText && t.theirs != t.base && t.theirs != t.mine
}

// LinesStandIn reports whether op changes a text, and o has the lines as op left them.
func (op Op) LinesStandIn(o object.Object) bool {
	t, isText := op.against(o)
	return isText && textdiff.Holds(t.base, t.mine, t.theirs)
}

// sameLines reports whether op is what comes of laying other on op's own old text.
func (op Op) sameLines(other Op) bool {
	t, isText := textsIn(other.From, other.To, op.From, false)
	if !isText {
		return false
	}
	merged, ok := textdiff.Merge(t.base, t.mine, t.theirs)
	return ok && object.Equal(t.wrap(merged), op.To)
}
