package push

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/kubeops/verdict"
)

const (
	// afterInterrupt is how long a write that was sent may still wait for its answer.
	afterInterrupt = 3 * time.Second
	// readPatience is how long kamend tries to reach the server after a lost write.
	readPatience = 15 * time.Second
	// A lost write may still be on its way. The object is watched for it this long,
	// plus three times what the dry run took: briefly where the connection broke,
	// and longer where a gateway or the server may still hold the request.
	afterBrokenLink, afterSilence = 2 * time.Second, 8 * time.Second
	pollPause                     = 250 * time.Millisecond
)

// delivery is one request that changes the cluster.
type delivery struct {
	// write is unused for a delete, which is one whose Expected object is nil.
	write cluster.Write
	about verdict.Unanswered
	// pinned is set if it fails once the object has changed at all.
	pinned bool
	// urgent is set if the caller would rather hear soon than be sure.
	urgent bool
}

// receipt is what became of a delivery.
type receipt struct {
	// Reply has the object that was read back, if there was no answer.
	cluster.Reply
	// status is Pushed, Refused or Unknown.
	status report.Status
	// refusal is the server's no, and lost the reason why it gave no answer.
	refusal, lost error
	// mayArrive is set if the write is not there, but nothing proves that it cannot come.
	mayArrive bool
}

var propagation = map[strategy.Cascade]metav1.DeletionPropagation{
	strategy.Background: metav1.DeletePropagationBackground,
	strategy.Foreground: metav1.DeletePropagationForeground,
	strategy.Orphan:     metav1.DeletePropagationOrphan,
}

// deliver is the only place that writes to the cluster. It sends the request
// once, and reads the object back if no answer comes.
func (w writer) deliver(ctx context.Context, now *Trial, d delivery) receipt {
	c, target := now.Plan.Item.Cluster, now.Plan.Target
	target.Subresource = d.about.Subresource
	sending, stop := outlast(ctx, afterInterrupt)
	defer stop()
	var reply cluster.Reply
	var err error
	if d.about.Expected == nil {
		err = c.Delete(sending, target, object.UID(d.about.Live), object.Version(d.about.Live), propagation[now.Cascade])
	} else {
		reply, err = c.Write(sending, target, d.write)
	}
	switch {
	case err == nil:
		return receipt{Reply: reply, status: report.Pushed}
	case cluster.Refused(err):
		return receipt{Reply: reply, status: report.Refused, refusal: err}
	}
	w.say("%s Reading %s back to see if the push arrived.", now.explain(err), now.Plan.Ref)
	return w.readBack(ctx, c, target, d, err)
}

// outlast returns a context that ends a while after ctx does.
func outlast(ctx context.Context, by time.Duration) (context.Context, context.CancelFunc) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(by, cancel) })
	return later, func() { stop(); cancel() }
}

// readBack reads the object until it shows what became of a write. It never writes.
func (w writer) readBack(ctx context.Context, c *Cluster, target cluster.Target, d delivery, lost error) receipt {
	watch, patience := afterSilence, readPatience
	if cluster.LinkBroke(lost) || d.urgent {
		watch = afterBrokenLink
	}
	if ctx.Err() != nil {
		watch, patience = afterBrokenLink, 0 // the user wants to leave, but still needs the answer
	}
	watch += 3 * w.reviewed.took
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience+2*watch)
	defer cancel()

	r := receipt{status: report.Unknown, lost: lost}
	var firstRead time.Time
	for ; ctx.Err() == nil; _ = cluster.Sleep(ctx, pollPause) {
		current, err := c.getIfThere(ctx, target)
		if err != nil {
			continue
		}
		if firstRead.IsZero() {
			firstRead = time.Now()
		}
		r.Object = current
		switch fate := verdict.Arrival(d.about, current); {
		case fate == verdict.Arrived:
			r.status = report.Pushed
		case fate == verdict.Unclear:
		case fate == verdict.Overtaken && d.pinned:
			r.status = report.Refused
		case time.Since(firstRead) < watch:
			continue
		case cluster.LinkBroke(lost):
			r.status, r.mayArrive = report.Refused, true
		default:
			r.mayArrive = true
		}
		break
	}
	return r
}

// unanswered is the result of a write that got no answer, and was not seen to arrive.
func (w writer) unanswered(now *Trial, d receipt) Result {
	const later = " It is in the history, which finds out when it can."
	what := " It is unknown whether the push arrived, and it was not sent again." + later
	switch {
	case d.status == report.Refused:
		what = " Reading the object back shows that it was not pushed."
	case d.mayArrive:
		what = " The push has not arrived so far, but still may. It was not sent again." + later
	}
	r := w.reviewed.unsure(now)
	r.Status, r.Unsure = d.status, d.status == report.Unknown || d.mayArrive
	r.News = []finding.Finding{finding.NewError(finding.Unreachable, finding.Server, nil, now.explain(d.lost)+what)}
	return r
}

// unsure is t's result while it is not known whether the write of now is made.
func (t *Trial) unsure(now *Trial) Result {
	return Result{Trial: t, Status: report.Unknown, Unsure: true, Before: now.before(), After: t.planned(now)}
}

// planned is the expected object in as much detail as the dry run gave, so that
// it can be told from another writer's.
func (t *Trial) planned(now *Trial) object.Object {
	after := t.expected(now)
	if now == t && t.Action == intent.Updating {
		after = t.verdict.Actual
	}
	if now.request.OnlyOwners {
		after = object.Put(after, object.ManagedFieldsPath, now.request.Owners)
	}
	return after
}

// unanswered describes the write of t, which is to store after, for reading it back.
func (t *Trial) unanswered(after object.Object) verdict.Unanswered {
	return verdict.Unanswered{State: t.Plan.State, Expected: after, Manager: t.Manager}
}
