package ptytest

import (
	"fmt"
	"runtime"
	"slices"
)

// T is the part of testing.TB that a Terminal needs. Fatalf must not return.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// Run gives a program that is not a test a T. It runs script and then its
// cleanups, and returns the failure that ended it, if any.
func Run(script func(T)) error {
	var r runner
	done := make(chan struct{})
	go func() {
		defer close(done)
		script(&r)
	}()
	<-done
	for _, cleanup := range slices.Backward(r.cleanups) {
		cleanup()
	}
	return r.err
}

type runner struct {
	err      error
	cleanups []func()
}

func (*runner) Helper() {}

func (r *runner) Fatalf(format string, args ...any) {
	r.err = fmt.Errorf(format, args...)
	runtime.Goexit()
}

func (r *runner) Cleanup(cleanup func()) { r.cleanups = append(r.cleanups, cleanup) }
