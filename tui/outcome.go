package tui

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/tui/screen"
)

// Outcome is what the program leaves behind.
type Outcome struct {
	// Results are those of the last review, pushed or not, and none for a cancelled edit.
	Results []push.Result
	// Lines are to be printed once the terminal is restored.
	Lines []string
	Err   error

	// completed is set if a push went through, and completedLate if that was after the program was told to stop.
	completed, completedLate bool
}

// record carries out a request about the outcome.
func (o *Outcome) record(request screen.Request, stopping bool) {
	switch r := request.(type) {
	case screen.PrintOnExit:
		// A command that is suggested again no longer does what its earlier hint said.
		for _, line := range r.Lines {
			o.forgetHint(commandIn(line))
		}
		o.Lines = append(o.Lines, r.Lines...)
	case screen.ForgetHint:
		o.forgetHint(r.Command)
	case screen.ForgetDraft:
		o.Lines = slices.DeleteFunc(o.Lines, func(line string) bool { return r.ID != "" && strings.Contains(line, " resume "+r.ID) })
	case screen.ExitWith:
		o.Err = cmp.Or(o.Err, r.Err)
	case screen.Report:
		// Looking at the undo of a push, and leaving it, does not make that push a refusal.
		if !o.completed || slices.ContainsFunc(r.Results, func(r push.Result) bool { return r.Status.Wrote() }) {
			o.Results = r.Results
		}
		o.completed, o.completedLate = o.completed || r.Completed, o.completedLate || r.Completed && stopping
	}
}

func (o *Outcome) forgetHint(command string) {
	o.Lines = slices.DeleteFunc(o.Lines, func(line string) bool { return command != "" && commandIn(line) == command })
}

// commandIn returns the command that a line suggests, or "".
func commandIn(line string) string {
	purpose, command, _ := strings.Cut(line, ": ")
	if !strings.HasPrefix(purpose, "To ") {
		return ""
	}
	return command
}

// Shutdown closes the screens that are still open once the program has ended.
// It waits for a push that is under way.
func (m *Model) Shutdown() Outcome {
	cutShort := len(m.stack.screens) > 0
	m.stop(nil)
	if cutShort {
		m.guard(func() { m.close(m.stack.screens[0], nil) })
	}
	cause := context.Cause(m.env.Ctx)
	if !errors.Is(cause, context.Canceled) || cutShort && !m.outcome.completedLate {
		m.outcome.Err = cause
	}
	return m.outcome
}
