package push

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
)

// Trial is what one strategy would do.
type Trial struct {
	// Plan is what was judged. It is newer than the Plan that was tried if the
	// object moved meanwhile.
	Plan *Plan
	// Options are resolved: Strategy is not Auto, and Manager not empty.
	Options
	Action  Action
	Outcome Outcome
	// Reason says in a line why the outcome is not OK.
	Reason string
	// Findings are placed in the buffer's terms, the gravest first. The trial
	// can be pushed if none is an error, which is when Outcome is OK.
	Findings []finding.Finding
	// Checked is set if the server's dry run had its say.
	Checked bool
	// Unchanged is set if there is nothing to write.
	Unchanged bool
	// Trouble is set if the server could not be asked.
	Trouble bool

	// asked are the options before they were resolved.
	asked Options
	// desired is live with the change, and ops the difference in content.
	desired object.Object
	ops     []change.Op
	// owners are the managedFields that the user asks for, if any.
	owners []any
	write  cluster.Write
	// verdict is the dry run's result, or else desired taken on trust.
	verdict verdict
	// asNew, if set, is a dry-run create that is already under way.
	asNew func() creation
	// ruled holds what advice returns, once it has been asked.
	ruled *[]finding.Finding
	// waitsFor names what must be pushed before this can be checked.
	waitsFor string
	// took is how long the dry run took.
	took time.Duration
}

// maxReplays bounds how often a change is replayed on an object that keeps moving.
const maxReplays = 25

// errStale says that the object has moved since the plan read it.
var errStale = errors.New("the object has changed")

// Preview judges a strategy by rules and schema alone. It sends no write.
func (p *Plan) Preview(o Options) *Trial {
	t := p.begin(o)
	if t.open() {
		t.add(t.advice()...)
	}
	return t.finish()
}

// Try judges a strategy by the server's dry run.
func (p *Plan) Try(ctx context.Context, o Options) *Trial {
	if p.Gone && o.Strategy == Recreate && p.Intent.facts != nil && p.Intent.facts.Resumed {
		// This finishes a recreate that was interrupted after its delete.
		if again := p.Intent.Anyway().Prepare(ctx); again.Live == nil {
			p = again
		}
	}
	spawn(p.facts)
	pinned := false
	for replay := 0; ; replay++ {
		t := p.begin(o)
		if !t.open() || t.Unchanged && t.write.Method != cluster.Apply {
			return t.finish()
		}
		if p.client().Info.ReadOnly {
			t.add(t.advice()...)
			t.add(failure(finding.Forbidden, finding.Rule, nil, sentence(cluster.ErrReadOnly.Error())))
			return t.finish()
		}
		if pinned {
			t.pin()
		}
		// After two replays, what other managers own is taken to be their doing.
		err := t.dryRun(ctx, replay >= 2)
		if err == nil {
			return t.finish()
		}
		if maybeStale(err) && !t.foresaw(err) && replay < maxReplays {
			if next := p.Intent.Prepare(ctx); next.Trouble || next.Gone || version(next.Live) != version(p.Live) && !t.sameConflict(err, next) {
				p = next
				continue
			}
			if !pinned && t.failedTest(err) {
				pinned = true
				continue
			}
		}
		t.refuse(ctx, err)
		return t.finish()
	}
}

func (t *Trial) dryRun(ctx context.Context, busy bool) error {
	if t.Action == Recreating || t.Action == Deleting {
		t.judgeDeletion(ctx)
		return nil
	}
	w := t.write
	w.DryRun = true
	if w.Method == cluster.Apply && t.Plan.Live != nil {
		// A dry run overwrites nothing, so it need not fail on a busy object.
		w.Body = object.Without(w.Body.(object.Object), "metadata", "resourceVersion")
	}
	if t.Action == Updating && t.Plan.Target.Subresource == "" && finding.Has(t.advice(), finding.Immutable) {
		// A refusal is likely, and explaining it takes this second request.
		t.asNew = spawn(func() creation { return t.tryCreating(ctx) })
	}
	started := time.Now()
	reply, err := t.Plan.client().Write(ctx, t.Plan.Target, w)
	t.took = time.Since(started)
	t.add(t.serverWarnings(reply)...)
	if err != nil {
		return err
	}
	moved := t.Plan.Live != nil && version(reply.Object) != version(t.Plan.Live)
	v := t.judge(reply.Object, moved && busy)
	if moved && v.untouchedDiffer && !busy {
		return errStale
	}
	t.verdict, t.Checked = v, true
	t.add(v.findings...)
	t.Unchanged = t.Plan.Live != nil && !t.changesAnything(reply.Object)
	return nil
}

// changesAnything reports whether result differs from live in what the user
// asked for. Applying a file asks for ownership too.
func (t *Trial) changesAnything(result object.Object) bool {
	live := t.Plan.Live
	return len(t.realOps()) > 0 || t.reassigns() ||
		!object.Equal(object.At(live, "metadata", "annotations", object.LastApplied), object.At(t.desired, "metadata", "annotations", object.LastApplied)) ||
		t.Plan.file != nil && t.Strategy == ServerSide && t.owners == nil && appliesOtherFields(live, result, t.Manager)
}

// open reports whether nothing so far stands in the way.
func (t *Trial) open() bool {
	_, failed := finding.FirstError(t.Findings)
	return !failed
}

func (t *Trial) add(findings ...finding.Finding) { t.Findings = append(t.Findings, findings...) }

func (t *Trial) unavailable(kind finding.Kind, reason string) {
	t.Outcome, t.Reason = Unavailable, reason
	t.add(failure(kind, finding.Rule, nil, sentence(string(t.Strategy)+" is unavailable: "+reason)))
}

// finish adds the consequences, and sums the findings up as an outcome.
func (t *Trial) finish() *Trial {
	if t.desired != nil && !t.Unchanged {
		t.add(t.consequences()...)
		t.add(t.uncheckedPorts()...)
	}
	finding.Sort(t.Findings)
	t.Findings = t.place(t.Findings)
	first, failed := finding.FirstError(t.Findings)
	t.Unchanged = t.Unchanged && !failed
	switch {
	case t.Outcome == Unavailable:
	case !failed:
		t.Outcome = OK
	case first.Kind == finding.Conflict:
		t.Outcome, t.Reason = Conflict, reason(first)
	case slices.Contains([]finding.Kind{finding.Ignored, finding.Drops}, first.Kind):
		t.Outcome, t.Reason = Partial, reason(first)
	default:
		t.Outcome, t.Reason = Rejected, reason(first)
	}
	return t
}
