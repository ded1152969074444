package rules

import (
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

// pattern is a path in which a field that ends in * matches any key that
// starts so, and * alone any list item too.
type pattern object.Path

type patterns []pattern

func parsePatterns(texts []string) patterns {
	out := make(patterns, len(texts))
	for i, t := range texts {
		p, err := object.ParsePath(t)
		if err != nil {
			panic(err) // Patterns are constants.
		}
		out[i] = pattern(p)
	}
	return out
}

func stepMatches(want, step object.Step) bool {
	if prefix, ok := strings.CutSuffix(want.Field, "*"); ok {
		return strings.HasPrefix(step.Field, prefix)
	}
	return want.Item == step.Item && want.Field == step.Field && want.Index == step.Index
}

// meets reports whether pt and p agree as far as the shorter goes.
func (pt pattern) meets(p object.Path) bool {
	n := min(len(pt), len(p))
	return slices.EqualFunc(pt[:n], p[:n], stepMatches)
}

// cover reports whether p is at or below one of ps.
func (ps patterns) cover(p object.Path) bool {
	return slices.ContainsFunc(ps, func(pt pattern) bool { return len(pt) <= len(p) && pt.meets(p) })
}

// inside reports whether one of ps lies below p.
func (ps patterns) inside(p object.Path) bool {
	return slices.ContainsFunc(ps, func(pt pattern) bool { return len(pt) > len(p) && pt.meets(p) })
}

// expand returns the paths that pt stands for in either object.
func (pt pattern) expand(a, b object.Object) []object.Path {
	paths := []object.Path{nil}
	for _, want := range pt {
		var next []object.Path
		for _, p := range paths {
			if !strings.HasSuffix(want.Field, "*") {
				next = append(next, append(slices.Clip(p), want))
				continue
			}
			x, _ := p.Get(a)
			y, _ := p.Get(b)
			for i := range max(len(asList(x)), len(asList(y))) {
				next = append(next, p.Item(i))
			}
			for _, key := range object.Keys(asMap(x), asMap(y)) {
				if stepMatches(want, object.Step{Field: key}) {
					next = append(next, p.Field(key))
				}
			}
		}
		paths = next
	}
	return paths
}

// mask returns v, which sits at p, less what ps cover and the maps left empty.
func (ps patterns) mask(v any, p object.Path) any {
	if ps.cover(p) {
		return nil
	}
	if !ps.inside(p) {
		return v
	}
	switch v := v.(type) {
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			out[i] = ps.mask(item, p.Item(i))
		}
		return out
	case object.Object:
		out := object.Object{}
		for key, child := range v {
			if child = ps.mask(child, p.Field(key)); child != nil {
				out[key] = child
			}
		}
		if len(out) == 0 {
			return nil
		}
		return out
	}
	return v
}

// edited returns what the user changed to turn from into to, which sit at p:
// each path, or the parent that they share if there are many.
func (u Update) edited(p object.Path, from, to any) []object.Path {
	all := u.differences(p, from, to)
	// A default that followed an edit is not itself one.
	typed := slices.DeleteFunc(slices.Clone(all), func(q object.Path) bool {
		a, _ := u.finder.Get(q, u.Live)
		b, _ := u.finder.Get(q, u.Desired)
		return object.Equal(a, b)
	})
	if len(typed) == 0 {
		typed = all
	}
	return summarize(typed)
}

// differences returns the paths at or below p at which two unequal values differ.
func (u Update) differences(p object.Path, from, to any) (paths []object.Path) {
	if from == nil || to == nil {
		return u.within(p, from, to)
	}
	name := ""
	if len(p) > 0 {
		name = p[len(p)-1].Field
	}
	var wrapper *schema.Schema
	if s := u.Schema.At(p); s != nil {
		wrapper = &schema.Schema{Type: schema.Object, Properties: map[string]*schema.Schema{name: s}}
	}
	for _, op := range change.Diff(object.Object{name: from}, object.Object{name: to}, wrapper) {
		paths = append(paths, u.within(slices.Concat(p, op.Path[1:]), op.From, op.To)...)
	}
	if len(paths) == 0 {
		return []object.Path{p}
	}
	return paths
}

// within looks inside a map that appears or goes whole, if that is only the
// doing of a mask, or if the map was added for the sake of one key.
func (u Update) within(p object.Path, from, to any) (paths []object.Path) {
	keys := object.Keys(asMap(from), asMap(to))
	live, _ := u.finder.Get(p, u.Live)
	desired, _ := u.finder.Get(p, u.Desired)
	whole := (from == nil || to == nil) && len(keys) > 0 && len(p) > 0 && !p[len(p)-1].Item
	if !whole || desired == nil || live == nil && len(asMap(desired)) > 1 {
		return []object.Path{p}
	}
	for _, key := range keys {
		paths = append(paths, u.within(p.Field(key), asMap(from)[key], asMap(to)[key])...)
	}
	return paths
}

func summarize(all []object.Path) []object.Path {
	const most = 3
	// Several items of one list that have no keys read as one edit of it.
	var paths []object.Path
	for _, p := range all {
		if list, last := listOf(p), len(paths)-1; list != nil && last >= 0 && paths[last].Under(list) {
			paths[last] = list
		} else {
			paths = append(paths, p)
		}
	}
	if len(paths) <= most {
		return paths
	}
	parent := paths[0]
	for _, p := range paths {
		for !p.Under(parent) {
			parent = parent[:len(parent)-1]
		}
	}
	return []object.Path{parent}
}

// listOf returns the list of which p is an item without keys, or nil.
func listOf(p object.Path) object.Path {
	if n := len(p); n > 0 && p[n-1].Item && len(p[n-1].Keys) == 0 {
		return p[:n-1]
	}
	return nil
}
