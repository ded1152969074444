package push

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
)

// Status is what became of a change.
type Status string

// The statuses.
const (
	Pushed    Status = "pushed"
	Unchanged Status = "unchanged"
	Previewed Status = "previewed"
	// Refused means that nothing was written, and Failed that a part was.
	Refused Status = "refused"
	Failed  Status = "failed"
	// Unknown means that the link was lost, and the server could not be read again.
	Unknown Status = "unknown"
)

// Result is what became of a Trial.
type Result struct {
	// Trial has the findings of the push beside those of the review.
	Trial  *Trial
	Status Status
	// Before and After are the object around the push, for the history.
	Before, After object.Object
	// Restored is the uid under which a failed recreate put the old object back.
	Restored string
}

// Hooks let a push that takes a while report, and save what it deletes.
type Hooks struct {
	// Progress says what the push is waiting for.
	Progress func(message string)
	// Backup keeps an object that is about to be deleted, and says where. An
	// error stops the deletion.
	Backup func(old object.Object) (where string, err error)
}

func (h Hooks) say(format string, args ...any) {
	if h.Progress != nil {
		h.Progress(fmt.Sprintf(format, args...))
	}
}

// Unpushed is the result of a trial that is only looked at.
func (t *Trial) Unpushed() Result {
	switch {
	case t.Outcome != OK:
		return Result{Trial: t, Status: Refused}
	case t.Unchanged:
		return Result{Trial: t, Status: Unchanged}
	}
	return Result{Trial: t, Status: Previewed}
}

// Refuse is the result of a trial that may not be pushed, for a reason of the caller's.
func (t *Trial) Refuse(kind finding.Kind, message string) Result {
	return t.end(Refused, failure(kind, finding.Rule, nil, message))
}

// end returns a result with more findings, and leaves t as it is.
func (t *Trial) end(status Status, more ...finding.Finding) Result {
	ended := *t
	ended.Findings = t.place(slices.Concat(t.Findings, more))
	finding.Sort(ended.Findings)
	if first, failed := finding.FirstError(ended.Findings); failed && ended.Outcome == OK {
		ended.Outcome, ended.Reason = Rejected, reason(first)
	}
	return Result{Trial: &ended, Status: status}
}

// push writes what the trial showed. If the object has moved, the change is
// replayed, and written only if it is still the same change.
func (t *Trial) push(ctx context.Context, hooks Hooks) Result {
	if r := t.Unpushed(); r.Status != Previewed {
		return r
	}
	if t.Plan.client().Info.ReadOnly {
		return t.Refuse(finding.Forbidden, sentence(cluster.ErrReadOnly.Error()))
	}
	now := t
	for replay := 0; ; replay++ {
		r, err := t.send(ctx, now, hooks)
		if err == nil {
			return r
		}
		if !maybeStale(err) {
			return t.refused(ctx, now, err)
		}
		plan := t.Plan.Intent.Prepare(ctx)
		next := plan.begin(t.asked)
		switch moved := version(plan.Live) != version(now.Plan.Live); {
		case !next.open():
			return next.finish().Unpushed()
		case !moved && now.failedTest(err) && replay == 0:
			next.pin()
		case !moved || now.sameConflict(err, plan):
			return t.refused(ctx, now, err)
		case !t.covers(next):
			return t.Refuse(finding.ConcurrentChange, "The object has changed since the review, so that this push would do something else. Review it again.")
		case next.Unchanged:
			return t.end(Unchanged, note(finding.ConcurrentChange, finding.Server, nil, "Someone else has made the same change meanwhile."))
		case replay == maxReplays:
			return t.Refuse(finding.ConcurrentChange, "The object changes faster than this strategy can follow. The patch strategy holds up on a busy object.")
		}
		now = next
	}
}

func (t *Trial) refused(ctx context.Context, now *Trial, err error) Result {
	again := now.Plan.begin(t.asked)
	again.Checked = true // this was no dry run, whatever the message says
	again.refuse(ctx, err)
	r := t.end(Refused, again.Findings...)
	r.Trial.Trouble = again.Trouble
	return r
}

// send carries out now, which is t or its replay. An error means that nothing was written.
func (t *Trial) send(ctx context.Context, now *Trial, hooks Hooks) (Result, error) {
	if ctx.Err() != nil {
		return t.Refuse(finding.Unreachable, "Interrupted before anything was written."), nil
	}
	if now.Deletes() {
		return t.deleteAndCreate(ctx, now, hooks)
	}
	p := now.Plan
	reply, err := p.client().Write(ctx, p.Target, now.write)
	said := t.serverWarnings(reply)
	if err != nil && !cluster.Refused(err) {
		var status Status
		if reply.Object, status = t.findOut(ctx, err, hooks, func(o object.Object) Status { return t.landed(now, o) }); status != Pushed {
			return t.lost(status, err), nil
		}
		said = append(said, note(finding.Unreachable, finding.Server, nil, "The link failed during the push. Reading the object back shows that it arrived."))
	} else if err != nil {
		return Result{}, err
	}

	v := now.judge(reply.Object, true)
	status, unforeseen := t.surprises(v.findings)
	said = append(said, unforeseen...)
	after, err := now.reassign(ctx, reply.Object)
	if err != nil {
		status = Failed
		said = append(said, failure(finding.Managed, finding.Server, nil, "The values were written, but not their managers: "+t.explain(err)))
	}
	r := t.end(status, said...)
	r.Before, r.After = p.Live, v.actual
	if entries, ok := managedFieldsPath.Get(p.facts().parent); ok {
		r.Before = object.Put(r.Before, managedFieldsPath, entries) // for an undo to hand the replicas back
	}
	if entries, ok := managedFieldsPath.Get(after); ok {
		r.After = object.Put(r.After, managedFieldsPath, entries)
	}
	return r, nil
}

// surprises returns the findings on a real result that the review did not have.
// An error among them means that the change was carried out only in part.
func (t *Trial) surprises(findings []finding.Finding) (status Status, unforeseen []finding.Finding) {
	status = Pushed
	for _, f := range t.place(findings) {
		if f.Severity == finding.Note || slices.ContainsFunc(t.Findings, func(seen finding.Finding) bool { return seen.Kind == f.Kind && seen.Path.Overlaps(f.Path) }) {
			continue
		}
		f.Message = "The result differs from the review. " + f.Message
		unforeseen = append(unforeseen, f)
		if f.Severity == finding.Error {
			status = Failed
		}
	}
	return status, unforeseen
}

// reassign sets the owners that the push asks for, in a write of their own: in
// the same write as a value, the writer would stay its owner.
func (t *Trial) reassign(ctx context.Context, written object.Object) (object.Object, error) {
	p := t.Plan
	target := p.Target
	target.Subresource = ""
	if p.Target.Subresource == "scale" && object.Has(p.Intent.earlier, managedFieldsPath) {
		var err error
		if written, err = p.client().Get(ctx, target); err != nil {
			return nil, err
		}
	}
	for replay := 0; ; replay++ {
		entries := t.owners
		switch earlier := p.Intent.earlier; {
		case entries != nil:
		case earlier != nil && object.Has(written, managedFieldsPath):
			entries, _ = owners.HandBack(written, earlier, change.Paths(change.Diff(p.Live, t.desired, p.schema)))
		case t.Action == Recreating:
			entries = owners.Inherit(p.Live, written, change.Paths(t.ops))
		}
		if entries == nil || t.onlyOwners() || owners.SameEntries(entries, object.List(written, "metadata", "managedFields")) {
			return written, nil
		}
		w := ownersWrite(written, entries)
		w.Manager = t.Manager
		reply, err := p.client().Write(ctx, target, w)
		if !apierrors.IsConflict(err) || replay == maxReplays {
			return reply.Object, err
		}
		current, readErr := p.client().Get(ctx, target)
		if readErr != nil || uid(current) != uid(written) {
			return nil, err
		}
		written = current
	}
}
