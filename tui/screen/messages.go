package screen

import "github.com/kamend/kamend/views"

// The messages that the root sends to screens.
type (
	// WindowMsg follows Init, and comes again whenever a part of it changes.
	WindowMsg struct {
		// Width and Height are the room between header and footer.
		Width, Height int
		// Notice is what was said since the last key. Only the top screen has it.
		Notice views.Line
		// Spinner is the spinner's present frame.
		Spinner string
		// Covered is set while another screen takes the keys.
		Covered bool
	}

	// DrawnMsg says that a State.Revision has been written to the terminal. It
	// comes before any key that was typed after that.
	DrawnMsg struct{ Revision int }

	// ResumedMsg says that the screen over this one has closed without a reply of its own.
	ResumedMsg struct {
		// Pushed is set if that was a review, and its push went through.
		Pushed bool
		// ToUndo are the records of that push, unless it was itself an undo or cannot be undone.
		ToUndo []string
		// Backported is set if that was a backport, and it wrote its files.
		Backported bool
	}

	// EditorDoneMsg answers RunEditor.
	EditorDoneMsg struct{ Err error }

	// LeaveMsg asks a screen that is not Idle to stop its work and then close.
	LeaveMsg struct{}

	// ClosedMsg is a screen's last message. Its requests are still carried out, but its commands are not.
	ClosedMsg struct{}
)
