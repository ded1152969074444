package review

// This file has the phases from opening a source to reading its buffer.

import (
	"context"
	"errors"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/tui/drafts"
	"github.com/kamend/kamend/tui/screen"
)

// editorRun is what matters of the editor's last run.
type editorRun struct {
	// fromReview is set if the user came to it from a review, and forSyntax if
	// it was opened on a buffer that could not be read.
	fromReview, forSyntax bool
	changed               bool
	// remarks stay under the review.
	remarks []string
}

// bufferRead is the result of reading the buffer.
type bufferRead struct {
	batch push.Batch
	err   error
}

func (m *Model) open(source Source) tea.Cmd {
	m.source = source
	return m.start(opening, source.job(m.Env))
}

func (m *Model) adoptSession(o opened) tea.Cmd {
	m.session = o.session
	switch {
	case m.isEnding():
	case o.err != nil:
		m.Request(screen.DropKeys{}) // they were typed for the editor
		m.fail(o.err)
	case o.session == nil:
		m.phase = offeringDrafts
		m.Request(screen.Open{Model: draftPicker(m.Env, o.waiting, m.source)})
	case m.source.editFirst:
		m.enterEditor(nil)
	default:
		return m.readBuffer()
	}
	return nil
}

func (m *Model) adoptDraftChoice(choice draftChoiceMsg) tea.Cmd {
	if choice.discard != "" {
		drafts.Discard(&m.Base, choice.discard)
	}
	return m.open(choice.source)
}

// enterEditor opens the buffer, with the errors among the findings on top of it.
func (m *Model) enterEditor(findings []finding.Finding) {
	fromReview := m.display.shown != nil
	cmd, err := m.session.Editor(findings)
	switch {
	case err != nil && fromReview:
		m.Complain(err)
	case err != nil:
		m.fail(err)
	default:
		m.dropReview(editing)
		m.display.rewind()
		m.editor = editorRun{fromReview: fromReview, forSyntax: finding.Has(findings, finding.Syntax)}
		m.Request(screen.RunEditor{Cmd: cmd})
	}
}

func (m *Model) leaveEditor(runErr error) tea.Cmd {
	changed, err := m.session.Edited(runErr)
	m.editor.changed = changed
	if m.session.Notice() != "" {
		m.editor.remarks = append(m.editor.remarks, m.session.Notice())
	}
	switch {
	case m.isEnding():
		return nil
	case err != nil && !changed && !m.editor.fromReview:
		m.fail(edit.Refusal(err.Error() + ", so nothing was pushed"))
		return nil
	case err != nil:
		m.editor.remarks = append(m.editor.remarks, m.Env.Explain(err)+". This is what was last saved.")
	}
	return m.readBuffer()
}

func (m *Model) readBuffer() tea.Cmd {
	session, chosen := m.session, m.chosen
	return m.start(reading, newJob(m.Env.Ctx, "Reading the change", func(ctx context.Context) tea.Msg {
		batch, err := session.Batch(ctx, chosen)
		return bufferRead{batch, err}
	}))
}

// adoptBatch sends a buffer that cannot be read back to the editor, until the user leaves it as it is.
func (m *Model) adoptBatch(read bufferRead) tea.Cmd {
	syntax, unreadable := errors.AsType[*manifest.Error](read.err)
	asked, asksForHelp := errors.AsType[*edit.Asked](read.err)
	switch {
	case m.isEnding():
	case asksForHelp && asked.Stuck:
		m.fail(edit.Refusal("the editor keeps saving the same question, so nothing was pushed: " + asked.Error()))
	case asksForHelp:
		m.enterEditor(nil)
	case unreadable && m.editor.forSyntax && !m.editor.changed:
		m.fail(edit.Refusal("the buffer cannot be read, so nothing was pushed: " + syntax.Error()))
	case unreadable:
		m.enterEditor([]finding.Finding{intent.SyntaxFinding(syntax)})
	case errors.Is(read.err, edit.ErrUnchanged) && m.session.FromFile():
		m.account.cancel("Cancelled: " + read.err.Error() + ". " + text.Program + " apply -f pushes a file as it is.")
	case errors.Is(read.err, edit.ErrUnchanged), errors.Is(read.err, edit.ErrEmpty):
		m.account.cancel("Cancelled: " + read.err.Error() + ".")
	case read.err != nil:
		m.fail(read.err)
	default:
		earlier, _ := m.leftOut.join(m.batch)
		m.batch, m.leftOut = m.leftOut.again(read.batch.WithChoicesFrom(earlier))
		return m.prepare()
	}
	return nil
}
