package rules

import (
	"maps"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

// Fixed returns the outermost fields of live that cannot change in its current
// state, with list items by position. It needs s only for a custom resource.
func Fixed(live object.Object, s *schema.Schema, minor int) []object.Path {
	// Conditions read only what the server stored, which needs no canonical form.
	e := &edit{Update: Update{Live: live, Schema: s, Minor: minor}, ref: object.RefOf(live), before: live}
	var paths []object.Path
	for _, r := range e.rules() {
		if r.ignored || (r.allow != nil || r.find != nil) && !r.marked {
			continue
		}
		except := parsePatterns(r.except)
		for _, field := range parsePatterns(r.fields) {
			for _, p := range field.expand(live, nil) {
				v, _ := p.Get(live)
				paths = except.around(paths, v, p)
			}
		}
	}
	if s != nil && s.Custom {
		paths = fixedBySchema(paths, live, s, nil)
	}
	return paths
}

// around appends the outermost parts of v, which sits at p, that ps do not touch.
func (ps patterns) around(paths []object.Path, v any, p object.Path) []object.Path {
	if v == nil || ps.cover(p) {
		return paths
	}
	if !ps.inside(p) {
		return append(paths, p)
	}
	for i, item := range asList(v) {
		paths = ps.around(paths, item, p.Item(i))
	}
	for _, key := range slices.Sorted(maps.Keys(asMap(v))) {
		paths = ps.around(paths, asMap(v)[key], p.Field(key))
	}
	return paths
}

func fixedBySchema(paths []object.Path, v any, s *schema.Schema, p object.Path) []object.Path {
	if v == nil || s == nil {
		return paths
	}
	if len(p) > 0 && hasEquality(s, "") {
		return append(paths, p)
	}
	if s.Keyed() {
		for i, item := range asList(v) {
			paths = fixedBySchema(paths, item, s.Items, p.Item(i))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(asMap(v))) {
		if hasEquality(s, "."+escape(key)) {
			paths = append(paths, p.Field(key))
		} else {
			paths = fixedBySchema(paths, asMap(v)[key], s.Field(key), p.Field(key))
		}
	}
	return paths
}

func hasEquality(s *schema.Schema, suffix string) bool {
	return slices.ContainsFunc(s.Rules, func(r schema.Rule) bool { return isEquality(r, suffix) })
}

// isEquality reports whether r says just that self, or the field that suffix
// selects, equals its old value, perhaps once it has one.
func isEquality(r schema.Rule, suffix string) bool {
	now, old := "self"+suffix, "oldSelf"+suffix
	expr := strings.TrimPrefix(strings.Join(strings.Fields(r.Rule), ""), "!has("+old+")||")
	if strings.HasPrefix(expr, "(") && strings.HasSuffix(expr, ")") {
		expr = expr[1 : len(expr)-1]
	}
	expr = strings.TrimPrefix(expr, "has("+now+")&&")
	return expr == now+"=="+old || expr == old+"=="+now
}
