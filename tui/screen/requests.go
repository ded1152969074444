package screen

import (
	"os/exec"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/follow"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/tidy"
	"github.com/kamend/kamend/views"
)

// Request is a message from a screen to the root: one of the types below.
type Request interface{ isRequest() }

// Requests about the stack.
type (
	// Open puts a dialog over the screen that asks.
	Open struct{ Model Model }
	// Close removes the screen that asks, and those over it. The screen under
	// it is sent Reply, or if that is nil a ResumedMsg.
	Close struct{ Reply tea.Msg }
	// Quit ends the program, unless a push is under way. Interrupt stops such a push.
	Quit struct{ Interrupt bool }
	// GoTo closes all screens but the list, and points that elsewhere. What is left zero stays as it is.
	GoTo struct {
		Client        *cluster.Client
		Type          string
		Namespace     string
		AllNamespaces bool
	}
)

// Requests for a screen of another package.
type (
	// ShowHelp opens the keys, with those of one screen first.
	ShowHelp struct{ Scope keymap.Scope }
	// ShowGoTo opens the go-to prompt.
	ShowGoTo struct{}
	// ShowObject opens an object, as YAML or with its fields' managers.
	ShowObject struct {
		Target cluster.Target
		Owners bool
	}
	// ShowHistory lists the pushes to one object, or with no target to any.
	ShowHistory struct{ Target *cluster.Target }
	// Follow shows how objects fare.
	Follow struct {
		Items []follow.Item
		// Pushed is when they were pushed, and zero if they are only looked at.
		Pushed time.Time
		// RecordIDs are that push's in the history.
		RecordIDs []string
	}
	// ShowUses lists what an object uses, and what uses it.
	ShowUses struct{ Target cluster.Target }
	// ShowPauses lists those for a namespace's objects, or with "" for all.
	ShowPauses struct{ Namespace string }
	// Backport takes a push to its source: the one with that ID, or else the latest to Ref.
	Backport struct {
		RecordID string
		Batch    bool
		Ref      object.Ref
	}
	// ShowDrafts lists the edits that were never pushed.
	ShowDrafts struct{}
)

// Requests that start a change, each of which opens a review.
type (
	// Edit opens the targets in one buffer.
	Edit struct {
		Targets []cluster.Target
		View    tidy.View
	}
	// Copy opens a copy of the target under another name.
	Copy struct {
		Target cluster.Target
		Name   string
	}
	// Restart restarts workloads, or those that use a ConfigMap or Secret.
	Restart struct{ Targets []cluster.Target }
	// Undo takes back what pushes did to one object or more.
	Undo struct{ RecordIDs []string }
	// UndoBatch takes back the whole push that a record is a part of.
	UndoBatch struct{ RecordID string }
	// PausePush pauses what would revert a past push.
	PausePush struct{ RecordID string }
	// Unpause lifts the pauses that were made for an object.
	Unpause struct{ Ref object.Ref }
	// Review is for a change that needs no editor.
	Review struct {
		Intent intent.Intent
		// Followed is set if the screen that asks will itself show what comes of it.
		Followed bool
	}
	// Resume opens a draft.
	Resume struct{ DraftID string }
)

// Requests about the terminal.
type (
	// Notify shows a line until the next key.
	Notify struct{ Line views.Line }
	// DropKeys forgets the keys that wait, as they were typed for something that did not happen.
	DropKeys struct{}
	// RunEditor gives the terminal to an editor, and is answered by an EditorDoneMsg.
	RunEditor struct{ Cmd *exec.Cmd }
	// SetClipboard sends text to the terminal's clipboard.
	SetClipboard struct{ Text string }
	// Suspend stops the job, as ctrl+z does in a shell.
	Suspend struct{}
	// Redraw clears the terminal and draws it again.
	Redraw struct{}
)

// Requests about what the program leaves behind.
type (
	// PrintOnExit adds lines to those that are printed once the terminal is restored.
	PrintOnExit struct{ Lines []string }
	// ForgetDraft takes back any line for the exit that offers to resume a draft.
	ForgetDraft struct{ ID string }
	// ExitWith sets the error that the program ends with. The first one counts.
	ExitWith struct{ Err error }
	// Report gives the results that the exit status is made from. The last report counts.
	Report struct {
		Results []push.Result
		// Completed is set if they are of a push that went through.
		Completed bool
	}
)

func (Open) isRequest()         {}
func (Close) isRequest()        {}
func (Quit) isRequest()         {}
func (ExitWith) isRequest()     {}
func (GoTo) isRequest()         {}
func (ShowHelp) isRequest()     {}
func (ShowGoTo) isRequest()     {}
func (ShowObject) isRequest()   {}
func (ShowHistory) isRequest()  {}
func (ShowDrafts) isRequest()   {}
func (Edit) isRequest()         {}
func (Copy) isRequest()         {}
func (Restart) isRequest()      {}
func (ShowUses) isRequest()     {}
func (ShowPauses) isRequest()   {}
func (Backport) isRequest()     {}
func (PausePush) isRequest()    {}
func (Unpause) isRequest()      {}
func (Follow) isRequest()       {}
func (Review) isRequest()       {}
func (UndoBatch) isRequest()    {}
func (Undo) isRequest()         {}
func (Resume) isRequest()       {}
func (Notify) isRequest()       {}
func (DropKeys) isRequest()     {}
func (RunEditor) isRequest()    {}
func (SetClipboard) isRequest() {}
func (Suspend) isRequest()      {}
func (Redraw) isRequest()       {}
func (PrintOnExit) isRequest()  {}
func (ForgetDraft) isRequest()  {}
func (Report) isRequest()       {}
