package edit

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/rules"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/kubeops/tidy"
)

// Open reads objects and puts them in one buffer, which is a draft from then
// on. The look-ups that the review needs go on under ctx.
func (w Workspace) Open(ctx context.Context, targets []cluster.Target, view tidy.View) (*Session, error) {
	return w.open(ctx, targets, view, "")
}

// OpenCopy is Open with a new name already typed in.
func (w Workspace) OpenCopy(ctx context.Context, target cluster.Target, name string) (*Session, error) {
	return w.open(ctx, []cluster.Target{target}, tidy.Clean, name)
}

// OpenAt is Open for one object, in the tidiest view that has a place. The editor starts there.
func (w Workspace) OpenAt(ctx context.Context, target cluster.Target, place object.Place) (*Session, error) {
	targets := []cluster.Target{target}
	s, err := w.Open(ctx, targets, tidy.Clean)
	if err != nil {
		return s, err
	}
	view := tidy.Showing(s.buffer.Bases[0], place.Path, w.Client.ViewSchema(ctx, target.Type.GVK()))
	if view != tidy.Clean {
		s.Close()
		s, err = w.Open(ctx, targets, view)
	}
	if err == nil {
		s.buffer.startLine = manifest.LineOf(s.buffer.Shown[0], place) + 1
	}
	return s, err
}

func (w Workspace) open(ctx context.Context, targets []cluster.Target, view tidy.View, rename string) (*Session, error) {
	bases, schemas := make([]object.Object, len(targets)), make([]*schema.Schema, len(targets))
	g, fetching := errgroup.WithContext(ctx)
	g.SetLimit(cluster.MaxInFlight)
	for i, t := range targets {
		g.Go(func() (err error) { bases[i], err = w.Client.Get(fetching, t); return err })
		g.Go(func() error { schemas[i] = w.Client.ViewSchema(fetching, t.Type.GVK()); return nil })
	}
	if err := g.Wait(); err != nil {
		return nil, err
	}

	s := w.Run()
	draft := store.Draft{Origin: w.origin(), View: string(view), Subresource: targets[0].Subresource, Bases: bases}
	var documents [][]byte
	for i, t := range targets {
		shown := intent.Show(bases[i], view, t.Subresource, schemas[i])
		if view != tidy.Raw {
			shown = secret.Decode(shown)
		}
		draft.Objects, draft.Shown = append(draft.Objects, t.Ref()), append(draft.Shown, shown)
		s.cluster.Prefetch(ctx, t, bases[i])
		if rename != "" {
			documents = append(documents, manifest.Print(object.With(shown, rename, "metadata", "name")))
			continue
		}
		var modeline []byte
		if i > 0 && t.Subresource != "scale" {
			modeline = []byte(s.schemas.modeline(t.Ref())) // the header has the first
		}
		marks := immutableMarks(bases[i], shown, schemas[i], w.Client.KnownMinor())
		documents = append(documents, append(modeline, manifest.PrintCommented(shown, marks)...))
	}
	return s, s.begin(draft, documents, rename != "")
}

// begin saves the first text of the buffer as a draft.
func (s *Session) begin(draft store.Draft, documents [][]byte, startsChanged bool) error {
	first := manifest.Join(documents)
	top, _ := header{draft: draft, info: s.workspace.Client.Info, holdsChange: startsChanged}.print(0)
	locked, err := s.workspace.Store.NewDraft(draft, append(top, first...))
	if err != nil {
		return fmt.Errorf("cannot save the buffer: %w", err)
	}
	s.buffer = &buffer{LockedDraft: locked, first: first, startsChanged: startsChanged}
	return nil
}

// beginChanged saves a change over the objects as they were shown, as an editor
// would, so that the draft counts as edited.
func (s *Session) beginChanged(draft store.Draft, typed []object.Object) error {
	err := s.begin(draft, [][]byte{manifest.PrintAll(draft.Shown)}, false)
	if err != nil {
		return err
	}
	top, _ := header{draft: draft, info: s.workspace.Client.Info, holdsChange: true}.print(0)
	err = s.buffer.Write(append(top, manifest.PrintAll(typed)...))
	if err != nil {
		_ = s.buffer.Discard() // it holds no change
		s.buffer = nil
		return fmt.Errorf("cannot save the buffer: %w", err)
	}
	return nil
}

func immutableMarks(live, shown object.Object, s *schema.Schema, minor int) func(object.Path) string {
	fixed := map[string]bool{}
	for _, p := range rules.Fixed(secret.Decode(live), s, minor) {
		fixed[p.String()] = object.Has(shown, p)
	}
	return func(p object.Path) string {
		if len(fixed) > 0 && fixed[p.String()] {
			return intent.ImmutableMark
		}
		return ""
	}
}
