package overlay

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"path/filepath"
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/source"
	"github.com/kamend/kamend/kubeops/text"
)

// edits are ways to make one change, the likeliest first. An error is why one of them cannot be made.
type edits = iter.Seq2[source.Files, error]

// state is the overlay after some edits.
type state struct {
	files    source.Files
	rendered []object.Object
	fit      source.Fit
}

// search finds the edits for a goal, one change after another.
type search struct {
	ctx     context.Context
	overlay *Overlay
	goal    source.Goal
	state
}

// Place implements source.Source.
func (o *Overlay) Place(ctx context.Context, files source.Files, goal source.Goal) (source.Placed, error) {
	s := &search{ctx, o, goal, state{files, goal.Before, goal.Fit(goal.Before)}}
	var notes []string
	for _, w := range goal.Wants {
		if err := s.place(w); err != nil {
			return source.Placed{}, cmp.Or(ctx.Err(), err)
		}
		if name := w.Ref().Name; isGenerated(name) && w.Want != nil {
			notes = append(notes, fmt.Sprintf("The next deploy gives %s a new hash in its name, so the workloads that use it restart.", WithoutMark(w.Ref().String())))
		}
	}
	if !o.IsBase && isBaseName(filepath.Base(o.Dir)) {
		notes = append(notes, "This seems to be a base, so every overlay on it gets the change. To change only one, name that overlay's folder.")
	}
	return source.Placed{Files: s.files, Notes: notes}, nil
}

func (s *search) place(w source.Want) error {
	ref := w.Ref()
	switch {
	case w.Have == nil:
		return s.settle(ref, nil, s.site(w).creations())
	case w.Want == nil:
		return s.settle(ref, nil, s.site(w).deletions())
	}
	// What the overlay sets is changed where it stands, and the rest shares one patch.
	for _, op := range s.remaining(w) {
		if s.lacks(s.fit, ref, op.Path) {
			s.take(s.best(ref, []change.Op{op}, s.site(w).whereSet(op)), false)
		}
	}
	if rest := s.remaining(w); len(rest) > 1 {
		s.take(s.best(ref, rest, s.site(w).newPatches(rest)), false)
	}
	for _, op := range s.remaining(w) {
		if !s.lacks(s.fit, ref, op.Path) {
			continue
		}
		site := s.site(w)
		if err := s.settle(ref, []change.Op{op}, chain(site.whereSet(op), site.newPatches([]change.Op{op}))); err != nil {
			return err
		}
	}
	return nil
}

func (s *search) current(ref object.Ref) object.Object {
	at := slices.IndexFunc(s.rendered, func(o object.Object) bool { return object.RefOf(o) == ref })
	if at < 0 {
		return nil
	}
	return s.rendered[at]
}

// remaining returns the operations that an object still lacks.
func (s *search) remaining(w source.Want) change.Set {
	ref := w.Ref()
	return slices.DeleteFunc(change.Between(s.current(ref), w.Want, source.Schema(ref)), func(op change.Op) bool { return !s.lacks(s.fit, ref, op.Path) })
}

func (s *search) lacks(fit source.Fit, ref object.Ref, p object.Path) bool {
	return slices.ContainsFunc(fit.Missing, func(d source.Difference) bool {
		old, isRenamed := d.RenamedItem()
		return d.Object == ref && (d.Path.Overlaps(p) || isRenamed && old.Overlaps(p))
	})
}

// attempt is the best that came of some edits.
type attempt struct {
	// state is nil if none made the change.
	*state
	// obstacle is the first reason why an edit could not be made, and failure why one did not render.
	obstacle, failure error
	// renders is set if any did.
	renders bool
}

// best returns the first edit that makes ops and moves nothing else, or else the one that moves least.
// With no ops it is about the whole object.
func (s *search) best(ref object.Ref, ops []change.Op, candidates edits) (best attempt) {
	if ops == nil {
		ops = []change.Op{{}}
	}
	for files, err := range candidates {
		if err != nil {
			best.obstacle = cmp.Or(best.obstacle, err)
			continue
		}
		rendered, err := s.overlay.Render(s.ctx, files)
		if err != nil {
			best.failure = cmp.Or(best.failure, err)
			continue
		}
		best.renders = true
		fit := s.goal.Fit(rendered)
		if len(fit.Missing) >= len(s.fit.Missing) || slices.ContainsFunc(ops, func(op change.Op) bool { return s.lacks(fit, ref, op.Path) }) {
			continue
		}
		if best.state == nil || len(fit.Others) < len(best.fit.Others) {
			best.state = &state{files, rendered, fit}
		}
		if len(fit.Others) <= len(s.fit.Others) {
			break
		}
	}
	return best
}

func (s *search) take(a attempt, mayMoveOthers bool) {
	if a.state != nil && (mayMoveOthers || len(a.fit.Others) <= len(s.fit.Others)) {
		s.state = *a.state
	}
}

// settle takes the best of the edits, even if that moves other things.
func (s *search) settle(ref object.Ref, ops []change.Op, candidates edits) error {
	best := s.best(ref, ops, candidates)
	s.take(best, true)
	what := ref.String()
	if ops != nil {
		what = text.ListOf(change.Paths(ops)) + " of " + what
	}
	switch {
	case best.state != nil:
		return nil
	case best.obstacle != nil, !best.renders:
		return fmt.Errorf("Found no place for %s in %s. %w", what, s.overlay, cmp.Or(best.obstacle, best.failure))
	}
	return fmt.Errorf("No edit of %s gives %s as it was pushed: a replacement or a transformer has the last word on it.", s.overlay, what)
}

func chain(all ...edits) edits {
	return func(yield func(source.Files, error) bool) {
		for _, some := range all {
			for files, err := range some {
				if !yield(files, err) {
					return
				}
			}
		}
	}
}
