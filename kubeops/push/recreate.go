package push

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/kubeops/tidy"
	"github.com/kamend/kamend/kubeops/verdict"
)

const (
	// finalizerPatience is how long a recreate waits for the old object to go.
	finalizerPatience = 10 * time.Minute
	// createPatience is how long the old object's port, IP or quota may take to come free.
	createPatience = 10 * time.Second
)

// deleteAndCreate deletes the object and, for a recreate, makes the new one. A
// refusal is the server's, and means that nothing was deleted.
func (w writer) deleteAndCreate(ctx context.Context, now *Trial) (_ Result, refusal error) {
	p := now.Plan
	saved, err := w.journal.Backup(p.Live)
	if err != nil {
		return w.reviewed.refused(finding.Deletes, "The old object could not be saved, so it was not deleted: "+text.Sentence(err.Error())), nil
	}
	w.say("Deleting %s.", p.Ref)
	var r Result
	switch d := w.deliver(ctx, now, delivery{about: now.unanswered(nil), pinned: true}); {
	case d.refusal != nil:
		return Result{}, d.refusal
	case d.status != report.Pushed:
		r = w.unanswered(now, d)
	case now.Action == intent.Deleting:
		r = w.deleted(ctx, now)
	default:
		r = w.replace(ctx, now)
	}
	if r.Status == report.Failed || r.Status == report.Unknown {
		r.News = append(r.News, finding.NewWarning(finding.Deletes, finding.Server, nil, saved))
	}
	return r, nil
}

// replace makes the new object once the old one is gone. If the server refuses
// it, the old one is put back.
func (w writer) replace(ctx context.Context, now *Trial) Result {
	p := now.Plan
	failed := func(state string, more ...finding.Finding) Result {
		r := w.reviewed.ended(report.Failed, append(more, finding.NewError(finding.Deletes, finding.Server, nil, state))...)
		r.Before = p.Live
		return r
	}
	if err := w.awaitDeletion(ctx, p); err != nil {
		return failed(fmt.Sprintf("The old %s was deleted and the new one not created: %s.", p.Ref, err))
	}
	// With the old object gone, stopping here would be the worst outcome.
	ctx = context.WithoutCancel(ctx)
	w.say("Creating %s.", p.Ref)
	d := w.create(ctx, now, now.request.Writes.Pinned, w.reviewed.expected(now))
	switch {
	case d.status == report.Pushed:
		return w.finish(ctx, now, compare(w.reviewed, now, d.Object, d.lost == nil), d)
	case d.refusal == nil:
		r := w.reviewed.unsure(now)
		r.News = []finding.Finding{finding.NewError(finding.Deletes, finding.Server, nil,
			fmt.Sprintf("The old %s is gone, and it is unknown whether the new one was created. %s", p.Ref, now.explain(d.lost)))}
		return r
	case apierrors.IsAlreadyExists(d.refusal):
		return failed(fmt.Sprintf("The old %s was deleted and the new one not created: %s.", p.Ref, errMadeAgain))
	}

	why := now.explainRefusal(ctx, d.refusal, false, nil)
	w.say("The new object was refused. Putting the old one back.")
	old := tidy.Restorable(p.Live)
	back := w.create(ctx, now, cluster.Write{Method: cluster.Create, Body: old, Manager: now.Manager}, old)
	if back.status != report.Pushed {
		return failed(fmt.Sprintf("%s is GONE: the new one was refused, and putting the old one back failed.", p.Ref), why...)
	}
	// It is back, which matters more than who manages its fields.
	_, _ = w.reassign(ctx, now, back.Object, func(object.Object) []any { return object.ManagedFields(p.Live) })
	r := failed(fmt.Sprintf("The new %s was refused, so the old one was put back, under a new uid.", p.Ref), why...)
	r.Before, r.Restored = nil, object.UID(back.Object)
	return r
}

var errMadeAgain = errors.New("someone else made it again first")

func (w writer) awaitDeletion(ctx context.Context, p *Plan) error {
	ctx, cancel := context.WithTimeout(ctx, finalizerPatience)
	defer cancel()
	// An interrupt that comes just after the delete must not leave the object gone.
	reading, stop := outlast(ctx, afterInterrupt)
	defer stop()
	state, said := "it may still be terminating", ""
	for {
		current, err := p.Item.Cluster.getIfThere(reading, p.Target)
		switch {
		case err == nil && current == nil:
			return nil
		case err == nil && object.UID(current) != object.UID(p.Live):
			return errMadeAgain
		case err == nil:
			state = "it is still terminating" + heldBy(current)
		case reading.Err() == nil:
			state = p.Item.Cluster.Explain(err)
		}
		if state != said {
			said = state
			w.say("Waiting for %s to go: %s.", p.Ref, state)
		}
		if cluster.Sleep(ctx, pollPause) != nil {
			return errors.New(state)
		}
	}
}

func heldBy(o object.Object) string {
	var names []string
	for _, f := range append(object.List(o, "metadata", "finalizers"), object.List(o, "spec", "finalizers")...) {
		names = append(names, fmt.Sprint(f))
	}
	if names == nil {
		return ""
	}
	return ", held by " + text.List(names)
}

// create makes an object in the place of one that was just deleted. It is the one
// write that is sent again after no answer, once the name is seen to be free:
// two creates cannot both succeed, and giving up would leave the object gone.
func (w writer) create(ctx context.Context, now *Trial, write cluster.Write, expected object.Object) receipt {
	about := now.unanswered(expected)
	about.Live = nil
	var lost error
	for deadline := time.Now().Add(createPatience); ; _ = cluster.Sleep(ctx, pollPause) {
		d := w.deliver(ctx, now, delivery{write: write, about: about, pinned: true, urgent: true})
		switch {
		case lost != nil && apierrors.IsAlreadyExists(d.refusal):
			// The earlier try may have arrived after all.
			return w.readBack(ctx, now.Plan.Item.Cluster, now.Plan.Target, delivery{about: about, pinned: true, urgent: true}, lost)
		case d.mayArrive:
			lost = d.lost
		case d.refusal == nil, isStatus(d.refusal) && !verdict.IsHeldByOldObject(d.refusal):
			return d
		}
		if time.Now().After(deadline) {
			return d
		}
	}
}
