//go:build unix

package tui

import (
	"os"
	"os/signal"
	"syscall"
	"time"
)

var (
	terminalDevices = [2]string{"/dev/tty", "/dev/tty"}
	resizeSignals   = []os.Signal{syscall.SIGWINCH}
)

// suspend stops the job, and returns when it goes on.
func suspend() {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	_ = syscall.Kill(0, syscall.SIGTSTP)
	select {
	case <-continued:
	case <-time.After(time.Second): // with no shell to go back to, the signal is dropped
	}
}
