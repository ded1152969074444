package push

import (
	"context"
	"slices"
	"time"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/content"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/impact"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/kubeops/verdict"
)

// Trial is what one strategy would do to one object.
type Trial struct {
	// Plan is what was judged. It is newer than the Plan that was tried if the
	// object changed meanwhile.
	Plan *Plan
	// Options are filled in, and their Strategy is not Auto.
	strategy.Options
	Action  intent.Action
	Outcome verdict.Outcome
	// Reason says in a line why the outcome is not OK.
	Reason string
	// Findings have the paths and lines of the user's text, the gravest first.
	// The outcome is OK if none is an error.
	Findings []finding.Finding
	// Checked is set if the server's dry run had its say.
	Checked bool
	// Unchanged is set if there is nothing to write.
	Unchanged bool
	// CannotCheck is set if the refusal is no verdict on the change: the server did
	// not answer, or the input could not be used.
	CannotCheck bool
	// UsersUnknown is set if it is refused since what to restart with it cannot be found out.
	UsersUnknown bool

	strategy strategy.Strategy
	request  strategy.Request
	attempt  verdict.Attempt
	// verdict is that of the dry run, or else the desired object taken on trust.
	verdict verdict.Verdict
	// serverEffect is what the dry run showed the server to make of the object that is sent.
	serverEffect change.Set
	// refusal is the server's answer to a dry run that failed.
	refusal error
	// onlyApplyFails is set if the server refuses the apply, and takes the same change as a patch.
	onlyApplyFails bool
	// waitsFor is the object of the batch that must be pushed before this can be checked.
	waitsFor *object.Ref
	// users are the workloads that use the values that change in a ConfigMap or Secret.
	users []impact.User
	// impact is what the findings on others were made from, if there were any to make.
	impact impact.Change
	// ownsData is set if a deletion takes stored data with it.
	ownsData bool
	// took is how long the dry run took.
	took time.Duration
	// stored is the object, if the server stored the dry run.
	stored object.Object
}

// newTrial works out, without a write, what a strategy is to achieve and what it sends.
func newTrial(ctx context.Context, p *Plan, s strategy.Strategy) *Trial {
	r := s.Request(p.Goal, p.Item.Options)
	t := &Trial{Plan: p, Options: p.Item.Options.Filled(), Action: r.Action, Findings: r.Findings, CannotCheck: p.CannotCheck, strategy: s, request: r}
	t.Strategy, t.verdict = s.Name, verdict.Trusting(r.Desired)
	t.attempt = verdict.Attempt{
		State: p.State, Action: r.Action, Desired: r.Desired, Ops: r.Ops, Manager: t.Manager, Applies: s.Applies, Typed: p.Typed(), Advice: p.Advice,
	}
	if p.Manifest != nil {
		t.attempt.Manifest = p.Manifest.Content
	}
	switch {
	case !t.passes():
	case t.Action == intent.Deleting:
		t.Unchanged = p.Live == nil
	default:
		t.Unchanged = p.Live != nil && len(r.Ops) == 0 && !r.ChangesBookkeeping(p.Live)
		t.attempt.Advice = slices.Concat(p.Advice, verdict.Foresee(t.attempt, p.typeInfo.minor, p.expandable(ctx)))
	}
	if t.passes() && p.definition != nil && t.Action != intent.Deleting {
		t.add(p.definition.check(t)...)
	}
	return t
}

// expandable waits for the look-ups only for a claim, since no other kind's rules need them.
func (p *Plan) expandable(ctx context.Context) *bool {
	if p.Ref.Type() != "PersistentVolumeClaim" {
		return nil
	}
	return p.facts(ctx).Expandable
}

// passes reports whether nothing so far stands in the way.
func (t *Trial) passes() bool { return !finding.AnyError(t.Findings) }

func (t *Trial) add(findings ...finding.Finding) { t.Findings = append(t.Findings, findings...) }

// finish adds the consequences, and sums the findings up as an outcome.
func (t *Trial) finish(ctx context.Context) *Trial {
	if !t.Unchanged {
		t.add(consequences(ctx, t)...)
		t.ownsData = t.Action == intent.Deleting && t.passes() && t.deletion(ctx).LosesData()
	}
	t.Findings = content.SaidOnce(t.Findings)
	finding.Sort(t.Findings)
	t.Findings = t.locate(t.Findings)
	t.Unchanged = t.Unchanged && t.passes()
	t.Outcome, t.Reason = verdict.Sum(t.Findings)
	if t.request.Unavailable != "" {
		t.Outcome, t.Reason = verdict.Unavailable, t.request.Unavailable
	}
	return t
}

func (t *Trial) locate(findings []finding.Finding) []finding.Finding {
	return t.Plan.Locate(findings, t.request.Desired, t.request.Ops)
}

// sent returns the object that the write is to store: for a recreate, the new one.
func (t *Trial) sent() object.Object {
	if t.Action == intent.Recreating {
		return t.request.Writes.Pinned.Body.(object.Object)
	}
	return t.request.Desired
}

// change returns the step from the live object to result.
func (t *Trial) change(result object.Object) report.Change {
	return report.Change{State: t.Plan.State, Action: t.Action, View: t.Plan.View, Result: result, Owners: t.request.Owners}
}

// shownChange is the change as the review shows it.
func (t *Trial) shownChange() report.Change {
	c := t.change(t.verdict.Shown)
	if finding.AnyError(finding.Only(t.Findings, finding.Ignored)) {
		c.Result = t.request.Desired // the diff keeps the line that the finding is about
	}
	c.Marks, c.Findings = t.verdict.Marks, t.Findings
	return c
}

// Diff returns what the review shows. Secret values are masked unless reveal is set.
func (t *Trial) Diff(reveal bool) report.Diff { return t.shownChange().Diff(reveal) }

// PatchFile returns the user's change as report.Change.PatchFile does.
func (t *Trial) PatchFile(reveal bool) ([]byte, error) {
	return t.change(t.request.Desired).PatchFile(reveal)
}

// Deletes reports whether the push deletes the object, for good or to recreate it.
func (t *Trial) Deletes() bool { return !t.Unchanged && t.Action.Deletes() }

// CanAskServer reports whether the trial is unchecked only because its server may
// store a dry run. Plans.AskServer sends one all the same.
func (t *Trial) CanAskServer() bool {
	p := t.Plan
	return t.Outcome == verdict.OK && !t.Checked && !t.Unchanged && !t.Deletes() && !p.unserved && !p.typeInfo.honoursDryRun
}
