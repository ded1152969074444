package edit

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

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

// undoPauses makes the undo of records lift their pauses. A plain inverse will not do:
// another hotfix may have come to need a part of them. Undos has one for each record.
func (w Workspace) undoPauses(ctx context.Context, records []store.Record, undos []intent.Intent) ([]intent.Intent, error) {
	lifted, kept, err := w.pausesOf(ctx, records)
	if err != nil || len(lifted) == 0 {
		return undos, err
	}
	all, _ := w.History().Records(nil)
	for _, in := range w.lifts(ctx, lifted, kept, nil) {
		lift := in.(intent.Pauses)
		made := func(r store.Record) bool {
			return r.Subresource == "" && r.Object.Same(lift.Ref) && slices.ContainsFunc(lifted, func(p pause.Pause) bool { return slices.Contains(r.Pauses, p.ID) })
		}
		if at := slices.IndexFunc(all, made); at >= 0 {
			lift.Undoes = all[at].ID
		}
		at := slices.IndexFunc(records, made)
		if at < 0 {
			undos = append(undos, lift)
			continue
		}
		u := undos[at].(intent.Undo)
		earlier, _ := pause.In(u.Before)
		u.After = pause.Lift(lift.Ref, u.After, lifted, earlier)
		undos[at] = intent.WithPauses{Intent: u, Pauses: lift}
		if object.Equal(tidy.Show(u.Before, tidy.Defaults, nil), tidy.Show(u.After, tidy.Defaults, nil)) {
			undos[at] = lift // the record is of nothing else
		}
	}
	return undos, nil
}

// pausesOf returns the pauses of records that still stand, and the others around them.
func (w Workspace) pausesOf(ctx context.Context, records []store.Record) (own, others []pause.Pause, err error) {
	finder := gitops.NewFinder(w.Client)
	for _, r := range records {
		if r.Pauses == nil {
			continue
		}
		live, err := w.Client.GetRef(ctx, r.Object)
		if apierrors.IsNotFound(err) {
			live = r.Before
		} else if err != nil {
			return nil, nil, err
		}
		around := finder.PausesAbove(ctx, live)
		others = append(others, pause.Without(around, others)...)
		own = append(own, slices.DeleteFunc(pause.Without(around, own), func(p pause.Pause) bool { return !slices.Contains(r.Pauses, p.ID) })...)
	}
	return slices.Clip(own), pause.Without(others, own), nil
}
