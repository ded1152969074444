package explain

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/text"
)

// Asked is a question with what it takes to answer it.
type Asked struct {
	manifest.Question
	// Root is the document's kind.
	Root Field
	// Unanswerable says why Root is not known, or is "".
	Unanswerable string
	// Earlier holds what the document was before, the latest first.
	Earlier []object.Object
}

// Answered is a text with its questions answered.
type Answered struct {
	Text []byte
	// Line is where the first answer starts in Text.
	Line int
	// Answers are the comments alone, which hold none of the object's values.
	Answers []string
}

// Answer replaces each question in a normalized text by comments. Removing "# "
// from them leaves valid YAML. Left as they are, they change nothing: a value that
// was typed over comes back, and a field that was typed only to ask is commented out.
func Answer(text []byte, questions []Asked) Answered {
	var answered Answered
	r := newRewrite(text)
	for _, q := range questions {
		q.widen(r)
		c := q.answer()
		if c.kept != nil && q.Comment != "" {
			c.kept[0] += "  " + q.Comment
		} else if q.Comment != "" {
			c.above = slices.Insert(c.above, 0, q.Comment)
		}
		r.replace(q.place(), c)
		if c.kept == nil && !q.HasValue {
			q.closeUp(r)
		}
		said := slices.DeleteFunc(slices.Concat(c.above, c.below), func(line string) bool { return line == q.Comment })
		answered.Answers = append(answered.Answers, strings.Join(said, "\n"))
	}
	answered.Text, answered.Line = r.print()
	return answered
}

func (q *Asked) place() manifest.Place { return q.Places[len(q.Places)-1] }

func pathOf(places []manifest.Place) (p object.Path) {
	for _, place := range places {
		if !place.Lone {
			p = append(p, place.Step)
		}
	}
	return p
}

// widen turns a ? that is all that a field or item holds into a question about that.
func (q *Asked) widen(r *rewrite) {
	around := len(q.Places) - 2
	if last := q.place(); !last.Lone || last.Siblings > 1 || q.HasValue || around < 0 {
		return
	}
	if item := q.Places[around]; item.Step.Item && item.Siblings == 1 && !q.Places[around-1].Step.Item {
		around--
	}
	for _, inner := range q.Places[around+1:] {
		r.dropped[inner.Line] = inner.Line != q.Places[around].Line
	}
	q.Places = q.Places[:around+1]
	q.Comment = cmp.Or(q.Comment, r.commentAt(q.place()))
}

// answer returns what goes in the question's place.
func (q *Asked) answer() cut {
	place, path := q.place(), pathOf(q.Places)
	above, below := newSkeleton(place.Column), newSkeleton(place.Column)
	f, err := q.Root.Find(path)
	if err != nil {
		above.say(0, cmp.Or(q.Unanswerable, err.Error()))
	}
	if meant := q.meant(path); err != nil && meant != nil {
		path, q.IsRepeat = meant, object.Has(q.Typed, meant)
		f, err = q.Root.Find(meant)
	}
	value, kept := q.keep(path)
	switch {
	case err != nil:
	case place.Lone:
		present, _ := path.Get(q.Typed)
		above.say(0, "What else may go in "+f.name()+":")
		above.insides(f, 0, 1, asMap(present))
	case place.Step.Item:
		list, _ := q.Root.Find(path[:len(path)-1])
		above.introduce(list)
		below.fit(func(levels int) { below.insides(list, 0, levels, nil) })
	case q.IsRepeat:
		above.introduce(f)
		above.say(0, "It is already set. To see what it may hold, ask on that line.")
	case kept != nil:
		above.introduce(f)
		below.additions(f, value, q.indentBelow(f))
	default:
		above.introduce(f)
		below.fit(func(levels int) { below.field(f, "", levels, false) })
	}
	return cut{above: above.lines, kept: kept, below: below.lines}
}

// meant returns the path of the field that a misspelled question is near to, or nil.
func (q *Asked) meant(path object.Path) object.Path {
	if place := q.place(); place.Lone || place.Step.Item || q.HasValue {
		return nil
	}
	parent, err := q.Root.Find(path[:len(path)-1])
	if err != nil || !parent.Schema.Is(schema.Object) {
		return nil
	}
	name, slips := text.Closest(path[len(path)-1].Field, slices.Sorted(maps.Keys(parent.Schema.Properties)))
	if name != "" && slips <= 1 {
		return path[:len(path)-1].Field(name)
	}
	return nil
}

// keep returns the value that stays in the question's place, and its lines.
func (q *Asked) keep(path object.Path) (value any, lines []string) {
	if q.place().Lone || q.IsRepeat && !q.HasValue {
		return nil, nil
	}
	last := path[len(path)-1]
	if q.HasValue {
		value, _ = path.Get(q.Typed)
		return value, []string{manifest.Inline(last.Field) + ":"}
	}
	value, had := q.earlier(path)
	switch {
	case !had:
		return nil, nil
	case last.Item:
		return value, printed(object.Object{"list": []any{value}})[1:]
	}
	return value, printed(object.Object{last.Field: value})
}

func printed(o object.Object) []string {
	return strings.Split(strings.TrimSuffix(string(manifest.Print(o)), "\n"), "\n")
}

// indentBelow says how far the fields or items of f are from the question's column.
func (q *Asked) indentBelow(f Field) int {
	switch {
	case q.HasValue:
		return max(q.ValueColumn-q.place().Column, 0)
	case f.Schema.Is(schema.Array):
		return 0
	}
	return 2
}

// closeUp deals with a map or list that held nothing but questions, and would now
// read as null. It stays, empty, if it was there before, and is else commented out.
func (q *Asked) closeUp(r *rewrite) {
	for n := len(q.Places) - 1; n > 0; n-- {
		inner, outer := q.Places[n], q.Places[n-1]
		if r.countGone(outer) < inner.Siblings {
			return
		}
		start, empty := "-", "{}"
		if !outer.Step.Item {
			start = manifest.Inline(outer.Step.Field) + ":"
		}
		if inner.Step.Item {
			empty = "[]"
		}
		comment := ""
		if outer.Line != inner.Line && r.commentAt(outer) != "" {
			comment = "  " + r.commentAt(outer)
		}
		if was, _ := q.earlier(pathOf(q.Places[:n])); was != nil {
			r.replace(outer, cut{kept: []string{start + " " + empty + comment}, below: []string{"  # " + deleteEmpty(empty)}})
			return
		}
		r.replace(outer, cut{below: []string{start + comment}})
	}
}

func asMap(v any) object.Object {
	m, _ := v.(object.Object)
	return m
}
