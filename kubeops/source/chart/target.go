package chart

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/source"
)

// target is one difference that a value is sought for.
type target struct {
	source.Difference
	// have is the object as it renders now, and want as it is to be. Either may be nil.
	have, want object.Object
	template   string
	// gone and come are what the difference removes and adds.
	gone, come []atom
}

// atom is a scalar, or one line of a text.
type atom struct {
	path  object.Path
	text  string
	value any
}

func atomsOf(v any, at object.Path) (atoms []atom) {
	walkKeyed(v, at, nameKey, func(p object.Path, v any) {
		s := spell(v)
		switch {
		case strings.Contains(s, "\n"):
			for line := range strings.SplitSeq(s, "\n") {
				atoms = append(atoms, atom{p, line, line})
			}
		case v != nil && !object.IsCollection(v):
			atoms = append(atoms, atom{p, s, v})
		}
	})
	return atoms
}

// nameKey returns the name of a list item as its key, if it has one.
func nameKey(item any) []object.Key {
	if name := nameOf(item); name != "" && !markerText.MatchString(name) {
		return []object.Key{{Name: "name", Value: name}}
	}
	return nil
}

func nameOf(item any) string {
	fields, _ := item.(object.Object)
	return object.String(fields, "name")
}

// changedAtoms returns those that only one side of a difference has, wherever in a list they are.
func changedAtoms(d source.Difference) (gone, come []atom) {
	only := func(these, others []atom) (left []atom) {
		id := func(a atom) string {
			fields := slices.DeleteFunc(slices.Clone(a.path), func(s object.Step) bool { return s.Item && len(s.Keys) == 0 })
			return fmt.Sprintf("%s %T %s", fields, a.value, a.text)
		}
		counts := map[string]int{}
		for _, a := range others {
			counts[id(a)]++
		}
		for _, a := range these {
			if counts[id(a)]--; counts[id(a)] < 0 {
				left = append(left, a)
			}
		}
		return left
	}
	from, to := atomsOf(d.From, d.Path), atomsOf(d.To, d.Path)
	return only(from, to), only(to, from)
}

// alongside reports whether one path may lead to or through the other. Markers
// shift the items of a list, so only their names can tell two apart.
func alongside(p, q object.Path) bool {
	name := func(s object.Step) string {
		if i := slices.IndexFunc(s.Keys, func(k object.Key) bool { return k.Name == "name" }); i >= 0 {
			return s.Keys[i].Value
		}
		return ""
	}
	for i := range min(len(p), len(q)) {
		a, b := name(p[i]), name(q[i])
		if p[i].Item != q[i].Item || p[i].Field != q[i].Field || a != b && a != "" && b != "" {
			return false
		}
	}
	return true
}

func samePlace(p, q object.Path) bool { return len(p) == len(q) && alongside(p, q) }

// loses reports whether the difference removes some text that holds s.
func (t target) loses(s string) bool {
	return s != "" && slices.ContainsFunc(t.gone, func(a atom) bool { return strings.Contains(a.text, s) })
}

// state sums up how the target stands in a version of its object. A knob that changes this has a say in it.
func (t target) state(o object.Object) string {
	if o == nil || t.Path == nil {
		return fmt.Sprint(o != nil)
	}
	p := t.Path
	if i := slices.IndexFunc(p, func(s object.Step) bool { return s.Item && len(s.Keys) == 0 }); i >= 0 {
		p = p[:i]
	}
	depth := 0
	for depth < len(p) && get(o, p[:depth+1]) != nil {
		depth++
	}
	texts := map[string]int{}
	for _, a := range atomsOf(get(o, p), nil) {
		texts[a.text]++
	}
	state := []int{depth}
	for _, a := range slices.Concat(t.gone, t.come) {
		state = append(state, texts[a.text])
	}
	return fmt.Sprint(state)
}

// words returns what the name of its value may be like: the field's own name, and what is around it.
func (t target) words() (field, surroundings string) {
	for i := len(t.Path) - 1; i >= 0 && i >= len(t.Path)-2; i-- {
		field += " " + t.Path[i:i+1].String()
	}
	surroundings = t.Path.String() + " " + t.template + " " + t.Object.Kind
	for _, a := range slices.Concat(t.gone, t.come) {
		surroundings += " " + a.path[len(t.Path):].String() + " " + a.text
	}
	return field, surroundings
}
