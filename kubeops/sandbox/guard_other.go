//go:build !unix

package sandbox

import (
	"errors"
	"os"
	"os/exec"
)

// A guard has no watchdog here: only Stop ends the control plane.
type guard struct{ started []*os.Process }

func newGuard(string) (*guard, error) { return &guard{}, nil }

func (*guard) wrap(program string) (string, error) { return program, nil }

func (g *guard) start(program string, log *os.File, args ...string) (exited <-chan error, err error) {
	cmd := exec.Command(program, args...)
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	g.started = append(g.started, cmd.Process)
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	return done, nil
}

// kill leaves the program to envtest, whose own stop is immediate here.
func (*guard) kill(string) {}

func (g *guard) release() {
	for _, process := range g.started {
		_ = process.Kill()
	}
}

func gone(err error) bool { return errors.Is(err, os.ErrProcessDone) }
