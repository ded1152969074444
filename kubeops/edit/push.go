package edit

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/history"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/kubeops/tidy"
)

// Push is push.Review.Push, with the history as its journal. It keeps the draft
// unless all of it is in the cluster.
func (s *Session) Push(ctx context.Context, review push.Review, consent push.Consent, progress func(string)) []push.Result {
	if s.SavedAgain() {
		return review.Refuse(finding.ConcurrentChange, "The buffer was saved again since this review. Review it again.")
	}
	j := s.newJournal()
	results := review.Push(ctx, consent, j, progress)
	s.closeJournal(j, results)
	s.rebase(results)
	s.Conclude(results)
	return results
}

// RecordIDs returns the IDs in the history of those results that wrote anything.
func (s *Session) RecordIDs(results []push.Result) (ids []string) {
	for _, r := range results {
		if id := s.recordIDs[r.Trial]; id != "" && r.Status.Wrote() {
			ids = append(ids, id)
		}
	}
	return ids
}

// AskServer is push.Plans.AskServer, with the history as its journal.
func (s *Session) AskServer(ctx context.Context, plans push.Plans) push.Review {
	j := s.newJournal()
	review := plans.AskServer(ctx, j)
	s.closeJournal(j, nil)
	return review
}

// SetPartial says whether objects of the last Batch are left out of what is reviewed.
// While any is, the draft outlives a push.
func (s *Session) SetPartial(partial bool) { s.partial = partial }

// Conclude takes note of how a review ended. Close then deletes the draft if all
// of it is in the cluster.
func (s *Session) Conclude(results []push.Result) {
	if s.buffer != nil {
		s.buffer.dealtWith = !s.partial && !slices.ContainsFunc(results, func(r push.Result) bool { return !r.Status.Done() })
	}
}

// journal is a push.Journal that keeps deleted objects as drafts.
type journal struct {
	*history.Recorder
	workspace Workspace

	mu      sync.Mutex
	backups map[object.Ref]*store.LockedDraft
}

func (s *Session) newJournal() *journal {
	return &journal{Recorder: &history.Recorder{Store: s.workspace.Store}, workspace: s.workspace, backups: map[object.Ref]*store.LockedDraft{}}
}

// Backup saves an object as a manifest that would create it again.
func (j *journal) Backup(old object.Object) (where string, err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	w, ref := j.workspace, object.RefOf(old)
	text := manifest.Print(object.Without(tidy.Restorable(old), "metadata", "managedFields"))
	draft := j.backups[ref]
	if draft != nil {
		err = draft.Write(text)
	} else {
		draft, err = w.Store.NewDraft(store.Draft{
			Origin: w.origin(), View: string(tidy.Clean), FromFile: true, Backup: true, Namespace: ref.Namespace, Objects: []object.Ref{ref},
		}, text)
	}
	if err != nil {
		return "", err
	}
	j.backups[ref] = draft
	if draft.Volatile {
		return "The old object is in " + draft.Path() + " until kamend exits.", nil
	}
	return "The old object is saved: " + w.command("resume "+draft.ID), nil
}

func (s *Session) closeJournal(j *journal, results []push.Result) {
	maps.Copy(s.recordIDs, j.IDs)
	if j.Err != nil {
		s.notices = append(s.notices, fmt.Sprintf("This push is not in the history, so it cannot be undone: %v", j.Err))
	}
	for _, r := range results {
		switch backup := j.backups[r.Trial.Plan.Ref]; {
		case backup == nil:
		case r.Status == report.Failed || r.Status == report.Unknown:
			s.backups = append(s.backups, backup)
		default:
			_ = backup.Discard() // at worst it stays in the list of drafts
		}
	}
}
