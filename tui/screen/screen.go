// Package screen is the contract between the root model and the screens: what
// a screen is given, what it is told, and what it may ask for.
//
// A screen is a tea.Model. The root gives it keys while it is on top, and the
// results of its own commands for as long as it is open. One thing differs
// from plain Bubble Tea. A screen asks for another screen, a notice or the
// editor with Request, and not with a tea.Cmd, because the message of a command
// would race with keys that were typed ahead: the p of ":pods" must reach the
// prompt that the colon opens.
package screen

import (
	"context"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/views"
)

// Model is a screen. Embedding Base gives it all but Update, View and Bindings.
type Model interface {
	tea.Model
	// Bindings returns the keys as they are now, for dispatch and for the footer.
	Bindings() keymap.Bindings
	// Waits reports whether a key must be kept, with all after it, until the
	// screen is ready. The action is None for a key without a handler.
	Waits(keymap.Action) bool
	State() State
	// Connection is the one that the screen works with. The header names it, and the screens that it opens get it.
	Connection() *cluster.Client
	// TakeRequests returns what the screen has asked for since the last call.
	TakeRequests() []Request
}

// State is what the root needs to know of a screen.
type State struct {
	// Namespace and Stale, if set, go into the header, also over later screens.
	Namespace, Stale string
	// Loading keeps the spinner turning.
	Loading bool
	Work    Work
	// Revision numbers what the screen shows, from 1, if it wants a DrawnMsg for each.
	Revision int
	// Inline is set by a screen that takes a few rows under the screen before it.
	Inline bool
}

// Work says whether a screen can be closed at once.
type Work int

const (
	// Idle can be closed.
	Idle Work = iota
	// Busy must be sent a LeaveMsg, and then closes itself.
	Busy
	// Pushing is Busy, and is sent a LeaveMsg only if the user interrupts it.
	Pushing
)

// Env is what a screen works with. Each has a copy of its own.
type Env struct {
	// Ctx ends when the program is told to stop.
	Ctx    context.Context
	Client *cluster.Client
	Keys   keymap.Map
	Theme  views.Theme
	// IsProtected reports whether the config guards a context.
	IsProtected func(context string) bool
	// Go starts a goroutine whose panic ends the program with the terminal restored.
	Go func(func())
}

// Explain puts an error in a sentence for the screen.
func (e Env) Explain(err error) string {
	s := e.Client.Explain(err)
	// Any other first word may be a name, whose case matters.
	word, _, _ := strings.Cut(s, " ")
	if slices.Contains([]string{"the", "your", "no", "cannot"}, word) {
		return strings.ToUpper(s[:1]) + s[1:]
	}
	return s
}
