package tui

import "os"

var (
	terminalDevices = [2]string{"CONIN$", "CONOUT$"}
	// The console reports a new size with its input.
	resizeSignals []os.Signal
)

// suspend does nothing: Windows has no job control.
func suspend() {}
