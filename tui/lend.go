package tui

import (
	"io"
	"os/exec"
	"sync"

	tea "github.com/charmbracelet/bubbletea"
	"k8s.io/client-go/tools/metrics"

	"github.com/kamend/kamend/kubeops/edit"
)

// loan is a tea.ExecCommand, so that bubbletea stops reading keys while it runs.
type loan func()

func (l loan) Run() error        { l(); return nil }
func (loan) SetStdin(io.Reader)  {}
func (loan) SetStdout(io.Writer) {}
func (loan) SetStderr(io.Writer) {}

// lend gives the terminal, as the shell had it, to borrow. Both functions run
// on the event loop, and no key is handled until they have.
func (a *app) lend(borrow, after func()) {
	a.loans++
	a.pending = append(a.pending, tea.Exec(loan(func() {
		a.lent.Store(true)
		a.terminal.leave()
		borrow()
		if !a.dark {
			a.light()
		}
		a.lent.Store(false)
		a.loans--
		a.width, a.height = a.terminal.size()
		after()
	}), nil))
}

// light takes the terminal for the screens, unless they have it.
func (a *app) light() {
	if a.dark = false; a.terminal.saved == nil {
		if err := a.terminal.enter(); err != nil {
			a.abort(err)
		}
	}
}

// execute runs a program such as the editor on the terminal, and then done.
// Keys that were typed ahead are dropped: they were not meant for what follows.
func (a *app) execute(cmd *exec.Cmd, done func(error)) {
	var err error
	cmd.Stdin, cmd.Stdout, cmd.Stderr = a.terminal.in, a.terminal.out, a.terminal.out
	a.lend(func() {
		err = edit.RunEditor(a.ctx, cmd)
	}, func() {
		a.light()
		a.terminal.dropTypeahead()
		a.held = nil
		done(err)
	})
}

// watchLogins lends the terminal to a credential plugin whenever client-go runs
// one, which any request may do once a token has expired. The two counters that
// it bumps just before and after are the only hooks that it has.
func (a *app) watchLogins() {
	l := &login{app: a}
	metrics.ExecPluginPolicyCalls, metrics.ExecPluginCalls = loginStart{l}, loginEnd{l}
}

type login struct {
	app      *app
	one      sync.Mutex
	finished chan struct{}
}

type (
	loginStart struct{ *login }
	loginEnd   struct{ *login }
)

func (l loginStart) Increment(verdict string) {
	if verdict != "allowed" {
		return
	}
	l.one.Lock()
	a, granted, finished := l.app, make(chan struct{}), make(chan struct{})
	l.finished = finished
	a.post(func() {
		a.lend(func() {
			close(granted)
			select {
			case <-finished:
			case <-a.ctx.Done():
			}
		}, func() {})
	})
	select {
	case <-granted:
	case <-a.ctx.Done():
	}
}

func (l loginEnd) Increment(int, string) {
	close(l.finished)
	l.one.Unlock()
}
