package push

import (
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
)

const (
	// patience is how long kamend tries to read the object after a lost write.
	patience = 15 * time.Second
	// A lost write may still be on its way. It counts as not pushed once the
	// object has been seen without it for this long, plus three dry runs' time.
	grace     = 2 * time.Second
	pollPause = 250 * time.Millisecond
)

// findOut reads the object until it shows whether a write that got no answer
// was carried out. It never writes. The test is given nil for an absent object.
func (t *Trial) findOut(ctx context.Context, cause error, hooks Hooks, test func(object.Object) Status) (object.Object, Status) {
	p := t.Plan
	hooks.say("%s Reading %s back to see if the push arrived.", t.explain(cause), p.Ref)
	wait := grace + 3*t.took
	// An interrupt cuts the write short too, and the user still needs the answer.
	limit := patience
	if ctx.Err() != nil {
		limit = 0
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), limit+2*wait)
	defer cancel()
	var firstRead time.Time
	for ; ctx.Err() == nil; _ = cluster.Sleep(ctx, pollPause) {
		current, err := p.client().Get(ctx, p.Target)
		if err != nil && !apierrors.IsNotFound(err) {
			continue
		}
		if firstRead.IsZero() {
			firstRead = time.Now()
		}
		if status := test(current); status != Refused || time.Since(firstRead) > wait {
			return current, status
		}
	}
	return nil, Unknown
}

// landed says whether current has now's write in it, lacks it, or has moved
// so that neither can be said.
func (t *Trial) landed(now *Trial, current object.Object) Status {
	p := now.Plan
	writer := func(m owners.Manager) bool { return m.Name == now.Manager }
	switch {
	case version(current) == version(p.Live):
		return Refused
	case p.Live == nil && slices.ContainsFunc(owners.Of(current), writer):
		return Pushed
	case p.Live == nil && !object.Has(current, managedFieldsPath):
		return Pushed // an object that holds only a name has no managers
	case uid(current) != uid(p.Live):
		return Unknown
	case now.onlyOwners() && owners.SameEntries(now.owners, object.List(current, "metadata", "managedFields")):
		return Pushed
	}
	ops := change.Diff(t.Plan.Live, t.verdict.shown, p.schema)
	moved := slices.ContainsFunc(change.Diff(p.Live, current, p.schema), func(d change.Op) bool {
		return slices.ContainsFunc(ops, func(op change.Op) bool { return op.Path.Overlaps(d.Path) })
	})
	surprises := func(v verdict) int { return len(only(v.findings, finding.Ignored, finding.Mutated)) }
	switch {
	case len(ops) == 0 && appliesOtherFields(p.Live, current, now.Manager):
		return Pushed
	case !moved:
		return Refused
	case surprises(now.judge(current, true)) <= surprises(t.verdict):
		return Pushed
	}
	return Unknown
}

func (t *Trial) lost(status Status, cause error) Result {
	why := t.explain(cause)
	if status == Refused {
		return t.end(Refused, failure(finding.Unreachable, finding.Server, nil, why+" Reading the object back shows that it was not pushed."))
	}
	return t.end(Unknown, failure(finding.Unreachable, finding.Server, nil, why+" It is unknown whether the push arrived, and it was not sent again."))
}
