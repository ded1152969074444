package push

import (
	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/verdict"
)

// guard is the check before every write: that now, which is about to be written,
// does nothing that reviewed did not show. The write itself then fails if the
// object is no longer the one that now was worked out for.
func guard(reviewed, now *Trial) (refusal Result, refused bool) {
	if now == reviewed {
		return Result{}, false
	}
	if !now.passes() {
		refusal = reviewed.ended(report.Refused, now.Findings...)
		refusal.CannotCheck = now.CannotCheck
		return refusal, true
	}
	sameKind := now.Action == reviewed.Action && object.UID(now.Plan.Live) == object.UID(reviewed.Plan.Live)
	alreadyDeleted := now.Unchanged && now.Action == reviewed.Action && now.Plan.Live == nil
	if alreadyDeleted || sameKind && change.Covers(reviewed.intended(), now.intended()) && !spoilsContent(reviewed, now) && !isOvertaken(reviewed.Plan, now.Plan) {
		return Result{}, false
	}
	return reviewed.refused(finding.ConcurrentChange, "The object has changed since the review, so that this push would do something else. Review it again."), true
}

// spoilsContent reports whether the change, with what another writer has done since
// the review, makes a value worse: two lines that merge may repeat a key.
func spoilsContent(reviewed, now *Trial) bool { return len(onContent(now)) > len(onContent(reviewed)) }

// isOvertaken reports whether another writer has given a value of the reviewed change
// a third one. A goal that follows the live object would pass that over in silence.
func isOvertaken(reviewed, now *Plan) (overtaken bool) {
	if reviewed.FollowsLive {
		change.Between(reviewed.Live, reviewed.Desired, now.Schema).Rebase(reviewed.Live, now.Live, now.Schema, func(o change.Overlap) change.Value {
			overtaken = true
			return o.Theirs
		})
	}
	return overtaken
}

// intended lists what the diff shows of the user's own change, before the server has its say.
func (t *Trial) intended() []change.Op { return t.change(t.request.Desired).Effect() }

// expected returns the object that the write of now is to store: what now sends,
// with all that t's review showed the server to make of it.
func (t *Trial) expected(now *Trial) object.Object {
	if now.request.Desired == nil {
		return nil
	}
	return t.serverEffect.Apply(now.sent(), now.Plan.Schema, change.KeepMine)
}

// compare is the check after every write: that the stored object is what the
// review showed. Exact is as for verdict.Stored.
func compare(reviewed, now *Trial, stored object.Object, exact bool) Result {
	p, expected := now.Plan, reviewed.expected(now)
	attempt := now.attempt
	attempt.Desired, attempt.OtherVersions = expected, reviewed.attempt.OtherVersions
	v := verdict.Stored(attempt, change.Between(p.Live, expected, p.Schema), stored, exact)

	status := report.Pushed
	if finding.AnyError(v.Findings) {
		status = report.Failed
	}
	r := reviewed.ended(status, v.Findings...)
	r.Before, r.After = now.before(), v.Actual
	shown := now.change(v.Shown)
	if now.Action == intent.Recreating {
		shown.Result = now.besideOld(now.sent(), v.Shown)
	}
	shown.Marks = append(v.Marks, reviewed.verdict.Marks...)
	r.stored = &shown
	return r
}

// before is the live object as the history keeps it. A Scale gets the managers
// of its parent, for an undo to hand the replicas back.
func (t *Trial) before() object.Object {
	if entries := object.ManagedFields(t.Plan.parent); entries != nil && t.Plan.Live != nil {
		return object.Put(t.Plan.Live, object.ManagedFieldsPath, entries)
	}
	return t.Plan.Live
}
