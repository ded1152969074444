package push

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/parallel"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/text"
)

// Journal keeps the record of a push.
type Journal interface {
	// Open is called before the first write, with a Result for each object that is
	// to be written. All are Unsure, which is the truth if kamend is killed.
	Open(planned []Result)
	// Close is called after the last write, with those objects' results in the same order.
	Close(results []Result)
	// Backup keeps an object that is about to be deleted, and says where in a
	// sentence. An error stops the deletion. Several goroutines may call it.
	Backup(old object.Object) (where string, err error)
}

// Push writes what the review showed, and returns a result for each trial. It
// writes nothing unless every trial passes and has its confirmations, and it
// stops at the first object that fails.
//
// Progress says what a slow push is waiting for. Several goroutines may call
// it, and it may be nil.
func (r Review) Push(ctx context.Context, consent Consent, journal Journal, progress func(string)) []Result {
	results := r.Results()
	order := stages(r.Trials)
	r.refuseUnfit(ctx, consent, results)
	if i := slices.IndexFunc(results, func(r Result) bool { return !r.Status.Done() && r.Status != report.Previewed }); i >= 0 {
		return holdBack(results, fmt.Sprintf("Not pushed, since %s is refused. A batch is pushed only if all of it passes.", r.Trials[i].Plan.Ref))
	}
	if len(order) == 0 {
		return results
	}

	writing := slices.Concat(order...)
	journal.Open(parallel.Map(writing, func(i int) Result { return r.Trials[i].unsure(r.Trials[i]) }))
	var failed atomic.Pointer[Trial]
	for _, stage := range order {
		parallel.Each(len(stage), func(n int) {
			i := stage[n]
			if failed.Load() != nil {
				return
			}
			results[i] = writer{r.Trials[i], journal, progress}.push(ctx)
			if !results[i].Status.Done() {
				failed.CompareAndSwap(nil, r.Trials[i])
			}
		})
	}
	if t := failed.Load(); t != nil {
		results = holdBack(results, fmt.Sprintf("Not pushed, since the batch stopped at %s.", t.Plan.Ref))
	} else {
		r.confirmHeld(ctx, results, progress)
	}
	journal.Close(parallel.Map(writing, func(i int) Result { return results[i] }))
	return results
}

// refuseUnfit replaces the result of each trial that may not be pushed.
func (r Review) refuseUnfit(ctx context.Context, consent Consent, results []Result) {
	missing := consent.missing(r)
	var pending []int
	for i, t := range r.Trials {
		unconfirmed, lacks := missing[t]
		switch {
		case results[i].Status != report.Previewed:
		case t.Plan.Item.Cluster.Info.ReadOnly:
			results[i] = t.refused(finding.Forbidden, text.Sentence(cluster.ErrReadOnly.Error()))
		case lacks:
			results[i] = t.ended(report.Refused, unconfirmed)
		default:
			pending = append(pending, i)
		}
	}
	// While a person read the review, any object may have changed. Finding that out
	// now keeps a batch from stopping halfway. One object has its write's guard.
	const fresh = time.Second
	if len(pending) < 2 || r.Refused() != nil || len(missing) > 0 || time.Since(r.made) < fresh {
		return
	}
	parallel.Each(len(pending), func(n int) {
		t := r.Trials[pending[n]]
		if refusal, refused := guard(t, newTrial(ctx, t.Plan.reread(ctx), t.strategy)); refused {
			results[pending[n]] = refusal
		}
	})
}

// holdBack refuses, with a reason, each trial that has not been pushed.
func holdBack(results []Result, why string) []Result {
	for i, r := range results {
		if r.Status == report.Previewed {
			results[i] = r.Trial.refused(finding.Unchecked, why)
		}
	}
	return results
}
