package push

import (
	"fmt"
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/impact"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/tidy"
)

// begin works out, without the server, what a strategy is to achieve and what it sends.
func (p *Plan) begin(o Options) *Trial {
	t := &Trial{Plan: p, Options: p.Resolve(o), asked: o, Trouble: p.Trouble, Findings: slices.Clone(p.findings), desired: p.mine}
	t.Action = p.action(t.Strategy)
	if p.file != nil {
		t.desired, t.owners = p.desiredByFile(t.Options), p.file.managedFields
	}
	if t.desired == nil {
		t.Unchanged = t.Action == Deleting && p.Live == nil
		return t
	}
	t.separateOwners()
	t.ops = change.Diff(withoutLastApplied(p.Live), withoutLastApplied(t.desired), p.schema)
	t.verdict = verdict{actual: t.desired, shown: t.desired}
	if !t.open() {
		return t
	}
	if reason := t.whyUnavailable(); reason != "" {
		t.unavailable(finding.Invalid, reason)
		return t
	}
	if t.Strategy != ClientSide {
		t.desired = p.forgetOldValues(t.desired)
	} else if recorded, err := p.recordApplied(t.desired); err != nil {
		t.unavailable(finding.LastApplied, err.Error())
		return t
	} else if len(t.ops) > 0 || p.file != nil {
		t.desired = recorded
	}
	t.verdict = verdict{actual: t.desired, shown: t.desired}
	t.Unchanged = p.Live != nil && !t.changesAnything(p.Live)
	t.write = t.request()
	t.write.Manager, t.write.Force = t.Manager, t.Force
	return t
}

func (p *Plan) action(s Strategy) Action {
	switch {
	case p.Intent.action != "":
		return p.Intent.action
	case p.Live == nil && (p.Intent.base == nil || p.mine != nil):
		return Creating
	case s == Recreate:
		return Recreating
	}
	return Updating
}

// separateOwners takes changed managedFields out of desired. They need a write
// of their own, since any other write adds its manager to them.
func (t *Trial) separateOwners() {
	was, now := object.List(t.Plan.Live, "metadata", "managedFields"), object.List(t.desired, "metadata", "managedFields")
	if object.Equal(was, now) {
		return
	}
	t.desired = object.Remove(t.desired, managedFieldsPath)
	if was != nil {
		t.desired = object.Put(t.desired, managedFieldsPath, was)
	}
	if len(now) == 0 {
		t.owners = []any{object.Object{}} // the server's spelling of "none"
		t.add(warning(finding.Managed, finding.Owners, managedFieldsPath,
			"This clears managedFields. The next server-side apply will conflict with before-first-apply."))
		return
	}
	var err error
	if t.owners, err = owners.Normalize(now); err != nil {
		t.add(failure(finding.Invalid, finding.Owners, managedFieldsPath, sentence(err.Error())))
	}
}

// reassigns reports whether the user asks for other owners than live has.
func (t *Trial) reassigns() bool {
	return t.owners != nil && !owners.SameEntries(t.owners, object.List(t.Plan.Live, "metadata", "managedFields"))
}

func (t *Trial) whyUnavailable() string {
	p := t.Plan
	switch {
	case p.Intent.rewrite != nil && t.Strategy != Patch:
		return fmt.Sprintf("a %s is always a patch", t.Action)
	case p.Target.Subresource != "" && (t.Strategy == ClientSide || t.Strategy == Recreate || p.Live == nil):
		return fmt.Sprintf("it cannot write the %s subresource", p.Target.Subresource)
	case t.Action != Recreating:
		return ""
	}
	if owner, ok := impact.Controller(p.Live); ok {
		return fmt.Sprintf("%s owns it and would make it again first; edit that instead", owner)
	}
	if object.At(p.Live, "metadata", "deletionTimestamp") != nil {
		return "it is being deleted already"
	}
	return ""
}

// request returns the one write that carries the change. Each is guarded, so
// that it cannot overwrite an unseen change or revive a deleted object.
func (t *Trial) request() cluster.Write {
	p := t.Plan
	switch {
	case t.Action == Recreating:
		return cluster.Write{Method: cluster.Create, Body: t.successor()}
	case t.onlyOwners():
		return ownersWrite(p.Live, t.owners)
	case t.Strategy == ServerSide:
		return cluster.Write{Method: cluster.Apply, Body: t.applyConfiguration()}
	case p.Live == nil:
		return cluster.Write{Method: cluster.Create, Body: t.desired}
	case t.Strategy == Replace:
		return cluster.Write{Method: cluster.Update, Body: t.desired}
	}
	return cluster.Write{Method: cluster.JSONPatch, Body: change.Patch(p.Live, t.desired, p.schema, false)}
}

func (t *Trial) onlyOwners() bool { return t.owners != nil && object.Equal(t.Plan.Live, t.desired) }

func ownersWrite(live object.Object, entries []any) cluster.Write {
	return cluster.Write{Method: cluster.MergePatch, Body: object.Object{"metadata": object.Object{
		"uid": uid(live), "resourceVersion": version(live), "managedFields": entries,
	}}}
}

// pin guards a JSON patch by resourceVersion instead of by its tests.
func (t *Trial) pin() {
	if t.write.Method == cluster.JSONPatch {
		t.write.Body = change.Patch(t.Plan.Live, t.desired, t.Plan.schema, true)
	}
}

func (t *Trial) applyConfiguration() object.Object {
	p, body := t.Plan, t.desired
	switch {
	case p.file != nil:
		// Nulls are laid, so that one means "leave it out", as for the other strategies.
		body = change.ApplyEdit(nil, nil, p.file.content, p.schema)
		if applied, _ := lastAppliedPath.Get(t.desired); secret.Is(body) && !object.Equal(applied, object.At(p.Live, "metadata", "annotations", object.LastApplied)) {
			body = object.Put(body, lastAppliedPath, applied)
		}
	case p.Live != nil:
		applied := owners.AppliedBy(p.Live, t.Manager, p.Target.Subresource)
		body = identified(change.WriteInto(applied, p.Live, p.Live, t.desired, p.schema), p.Live)
	}
	if p.Live == nil {
		// An apply creates whatever the version, but cannot update under a wrong
		// one. So this one never overwrites an object that has appeared meanwhile.
		return object.With(body, "1", "metadata", "resourceVersion")
	}
	return object.With(object.With(body, uid(t.desired), "metadata", "uid"), version(p.Live), "metadata", "resourceVersion")
}

// filledIn returns a test for the values of o that the server filled in.
func (p *Plan) filledIn(o object.Object) func(object.Path) bool {
	var bare object.Object
	return func(path object.Path) bool {
		if bare == nil {
			bare = tidy.Bare(o, p.schema)
		}
		at := change.Translate(path, o, bare, p.schema)
		return path[0].Field != "status" && (len(at) < len(path) || !object.Has(bare, at))
	}
}
