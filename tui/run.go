// Package tui is the interactive program. Its root model holds a stack of
// screens, each a model in a package below this one, draws the frame around
// them, and gives the terminal to editors and login plugins.
package tui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/go-logr/logr"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/klog/v2"

	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/text"
)

// framesPerSecond lies between two targets. A key may wait a whole frame to be
// drawn, and must be within 100 ms. bubbletea wakes for each frame even when
// idle, which must cost under 1% of a core; at 30 it comes close to that.
const framesPerSecond = 25

// Run shows screens until the last one closes, and returns the results of the
// last review. It leaves the terminal as it found it, after a signal or a panic
// too. The error of a signal is context.Canceled, unless a push was under way
// and went through.
func Run(ctx context.Context, options Options, start Start) ([]push.Result, error) {
	t, err := openTTY()
	if err != nil {
		return nil, err
	}
	defer t.close()
	klog.SetLogger(logr.Discard())

	m := New(ctx, options, start, t)
	defer t.watchSignals(func() { m.stop(nil) })()
	m.guard(func() { runProgram(m, t) })
	outcome := m.Shutdown()
	for _, line := range outcome.Lines {
		_, _ = fmt.Fprintln(t.out, text.SafeLines(line))
	}
	return outcome.Results, outcome.Err
}

func runProgram(m *Model, t *tty) {
	// Killing a program closes its input under the reader, so a signal asks the model to quit.
	program := tea.NewProgram(m, tea.WithInput(t.in), tea.WithOutput(t.out), tea.WithFPS(framesPerSecond),
		tea.WithFilter(fillInSize), tea.WithoutSignalHandler(), tea.WithoutCatchPanics())
	defer context.AfterFunc(m.env.Ctx, func() { program.Send(stopMsg{}) })()
	watchLogins(m.env.Ctx, program.Send)

	utilruntime.PanicHandlers = append(utilruntime.PanicHandlers, func(context.Context, any) { _ = program.ReleaseTerminal() })
	returned := false
	defer func() {
		if !returned {
			_ = program.ReleaseTerminal() // after a panic
		}
	}()

	m.size = t.size()
	if m.start.dropsTypeahead {
		dropTypeahead(t.in)
	}
	_, err := program.Run()
	returned = true
	switch {
	case errors.Is(err, tea.ErrProgramKilled):
		m.stop(nil) // the terminal is gone, as with a hang-up
	case err != nil:
		m.stop(fmt.Errorf("cannot use the terminal: %w", err))
	}
}

// fillInSize is a filter, since bubbletea's renderer needs the size too.
func fillInSize(_ tea.Model, msg tea.Msg) tea.Msg {
	size, isSize := msg.(tea.WindowSizeMsg)
	if isSize {
		return orDefaultSize(size)
	}
	return msg
}

// guard turns a panic in f into the program's error.
func (m *Model) guard(f func()) {
	defer func() {
		r := recover()
		if r != nil {
			m.stop(fmt.Errorf("internal error: %v\n\n%s", r, debug.Stack()))
		}
	}()
	f()
}

func (t *tty) watchSignals(stop func()) (unwatch func()) {
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, os.Interrupt, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		for s := range signals {
			// While another program has the terminal, ctrl+c and ctrl+\ are meant for it.
			fromKeyboard := s == os.Interrupt || s == syscall.SIGQUIT
			if !fromKeyboard || !t.released.Load() {
				stop()
			}
		}
	}()
	return func() {
		signal.Stop(signals)
		close(signals)
	}
}
