//go:build unix

package ptytest

import (
	"errors"
	"os"
	"os/exec"
	"syscall"

	"github.com/charmbracelet/x/termios"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// startInPty returns the master side as a non-blocking file. Closing a blocking
// one waits for the read in progress, and so would not hang up.
func startInPty(cmd *exec.Cmd, cols, rows int) (*os.File, error) {
	attrs := &syscall.SysProcAttr{Setsid: true, Setctty: true}
	// The controlling terminal is named by a stream that is not redirected.
	switch {
	case cmd.Stdin == nil:
	case cmd.Stdout == nil:
		attrs.Ctty = 1
	default:
		attrs.Ctty = 2
	}
	blocking, err := pty.StartWithAttrs(cmd, &pty.Winsize{Cols: uint16(cols), Rows: uint16(rows)}, attrs)
	if err != nil {
		return nil, err
	}
	defer blocking.Close()
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err == nil {
		err = unix.SetNonblock(fd, true)
	}
	if err != nil {
		return nil, errors.Join(err, cmd.Process.Kill())
	}
	return os.NewFile(uintptr(fd), blocking.Name()), nil
}

func isCooked(master *os.File) (bool, error) {
	modes, err := termios.GetTermios(int(master.Fd()))
	if err != nil {
		return false, err
	}
	return modes.Lflag&unix.ECHO != 0 && modes.Lflag&unix.ICANON != 0, nil
}
