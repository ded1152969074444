package rules

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

// Restriction is a limit on changing a field of an object that exists.
type Restriction struct {
	// Ignored is set if the server drops the change rather than refuse it.
	Ignored bool
	// InPart is set if only some of what the field holds is restricted.
	InPart bool
	// Condition says when it holds, or is "" for always.
	Condition string
}

// Restrictions returns what limits a change at p in any object of a kind. The
// schema is that of the whole kind, and minor is as in Update.
func Restrictions(kind object.Ref, p object.Path, s *schema.Schema, minor int) (all []Restriction) {
	if len(p) == 0 {
		return nil
	}
	if slices.Contains([]string{"apiVersion", "kind", "metadata.name", "metadata.namespace"}, p.String()) {
		return []Restriction{{}}
	}
	for _, r := range allRules {
		fields, except := parsePatterns(r.fields), parsePatterns(r.except)
		if !r.concerns(kind.Type(), "", minor) || except.cover(p) {
			continue
		}
		if fields.cover(p) && !except.inside(p) {
			all = append(all, Restriction{Ignored: r.ignored, Condition: r.condition})
		} else if fields.cover(p) || fields.inside(p) {
			all = append(all, Restriction{InPart: true})
		}
	}
	if s != nil && s.Custom {
		all = append(all, restrictionsBySchema(p, s)...)
	}
	return all
}

// restrictionsBySchema reads the transition rules of the field and of those around it.
func restrictionsBySchema(p object.Path, s *schema.Schema) (all []Restriction) {
	for i := range len(p) + 1 {
		at := s.At(p[:i])
		if at == nil {
			break
		}
		for _, r := range at.Rules {
			next := ""
			if i < len(p) {
				next = "." + escape(p[i].Field)
			}
			switch {
			case isEquality(r, "") || isEquality(r, next):
				all = append(all, Restriction{})
			case i == len(p) && len(at.Properties) > 0:
			case strings.Contains(r.Rule, "oldSelf"+next) && i >= len(p)-1:
				all = append(all, Restriction{Condition: "if it breaks the rule: " + cmp.Or(r.Message, r.Rule)})
			}
		}
	}
	if at := s.At(p); at != nil && (at.Properties != nil || at.Items != nil) && hasTransitions(at, map[*schema.Schema]bool{}) {
		all = append(all, Restriction{InPart: true})
	}
	return all
}

// hasTransitions reports whether s, or any schema in it, has a rule about old values.
func hasTransitions(s *schema.Schema, seen map[*schema.Schema]bool) bool {
	if s == nil || seen[s] {
		return false
	}
	seen[s] = true
	inside := append(slices.Collect(maps.Values(s.Properties)), s.Items, s.Values)
	return slices.ContainsFunc(s.Rules, func(r schema.Rule) bool { return strings.Contains(r.Rule, "oldSelf") }) ||
		slices.ContainsFunc(inside, func(child *schema.Schema) bool { return hasTransitions(child, seen) })
}
