//go:build unix

package tui

import "golang.org/x/sys/unix"

// dropTypeahead empties the terminal's input queue. Nothing else may be reading it.
func (t *terminal) dropTypeahead() {
	fd, buffer := int(t.in.Fd()), make([]byte, 4096)
	for {
		var ready unix.FdSet // poll does not work on a terminal in macOS
		ready.Set(fd)
		if n, _ := unix.Select(fd+1, &ready, nil, nil, &unix.Timeval{}); n <= 0 {
			return
		}
		if n, _ := unix.Read(fd, buffer); n <= 0 {
			return
		}
	}
}
