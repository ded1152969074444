package push

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/impact"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/rules"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/kubeops/tidy"
)

// advice is what the schema and the rules say. The server's word overrides it.
func (t *Trial) advice() []finding.Finding {
	if t.ruled == nil {
		t.ruled = new(t.consultRules())
	}
	return *t.ruled
}

func (t *Trial) consultRules() []finding.Finding {
	p := t.Plan
	advice := slices.Clone(p.advice)
	if t.Action != Updating || p.Live == nil || t.desired == nil {
		return advice
	}
	var expandable *bool
	if p.Ref.Type() == "PersistentVolumeClaim" { // no other kind need wait for the look-ups
		expandable = p.facts().Expandable
	}
	check := func(desired object.Object) []finding.Finding {
		return rules.Check(rules.Update{
			Live: secret.Decode(p.Live), Desired: secret.Decode(desired), Schema: p.schema, Subresource: p.Target.Subresource,
			HasStatus: p.Target.Type.Has("status"), Minor: p.minor, Expandable: expandable,
		})
	}
	ruled := check(t.desired)
	// The server puts a removed default back before it looks for changes.
	filled := p.filledIn(p.Live)
	if defaults := slices.DeleteFunc(slices.Clone(t.ops), func(op change.Op) bool { return !op.Removed || !filled(op.Path) }); len(defaults) > 0 {
		ruled = append(only(ruled, finding.Ignored), only(check(change.Revert(t.desired, defaults)), finding.Immutable)...)
	}
	for _, f := range ruled {
		// A file that leaves a field out does not ask for it to go.
		if f.Path = t.stored(f.Path); p.file == nil || f.Kind != finding.Ignored || object.Has(t.desired, f.Path) {
			advice = append(advice, f)
		}
	}
	return advice
}

func (t *Trial) ruleAt(kind finding.Kind, path object.Path) (finding.Finding, bool) {
	for _, f := range only(t.advice(), kind) {
		if f.Path.Overlaps(path) {
			return f, true
		}
	}
	return finding.Finding{}, false
}

// consequences says what follows from the push, beyond the object itself.
func (t *Trial) consequences() []finding.Finding {
	p := t.Plan
	if p.Live == nil || p.Gone || p.Intent.rewrite != nil {
		return nil
	}
	flags := p.client().Info.FlagsFor(p.Ref.Namespace)
	var findings []finding.Finding
	if t.Action == Recreating {
		findings = impact.Recreate(p.Live, t.successor(), string(t.Cascade))
	}
	ops := t.realOps()
	if _, refused := finding.FirstError(t.Findings); !refused || !finding.Has(t.Findings, finding.Immutable) {
		ch := impact.Change{
			Live: p.Live, Desired: t.verdict.actual, Ops: ops, Subresource: p.Target.Subresource,
			Manager: t.Manager, Applying: t.Strategy == ServerSide, Facts: p.facts().Facts, Flags: flags,
		}
		if parent := p.facts().parent; object.At(parent, "spec", "replicas") != nil {
			ch.Live = object.With(parent, cmp.Or(object.At(p.Live, "spec", "replicas"), any(int64(0))), "spec", "replicas")
			ch.Desired = object.With(parent, cmp.Or(object.At(t.desired, "spec", "replicas"), any(int64(0))), "spec", "replicas")
		}
		findings = append(findings, slices.DeleteFunc(impact.Of(ch), t.doesNotFollow)...)
	}
	if p.file != nil {
		findings = slices.Concat(findings, t.drops(), staleDefaults(p.Live, p.file.content, t.verdict.actual, p.schema))
	}
	if p.oldExport && len(ops) > 0 {
		findings = append(findings, warning(finding.ConcurrentChange, finding.Rule, ops[0].Path, fmt.Sprintf(
			"This export is older than the live object. Unless you meant it, pushing reverts %s.", spell(change.Paths(ops)))))
	}
	if p.file != nil && t.Checked && len(ops) == 0 && t.Strategy == ServerSide && t.owners == nil {
		findings = append(findings, note(finding.Managed, finding.Owners, nil,
			fmt.Sprintf("No value changes, but %s comes to own just the fields in this file.", t.Manager)))
	}
	if tidy.Poisoned(t.desired) {
		findings = append(findings, warning(finding.LastApplied, finding.Rule, nil, PoisonNotice(p.Ref, flags)))
	} else if tidy.Poisoned(p.Live) {
		findings = append(findings, note(finding.LastApplied, finding.Rule, nil, "This also takes server state out of last-applied."))
	}
	return findings
}

// doesNotFollow reports whether a consequence of a plain update is averted by
// the way in which this one is made.
func (t *Trial) doesNotFollow(f finding.Finding) bool {
	handsBack := t.Plan.Intent.earlier != nil && f.Kind == finding.Managed
	return handsBack || t.Action == Recreating && f.Kind == finding.Rollout
}

// PoisonNotice tells the user that an object's last-applied needs repair.
func PoisonNotice(ref object.Ref, flags string) string {
	return fmt.Sprintf("Its last-applied holds server state, so kubectl apply may fail on it. Run: %s repair %s%s", text.Program, text.Shell(ref.String()), flags)
}

// realOps is the difference in content that the push makes.
func (t *Trial) realOps() []change.Op {
	return change.Diff(withoutLastApplied(t.Plan.Live), withoutLastApplied(t.verdict.shown), t.Plan.schema)
}

// drops warns of each field that goes, or is reset, because the file does not list it.
func (t *Trial) drops() (findings []finding.Finding) {
	p := t.Plan
	filled := p.filledIn(p.Live)
	for _, op := range t.realOps() {
		at := change.Translate(op.Path, t.verdict.shown, p.file.content, p.schema)
		last := op.Path[len(op.Path)-1]
		listed := !op.Removed && len(at) == len(op.Path) && object.Has(p.file.content, at)
		if op.Added || listed || last.Item && len(last.Keys) == 0 || filled(op.Path) || t.isServers(op.Path) {
			continue
		}
		message := fmt.Sprintf("The file does not list %s, so it is removed.", t.spelled(op.Path))
		if !op.Removed {
			message = fmt.Sprintf("The file does not list %s, so it goes from %s back to %s.", op.Path, t.brief(op.Path, op.From), t.brief(op.Path, op.To))
		}
		findings = append(findings, warning(finding.Drops, finding.Owners, op.Path, message))
	}
	return findings
}

func (t *Trial) isServers(path object.Path) bool {
	return slices.ContainsFunc(t.verdict.findings, func(f finding.Finding) bool { return f.Kind == finding.Mutated && path.Under(f.Path) })
}

// otherOwners names the managers of a live field, but for the chosen one.
func (t *Trial) otherOwners(path object.Path) string {
	var names []string
	for _, m := range owners.NewIndex(t.Plan.Live).Touching(path) {
		if (m.Name != t.Manager || !m.Applies) && !slices.Contains(names, m.Name) {
			names = append(names, m.Name)
		}
	}
	return text.List(names)
}

// ImmutableMark is the comment on a field of the buffer that cannot change.
const ImmutableMark = "immutable"

// secretSlips warns of what the mask would hide: a Secret value that gains a
// line break at its end, as editors add unasked, or that YAML cuts short.
func secretSlips(live, desired object.Object, doc *manifest.Document) (findings []finding.Finding) {
	before := secret.Decode(live)
	for _, op := range change.Diff(object.Map(before, secret.StringData), object.Map(secret.Decode(desired), secret.StringData), nil) {
		was, _ := op.From.(string)
		now, _ := op.To.(string)
		gains := strings.HasSuffix(now, "\n") && !strings.HasSuffix(was, "\n") && (!op.Added || strings.Count(now, "\n") == 1)
		switch at := append(object.Fields(secret.Data), op.Path...); {
		case !secret.Is(desired):
		case gains:
			findings = append(findings, warning(finding.Whitespace, finding.Rule, at, "This value now ends in a newline. If that is not meant, write |- instead of |."))
		case !op.Removed && !slices.Contains([]string{"", "# " + ImmutableMark}, doc.Comment(append(object.Fields(secret.StringData), op.Path...))):
			findings = append(findings, warning(finding.Whitespace, finding.Rule, at, "The text from # on is a comment, and not part of this value. Quote the value to keep it."))
		case op.To == "" && was != "":
			findings = append(findings, warning(finding.Whitespace, finding.Rule, at, "This value is now empty. Text that starts with # or & needs quotes."))
		}
	}
	return findings
}

// staleDefaults notes each hidden value that stays, but that the change has
// made something other than the default.
func staleDefaults(live, shown, desired object.Object, s *schema.Schema) (findings []finding.Finding) {
	for _, op := range change.Diff(tidy.Bare(live, s), tidy.Bare(desired, s), s) {
		was, ok := op.Path.Get(live)
		_, isMap := was.(object.Object)
		if ok && !isMap && op.Added && object.Equal(was, op.To) && !object.Has(shown, op.Path) && !op.Path[len(op.Path)-1].Item {
			findings = append(findings, note(finding.StaleDefault, finding.Rule, op.Path, fmt.Sprintf(
				"%s stays %v, which is no longer its default. Type it in to change it.", op.Path[len(op.Path)-1].Field, was)))
		}
	}
	return findings
}
