package edit

import (
	"context"
	"errors"
	"fmt"

	"github.com/kamend/kamend/kubeops/history"
	"github.com/kamend/kamend/kubeops/store"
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
	if err != nil {
		return nil, err
	}
	return w.Run(intents...), nil
}
