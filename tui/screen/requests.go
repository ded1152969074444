package screen

import (
	"os/exec"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/views"
)

// Request is a message from a screen to the root: one of the types in this file,
// in show.go and in changes.go.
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
	// ForgetHint takes back any line for the exit that suggests a command, as in "To undo: COMMAND".
	ForgetHint struct{ Command string }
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
func (GoTo) isRequest()         {}
func (Notify) isRequest()       {}
func (DropKeys) isRequest()     {}
func (RunEditor) isRequest()    {}
func (SetClipboard) isRequest() {}
func (Suspend) isRequest()      {}
func (Redraw) isRequest()       {}
func (PrintOnExit) isRequest()  {}
func (ForgetDraft) isRequest()  {}
func (ForgetHint) isRequest()   {}
func (ExitWith) isRequest()     {}
func (Report) isRequest()       {}
