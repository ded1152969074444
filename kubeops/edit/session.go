package edit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/kubeops/tidy"
)

// The two ways of cancelling an edit.
var (
	ErrUnchanged = errors.New("nothing was changed")
	ErrEmpty     = errors.New("the buffer was emptied")
)

// Session is one change on its way to the cluster. It is for one goroutine at a
// time, and must be closed.
type Session struct {
	workspace Workspace
	cluster   *push.Cluster
	// held is the buffer, if there is one yet.
	held *store.LockedDraft
	// resumed is set if the buffer is a draft that is taken up again.
	resumed bool
	// sources are manifests that have no buffer until the user asks to edit them.
	sources []manifest.Source
	// intents are what to push while there is no buffer.
	intents []intent.Intent

	// untouched is the text first put in the buffer, or nil for a resumed draft.
	untouched []byte
	// given is the buffer as the editor last got it.
	given []byte
	// spent is set while the buffer holds nothing that is worth keeping.
	spent bool
	// ended is set once the user has pushed the edit or given it up.
	ended bool
	// failed is set if the editor's last run ended in an error.
	failed  bool
	backups []*store.LockedDraft
	notices []string
}

// Objects names what is in the buffer, as it was opened.
func (s *Session) Objects() []object.Ref {
	if s.held == nil {
		return nil
	}
	return s.held.Objects
}

// FromFile reports whether the buffer began as a manifest, not as a live object.
func (s *Session) FromFile() bool { return s.held != nil && s.held.FromFile }

// DraftID returns the ID under which the buffer is kept, or "".
func (s *Session) DraftID() string {
	if s.held == nil || s.held.Volatile {
		return ""
	}
	return s.held.ID
}

// CanEdit reports whether there is a text to put in an editor.
func (s *Session) CanEdit() bool { return s.held != nil || s.sources != nil }

// Editor returns the command that edits the buffer, with the errors among the
// findings written on top. The caller attaches a terminal, runs it, and calls Edited.
func (s *Session) Editor(findings []finding.Finding) (*exec.Cmd, error) {
	reasons := slices.DeleteFunc(slices.Clone(findings), func(f finding.Finding) bool { return f.Severity != finding.Error })
	fromFiles := s.held == nil
	if fromFiles {
		if err := s.draftFiles(); err != nil {
			return nil, err
		}
	}
	buffer, err := s.held.Read()
	if err != nil {
		return nil, fmt.Errorf("cannot read the buffer: %w", err)
	}
	if text, err := manifest.Normalize(buffer); err == nil {
		body, height := cutHeader(text)
		if fromFiles {
			height = 0 // the findings' lines are those of the file
		}
		for i := range reasons {
			if fromFiles && len(s.sources) > 1 {
				reasons[i].Line = 0
			}
		}
		if next := append(header(s.held.Draft, s.workspace.Client.Info, reasons, height), body...); !bytes.Equal(next, text) && s.held.Write(next) == nil {
			buffer = next
		}
	}
	s.given, s.spent, s.ended, s.failed = buffer, false, false, true // until Edited says otherwise
	return editorCommand(s.held.Path(), len(reasons) > 0), nil
}

// Edited takes note of how the editor ended, and reports whether it changed the
// buffer. If the editor failed, what it saved is kept all the same.
func (s *Session) Edited(runErr error) (changed bool, err error) {
	buffer, _ := s.held.Read() // Batch reports a buffer that cannot be read
	if draft := s.held.Draft; !draft.Secret && bytes.Contains(bytes.ToLower(buffer), []byte("secret")) && holdsSecret(buffer) {
		draft.Secret = true
		s.update(draft, buffer)
	}
	if s.failed = runErr != nil; !s.failed {
		return !bytes.Equal(buffer, s.given), nil
	}
	if len(bytes.TrimSpace(buffer)) == 0 && s.held.Write(s.given) == nil {
		buffer = s.given // it failed while saving, which is no wish to cancel
	}
	return !bytes.Equal(buffer, s.given), editorFailure(runErr)
}

// Batch reads the buffer, and returns what to push with the given options. The
// error is ErrUnchanged or ErrEmpty if the edit is cancelled, and a
// *manifest.Error if the buffer is at fault.
func (s *Session) Batch(ctx context.Context, o strategy.Options) (push.Batch, error) {
	intents, err := s.readIntents(ctx)
	batch := s.cluster.Batch(o, intents...)
	for i := range batch {
		batch[i].Resumed = s.resumed
	}
	return batch, err
}

func (s *Session) readIntents(ctx context.Context) ([]intent.Intent, error) {
	if s.held == nil {
		return s.intents, nil
	}
	intents, err := s.read(ctx)
	if errors.Is(err, ErrUnchanged) && s.intents != nil {
		return s.intents, nil // manifests that were to be applied anyway
	}
	s.spent = errors.Is(err, ErrUnchanged) || errors.Is(err, ErrEmpty)
	return intents, err
}

func (s *Session) body() (body []byte, height int, err error) {
	buffer, err := s.held.Read()
	if err != nil {
		return nil, 0, fmt.Errorf("cannot read the buffer: %w", err)
	}
	if buffer, err = manifest.Normalize(buffer); err != nil {
		return nil, 0, err
	}
	body, height = cutHeader(buffer)
	return body, height, nil
}

func (s *Session) read(ctx context.Context) ([]intent.Intent, error) {
	body, height, err := s.body()
	if err != nil {
		return nil, err
	}
	if s.held.FromFile && bytes.Equal(body, s.untouched) {
		return nil, ErrUnchanged
	}
	// Blank lines keep the count, and unlike comments may precede JSON.
	docs, err := manifest.Parse("", append(bytes.Repeat([]byte("\n"), height), body...))
	switch {
	case err != nil:
		return nil, err
	case len(docs) == 0:
		return nil, ErrEmpty
	case s.held.FromFile:
		return s.fileIntents(docs)
	}
	pairs, err := s.pair(docs)
	if err != nil {
		return nil, err
	}
	var intents []intent.Intent
	anyChanged := false
	for d, i := range pairs {
		in, changed, err := intent.Edit(s.opened(ctx, i), docs[d])
		if err != nil {
			return nil, err
		}
		intents, anyChanged = append(intents, in), anyChanged || changed
	}
	if !anyChanged {
		return nil, ErrUnchanged
	}
	return intents, nil
}

// opened returns one of the draft's objects as it was put in the editor.
func (s *Session) opened(ctx context.Context, i int) intent.Opened {
	d := s.held.Draft
	subject := intent.Subject{Ref: d.Objects[i], Subresource: d.Subresource}
	// Without a schema, lists are matched by likeness, and the dry run still checks the result.
	fields, _ := s.cluster.SchemaOf(ctx, subject)
	return intent.Opened{Subject: subject, View: tidy.View(d.View), Base: d.Bases[i], Shown: d.Shown[i], Schema: fields}
}

func (s *Session) fileIntents(docs []*manifest.Document) ([]intent.Intent, error) {
	draft := s.held.Draft
	draft.Objects = nil
	var intents []intent.Intent
	for _, doc := range docs {
		if _, err := doc.Decode(nil); err != nil {
			return nil, err
		}
		draft.Objects = append(draft.Objects, doc.Ref())
		intents = append(intents, s.workspace.file(doc, draft.Namespace))
	}
	if buffer, err := s.held.Read(); err == nil && !slices.Equal(draft.Objects, s.held.Objects) {
		s.update(draft, buffer)
	}
	return intents, nil
}

// update describes the draft anew. If it has come to hold a Secret, that takes
// it out of the state folder.
func (s *Session) update(draft store.Draft, buffer []byte) {
	if err := s.held.Update(draft, buffer); err != nil {
		s.notices = append(s.notices, "The draft could not be updated: "+err.Error())
	}
}

// Discard gives the edit up. Close then deletes its draft.
func (s *Session) Discard() { s.spent, s.ended = true, true }

// Close ends the session. An edit that was not pushed stays as a draft. It
// returns what the user should be told, a sentence each.
func (s *Session) Close() []string {
	notices, held := s.notices, s.held
	for _, backup := range s.backups {
		_ = backup.Release() // the push has said where it is
	}
	s.backups = nil
	if held == nil {
		s.notices = nil
		return notices
	}
	if body, _, err := s.body(); err == nil && s.untouched != nil && bytes.Equal(body, s.untouched) {
		s.spent = true
	}
	s.notices, s.held, s.sources = nil, nil, nil
	// An editor that was cut off may have unsaved work in a swap file.
	if s.ended || s.spent && !(s.failed && leftRecovery(held.Path())) {
		if err := held.Discard(); err != nil {
			return append(notices, "The finished draft could not be removed: "+err.Error())
		}
		return notices
	}
	if held.Notice != "" {
		notices = append(notices, held.Notice)
	}
	if err := held.Release(); err != nil {
		notices = append(notices, err.Error())
	}
	if held.Volatile {
		return notices
	}
	return append(notices, "Your edit is kept. To go on: "+s.workspace.command("resume "+held.ID))
}

// Notice is what to tell the user before they edit: that the buffer is not in
// its usual place, and may not outlive the program.
func (s *Session) Notice() string {
	if s.held == nil {
		return ""
	}
	return s.held.Notice
}
