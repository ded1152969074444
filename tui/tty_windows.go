package tui

import (
	"os"

	"golang.org/x/sys/windows"
)

const inputDevice, outputDevice = "CONIN$", "CONOUT$"

// suspend does nothing: Windows has no job control.
func suspend() error { return nil }

// dropTypeahead empties a terminal's input queue.
func dropTypeahead(in *os.File) {
	_ = windows.FlushConsoleInputBuffer(windows.Handle(in.Fd())) // it fails only if the console is gone
}
