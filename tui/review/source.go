package review

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/tidy"
	"github.com/kamend/kamend/tui/screen"
)

// Source is where a change comes from.
type Source struct {
	open      func(context.Context, edit.Workspace) (*edit.Session, error)
	editFirst bool
	// draftsOf are the objects whose drafts are offered before open is called.
	draftsOf []object.Ref
	// needsAuto is set if the user's usual strategy does not apply.
	needsAuto bool
	// pauses is set if the review starts out with a pause.
	pauses bool
	// followed is set if the screen below shows what comes of the push.
	followed bool
}

// Edit opens the targets in the editor, unless the user would rather resume a draft of one.
func Edit(targets []cluster.Target, view tidy.View) Source {
	s := Source{editFirst: true, open: func(ctx context.Context, w edit.Workspace) (*edit.Session, error) {
		return w.Open(ctx, targets, view)
	}}
	for _, t := range targets {
		s.draftsOf = append(s.draftsOf, t.Ref())
	}
	return s
}

// EditAt is Edit for one object, with the editor at a place in it.
func EditAt(target cluster.Target, place object.Place) Source {
	s := Edit([]cluster.Target{target}, tidy.Clean)
	s.open = func(ctx context.Context, w edit.Workspace) (*edit.Session, error) {
		return w.OpenAt(ctx, target, place)
	}
	return s
}

// Copy opens a copy of the target in the editor.
func Copy(target cluster.Target, name string) Source {
	return Source{editFirst: true, open: func(ctx context.Context, w edit.Workspace) (*edit.Session, error) {
		return w.OpenCopy(ctx, target, name)
	}}
}

// Resume opens a draft in the editor.
func Resume(draftID string) Source {
	return Source{editFirst: true, open: func(ctx context.Context, w edit.Workspace) (*edit.Session, error) {
		return w.Resume(ctx, draftID)
	}}
}

// Undo reviews the inverse of what pushes did.
func Undo(recordIDs ...string) Source {
	return Source{open: func(ctx context.Context, w edit.Workspace) (*edit.Session, error) { return w.UndoAll(ctx, recordIDs) }}
}

// UndoBatch reviews the inverse of a whole push.
func UndoBatch(recordID string) Source {
	return Source{open: func(ctx context.Context, w edit.Workspace) (*edit.Session, error) { return w.UndoBatch(ctx, recordID) }}
}

// Intent reviews a change that needs no editor.
func Intent(in intent.Intent, followed bool) Source {
	return Source{needsAuto: true, followed: followed, open: func(_ context.Context, w edit.Workspace) (*edit.Session, error) { return w.Run(in), nil }}
}

// Session takes over a session that is already open, and closes it.
func Session(s *edit.Session, editFirst bool) Source {
	return Source{editFirst: editFirst, open: func(context.Context, edit.Workspace) (*edit.Session, error) { return s, nil }}
}

// opened is the result of opening a source: a session, an error, or the drafts to offer first.
type opened struct {
	session *edit.Session
	err     error
	waiting []waitingDraft
}

func (s Source) job(env screen.Env) *job {
	return newJob(env.Ctx, "Opening", func(ctx context.Context) tea.Msg {
		var result opened
		workspace := edit.NewWorkspace(env.Client)
		if s.draftsOf != nil {
			result.waiting = waitingDrafts(ctx, workspace, s.draftsOf)
		}
		if len(result.waiting) == 0 {
			result.session, result.err = s.open(ctx, workspace)
		}
		return result
	})
}
