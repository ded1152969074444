package edit

import (
	"errors"
	"os/exec"
	"slices"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/kubeops/text"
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
	// buffer is nil until there is text to edit.
	buffer *buffer
	// resumed is set if the buffer is a draft that is taken up again.
	resumed bool
	// partial is set while objects of the buffer are left out of its review.
	partial bool
	// sources are manifests that have no buffer until the user asks to edit them.
	sources []manifest.Source
	// intents are what to push while there is no buffer.
	intents []intent.Intent
	// unwritten is the text of those intents, if they can be edited.
	unwritten *unwritten
	// findings are about where the buffer came from, and join each review of it.
	findings []finding.Finding

	// recordIDs are those that its pushes have in the history.
	recordIDs map[*push.Trial]string

	schemas *schemaFiles
	backups []*store.LockedDraft
	notices []string
}

// Objects names what is in the buffer, as it was opened.
func (s *Session) Objects() []object.Ref {
	if s.buffer == nil {
		return nil
	}
	return s.buffer.Objects
}

// FromFile reports whether the buffer began as a manifest, not as a live object.
func (s *Session) FromFile() bool { return s.buffer != nil && s.buffer.FromFile && !s.buffer.New }

// DraftID returns the ID under which the buffer is kept, or "".
func (s *Session) DraftID() string {
	if s.buffer == nil || s.buffer.Volatile {
		return ""
	}
	return s.buffer.ID
}

// Notice is what to tell the user before they edit: that the buffer is not in
// its usual place, and may not outlive the program.
func (s *Session) Notice() string {
	if s.buffer == nil {
		return ""
	}
	return s.buffer.Notice
}

// CanEdit reports whether there is a text to put in an editor.
func (s *Session) CanEdit() bool { return s.buffer != nil || s.sources != nil || s.unwritten != nil }

// Editor returns the command that edits the buffer, with the errors among the
// findings written on top. The caller attaches a terminal, runs it, and calls Edited.
func (s *Session) Editor(findings []finding.Finding) (*exec.Cmd, error) {
	errs := slices.DeleteFunc(slices.Clone(findings), func(f finding.Finding) bool { return f.Severity != finding.Error })
	hadBuffer := s.buffer != nil
	var err error
	if s.unwritten != nil {
		err = s.draftUnwritten(errs)
	} else if !hadBuffer {
		err = s.draftFiles()
	}
	if err != nil {
		return nil, err
	}
	for i := range errs {
		if !hadBuffer && len(s.sources) > 1 {
			errs[i].Line = 0 // it is a line of one of the files, which are now joined
		}
	}
	warned := 0
	if hadBuffer || len(s.sources) == 1 {
		warned = lineOfSlip(findings)
	}
	return s.buffer.open(s.workspace.Client.Info, errs, warned, hadBuffer, func(text []byte) string {
		defer s.schemas.await()
		return s.firstModeline(text)
	})
}

// lineOfSlip returns the first line whose value is warned of, or 0.
func lineOfSlip(findings []finding.Finding) int {
	for _, f := range finding.Only(findings, finding.Content, finding.Reference) {
		if f.Severity == finding.Warning && f.Line > 0 {
			return f.Line
		}
	}
	return 0
}

// Edited takes note of how the editor ended, and reports whether it changed the
// buffer. If the editor failed, what it saved is kept all the same.
func (s *Session) Edited(runErr error) (changed bool, err error) {
	changed = s.buffer.closed(runErr)
	s.protectSecrets()
	s.markDryRun(false) // it is being worked on
	if runErr != nil {
		return changed, editorFailure(runErr)
	}
	return changed, nil
}

// describe replaces the draft's description.
func (s *Session) describe(draft store.Draft) {
	if err := s.buffer.Describe(draft); err != nil {
		s.notices = append(s.notices, "The draft could not be updated: "+err.Error())
	}
}

// SavedAgain reports whether the buffer has been saved with other text since
// Batch read it. A review of that batch is then out of date.
func (s *Session) SavedAgain() bool {
	return s.buffer != nil && s.buffer.read != nil && !s.buffer.holds(s.buffer.read)
}

// Close ends the session. An edit that was not pushed stays as a draft. It
// returns what the user should be told, a sentence each.
func (s *Session) Close() []string {
	s.schemas.close()
	for _, backup := range s.backups {
		_ = backup.Release() // the push has said where it is
	}
	if s.buffer != nil {
		s.protectSecrets()
		id := s.buffer.ID
		s.notices = append(s.notices, s.buffer.close(s.workspace.command("resume "+id), text.Program+" drafts --discard "+id)...)
	}
	notices := s.notices
	s.buffer, s.sources, s.backups, s.notices = nil, nil, nil, nil
	return notices
}
