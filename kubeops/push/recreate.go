package push

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/impact"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/kubeops/tidy"
)

const (
	// finalizerPatience is how long a recreate waits for the old object to go.
	finalizerPatience = 10 * time.Minute
	// releasePatience is how long the old object's port, IP or quota may take to come free.
	releasePatience = 10 * time.Second
)

func isQuota(err error) bool {
	return apierrors.IsForbidden(err) && strings.Contains(err.Error(), "exceeded quota")
}

// judgeDeletion checks the rights, and a recreate's new object. It sends no DELETE.
func (t *Trial) judgeDeletion(ctx context.Context) {
	p := t.Plan
	type access struct {
		allowed bool
		err     error
	}
	asked := spawn(func() access {
		allowed, err := p.client().Can(ctx, "delete", p.Target)
		return access{allowed, err}
	})
	var asNew creation
	beside := func() []finding.Finding { return nil }
	if t.Action == Recreating {
		beside = spawn(func() []finding.Finding { return t.tryBeside(ctx) })
		asNew = t.tryCreating(ctx)
	} else {
		t.add(warning(finding.Deletes, finding.Rule, nil, fmt.Sprintf("Undoing a create deletes %s.", p.Ref)))
		if impact.LosesData(p.Live) {
			t.add(impact.Recreate(p.Live, p.Live, string(t.Cascade))...)
		}
	}
	switch deleting, stored := asked(), beside(); {
	case deleting.err != nil:
		t.refuse(ctx, deleting.err)
	case !deleting.allowed:
		t.add(t.forbidden("delete"))
	case isQuota(asNew.err):
		t.add(warning(finding.Unchecked, finding.Server, nil, "A quota is full until the old object is gone, so the server has not checked the new one in full."))
	case len(asNew.causes) > 0:
		t.add(t.invalid(ctx, asNew.causes, p.advice)...)
	case !asNew.valid():
		t.refuse(ctx, asNew.err)
	default:
		t.Checked = true
		t.add(stored...)
		// A new object loses its status as surely as an update does.
		if len(t.opsUnder(object.Fields("status"))) > 0 && p.Target.Type.Has("status") {
			t.add(failure(finding.Ignored, finding.Rule, t.edited(object.Fields("status")), statusIgnored))
		}
		filled := p.filledIn(p.Live)
		for _, op := range t.ops {
			if op.Removed && p.file == nil && object.Has(p.shown(), op.Path) && filled(op.Path) {
				t.add(note(finding.Mutated, finding.Server, op.Path, "The server fills this in again."))
			}
		}
	}
}

var policies = map[Cascade]metav1.DeletionPropagation{
	Background: metav1.DeletePropagationBackground, Foreground: metav1.DeletePropagationForeground, Orphan: metav1.DeletePropagationOrphan,
}

// deleteAndCreate deletes the object and, for a recreate, makes the new one.
// An error means that nothing was deleted.
func (t *Trial) deleteAndCreate(ctx context.Context, now *Trial, hooks Hooks) (Result, error) {
	p, old := now.Plan, now.Plan.Live
	saved, err := hooks.Backup(old)
	if err != nil {
		return t.Refuse(finding.Deletes, "The old object could not be saved, so it was not deleted: "+sentence(err.Error())), nil
	}
	hooks.say("Deleting %s.", p.Ref)
	err = p.client().Delete(ctx, p.Target, uid(old), version(old), policies[t.Cascade])
	if err != nil && cluster.Refused(err) {
		return Result{}, err
	}
	if err != nil {
		_, status := t.findOut(ctx, err, hooks, func(current object.Object) Status {
			if uid(current) != uid(old) || object.At(current, "metadata", "deletionTimestamp") != nil {
				return Pushed
			}
			return Refused
		})
		if status != Pushed {
			return t.lost(status, err), nil
		}
	}
	if now.Action == Deleting {
		r := t.end(Pushed)
		r.Before = old
		return r, nil
	}

	stop := func(status Status, state string, more ...finding.Finding) (Result, error) {
		r := t.end(status, append(more, failure(finding.Deletes, finding.Server, nil, state+" "+saved))...)
		r.Before = old
		return r, nil
	}
	if err := now.awaitDeletion(ctx, hooks); err != nil {
		return stop(Failed, fmt.Sprintf("The old %s was deleted and the new one not created: %s.", p.Ref, err))
	}
	// With the old object gone, stopping here would be the worst outcome.
	ctx = context.WithoutCancel(ctx)
	hooks.say("Creating %s.", p.Ref)
	created, err := now.create(ctx, now.write, hooks)
	if errors.Is(err, errLost) {
		return stop(Unknown, fmt.Sprintf("The old %s is gone, and the link was lost before the new one could be seen.", p.Ref))
	}
	if err != nil {
		why := failure(finding.Invalid, finding.Server, nil, headline(t.explain(err)))
		hooks.say("The new object was refused. Putting the old one back.")
		back := Trial{Plan: p, Options: t.Options, owners: object.List(old, "metadata", "managedFields")}
		restored, err := now.create(ctx, cluster.Write{Method: cluster.Create, Body: tidy.Restorable(old), Manager: t.Manager}, hooks)
		if err != nil {
			return stop(Failed, fmt.Sprintf("%s is GONE: the new one was refused, and so was putting the old one back.", p.Ref), why)
		}
		_, _ = back.reassign(ctx, restored) // it is back; who owns its fields is second
		r, _ := stop(Failed, fmt.Sprintf("The new %s was refused, so the old one was put back, under a new uid.", p.Ref), why)
		r.Before, r.Restored = nil, uid(restored)
		return r, nil
	}
	status, said := t.surprises(now.judgeCreated(now.successor(), created))
	if _, err := now.reassign(ctx, created); err != nil {
		said = append(said, warning(finding.Managed, finding.Server, nil, "Its fields could not be given back to their managers: "+t.explain(err)))
	}
	r := t.end(status, said...)
	r.Before, r.After = old, created
	return r, nil
}

func (t *Trial) awaitDeletion(ctx context.Context, hooks Hooks) error {
	p := t.Plan
	ctx, cancel := context.WithTimeout(ctx, finalizerPatience)
	defer cancel()
	state, said := "it may still be terminating", ""
	for {
		current, err := p.client().Get(ctx, p.Target)
		switch {
		case apierrors.IsNotFound(err):
			return nil
		case err == nil && uid(current) != uid(p.Live):
			return errors.New("someone else made it again first")
		case err == nil:
			var names []string
			for _, f := range append(object.List(current, "metadata", "finalizers"), object.List(current, "spec", "finalizers")...) {
				names = append(names, fmt.Sprint(f))
			}
			if state = "it is still terminating"; len(names) > 0 {
				state += ", held by " + text.List(names)
			}
		case ctx.Err() == nil:
			state = p.client().Explain(err)
		}
		if state != said {
			said = state
			hooks.say("Waiting for %s to go: %s.", p.Ref, state)
		}
		if cluster.Sleep(ctx, pollPause) != nil {
			return errors.New(state)
		}
	}
}

var errLost = errors.New("the link was lost")

// create makes an object in the place of one that was just deleted.
func (t *Trial) create(ctx context.Context, w cluster.Write, hooks Hooks) (object.Object, error) {
	p := t.Plan
	for deadline := time.Now().Add(releasePatience); ; _ = cluster.Sleep(ctx, pollPause) {
		reply, err := p.client().Write(ctx, p.Target, w)
		switch {
		case err == nil:
			return reply.Object, nil
		case !cluster.Refused(err):
			created, status := t.findOut(ctx, err, hooks, func(current object.Object) Status {
				if current == nil {
					return Refused
				}
				return Pushed
			})
			switch status {
			case Pushed:
				return created, nil
			case Unknown:
				return nil, errLost
			}
		case isStatus(err) && !isQuota(err) && !strings.Contains(err.Error(), "already allocated"):
			return nil, err
		}
		if time.Now().After(deadline) {
			return nil, err
		}
	}
}
