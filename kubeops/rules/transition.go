package rules

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/text"
)

// checkTransitions evaluates a custom resource's rules that mention oldSelf.
func checkTransitions(u Update) []finding.Finding {
	if u.Schema == nil || !u.Schema.Custom {
		return nil
	}
	// The server validates what is left once it has dropped what it ignores.
	written := u.Desired
	switch {
	case u.Subresource == "status":
		written = object.With(u.Live, u.Desired["status"], "status")
	case u.Subresource != "":
		return nil
	case u.HasStatus:
		written = object.With(u.Desired, u.Live["status"], "status")
	}
	t := transitions{Update: u, evaluator: newEvaluator()}
	t.walk(nil, stored(u.Live, u.Schema), stored(written, u.Schema), u.Schema)
	return t.found
}

// stored returns v as the server keeps it: defaults filled in, and neither
// unknown fields nor nulls that the schema does not allow.
func stored(v any, s *schema.Schema) any {
	if s == nil {
		return v
	}
	switch v := v.(type) {
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			out[i] = stored(item, s.Items)
		}
		return out
	case object.Object:
		out := object.Object{}
		for key, value := range v {
			field := s.Field(key)
			if field == nil && s.Open || field != nil && (value != nil || field.Nullable) {
				out[key] = stored(value, field)
			}
		}
		for key, field := range s.Properties {
			if _, ok := out[key]; !ok && field != nil && field.Default != nil && key != "metadata" {
				out[key] = stored(field.Default, field)
			}
		}
		return out
	}
	return v
}

type transitions struct {
	Update
	*evaluator
	found []finding.Finding
}

// walk pairs each value with its old one as the server does: by field, by map
// key, and by the keys of a list's items. Other lists' items have no past.
func (t *transitions) walk(p object.Path, old, now any, s *schema.Schema) {
	if s == nil || now == nil {
		return
	}
	for _, r := range s.Rules {
		if strings.Contains(r.Rule, "oldSelf") && (old != nil || r.OptionalOldSelf) && t.fails(r, old, now, s) {
			t.report(r, p, old, now, s)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(asMap(now))) {
		t.walk(p.Field(key), asMap(old)[key], asMap(now)[key], s.Field(key))
	}
	if !s.Keyed() {
		return
	}
	past := map[string]any{}
	id := func(item any) string { return object.Path{}.Item(0, s.KeysOf(item)...).String() }
	for _, item := range asList(old) {
		past[id(item)] = item
	}
	for i, item := range asList(now) {
		t.walk(p.Item(i, s.KeysOf(item)...), past[id(item)], item, s.Items)
	}
}

func (t *transitions) report(r schema.Rule, p object.Path, old, now any, s *schema.Schema) {
	f := finding.Finding{Kind: finding.Immutable, Severity: finding.Error, Source: finding.Schema, Detail: "The rule is: " + r.Rule}
	reason := cmp.Or(t.message(r, old, now, s), r.Message, "The schema forbids this change to "+subject(p))
	if r.Message == "" && r.MessageExpression == "" && isEquality(r, "") {
		reason = subject(p) + " cannot change"
	}
	reason = strings.TrimSuffix(strings.TrimSpace(reason), ".")
	f.Message = reason + ". " + wayOut(t.Live) + ", or undo this."
	if r.OptionalOldSelf && t.fails(r, nil, now, s) {
		// A new object could not have this value either.
		f.Kind, f.Message = finding.Invalid, reason+"."
	}
	f.Message = text.Safe(f.Message)
	for _, f.Path = range t.blame(r, p, old, now, s) {
		t.found = append(t.found, f)
	}
}

// blame returns the edits that break a rule, of all those in its scope.
func (t *transitions) blame(r schema.Rule, p object.Path, old, now any, s *schema.Schema) []object.Path {
	if field, ok := fieldPath(r.FieldPath); ok {
		p = slices.Concat(p, field)
		old, _ = field.Get(old)
		now, _ = field.Get(now)
	} else if before, after := asMap(old), asMap(now); before != nil && len(s.Properties) > 0 {
		var paths []object.Path
		for _, key := range object.Keys(before, after) {
			if object.Equal(before[key], after[key]) {
				continue
			}
			alone := object.With(before, after[key], key)
			if after[key] == nil {
				delete(alone, key)
			}
			if t.fails(r, old, alone, s) {
				paths = append(paths, t.edited(p.Field(key), before[key], after[key])...)
			}
		}
		if paths != nil {
			return summarize(paths)
		}
	}
	if object.Equal(old, now) {
		return []object.Path{p}
	}
	return t.edited(p, old, now)
}

// fieldPath reads a rule's fieldPath, such as .tags['a.b'].
func fieldPath(spelled string) (object.Path, bool) {
	p, err := object.ParsePath(strings.NewReplacer("['", `["`, "']", `"]`, `\'`, "'").Replace(spelled))
	return p, err == nil && len(p) > 0
}
