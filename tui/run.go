// Package tui is the interactive program: a stack of screens, the background
// work that feeds them, and the terminal that they share with editors and
// login plugins.
package tui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/go-logr/logr"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/klog/v2"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/views"
)

// Options are what every screen needs.
type Options struct {
	Client *cluster.Client
	Keys   keymap.Map
	Theme  views.Theme
	// Protected reports whether the config guards a context. It may be nil.
	Protected func(context string) bool
	// Push holds what each review starts out with.
	Push        strategy.Options
	ShowSecrets bool
	// Done is given the results of each push, those of a review that the user
	// leaves, and none for a cancelled edit. It may be nil.
	Done func([]push.Result)
}

// Start opens the first screen.
type Start func(*app)

// Run shows screens until the last one closes. It returns with the terminal as
// it found it, after a signal or a panic too; the error of a signal is
// context.Canceled.
func Run(ctx context.Context, options Options, start Start) (err error) {
	t, err := openTerminal(options.Theme)
	if err != nil {
		return err
	}
	defer t.close()
	klog.SetLogger(logr.Discard())

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	a := &app{Options: options, ctx: ctx, abort: stop, terminal: t}
	// A program that its context kills closes its input under the reader, so ctx asks it to quit.
	running, release := context.WithCancel(context.WithoutCancel(ctx))
	program := tea.NewProgram(a, tea.WithContext(running), tea.WithInput(t.in), tea.WithOutput(io.Discard),
		tea.WithoutRenderer(), tea.WithoutSignalHandler(), tea.WithoutCatchPanics())
	defer release()
	context.AfterFunc(ctx, program.Quit)
	a.send = program.Send
	defer a.watchSignals()()
	a.watchLogins()
	utilruntime.PanicHandlers = append(utilruntime.PanicHandlers, func(context.Context, any) { t.leave() })

	a.guard(func() {
		a.width, a.height = t.size()
		if start(a); !a.dark {
			a.light()
		}
		_, err = program.Run()
	})
	release()
	t.leave()
	a.guard(func() { a.popTo(0) })
	cause := context.Cause(ctx)
	stop(nil)
	a.awaitWork()
	for _, line := range a.farewell {
		_, _ = fmt.Fprintln(t.out, text.SafeLines(line))
	}
	if cause != nil {
		return cause
	}
	return errors.Join(a.err, err)
}

// guard turns a panic in f into Run's error.
func (a *app) guard(f func()) {
	defer func() {
		if r := recover(); r != nil {
			a.abort(fmt.Errorf("internal error: %v\n\n%s", r, debug.Stack()))
		}
	}()
	f()
}

// awaitWork gives cancelled work a moment to put its records in order.
func (a *app) awaitWork() {
	done := make(chan struct{})
	go func() {
		a.work.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(2 * time.Second):
	}
}

func (a *app) watchSignals() (stop func()) {
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, append(resizeSignals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)...)
	go func() {
		for s := range signals {
			switch s {
			case syscall.SIGTERM, syscall.SIGHUP:
				a.abort(nil)
			case os.Interrupt, syscall.SIGQUIT:
				// While the terminal is lent, these come from keys meant for the borrower.
				if !a.lent.Load() {
					a.abort(nil)
				}
			default:
				go a.send(tea.WindowSizeMsg{})
			}
		}
	}()
	return func() {
		signal.Stop(signals)
		close(signals)
	}
}
