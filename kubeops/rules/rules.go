// Package rules says, without a server, what the API server would refuse or
// drop of an update: immutable fields of built-in kinds, a custom resource's
// transition rules, and values that do not fit the schema.
//
// A rule errs towards silence. What it cannot know is left to the dry run.
package rules

import (
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/text"
)

// Update is a change to an object that exists. A Secret comes decoded, with
// its text under stringData.
type Update struct {
	// Desired is the whole of Live, defaults and all, with the change laid on it.
	Live, Desired object.Object
	// Schema may be nil.
	Schema      *schema.Schema
	Subresource string
	// HasStatus is set if the type has a status subresource.
	HasStatus bool
	// Minor is the server's minor version, or 0 if unknown.
	Minor int
	// Expandable says whether a claim's StorageClass lets it grow; nil if unknown.
	Expandable *bool

	finder *object.Finder
}

// Check returns an error finding for each edited field that the server would
// refuse to change, or would silently leave as it is.
func Check(u Update) []finding.Finding {
	u.finder = &object.Finder{}
	e := newEdit(u)
	var (
		found    []finding.Finding
		reported change.Index
	)
	for _, r := range e.rules() {
		for _, p := range r.broken(e) {
			// One line for a field is enough, and the first rule is the most exact.
			if !reported.Holds(p) {
				reported.Add(change.Op{Path: p})
				found = append(found, r.finding(e, p))
			}
		}
	}
	return append(found, checkTransitions(u)...)
}

// rule is one restriction that the server puts on updates. Its fields are
// patterns, in which * stands for any list item or the rest of a map key.
type rule struct {
	// kinds are spelled as Ref.Type does; none means every kind.
	kinds []string
	// subresource is the one that the rule is about; "" is the main resource.
	subresource string
	// fields may not change, save for the parts of them in except.
	fields, except []string
	// ignored is set if the server drops the change rather than refuse it.
	ignored bool
	// onceSet lets a field that has no value take one.
	onceSet bool
	// since and before limit the rule to some minor versions. An unknown one counts as new.
	since, before int
	// when limits the rule to some states of the live object.
	when func(e *edit) bool
	// allow lets some changes through. Fixed passes over a rule that has it,
	// unless marked says that those are only the rule's edges.
	allow  func(e *edit, from, to any) bool
	marked bool
	// find stands in for the comparison of fields, where items match by name.
	find func(e *edit) []object.Path
	// condition says all of the above in words, for the table.
	condition string
	// message may hold {kind}, {field} and {recreate}. It defaults to cannotChange.
	message string
}

const cannotChange = "This {kind}'s {field} cannot change. {recreate}."

var allRules = slices.Concat(metadataRules, subresourceRules, podRules, workloadRules, networkRules, storageRules, otherRules)

// edit is an update with both sides as the server would compare them.
type edit struct {
	Update
	ref           object.Ref
	before, after object.Object
}

func newEdit(u Update) *edit {
	ref := object.RefOf(u.Live)
	return &edit{Update: u, ref: ref, before: canonical(u.Live, ref), after: canonical(u.Desired, ref)}
}

// rules returns those that hold for the live object as it is.
func (e *edit) rules() (rules []*rule) {
	kind := e.ref.Type()
	for i := range allRules {
		r := &allRules[i]
		if r.concerns(kind, e.Subresource, e.Minor) && (r.when == nil || r.when(e)) {
			rules = append(rules, r)
		}
	}
	return rules
}

func (r *rule) concerns(kind, subresource string, minor int) bool {
	inVersion := minor == 0 && r.before == 0 || minor != 0 && minor >= r.since && (r.before == 0 || minor < r.before)
	return inVersion && r.subresource == subresource && (r.kinds == nil || slices.Contains(r.kinds, kind))
}

// olderThan reports whether the server is known to predate a minor version.
func (e *edit) olderThan(minor int) bool { return e.Minor != 0 && e.Minor < minor }

func (e *edit) changed(keys ...string) bool {
	return !object.Equal(object.At(e.before, keys...), object.At(e.after, keys...))
}

// broken returns the edited paths that break r.
func (r *rule) broken(e *edit) (paths []object.Path) {
	if r.find != nil {
		return r.find(e)
	}
	except := parsePatterns(r.except)
	for _, pattern := range parsePatterns(r.fields) {
		for _, p := range pattern.expand(e.before, e.after) {
			from, _ := p.Get(e.before)
			to, _ := p.Get(e.after)
			if r.onceSet && from == nil {
				continue
			}
			from, to = except.mask(from, p), except.mask(to, p)
			if !object.Equal(from, to) && (r.allow == nil || !r.allow(e, from, to)) {
				paths = append(paths, e.edited(p, from, to)...)
			}
		}
	}
	return paths
}

func (r *rule) finding(e *edit, p object.Path) finding.Finding {
	f := finding.Finding{Kind: finding.Immutable, Severity: finding.Error, Source: finding.Rule, Path: p, Message: r.message}
	if r.ignored {
		f.Kind = finding.Ignored
	}
	if f.Message == "" {
		f.Message = cannotChange
	}
	words := strings.NewReplacer("{kind}", e.ref.Kind, "{field}", r.fieldNames(e, p), "{recreate}", wayOut(e.Live))
	f.Message = text.Safe(words.Replace(f.Message))
	return f
}

// fieldNames names the edited fields that a finding at p stands for.
func (r *rule) fieldNames(e *edit, p object.Path) string {
	except := parsePatterns(r.except)
	if !except.inside(p) {
		return r.fieldName(p)
	}
	from, _ := p.Get(e.before)
	to, _ := p.Get(e.after)
	if from == nil || to == nil {
		return r.fieldName(p)
	}
	var names []string
	for _, q := range e.differences(p, except.mask(from, p), except.mask(to, p)) {
		names = append(names, r.fieldName(q))
	}
	slices.Sort(names)
	return text.List(slices.Compact(names))
}

// fieldName names the outermost field on the way to p that r covers whole:
// "env" says more than "value".
func (r *rule) fieldName(p object.Path) string {
	fields, except := parsePatterns(r.fields), parsePatterns(r.except)
	name := ""
	for i, step := range p {
		if !step.Item {
			name = step.Field
		}
		if fields.cover(p[:i+1]) && !except.inside(p[:i+1]) && name != "spec" {
			break
		}
	}
	return name
}

// wayOut is the advice for a field that only a new object can have otherwise.
func wayOut(live object.Object) string {
	for _, item := range object.List(live, "metadata", "ownerReferences") {
		if owner, _ := item.(object.Object); owner["controller"] == true {
			ref := object.RefOf(object.With(owner, owner["name"], "metadata", "name"))
			return "Edit its controller, " + object.PastReplicaSet(live, ref).String()
		}
	}
	return "Recreate it"
}

func removed(_ *edit, _, to any) bool { return to == nil }

func not(f func(*edit) bool) func(*edit) bool { return func(e *edit) bool { return !f(e) } }

func asMap(v any) object.Object {
	m, _ := v.(object.Object)
	return m
}

func asList(v any) []any {
	l, _ := v.([]any)
	return l
}

func holds(list []any, v any) bool {
	return slices.ContainsFunc(list, func(item any) bool { return object.Equal(item, v) })
}

func onlyRemovals(_ *edit, from, to any) bool { return change.Subset(asList(to), asList(from)) }

func startsWith(list, prefix []any) bool {
	return len(list) >= len(prefix) && slices.EqualFunc(list[:len(prefix)], prefix, object.Equal)
}

// itemWith returns the first item of list whose field has the value, or nil.
func itemWith(list []any, field string, value any) object.Object {
	for _, item := range list {
		if m := asMap(item); object.Equal(m[field], value) {
			return m
		}
	}
	return nil
}
