package push

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/parallel"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/kubeops/verdict"
)

const (
	// maxReplays bounds how often a change is worked out again for an object that keeps changing.
	maxReplays = 25
	// calmReplays is how many it takes for an object to count as busy.
	calmReplays = 2
)

// errStale says that the object has changed since the plan read it.
var errStale = errors.New("the object has changed")

const mayStoreDryRuns = "This type is not known to be served by Kubernetes itself, and an aggregated API may store a dry run. " +
	"So none was sent, and the change is unchecked."

// preview judges the item's strategy by rules and schema alone.
func (p *Plan) preview(ctx context.Context) *Trial {
	t := newTrial(ctx, p, strategy.Candidates(p.Goal, p.Item.Options)[0])
	if t.passes() && t.Action == intent.Updating {
		t.verdict = verdict.Foreseen(t.attempt)
		t.Unchanged = len(strategy.ContentDiff(p.Goal, t.verdict.Shown)) == 0 && !t.request.ChangesBookkeeping(p.Live)
	}
	if t.passes() {
		t.add(t.attempt.Expected()...)
	}
	return t.finish(ctx)
}

// try judges the item's strategy by a dry run.
func (p *Plan) try(ctx context.Context) *Trial {
	if p.Gone && p.Item.Resumed && p.Item.Options.Strategy == strategy.Recreate {
		// This finishes a recreate that was interrupted after its delete.
		item := p.Item
		item.Answers.AcceptGone = true
		if again := item.prepare(ctx, p.definition); again.Action == intent.Creating {
			p = again
		}
	}
	candidates := strategy.Candidates(p.Goal, p.Item.Options)
	if p.Live == nil && !p.unserved && !p.typeInfo.honoursDryRun {
		// No dry run can show whether this server creates by apply.
		candidates = candidates[len(candidates)-1:]
	}
	t := p.tryStrategy(ctx, candidates[0])
	if len(candidates) == 1 || !t.leavesRoomForAnother() {
		return t.finish(ctx)
	}
	second := p.tryStrategy(ctx, candidates[1])
	switch _, reason := verdict.Sum(t.locate(t.Findings)); {
	case second.passes():
		note := finding.NewNote(finding.Managed, finding.Server, nil, fmt.Sprintf("This goes by %s, because %s would fail here.", second.Strategy, t.Strategy))
		note.Detail = reason
		second.add(note)
	case p.Manifest != nil && !t.CannotCheck:
		return t.finish(ctx)
	}
	return second.finish(ctx)
}

// leavesRoomForAnother reports whether auto may try its next strategy after t. A
// manifest's conflict or partial result stands, since the next one would take
// another manager's field in silence.
func (t *Trial) leavesRoomForAnother() bool {
	p := t.Plan
	switch {
	case t.passes(), finding.AnyError(p.Findings), t.CannotCheck && !isStatus(t.refusal):
		return false
	case p.Manifest == nil:
		return true
	}
	return t.refusal != nil && (p.Live == nil || t.onlyApplyFails || verdict.CannotApply(t.refusal))
}

// tryStrategy returns a trial that is yet to be finished. If the object changes
// under the dry run, the change is worked out again.
func (p *Plan) tryStrategy(ctx context.Context, s strategy.Strategy) *Trial {
	pinned := false
	for replay := 0; ; replay++ {
		t := newTrial(ctx, p, s)
		if !t.needsDryRun(ctx) {
			return t
		}
		asNew := sync.OnceValue(func() verdict.Creation { return t.tryAsNew(ctx) })
		if t.Action == intent.Updating && finding.Has(t.attempt.Advice, finding.Immutable) {
			parallel.Start(asNew) // a refusal is likely, and explaining it takes this second request
		}
		err := t.dryRun(ctx, pinned, replay >= calmReplays)
		if err == nil {
			return t
		}
		if t.worthReplaying(err, replay) {
			next := p.reread(ctx)
			if next.differsFrom(p) {
				p = next
				continue
			}
			// The server's test of a value can fail on one that has not changed.
			if !pinned && t.request.Writes.Tested != nil && verdict.IsFailedTest(err) {
				pinned = true
				continue
			}
		}
		t.refusal = err
		t.add(t.explainRefusal(ctx, err, true, asNew)...)
		t.CannotCheck = isNoVerdict(err)
		return t
	}
}

// needsDryRun reports whether the write's dry run is next. If not, it has given
// the trial whatever other check there is.
func (t *Trial) needsDryRun(ctx context.Context) bool {
	p := t.Plan
	// Only the server knows whether applying a manifest changes who owns what.
	mayChangeOwners := t.strategy.Applies && p.Manifest != nil && p.typeInfo.honoursDryRun
	switch {
	case !t.passes(), t.Unchanged && !mayChangeOwners:
	case p.Item.Cluster.Info.ReadOnly:
		t.add(t.attempt.Expected()...)
		t.add(finding.NewError(finding.Forbidden, finding.Rule, nil, text.Sentence(cluster.ErrReadOnly.Error())))
	case p.unserved:
		t.checkRight(ctx, writeVerb(t))
	case t.Action.Deletes():
		t.checkDeletion(ctx)
	case !p.typeInfo.honoursDryRun:
		t.add(verdict.Unchecked(t.attempt, mayStoreDryRuns)...)
	default:
		return true
	}
	return false
}

func writeVerb(t *Trial) string {
	switch {
	case t.Plan.Live == nil:
		return "create"
	case t.request.Writes.Pinned.Method == cluster.Update:
		return "update"
	}
	return "patch"
}

// checkRight asks whether the user may use a verb, where no dry run can show it.
func (t *Trial) checkRight(ctx context.Context, verb string) {
	c := t.Plan.Item.Cluster
	allowed, err := c.Can(ctx, verb, t.Plan.Target)
	if err != nil {
		t.add(t.explainRefusal(ctx, err, true, nil)...)
		t.CannotCheck = isNoVerdict(err)
	} else if !allowed {
		t.add(verdict.MayNot(c.Info.User, verb, t.Plan.Ref))
	}
}

// dryRun sends the dry run, and takes its result as the trial's verdict. With
// busy set, it does not fail if others have written since the object was read.
func (t *Trial) dryRun(ctx context.Context, pinned, busy bool) error {
	p, w := t.Plan, t.request.Writes.DryRun
	if pinned {
		w = t.request.Writes.Pinned
		w.DryRun = true
	}
	started := time.Now()
	reply, err := p.Item.Cluster.Write(ctx, p.Target, w)
	t.took = time.Since(started)
	t.add(verdict.Warnings(t.attempt, reply.Warnings)...)
	if err != nil {
		return err
	}
	othersWrote := p.Live != nil && p.typeInfo.honoursDryRun && object.Version(reply.Object) != object.Version(p.Live)
	v := verdict.DryRun(t.attempt, reply.Object, othersWrote && busy)
	if finding.Has(v.Findings, finding.Mutated) && p.Schema != nil && p.Schema.Custom {
		t.attempt.OtherVersions = p.Item.Cluster.otherSchemas(ctx, p.Target.Type)
		v = verdict.DryRun(t.attempt, reply.Object, othersWrote && busy)
	}
	if othersWrote && v.Elsewhere && !busy {
		return errStale
	}
	t.verdict, t.serverEffect, t.Checked = v, change.Between(t.request.Desired, v.Shown, p.Schema), true
	t.add(v.Findings...)
	changesOwners := t.strategy.Applies && p.Manifest != nil && t.request.Owners == nil && owners.AppliesOtherFields(p.Live, reply.Object, t.Manager)
	t.Unchanged = p.Live != nil && len(strategy.ContentDiff(p.Goal, v.Shown)) == 0 && !t.request.ChangesBookkeeping(p.Live) && !changesOwners
	return nil
}

// worthReplaying reports whether a dry run may have failed only because the plan is out of date.
func (t *Trial) worthReplaying(err error, replays int) bool {
	switch {
	case errors.Is(err, errStale), t.failedGuard(err):
		return replays < maxReplays
	case verdict.IsKnownConflict(t.attempt, err):
		return false
	}
	return verdict.MayBeStale(err) && replays < calmReplays
}

// failedGuard reports whether err is how a write's own guard fails.
func (t *Trial) failedGuard(err error) bool {
	return apierrors.IsConflict(err) && !verdict.IsFieldConflict(err) || t.request.Writes.Tested != nil && verdict.IsFailedTest(err)
}

// differsFrom reports whether p found another version of the object than earlier did.
func (p *Plan) differsFrom(earlier *Plan) bool {
	return p.CannotCheck || p.Gone || p.Action != earlier.Action || finding.AnyError(p.Findings) || object.Version(p.Live) != object.Version(earlier.Live)
}

// askServer sends the dry run that try held back, and sees whether the server stored it.
func (p *Plan) askServer(ctx context.Context) *Trial {
	unasked := p.try(ctx)
	if !unasked.CanAskServer() {
		return unasked
	}
	t := newTrial(ctx, unasked.Plan, unasked.strategy)
	if err := t.dryRun(ctx, true, true); err != nil {
		t.add(t.explainRefusal(ctx, err, true, nil)...)
		t.CannotCheck = isNoVerdict(err)
	}
	current, err := p.Item.Cluster.getIfThere(ctx, p.Target)
	if err == nil && verdict.Arrival(t.unanswered(t.expected(t)), current) == verdict.Arrived {
		t.stored = current
		t.add(finding.NewError(finding.Unchecked, finding.Server, nil,
			"This server stored the dry run, so the change is made. It is in the history, and undo takes it back."))
	}
	return t.finish(ctx)
}
