package tui

import (
	"context"
	"sync"

	tea "github.com/charmbracelet/bubbletea"
	"k8s.io/client-go/tools/metrics"
)

// loginMsg asks for the terminal for a credential plugin. The root closes
// granted, and takes the terminal back once finished is closed.
type loginMsg struct{ granted, finished chan struct{} }

// watchLogins asks for the terminal whenever client-go runs a credential
// plugin, which any request may do once a token has expired. The two counters
// that it bumps just before and after are the only hooks that it has.
func watchLogins(ctx context.Context, send func(tea.Msg)) {
	l := &logins{ctx: ctx, send: send}
	metrics.ExecPluginPolicyCalls, metrics.ExecPluginCalls = loginStart{l}, loginEnd{l}
}

type logins struct {
	ctx  context.Context
	send func(tea.Msg)
	// running is held from a plugin's start to its end.
	running  sync.Mutex
	finished chan struct{}
}

type (
	loginStart struct{ *logins }
	loginEnd   struct{ *logins }
)

func (l loginStart) Increment(verdict string) {
	if verdict != "allowed" {
		return
	}
	l.running.Lock()
	msg := loginMsg{granted: make(chan struct{}), finished: make(chan struct{})}
	l.finished = msg.finished
	l.send(msg)
	awaitClosed(l.ctx, msg.granted)
}

func (l loginEnd) Increment(int, string) {
	close(l.finished)
	l.running.Unlock()
}

func awaitClosed(ctx context.Context, c <-chan struct{}) {
	select {
	case <-c:
	case <-ctx.Done():
	}
}
