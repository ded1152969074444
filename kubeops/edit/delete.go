package edit

import (
	"context"
	"fmt"
	"slices"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
)

// Delete starts a session that deletes the targets as they are now: one that is
// made again under the same name is left alone.
func (w Workspace) Delete(ctx context.Context, targets []cluster.Target) (*Session, error) {
	for _, t := range targets {
		if lacksVerb(t.Type, "delete") {
			return nil, Refusal(fmt.Sprintf("%s cannot be deleted", t.Type))
		}
	}
	objects, _, err := w.Read(ctx, targets)
	if err != nil {
		return nil, err
	}
	s := w.Run()
	for i, t := range targets {
		s.intents = append(s.intents, intent.Delete{Ref: t.Ref(), UID: object.UID(objects[i])})
	}
	return s, nil
}

// lacksVerb is false for a type that is known without discovery, and so names no verbs.
func lacksVerb(t cluster.Type, verb string) bool {
	return t.Verbs != nil && !slices.Contains(t.Verbs, verb)
}
