package tui

import (
	"slices"
	"testing"

	"github.com/kamend/kamend/tui/screen"
)

func TestOnlyHintsThatStillHoldArePrinted(t *testing.T) {
	var o Outcome
	for _, r := range []screen.Request{
		screen.PrintOnExit{Lines: []string{"cm/a: pushed", "To lift the pause: kamend unpause cm/a", "To undo: kamend undo cm/a"}},
		screen.PrintOnExit{Lines: []string{"cm/a: pushed", "To undo: kamend undo cm/a -n test"}},
		screen.PrintOnExit{Lines: []string{"cm/a: undone", "To redo: kamend undo cm/a"}},
		screen.ForgetHint{Command: "kamend unpause cm/a"},
	} {
		o.record(r, false)
	}
	want := []string{"cm/a: pushed", "cm/a: pushed", "To undo: kamend undo cm/a -n test", "cm/a: undone", "To redo: kamend undo cm/a"}
	if !slices.Equal(o.Lines, want) {
		t.Errorf("got %q", o.Lines)
	}
}
