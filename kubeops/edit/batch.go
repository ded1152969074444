package edit

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/kubeops/tidy"
)

// Batch reads the buffer, and returns what to push with the given options. The
// error is ErrUnchanged or ErrEmpty if the edit is cancelled, and a
// *manifest.Error if the buffer is at fault.
func (s *Session) Batch(ctx context.Context, o strategy.Options) (push.Batch, error) {
	intents, err := s.intents, error(nil)
	if s.buffer != nil {
		intents, err = s.readBuffer(ctx)
		if errors.Is(err, ErrUnchanged) && s.intents != nil {
			intents, err = s.intents, nil // manifests that were to be applied anyway
		}
		s.buffer.dealtWith = errors.Is(err, ErrUnchanged) || errors.Is(err, ErrEmpty)
	}
	batch := s.cluster.Batch(o, intents...)
	for i := range batch {
		batch[i].Resumed = s.resumed
		if s.findings != nil {
			batch[i].Intent = intent.Noted{Intent: batch[i].Intent, Findings: s.findings}
		}
	}
	return batch, err
}

func (s *Session) readBuffer(ctx context.Context) ([]intent.Intent, error) {
	s.protectSecrets()
	b := s.buffer
	text, headerHeight, err := b.text()
	if err != nil {
		return nil, err
	}
	b.read = append([]byte{}, text...)
	if err := s.answerQuestions(ctx, text, headerHeight); err != nil {
		return nil, err
	}
	createsAsItIs := b.New && b.startsChanged
	if b.FromFile && !createsAsItIs && (bytes.Equal(text, b.first) || b.onlyGainedAnswers(text)) {
		return nil, ErrUnchanged
	}
	// Blank lines keep the count, and unlike comments may precede JSON.
	docs, err := manifest.Parse("", append(bytes.Repeat([]byte("\n"), headerHeight), text...))
	switch {
	case err != nil:
		return nil, err
	case len(docs) == 0:
		return nil, ErrEmpty
	case b.FromFile:
		return s.fileIntents(manifest.WithoutRepeats(docs))
	}
	return s.editIntents(ctx, docs)
}

func (s *Session) editIntents(ctx context.Context, docs []*manifest.Document) ([]intent.Intent, error) {
	pairs, err := pair(s.buffer.Draft, docs)
	if err != nil {
		return nil, err
	}
	var intents []intent.Intent
	anyChanged := false
	s.buffer.madeFrom = map[object.Ref]int{}
	for d, i := range pairs {
		in, changed, err := intent.Edit(s.opened(ctx, i), docs[d])
		if err != nil {
			return nil, err
		}
		s.buffer.madeFrom[in.Subject().Ref] = i
		intents, anyChanged = append(intents, in), anyChanged || changed
	}
	if !anyChanged {
		return nil, ErrUnchanged
	}
	return intents, nil
}

// opened returns one of the draft's objects as it was put in the editor.
func (s *Session) opened(ctx context.Context, i int) intent.Opened {
	d := s.buffer.Draft
	subject := intent.Subject{Ref: d.Objects[i], Subresource: d.Subresource}
	// Without a schema, lists are matched by likeness, and the dry run still checks the result.
	fields, _ := s.cluster.SchemaOf(ctx, subject)
	return intent.Opened{Subject: subject, View: tidy.View(d.View), Base: d.Bases[i], Shown: d.Shown[i], Schema: fields}
}

func (s *Session) fileIntents(docs []*manifest.Document) ([]intent.Intent, error) {
	draft := s.buffer.Draft
	draft.Objects = nil
	var intents []intent.Intent
	for _, doc := range docs {
		if _, err := intent.Decode(doc, nil); err != nil {
			return nil, err
		}
		draft.Objects = append(draft.Objects, doc.Ref())
		if file := s.workspace.file(doc, draft.Namespace); draft.New {
			intents = append(intents, intent.New(file))
		} else {
			intents = append(intents, file)
		}
	}
	if !slices.Equal(draft.Objects, s.buffer.Objects) {
		s.describe(draft)
	}
	return intents, nil
}
