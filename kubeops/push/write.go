package push

import (
	"context"
	"fmt"
	"time"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/crd"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/verdict"
)

// writer pushes one reviewed trial.
type writer struct {
	reviewed *Trial
	journal  Journal
	progress func(string)
}

func (w writer) say(format string, args ...any) {
	if w.progress != nil {
		w.progress(fmt.Sprintf(format, args...))
	}
}

// push writes what the trial showed. If the object has changed, the change is
// worked out again, and written only if the guard finds it the same change.
func (w writer) push(ctx context.Context) Result {
	reviewed, now := w.reviewed, w.reviewed
	if ready := reviewed.Plan.Item.Ready; ready != nil {
		err := ready(ctx, func(doing string) { w.say("%s", doing) })
		if err != nil {
			return reviewed.refused(finding.Pause, reviewed.explain(err))
		}
	}
	if reviewed.waitsFor != nil {
		now = w.checkOnceReady(ctx)
	}
	for replay := 0; ; replay++ {
		if refusal, refused := guard(reviewed, now); refused {
			return refusal
		}
		switch {
		case ctx.Err() != nil:
			return reviewed.refused(finding.Unreachable, "Interrupted before anything was written.")
		case now.Unchanged && replay > 0:
			return reviewed.ended(report.Unchanged, finding.NewNote(finding.ConcurrentChange, finding.Server, nil, "Someone else has made the same change meanwhile."))
		case now.Unchanged:
			return reviewed.ended(report.Unchanged)
		case replay > maxReplays:
			return reviewed.refused(finding.ConcurrentChange, "The object changes faster than this strategy can follow. The patch strategy holds up on a busy object.")
		}
		// A pinned write leaves no doubt about what it changed, so it is tried first.
		// Every other try on a busy object is pinned too, in case a test cannot pass.
		pinned := replay < calmReplays || replay%2 == 1 || now.request.Writes.Tested == nil
		result, refusal := w.carryOut(ctx, now, pinned)
		if refusal == nil {
			return result
		}
		if !verdict.MayBeStale(refusal) {
			return w.refusedByServer(ctx, now, refusal)
		}
		plan := now.Plan.reread(ctx)
		if !plan.differsFrom(now.Plan) && pinned || verdict.IsFieldConflict(refusal) && replay > 0 {
			return w.refusedByServer(ctx, now, refusal)
		}
		now = w.replay(ctx, plan)
	}
}

// replay works the change out again. Ownership is a part of what applying a
// manifest changes, so that is never found to be done already.
func (w writer) replay(ctx context.Context, p *Plan) *Trial {
	t := newTrial(ctx, p, w.reviewed.strategy)
	t.Unchanged = t.Unchanged && !(t.strategy.Applies && p.Manifest != nil)
	return t
}

// checkOnceReady gives a trial that waited for another object its dry run. The
// server takes a moment to act on a new definition, quota or namespace.
func (w writer) checkOnceReady(ctx context.Context) *Trial {
	const patience = 10 * time.Second
	for deadline := time.Now().Add(patience); ; {
		t := w.reviewed.Plan.reread(ctx).tryStrategy(ctx, w.reviewed.strategy)
		if t.Plan.unserved {
			t.add(finding.NewError(finding.Invalid, finding.Server, nil, "The server does not serve its definition yet. Try again."))
		}
		ready := t.refusal == nil && !t.Plan.unserved && !t.CannotCheck || t.passes()
		if ready || time.Now().After(deadline) || cluster.Sleep(ctx, pollPause) != nil {
			return t
		}
	}
}

func (w writer) refusedByServer(ctx context.Context, now *Trial, refusal error) Result {
	asNew := func() verdict.Creation { return now.tryAsNew(ctx) }
	r := w.reviewed.ended(report.Refused, now.explainRefusal(ctx, refusal, false, asNew)...)
	r.CannotCheck = isNoVerdict(refusal)
	return r
}

// carryOut writes now. A refusal is the server's, and means that nothing was written.
func (w writer) carryOut(ctx context.Context, now *Trial, pinned bool) (_ Result, refusal error) {
	if now.Action.Deletes() {
		return w.deleteAndCreate(ctx, now)
	}
	write := now.request.Writes.Pinned
	if !pinned {
		write = *now.request.Writes.Tested
	}
	d := w.deliver(ctx, now, delivery{write: write, about: now.unanswered(w.reviewed.planned(now)), pinned: pinned})
	switch {
	case d.refusal != nil:
		return Result{}, d.refusal
	case d.status != report.Pushed:
		return w.unanswered(now, d), nil
	}
	if p := now.Plan; p.Ref.Type() == crd.Type {
		for _, kind := range crd.Kinds(d.Object) {
			p.Item.Cluster.ForgetType(kind)
		}
	}
	r := compare(w.reviewed, now, d.Object, pinned && d.lost == nil)
	return w.finish(ctx, now, r, d), nil
}

// finish gives the written fields their managers, and adds what the server said.
func (w writer) finish(ctx context.Context, now *Trial, r Result, d receipt) Result {
	said := verdict.Warnings(now.attempt, d.Warnings)
	if d.lost != nil {
		said = append(said, finding.NewNote(finding.Unreachable, finding.Server, nil, "The push got no answer. Reading the object back shows that it arrived."))
	}
	written, err := w.reassign(ctx, now, d.Object, wantedOwners(now))
	switch {
	case err == nil && object.ManagedFields(written) != nil:
		r.After = object.Put(r.After, object.ManagedFieldsPath, object.ManagedFields(written))
	case err != nil && (now.Action == intent.Recreating || now.Action == intent.Creating && now.Plan.EarlierOwners != nil):
		said = append(said, finding.NewWarning(finding.Managed, finding.Server, nil, "Its fields could not be given back to their managers: "+now.explain(err)))
	case err != nil:
		r.Status = report.Failed
		said = append(said, finding.NewError(finding.Managed, finding.Server, nil, "The values were written, but not their managers: "+now.explain(err)))
	}
	r.News = w.reviewed.ended(r.Status, append(r.News, said...)...).News
	return r
}
