package strategy

import (
	"fmt"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/text"
)

// Request is what a strategy makes of a goal.
type Request struct {
	Action intent.Action
	// Desired is the live object with the change, or nil for a deletion.
	Desired object.Object
	// Ops are the differences in content: all but last-applied and managedFields.
	Ops []change.Op
	// Owners are the managedFields that the user asks for, if any. Unless they are
	// all that changes, they need a second write: any other adds its manager to them.
	Owners []any
	// OnlyOwners is set if the Writes set Owners, and nothing else.
	OnlyOwners bool
	// Writes are empty for a deletion, and if a finding is an error.
	Writes Writes
	// Findings are the goal's and the strategy's.
	Findings []finding.Finding
	// Unavailable says why the strategy does not apply, or is "".
	Unavailable string
}

// Request works out what the strategy is to achieve for g, and what it sends.
func (s Strategy) Request(g intent.Goal, o Options) Request {
	o = o.Filled()
	r := Request{Action: g.Action, Desired: g.Desired, Findings: append([]finding.Finding(nil), g.Findings...)}
	if s.Recreates && g.Action == intent.Updating {
		r.Action = intent.Recreating
	}
	if g.Desired == nil {
		return r
	}
	if g.Manifest != nil {
		r.Desired, r.Owners = s.fromManifest(g, o.Manager), g.Manifest.Owners
	}
	r.separateOwners(g.Live)
	if r.Action == intent.Recreating {
		r.dropUncreatable(g)
	}
	r.Ops = ContentDiff(g, r.Desired)
	if finding.AnyError(r.Findings) {
		return r
	}
	if reason := s.whyUnavailable(g, r.Action); reason != "" {
		return r.unavailable(s, finding.Invalid, reason)
	}
	if len(r.Ops) > 0 || g.Manifest != nil {
		recorded, err := s.lastApplied(g, r.Desired)
		if err != nil {
			return r.unavailable(s, finding.LastApplied, err.Error())
		}
		r.Desired = recorded
	}
	r.OnlyOwners = r.Owners != nil && r.Action != intent.Recreating && object.Equal(g.Live, r.Desired)
	if r.OnlyOwners {
		r.Writes = only(OwnersWrite(g.Live, r.Owners))
	} else {
		r.Writes = s.writes(g, r.Desired, o.Manager)
	}
	for _, w := range []*cluster.Write{&r.Writes.Pinned, r.Writes.Tested, &r.Writes.DryRun} {
		if w != nil {
			w.Manager, w.Force = o.Manager, o.Force
		}
	}
	r.Writes.DryRun.DryRun = true
	return r
}

// ContentDiff lists how o differs from the live object, last-applied aside.
func ContentDiff(g intent.Goal, o object.Object) []change.Op {
	return change.Diff(object.WithoutLastApplied(g.Live), object.WithoutLastApplied(o), g.Schema)
}

func (r Request) unavailable(s Strategy, kind finding.Kind, reason string) Request {
	r.Unavailable = reason
	r.Findings = append(r.Findings, finding.NewError(kind, finding.Rule, nil, text.Sentence(string(s.Name)+" is unavailable: "+reason)))
	return r
}

func (s Strategy) whyUnavailable(g intent.Goal, action intent.Action) string {
	switch {
	case action.KeepsValues() && s.Name != Patch:
		return fmt.Sprintf("a %s is always a patch", action)
	case g.Subresource != "" && (s.wholeObjectOnly || g.Live == nil):
		return fmt.Sprintf("it cannot write the %s subresource", g.Subresource)
	case action == intent.Recreating:
		return whyNotRecreate(g.Live)
	}
	return ""
}

// separateOwners moves changed managedFields from Desired to Owners.
func (r *Request) separateOwners(live object.Object) {
	was, now := object.ManagedFields(live), object.ManagedFields(r.Desired)
	if object.Equal(was, now) {
		return
	}
	r.Desired = object.Remove(r.Desired, object.ManagedFieldsPath)
	if was != nil {
		r.Desired = object.Put(r.Desired, object.ManagedFieldsPath, was)
	}
	if len(now) == 0 {
		r.Owners = []any{object.Object{}} // the server's spelling of "none"
		r.Findings = append(r.Findings, finding.NewWarning(finding.Managed, finding.Owners, object.ManagedFieldsPath,
			"This clears managedFields. The next server-side apply will conflict with before-first-apply."))
		return
	}
	var err error
	r.Owners, err = owners.Normalize(now)
	if err != nil {
		r.Findings = append(r.Findings, finding.NewError(finding.Invalid, finding.Owners, object.ManagedFieldsPath, text.Sentence(err.Error())))
	}
}

// ChangesBookkeeping reports whether last-applied or the owners are to change.
func (r Request) ChangesBookkeeping(live object.Object) bool {
	return object.LastAppliedText(live) != object.LastAppliedText(r.Desired) ||
		r.Owners != nil && !owners.SameEntries(r.Owners, object.ManagedFields(live))
}

// OwnersWrite is the write that sets the managedFields of live, and nothing else.
func OwnersWrite(live object.Object, entries []any) cluster.Write {
	return cluster.Write{Method: cluster.MergePatch, Body: object.Object{"metadata": object.Object{
		"uid": object.UID(live), "resourceVersion": object.Version(live), "managedFields": entries,
	}}}
}
