//go:build unix

package tui

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

const inputDevice, outputDevice = "/dev/tty", "/dev/tty"

// suspend stops the job, and returns when it goes on. tea.Suspend would wait
// for ever where there is no shell to go back to, as under ssh -t HOST kamend.
func suspend() error {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	err := syscall.Kill(0, syscall.SIGTSTP)
	select {
	case <-continued:
	case <-time.After(time.Second):
	}
	return err
}

// dropTypeahead empties a terminal's input queue. Nothing else may be reading it.
func dropTypeahead(in *os.File) {
	fd, buffer := int(in.Fd()), make([]byte, 4096)
	// In line mode, a line that has no newline yet cannot be read.
	saved, err := term.MakeRaw(fd)
	if err != nil {
		return
	}
	defer func() { _ = term.Restore(fd, saved) }() // it fails only if the terminal is gone
	for {
		var ready unix.FdSet // poll does not work on a terminal in macOS
		ready.Set(fd)
		n, _ := unix.Select(fd+1, &ready, nil, nil, &unix.Timeval{})
		if n > 0 {
			n, _ = unix.Read(fd, buffer)
		}
		if n <= 0 {
			return
		}
	}
}
