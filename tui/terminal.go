package tui

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"
	"golang.org/x/term"

	"github.com/kamend/kamend/views"
)

const (
	enterScreen = ansi.SetModeAltScreenSaveCursor + ansi.HideCursor + ansi.ResetModeAutoWrap + ansi.SetModeBracketedPaste
	leaveScreen = ansi.ResetStyle + ansi.EraseEntireScreen + ansi.CursorHomePosition +
		ansi.ResetModeBracketedPaste + ansi.SetModeAutoWrap + ansi.ShowCursor + ansi.ResetModeAltScreenSaveCursor
)

// ErrNoTerminal is Run's answer where there is nothing to draw on.
var ErrNoTerminal = errors.New("this command needs a terminal")

// terminal stands in for bubbletea's renderer, which wakes sixty times a second
// and sends whole lines. A frame is drawn when it changes, and never otherwise.
type terminal struct {
	in, out *os.File
	painter views.Painter
	saved   *term.State // nil unless the screen is ours
	close   func()
}

// openTerminal uses the standard streams, or the controlling terminal in place
// of one that is redirected.
func openTerminal(theme views.Theme) (*terminal, error) {
	var undo []func() error
	t := &terminal{in: os.Stdin, out: os.Stdout, painter: views.Painter{Theme: theme}}
	t.close = func() {
		for _, f := range undo {
			_ = f()
		}
	}
	for i, stream := range []**os.File{&t.in, &t.out} {
		if !term.IsTerminal(int((*stream).Fd())) {
			f, err := os.OpenFile(terminalDevices[i], os.O_RDWR, 0)
			if err != nil {
				t.close()
				return nil, ErrNoTerminal
			}
			*stream, undo = f, append(undo, f.Close)
		}
	}
	if restore, err := termenv.EnableVirtualTerminalProcessing(termenv.NewOutput(t.out)); err == nil && restore != nil {
		undo = append([]func() error{restore}, undo...)
	}
	return t, nil
}

func (t *terminal) enter() (err error) {
	if t.saved, err = term.MakeRaw(int(t.in.Fd())); err != nil {
		return fmt.Errorf("cannot use the terminal: %w", err)
	}
	t.painter.Forget()
	t.write(enterScreen)
	return nil
}

func (t *terminal) leave() {
	if t.saved != nil {
		t.write(leaveScreen)
		_ = term.Restore(int(t.in.Fd()), t.saved) // it fails only if the terminal is gone
		t.saved = nil
	}
}

// write ignores errors: a terminal that is gone ends the program through its input.
func (t *terminal) write(s string) {
	if s != "" && t.saved != nil {
		_, _ = t.out.WriteString(s)
	}
}

// size is 80 by 24 on a line that does not know its own.
func (t *terminal) size() (width, height int) {
	width, height, _ = term.GetSize(int(t.out.Fd()))
	return cmp.Or(max(width, 0), 80), cmp.Or(max(height, 0), 24)
}
