//go:build unix

package sandbox

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// A guard sees that the control plane does not outlive this process. envtest
// gives no access to the processes that it starts, so each is started through a
// script that records its id. A watchdog reads a pipe from this process, and
// when that closes, as it does even on SIGKILL, kills them and removes the folder.
type guard struct {
	bin      string
	lifeline io.Closer
	watchdog *exec.Cmd
}

const (
	watchdogScript = `read -r _
for file in "$1"/guard/*.pid; do read -r pid <"$file" && kill -KILL "$pid"; done
rm -rf "$1" || { sleep 1; rm -rf "$1"; }`

	// The program keeps its own name, from which its field manager's is made.
	wrapperScript = `#!/bin/sh
[ "$1" = --help ] || echo $$ >"$0.pid"
exec "${0%/*}/real/${0##*/}" "$@"
`
)

func newGuard(dir string) (g *guard, err error) {
	g = &guard{bin: filepath.Join(dir, "guard"), watchdog: exec.Command("/bin/sh", "-c", watchdogScript, "watchdog", dir)}
	if err := os.MkdirAll(filepath.Join(g.bin, "real"), 0o700); err != nil {
		return nil, err
	}
	g.watchdog.Env = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	g.watchdog.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if g.lifeline, err = g.watchdog.StdinPipe(); err != nil {
		return nil, err
	}
	if err := g.watchdog.Start(); err != nil {
		return nil, err
	}
	return g, nil
}

// wrap returns the path to run in place of program.
func (g *guard) wrap(program string) (string, error) {
	name := filepath.Base(program)
	if err := os.Symlink(program, filepath.Join(g.bin, "real", name)); err != nil {
		return "", err
	}
	// A fork while the script is open for writing would make it "text file busy".
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	path := filepath.Join(g.bin, name)
	return path, os.WriteFile(path, []byte(wrapperScript), 0o700)
}

// start runs program out of reach of the terminal's signals.
func (g *guard) start(program string, log *os.File, args ...string) (exited <-chan error, err error) {
	path, err := g.wrap(program)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(path, args...)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	return done, nil
}

// kill ends a wrapped program at once; asked politely, an API server waits a
// minute for its watches.
func (g *guard) kill(program string) {
	file := filepath.Join(g.bin, filepath.Base(program)+".pid")
	data, _ := os.ReadFile(file)
	if pid, _ := strconv.Atoi(strings.TrimSpace(string(data))); pid > 0 {
		_ = os.Remove(file)
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
}

// release has the watchdog do its work now.
func (g *guard) release() {
	_ = g.lifeline.Close()
	_ = g.watchdog.Wait()
}

// gone reports whether err comes of signalling a process that has ended.
// macOS says EPERM of one that is not yet reaped.
func gone(err error) bool {
	return errors.Is(err, os.ErrProcessDone) || errors.Is(err, syscall.ESRCH) || errors.Is(err, syscall.EPERM)
}
