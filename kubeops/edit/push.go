package edit

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/kubeops/tidy"
)

// Push pushes the trials, or none if one is refused, and records each in the
// history. Progress, which may be called from several goroutines, says what a
// slow push is waiting for.
func (s *Session) Push(ctx context.Context, trials []*push.Trial, progress func(string)) []push.Result {
	var batch string
	if len(trials) > 1 {
		batch = rand.Text()
	}
	var mu sync.Mutex
	backups := map[object.Ref]*store.LockedDraft{}
	backup := func(old object.Object) (string, error) {
		mu.Lock()
		defer mu.Unlock()
		held, err := s.backUp(old, backups[object.RefOf(old)])
		if err != nil {
			return "", err
		}
		if backups[object.RefOf(old)] = held; held.Volatile {
			return "The old object is in " + held.Path() + " until kamend exits.", nil
		}
		return "The old object is saved: " + s.workspace.command("resume "+held.ID), nil
	}
	results := push.PushAll(ctx, trials, push.Hooks{Progress: progress, Backup: backup}, func(r push.Result) {
		if r.Status == push.Pushed || r.Status == push.Failed || r.Status == push.Unknown {
			if err := s.record(r, batch); err != nil {
				s.notices = append(s.notices, fmt.Sprintf("%s is not in the history, so it cannot be undone: %v", r.Trial.Plan.Ref, err))
			}
		}
	})
	for _, r := range results {
		if r.Restored != "" && s.held != nil {
			s.rebase(r.Trial.Plan.Ref, r.Restored)
		}
		// After a recreate that worked, the history has the old object.
		if held := backups[r.Trial.Plan.Ref]; held != nil && (r.Status == push.Pushed || r.Status == push.Refused) {
			_ = held.Discard() // at worst it stays in the list of drafts
		} else if held != nil {
			s.backups = append(s.backups, held)
		}
	}
	s.Settle(results)
	return results
}

// rebase keeps the draft fit to resume on an object that was put back under a new uid.
func (s *Session) rebase(ref object.Ref, uid string) {
	draft := s.held.Draft
	i := slices.Index(draft.Objects, ref)
	if buffer, err := s.held.Read(); err == nil && i >= 0 && !draft.FromFile {
		draft.Bases = slices.Clone(draft.Bases)
		draft.Bases[i] = object.With(draft.Bases[i], uid, "metadata", "uid")
		s.update(draft, buffer)
	}
}

// Settle notes that the buffer need not be kept if all of it is in the cluster.
func (s *Session) Settle(results []push.Result) {
	s.spent = !slices.ContainsFunc(results, func(r push.Result) bool { return r.Status != push.Pushed && r.Status != push.Unchanged })
	s.ended = s.spent
}

// backUp saves an object as a manifest that would create it again.
func (s *Session) backUp(old object.Object, earlier *store.LockedDraft) (*store.LockedDraft, error) {
	ref, text := object.RefOf(old), manifest.Print(object.Without(tidy.Restorable(old), "metadata", "managedFields"))
	if earlier != nil {
		return earlier, earlier.Write(text)
	}
	return s.workspace.Store.NewDraft(store.Draft{
		Origin: s.workspace.origin(), View: string(tidy.Clean), FromFile: true, Backup: true, Namespace: ref.Namespace, Objects: []object.Ref{ref},
	}, text)
}
