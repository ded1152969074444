package tui

import "golang.org/x/sys/windows"

// dropTypeahead empties the terminal's input queue.
func (t *terminal) dropTypeahead() {
	_ = windows.FlushConsoleInputBuffer(windows.Handle(t.in.Fd())) // it fails only if the console is gone
}
