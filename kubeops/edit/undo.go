package edit

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kamend/kamend/kubeops/gitops"
	"github.com/kamend/kamend/kubeops/history"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/pause"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/kubeops/tidy"
)

// Undo starts a session for the inverse of what a push did to one object.
func (w Workspace) Undo(ctx context.Context, id string) (*Session, error) {
	return w.UndoAll(ctx, []string{id})
}

// UndoBatch is Undo for that object and all that were pushed with it.
func (w Workspace) UndoBatch(ctx context.Context, id string) (*Session, error) {
	w.History().Settle(ctx)
	records, _ := w.History().Records(nil)
	return w.UndoAll(ctx, history.BatchOf(id, records))
}

// UndoAll is Undo for the given records, of which there must be one or more.
func (w Workspace) UndoAll(ctx context.Context, ids []string) (*Session, error) {
	w.History().Settle(ctx)
	records, err := w.Store.LookupAll(ids)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return nil, fmt.Errorf("there is no push %q; %s lists them", ids[0], w.command("history"))
	case err != nil:
		return nil, err
	case !w.Here(records[0].Origin):
		return nil, elsewhere("push "+ids[0], records[0].Origin)
	}
	intents, err := w.History().Undo(ctx, records...)
	if err == nil {
		intents, err = w.undoPauses(ctx, records, intents)
	}
	if err != nil {
		return nil, err
	}
	return w.Run(intents...), nil
}

// undoPauses makes the undo of records lift the pauses that they made, and make those that they lifted.
// A plain inverse will not do: another hotfix may have come to need a part of a pause, and its steps
// have an order. Undos has one for each record.
func (w Workspace) undoPauses(ctx context.Context, records []store.Record, undos []intent.Intent) ([]intent.Intent, error) {
	var made, lifted []pause.Pause
	for _, r := range records {
		made, lifted = pause.Join(made, r.Paused), pause.Join(lifted, r.Lifted)
	}
	if len(made)+len(lifted) == 0 {
		return undos, nil
	}
	l, err := w.planLifting(ctx, gitops.NewFinder(w.Client), made)
	if err != nil {
		return nil, err
	}
	steps := l.steps
	for _, step := range pause.Steps(lifted) {
		steps = append(steps, intent.Pauses{Ref: step.Ref, Made: lifted, Rank: step.Rank})
	}
	for i, r := range records {
		if len(r.Paused)+len(r.Lifted) == 0 {
			continue
		}
		part := intent.Pauses{Ref: r.Object, Made: r.Lifted, Lifted: l.lifted, Kept: l.kept}
		at := slices.IndexFunc(steps, func(step intent.Pauses) bool { return r.Subresource == "" && step.Ref.Same(r.Object) })
		if at >= 0 {
			part = steps[at]
			steps = slices.Delete(steps, at, at+1)
		}
		undos[i] = undoBeside(undos[i].(intent.Undo), part, slices.Concat(r.Paused, r.Lifted))
	}
	all, _ := w.History().Records(nil)
	for _, step := range steps {
		step.Undoes = records[0].ID
		at := slices.IndexFunc(all, func(r store.Record) bool {
			return r.Batch != "" && r.Batch == records[0].Batch && r.Subresource == "" && r.Object.Same(step.Ref)
		})
		if at >= 0 {
			step.Undoes = all[at].ID
		}
		undos = append(undos, step)
	}
	return undos, nil
}

// undoBeside leaves to part what a write did for its pauses, and to u the rest.
func undoBeside(u intent.Undo, part intent.Pauses, pauses []pause.Pause) intent.Intent {
	if u.Before == nil || u.After == nil || u.Of.Subresource != "" || u.Impossible != "" {
		return intent.WithPauses{Intent: u, Pauses: part}
	}
	u.After = pause.AsBefore(part.Ref, u.Before, u.After, pauses)
	if object.Equal(tidy.Show(u.Before, tidy.Defaults, nil), tidy.Show(u.After, tidy.Defaults, nil)) {
		part.Undoes = u.ID
		return part
	}
	return intent.WithPauses{Intent: u, Pauses: part}
}
