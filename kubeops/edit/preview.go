package edit

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/store"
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
		pairs, err = pair(d, docs)
		if err != nil {
			return nil, err
		}
	}
	for i, doc := range docs {
		typed, err := intent.Decode(doc, nil)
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
