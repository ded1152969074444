package tui

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"github.com/kamend/kamend/kubeops/edit"
)

// errNoTerminal is Run's answer where there is nothing to draw on.
var errNoTerminal = errors.New("this command needs a terminal")

// Terminal is what the root model does with a terminal besides drawing and reading keys.
type Terminal interface {
	// EnterAltScreen sends done once views go to the alternate screen.
	EnterAltScreen(done tea.Msg) tea.Cmd
	// Edit runs an editor, and drops the keys that were typed ahead for it.
	Edit(ctx context.Context, editor *exec.Cmd, done tea.ExecCallback) tea.Cmd
	// Release gives the terminal up, as the shell had it, while run runs.
	Release(run func() error, done tea.ExecCallback) tea.Cmd
	SetClipboard(ctx context.Context, text string) tea.Cmd
	// LastDrawn returns the stamp of the last stamped view that was written.
	LastDrawn() Stamp
}

// tty is the user's Terminal.
type tty struct {
	in  *os.File
	out *stampedOutput
	// released is set while another program has the terminal.
	released atomic.Bool
}

// openTTY uses the standard streams, or the controlling terminal in place of one that is redirected.
func openTTY() (*tty, error) {
	in, inErr := terminalOr(os.Stdin, inputDevice)
	out, outErr := terminalOr(os.Stdout, outputDevice)
	t := &tty{in: in, out: &stampedOutput{file: out}}
	if inErr != nil || outErr != nil {
		t.close()
		return nil, errNoTerminal
	}
	return t, nil
}

func terminalOr(stream *os.File, device string) (*os.File, error) {
	if term.IsTerminal(int(stream.Fd())) {
		return stream, nil
	}
	return os.OpenFile(device, os.O_RDWR, 0)
}

func (t *tty) close() {
	if t.in != os.Stdin {
		_ = t.in.Close()
	}
	if t.out.file != os.Stdout {
		_ = t.out.Close()
	}
}

func (t *tty) size() tea.WindowSizeMsg {
	width, height, _ := term.GetSize(int(t.out.Fd()))
	return orDefaultSize(tea.WindowSizeMsg{Width: width, Height: height})
}

// orDefaultSize gives a size to a line that does not know its own.
func orDefaultSize(size tea.WindowSizeMsg) tea.WindowSizeMsg {
	if size.Width <= 0 || size.Height <= 0 {
		return tea.WindowSizeMsg{Width: 80, Height: 24}
	}
	return size
}

func (t *tty) LastDrawn() Stamp { return t.out.last() }

func (t *tty) EnterAltScreen(done tea.Msg) tea.Cmd {
	return tea.Sequence(tea.EnterAltScreen, func() tea.Msg { return done })
}

func (t *tty) Edit(ctx context.Context, editor *exec.Cmd, done tea.ExecCallback) tea.Cmd {
	return t.Release(func() error {
		defer dropTypeahead(t.in)
		editor.Stdin, editor.Stdout, editor.Stderr = t.in, t.out.file, t.out.file
		return edit.RunEditor(ctx, editor)
	}, done)
}

// shortestRelease gives bubbletea's old renderer goroutine time to end. It stops
// the frame timer as it does, and nothing waits for it. If an editor returns
// first, it stops the timer of its successor, and nothing is ever drawn again.
const shortestRelease = 100 * time.Millisecond

func (t *tty) Release(run func() error, done tea.ExecCallback) tea.Cmd {
	return tea.Exec(execFunc(func() error {
		t.released.Store(true)
		defer t.released.Store(false)
		settled := time.After(shortestRelease)
		defer func() { <-settled }()
		return run()
	}), done)
}

func (t *tty) SetClipboard(ctx context.Context, text string) tea.Cmd {
	return func() tea.Msg {
		sequence := ansi.SetSystemClipboard(text)
		_, _ = io.WriteString(t.out, sequence) // a terminal that is gone ends the program through its input
		if os.Getenv("STY") != "" {
			// GNU screen passes on only what is wrapped, in pieces of under 768 bytes.
			_, _ = io.WriteString(t.out, ansi.ScreenPassthrough(sequence, 512))
		}
		if os.Getenv("TMUX") == "" {
			return nil
		}
		// By default tmux drops the sequence, wrapped or not, but will send it on for a buffer of its own.
		_, _ = io.WriteString(t.out, ansi.TmuxPassthrough(sequence))
		ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		load := exec.CommandContext(ctx, "tmux", "load-buffer", "-w", "-")
		load.Stdin = strings.NewReader(text)
		_ = load.Run() // an old tmux is left with the sequences
		return nil
	}
}

// execFunc is a tea.ExecCommand that finds its own streams.
type execFunc func() error

func (f execFunc) Run() error        { return f() }
func (execFunc) SetStdin(io.Reader)  {}
func (execFunc) SetStdout(io.Writer) {}
func (execFunc) SetStderr(io.Writer) {}
