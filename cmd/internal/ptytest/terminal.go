// Package ptytest runs a command in a real pseudo-terminal and reads its
// screen as a user would. Every failure prints the screen.
package ptytest

import (
	"cmp"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// Keys to Send.
const (
	Enter     = "\r"
	Esc       = "\x1b"
	Backspace = "\x7f"
	Down      = "\x1b[B"
	CtrlC     = "\x03"
	CtrlZ     = "\x1a"
)

// Options describe the terminal. The zero value is 80 by 24 and silent.
type Options struct {
	Cols, Rows int
	// AnswerQueries has the terminal reply when asked for its colours, cursor
	// position and the like.
	AnswerQueries bool
	// Timeout bounds each wait. The default, a minute, allows for a loaded machine.
	Timeout time.Duration
}

// A Terminal is a command and the screen that it draws on.
type Terminal struct {
	t       T
	cmd     *exec.Cmd
	master  *os.File
	timeout time.Duration
	exited  chan struct{} // closed when the command has ended
	drained chan struct{} // closed when all output is on the screen

	mu       sync.Mutex
	emulator *vt.Emulator
	output   []byte
	changed  chan struct{} // closed and replaced on each write
}

// Start runs cmd as a session leader, with the terminal as whichever of its
// standard streams are nil. TERM is xterm-256color unless cmd.Env gives it a
// value other than this process's. The command is killed at cleanup.
func Start(t T, cmd *exec.Cmd, o Options) *Terminal {
	t.Helper()
	cols, rows := cmp.Or(o.Cols, 80), cmp.Or(o.Rows, 24)
	cmd.Env = withTerm(cmd.Environ())
	master, err := startInPty(cmd, cols, rows)
	if err != nil {
		t.Fatalf("starting %s in a terminal: %v", cmd.Path, err)
	}
	term := &Terminal{
		t: t, cmd: cmd, master: master,
		timeout:  cmp.Or(o.Timeout, time.Minute),
		exited:   make(chan struct{}),
		drained:  make(chan struct{}),
		emulator: vt.NewEmulator(cols, rows),
		changed:  make(chan struct{}),
	}
	go term.answer(o.AnswerQueries)
	go term.draw()
	go func() {
		_ = cmd.Wait()
		close(term.exited)
	}()
	t.Cleanup(func() {
		_ = master.Close() // hangs up on the command's children
		_ = cmd.Process.Kill()
		<-term.exited
	})
	return term
}

// withTerm replaces an inherited TERM, which describes some other terminal.
func withTerm(env []string) []string {
	for _, entry := range env {
		if value, ok := strings.CutPrefix(entry, "TERM="); ok && value != os.Getenv("TERM") {
			return env
		}
	}
	return append(env, "TERM=xterm-256color")
}

// answer reads the emulator's replies, without which it would block.
func (term *Terminal) answer(send bool) {
	if send {
		_, _ = io.Copy(term.master, term.emulator)
	}
	_, _ = io.Copy(io.Discard, term.emulator)
}

func (term *Terminal) draw() {
	defer close(term.drained)
	defer term.emulator.InputPipe().(io.Closer).Close() // the emulator's own Close races with Read
	buffer := make([]byte, 64<<10)
	for {
		n, err := term.master.Read(buffer)
		if err != nil {
			return
		}
		term.mu.Lock()
		term.output = append(term.output, buffer[:n]...)
		_, _ = term.emulator.Write(buffer[:n])
		close(term.changed)
		term.changed = make(chan struct{})
		term.mu.Unlock()
	}
}

// Send types keys in one write, as one packet over SSH would.
func (term *Terminal) Send(keys ...string) {
	term.t.Helper()
	if _, err := term.master.WriteString(strings.Join(keys, "")); err != nil {
		term.Fatalf("typing %q: %v", keys, err)
	}
}

// Resize changes the window's size, which signals the command.
func (term *Terminal) Resize(cols, rows int) {
	term.t.Helper()
	term.mu.Lock()
	term.emulator.Resize(cols, rows)
	term.mu.Unlock()
	if err := pty.Setsize(term.master, &pty.Winsize{Cols: uint16(cols), Rows: uint16(rows)}); err != nil {
		term.Fatalf("resizing: %v", err)
	}
}

// Hangup takes the terminal away, as a dropped SSH link does: the command gets
// SIGHUP, and its reads and writes fail.
func (term *Terminal) Hangup() { _ = term.master.Close() }

// Pid returns the command's process id.
func (term *Terminal) Pid() int { return term.cmd.Process.Pid }

// Signal sends the command a signal.
func (term *Terminal) Signal(signal os.Signal) {
	term.t.Helper()
	if err := term.cmd.Process.Signal(signal); err != nil {
		term.Fatalf("sending %v: %v", signal, err)
	}
}

// Wait returns the command's exit code, or as a shell does, 128 plus the
// signal that killed it. By then its last output is on the screen.
func (term *Terminal) Wait() int {
	term.t.Helper()
	select {
	case <-term.exited:
	case <-time.After(term.timeout):
		term.Fatalf("still running after %v", term.timeout)
	}
	select {
	case <-term.drained:
	case <-time.After(5 * time.Second): // a child that it left behind holds the terminal
	}
	if status, ok := term.cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return term.cmd.ProcessState.ExitCode()
}
