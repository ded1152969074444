package edit

import (
	"bytes"
	"fmt"
	"os/exec"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/store"
)

// buffer is the file that the user edits, which is a draft from the start. It
// knows which of its versions have been dealt with, so that no other is deleted.
type buffer struct {
	*store.LockedDraft
	// first is the text that it began with. It is nil for a resumed draft, and
	// after a push, when going back to that text is a change again.
	first []byte
	// startsChanged is set if that text is to be pushed as it is, as a copy's is.
	startsChanged bool
	// read is the text that was last read for a review, or nil.
	read []byte
	// madeFrom gives each object of that text the index of its base in the draft.
	madeFrom map[object.Ref]int
	// dealtWith is set once that text has been pushed, or has cancelled the edit.
	dealtWith bool
	// handedOver is set once another draft has all of that text's change.
	handedOver bool

	// startLine is the line of the text at which the editor first opens, or 0.
	startLine int
	// given is the whole file as the editor last got it.
	given   []byte
	answers answers
	editor  editorRun
}

// text returns the user's part of the file, and the height of the header above it.
func (b *buffer) text() (text []byte, headerHeight int, err error) {
	file, err := b.Read()
	if err != nil {
		return nil, 0, fmt.Errorf("cannot read the buffer: %w", err)
	}
	file, err = manifest.Normalize(file)
	if err != nil {
		return nil, 0, err
	}
	text, headerHeight = cutHeader(file)
	return text, headerHeight, nil
}

// holds reports whether the file's text is now the given one, which may be nil for none.
func (b *buffer) holds(text []byte) bool {
	now, _, err := b.text()
	return text != nil && err == nil && bytes.Equal(now, text)
}

// open writes the errors on top, and returns the command that edits the file at
// the first of them, or at an answer, or else at warnedLine. Lines count the old header
// if withHeader is set. Modeline gives the header's for a text.
func (b *buffer) open(info cluster.Info, errs []finding.Finding, warnedLine int, withHeader bool, modeline func([]byte) string) (*exec.Cmd, error) {
	file, err := b.Read()
	if err != nil {
		return nil, fmt.Errorf("cannot read the buffer: %w", err)
	}
	line := min(len(errs), 1)
	// An editor recovers a swap file against the file as it left it, and calls the swap file old if that is newer.
	mayRecover := b.given == nil && len(errs) == 0 && len(b.Leftovers()) > 0
	if normal, err := manifest.Normalize(file); err == nil && !mayRecover {
		text, oldHeight := cutHeader(normal)
		if !withHeader {
			oldHeight = 0
		}
		top, openAt := header{
			draft: b.Draft, info: info, errs: errs, holdsChange: b.startsChanged || !b.holds(b.first),
			answerLine: b.answers.line, modeline: modeline(text),
		}.print(oldHeight)
		if openAt == 0 && warnedLine > 0 {
			openAt = warnedLine + bytes.Count(top, []byte("\n")) - oldHeight
		}
		// If the new header cannot be saved, the text is still there to edit.
		if next := append(top, text...); bytes.Equal(next, normal) {
			line = openAt
		} else if b.Write(next) == nil {
			file, line = next, openAt
		}
	}
	if b.startLine > 0 {
		_, height := cutHeader(file)
		line, b.startLine = height+b.startLine, 0
	} else if b.New && line == 0 {
		line = firstBlank(file)
	}
	cmd := editorCommand(b.Path(), line)
	b.given, b.dealtWith, b.answers.line = file, false, 0
	b.editor.start(cmd)
	return cmd, nil
}

// closed takes note of how the editor ended, and reports whether it changed the file.
func (b *buffer) closed(runErr error) (changed bool) {
	file, _ := b.Read() // the next read reports a file that cannot be read
	if runErr != nil && len(bytes.TrimSpace(file)) == 0 && b.Write(b.given) == nil {
		file = b.given // it failed while saving, which is no wish to cancel
	}
	changed = !bytes.Equal(file, b.given)
	b.editor.end(runErr == nil && !changed)
	return changed
}

// close deletes the draft if it holds nothing that was not pushed or cancelled,
// and otherwise keeps it. It returns what to tell the user. Resume and discard
// are the commands that take it up again and delete it.
func (b *buffer) close(resume, discard string) (notices []string) {
	file, _ := b.Read()
	needless := b.holds(b.first) || (b.dealtWith || b.handedOver) && b.holds(b.read)
	leftovers := b.Leftovers()
	var err error
	switch {
	case needless && b.editor.mayBeOpen:
		if b.editor.returnedAtOnce && !b.Volatile {
			notices = append(notices, "The editor returned at once. If it opens a window, make it wait, as in EDITOR='code --wait'. "+
				"What you still save there is kept: "+resume)
		}
		err = b.Park(file)
	case needless && len(leftovers) == 0:
		err = b.Discard()
	default:
		if b.Notice != "" {
			notices = append(notices, b.Notice)
		}
		if needless && !b.Volatile {
			notices = append(notices, fmt.Sprintf("Your editor left %s, which may hold unsaved text. If you do not need it: %s", leftovers[0], discard))
		}
		if !b.Volatile {
			notices = append(notices, "Your edit is kept. To go on: "+resume)
		}
		err = b.Release()
	}
	if err != nil {
		notices = append(notices, "The draft could not be put away: "+err.Error())
	}
	return notices
}
