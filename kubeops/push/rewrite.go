package push

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/kubeops/tidy"
)

var (
	managedFieldsPath = object.Fields("metadata", "managedFields")
	lastAppliedPath   = object.Fields("metadata", "annotations", object.LastApplied)
)

func newIntent(c *cluster.Client, t cluster.Target, action Action) *Intent {
	return &Intent{Ref: t.Ref(), client: c, target: t, view: tidy.Clean, action: action}
}

// Release is the intent that a manager gives up a field, or all of them if
// field is nil, to another manager or to nobody.
func Release(c *cluster.Client, t cluster.Target, from string, field object.Path, to string) *Intent {
	in := newIntent(c, t, Releasing)
	in.rewrite = func(live object.Object, _ *schema.Schema) (object.Object, []finding.Finding, error) {
		entries, released, err := owners.Release(live, from, field, to)
		said := note(finding.Managed, finding.Owners, field, fmt.Sprintf("%s gives up %s to %s. No value changes.",
			from, text.Count(len(released), "field"), cmp.Or(to, "nobody")))
		return object.Put(live, managedFieldsPath, entries), []finding.Finding{said}, err
	}
	return in
}

// Repair is the intent to take server state out of last-applied.
func Repair(c *cluster.Client, t cluster.Target) *Intent {
	in := newIntent(c, t, Repairing)
	in.rewrite = func(live object.Object, s *schema.Schema) (object.Object, []finding.Finding, error) {
		if !tidy.Poisoned(live) {
			return live, nil, nil
		}
		said := note(finding.LastApplied, finding.Rule, lastAppliedPath, "Server state leaves last-applied, and your fields stay in it. No value changes.")
		return withLastApplied(live, tidy.Healed(live, s)), []finding.Finding{said}, nil
	}
	return in
}

// Undo is the intent to reverse a push that took an object from before to
// after, and to hand what it changed back to the managers of before. Before is
// nil for a push that created the object, and after for one that deleted it.
func Undo(c *cluster.Client, t cluster.Target, action Action, before, after object.Object) *Intent {
	in := newIntent(c, t, "")
	switch {
	case before == nil:
		in.action, in.base = Deleting, after
	case after == nil:
		in.mine = tidy.Restorable(before)
	case action == Releasing, action == Updating && t.Subresource == "" && object.Equal(reversible(before, t), reversible(after, t)):
		in.action, in.base = Releasing, after
		in.rewrite = func(live object.Object, _ *schema.Schema) (object.Object, []finding.Finding, error) {
			entries, _ := owners.HandBack(live, before, reassigned(before, after))
			return object.Put(live, managedFieldsPath, entries), nil, nil
		}
	default:
		in.base, in.earlier = reversible(after, t), before
		in.mine = object.With(reversible(before, t), uid(after), "metadata", "uid")
		if action == Recreating {
			// What the server allocated to the old object was never part of the change.
			base, mine := tidy.Fresh(after, nil, false), tidy.Fresh(before, nil, false)
			mine = withValues(mine, before, change.Diff(base, mine, nil), nil)
			in.base, in.mine = object.With(base, uid(after), "metadata", "uid"), object.With(mine, uid(after), "metadata", "uid")
		}
	}
	return in
}

// Noting returns the intent with a note on the push that it undoes.
func (in *Intent) Noting(message string) *Intent {
	out := *in
	out.findings = append(slices.Clip(in.findings), note(finding.Undo, finding.Rule, nil, message))
	return &out
}

// Impossible is an intent that is always refused, so that the reason is
// reported as any other refusal is.
func Impossible(c *cluster.Client, t cluster.Target, why string) *Intent {
	in := newIntent(c, t, Updating)
	in.rewrite = func(live object.Object, _ *schema.Schema) (object.Object, []finding.Finding, error) {
		return live, []finding.Finding{failure(finding.Invalid, finding.Rule, nil, sentence(why))}, nil
	}
	return in
}

// reversible returns the part of o that a push can set.
func reversible(o object.Object, t cluster.Target) object.Object {
	out := Show(o, tidy.Defaults, t.Subresource, nil)
	kept := []object.Path{lastAppliedPath, object.Fields("metadata", "uid")}
	if !t.Type.Has("status") && t.Subresource == "" {
		kept = append(kept, object.Fields("status"))
	}
	for _, p := range kept {
		if v, ok := p.Get(o); ok {
			out = object.Put(out, p, v)
		}
	}
	return out
}

// ownership returns the fields of each manager, by the manager's title.
func ownership(o object.Object) map[string]map[string]object.Path {
	all := map[string]map[string]object.Path{}
	for _, m := range owners.Of(o) {
		title := managerTitle(m.Name, m.Applies)
		if all[title] == nil {
			all[title] = map[string]object.Path{}
		}
		for _, p := range m.Fields {
			all[title][p.String()] = p
		}
	}
	return all
}

func managerTitle(name string, applies bool) string {
	if applies {
		return name + " (applies)"
	}
	return name + " (updates)"
}

// appliesOtherFields reports whether a manager applies other fields in b than in a.
func appliesOtherFields(a, b object.Object, manager string) bool {
	title := managerTitle(manager, true)
	return !maps.EqualFunc(ownership(a)[title], ownership(b)[title], func(_, _ object.Path) bool { return true })
}

// onlyIn calls yield for each field that a manager owns in a and not in b.
func onlyIn(a, b object.Object, yield func(manager string, field object.Path)) {
	other := ownership(b)
	for manager, fields := range ownership(a) {
		for name, p := range fields {
			if other[manager][name] == nil {
				yield(manager, p)
			}
		}
	}
}

// reassigned lists the fields whose managers differ between two objects.
func reassigned(a, b object.Object) (paths []object.Path) {
	add := func(_ string, p object.Path) { paths = append(paths, p) }
	onlyIn(a, b, add)
	onlyIn(b, a, add)
	return paths
}
