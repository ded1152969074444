package edit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/kubeops/tidy"
)

// Preview is what was typed in a draft, with a Secret's values masked. It is read without the cluster.
type Preview struct {
	store.Listed
	// Documents are those of the buffer that differ from what was opened.
	Documents []Typed
	// Unreadable says why there are none, if the buffer is at fault.
	Unreadable error
}

// Typed is one document of a draft. In a draft of manifests, its Diff has no Before.
type Typed struct {
	Ref  object.Ref
	Diff report.Diff
}

// Previews reads drafts from their store.
func Previews(from *store.Store, drafts []store.Listed) []Preview {
	previews := make([]Preview, len(drafts))
	for i, d := range drafts {
		file, err := from.Buffer(d.ID)
		previews[i] = Preview{Listed: d, Unreadable: err}
		if err == nil {
			previews[i] = preview(d, file)
		}
	}
	return previews
}

func preview(d store.Listed, file []byte) Preview {
	documents, err := typedIn(d.Draft, file)
	fault, isFault := errors.AsType[*manifest.Error](err)
	if d.Secret && isFault && fault.Line > 0 {
		err = fmt.Errorf("line %d is at fault", fault.Line) // its message may quote a value
	} else if d.Secret && err != nil {
		err = errNotMaskable
	}
	return Preview{d, documents, err}
}

var errNotMaskable = errors.New("a Secret's values in it cannot be told from the rest")

func typedIn(d store.Draft, file []byte) (documents []Typed, err error) {
	file, err = manifest.Normalize(file)
	if err != nil {
		return nil, err
	}
	text, headerHeight := cutHeader(file)
	docs, err := manifest.Parse("", append(bytes.Repeat([]byte("\n"), headerHeight), text...))
	if err != nil {
		return nil, err
	}
	var pairs []int
	if !d.FromFile {
		if len(d.Shown) != len(d.Bases) {
			return nil, errors.New("it is damaged")
		}
		pairs, err = (&Session{buffer: &buffer{LockedDraft: &store.LockedDraft{Draft: d}}}).pair(docs)
		if err != nil {
			return nil, err
		}
	}
	for i, doc := range docs {
		typed, err := doc.Decode(nil)
		if err != nil {
			return nil, err
		}
		var shown object.Object
		if pairs != nil {
			shown = d.Shown[pairs[i]]
		}
		// With a slip in its kind, a Secret would be shown as any other object.
		if d.Secret && !secret.Is(typed) && (shown == nil || secret.Is(shown) || shown["kind"] != typed["kind"]) {
			return nil, errNotMaskable
		}
		if !object.Equal(shown, typed) {
			documents = append(documents, Typed{doc.Ref(), report.Typed(shown, typed)})
		}
	}
	return documents, nil
}

// NoteDryRun marks the draft of an edit that was only made to be tried.
func (s *Session) NoteDryRun() {
	if !s.resumed {
		s.markDryRun(true)
	}
}

func (s *Session) markDryRun(is bool) {
	if s.buffer != nil && s.buffer.DryRun != is {
		draft := s.buffer.Draft
		draft.DryRun = is
		s.describe(draft)
	}
}

// Staleness says why a draft is less likely to be wanted than a fresh start.
type Staleness int

// A draft is Fresh unless one of the others is so.
const (
	Fresh Staleness = iota
	OnlyTried
	Overtaken
	Old
)

// oldFrom is the age at which a draft is no longer the work at hand.
const oldFrom = 24 * time.Hour

// Staleness reads a draft's objects to see if they have changed since it was
// begun. One that cannot be read is taken to be as it was.
func (w Workspace) Staleness(ctx context.Context, d store.Draft) Staleness {
	if d.DryRun {
		return OnlyTried
	}
	var overtaken atomic.Bool
	var wg sync.WaitGroup
	for i, base := range d.Bases[:min(len(d.Bases), len(d.Objects))] {
		wg.Go(func() {
			if w.hasChanged(ctx, d.Objects[i], d.Subresource, base) {
				overtaken.Store(true)
			}
		})
	}
	wg.Wait()
	switch {
	case overtaken.Load():
		return Overtaken
	case time.Since(d.Time) > oldFrom:
		return Old
	}
	return Fresh
}

// hasChanged leaves status and bookkeeping aside, which change all the time.
func (w Workspace) hasChanged(ctx context.Context, ref object.Ref, subresource string, base object.Object) bool {
	target, err := w.target(ctx, ref, subresource)
	if err != nil {
		return false
	}
	live, err := w.Client.Get(ctx, target)
	if err != nil {
		return apierrors.IsNotFound(err)
	}
	show := func(o object.Object) object.Object { return intent.Show(o, tidy.Clean, subresource, nil) }
	return object.UID(live) != object.UID(base) || !object.Equal(show(live), show(base))
}
