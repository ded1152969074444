package history

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/kubeops/verdict"
)

const (
	// inFlight is how long after a push one of its writes is taken to be able to
	// arrive. The API server itself gives a request a minute.
	inFlight = 5 * time.Minute
	// patience keeps the history readable on a dead link.
	patience = 10 * time.Second
)

// Settle finds out what became of each write that got no answer, or whose kamend
// was killed, by reading its object. A record whose write never arrived is
// removed. What cannot be found out now stays unsettled for the next time.
func (h History) Settle(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	records, _ := h.all() // Records reports the damaged ones
	done := map[string]bool{}
	for i, r := range records {
		if r.Unsettled && (r.Batch == "" || !done[r.Batch]) {
			done[r.Batch] = true
			h.settlePush(ctx, r.ID, records[:i])
		}
	}
}

// settlePush settles the push that holds a record. Later are the records since, newest first.
func (h History) settlePush(ctx context.Context, id string, later []store.Record) {
	p, err := h.Store.LockPush(id)
	if err != nil {
		return // it is still under way, or gone
	}
	keep := slices.Repeat([]bool{true}, len(p.Records))
	var g errgroup.Group
	g.SetLimit(cluster.MaxInFlight)
	for i, r := range p.Records {
		if r.Unsettled {
			g.Go(func() error {
				seen, err := h.observe(ctx, r, later)
				if err == nil {
					p.Records[i], keep[i] = settle(r, seen)
				}
				return nil
			})
		}
	}
	_ = g.Wait() // no function fails
	var kept []store.Record
	for i, r := range p.Records {
		if keep[i] {
			kept = append(kept, r)
		}
	}
	p.Records = kept
	_ = p.Close() // if it cannot be saved, it is settled again next time
}

// observation is a record's object at some time after the write.
type observation struct {
	state intent.State
	// final is set if the write could no longer arrive by then.
	final bool
}

// observe reads a record's object. If the user has pushed to it since, what that
// push found is the better witness: the object now shows both.
func (h History) observe(ctx context.Context, r store.Record, later []store.Record) (seen observation, err error) {
	ref, err := h.servedRef(ctx, r)
	if err != nil {
		return seen, err
	}
	kind, err := h.Client.TypeOf(ctx, ref.GVK())
	if err != nil {
		return seen, err
	}
	seen.state = intent.State{Subject: intent.Subject{Ref: ref, Subresource: r.Subresource}, HasStatus: kind.Has("status")}
	seen.state.Schema, _ = push.NewCluster(h.Client).SchemaOf(ctx, seen.state.Subject) // without one, a list is compared whole
	for _, next := range slices.Backward(later) {
		if (next.Object == r.Object || next.Object == ref) && next.Subresource == r.Subresource && !next.Unsettled {
			whole, err := h.Store.Lookup(next.ID)
			seen.state.Live, seen.final = cluster.InVersion(whole.Before, r.Object), true
			return seen, err
		}
	}
	live, err := h.Client.Get(ctx, cluster.Target{Type: kind, Namespace: r.Object.Namespace, Name: r.Object.Name, Subresource: r.Subresource})
	if apierrors.IsNotFound(err) {
		live, err = nil, nil
	}
	seen.state.Live, seen.final = secret.Mask(cluster.InVersion(live, r.Object)), time.Since(r.Time) > inFlight
	return seen, err
}

// settle returns an unsettled record as an observation leaves it, and whether it is kept.
func settle(r store.Record, seen observation) (_ store.Record, keep bool) {
	current := seen.state.Live
	arrival := func(before, after object.Object) verdict.Fate {
		w := verdict.Unanswered{State: seen.state, Expected: after, Manager: r.FieldManager, Masked: r.Redacted}
		w.Live = before
		return verdict.Arrival(w, current)
	}
	var fate verdict.Fate
	r.NotArrived = false
	switch {
	case r.Action != string(intent.Recreating):
		fate = arrival(r.Before, r.After)
	case arrival(r.Before, nil) != verdict.Arrived:
		fate = verdict.Absent
	case current == nil || object.UID(current) == object.UID(r.Before) || arrival(nil, r.After) == verdict.Overtaken:
		// The old object is deleted, and the new one is not there.
		r.Result, r.Unsettled = string(report.Failed), !seen.final
		if seen.final {
			r.After = nil
		}
		return r, true
	default:
		fate = arrival(nil, r.After)
	}

	switch fate {
	case verdict.Arrived:
		r.Result, r.Unsettled, r.After = string(report.Pushed), false, arrived(r, current)
		r.UID = object.UID(r.After)
	case verdict.Unclear:
		r.Result, r.Unsettled = string(report.Unknown), !seen.final
	default:
		r.NotArrived = true
		return r, !seen.final
	}
	return r, true
}

// arrived returns the object as a write left it. For an update that is what was
// expected, since the current object may also hold what others did later. A new
// object has a uid and defaults that only the current one shows.
func arrived(r store.Record, current object.Object) object.Object {
	switch {
	case r.After == nil:
		return nil
	case r.Before == nil || r.Action == string(intent.Recreating):
		return current
	case r.Redacted:
		// The undo of an added key compares its managers' times with these.
		return object.Put(r.After, object.ManagedFieldsPath, object.ManagedFields(current))
	}
	return r.After
}
