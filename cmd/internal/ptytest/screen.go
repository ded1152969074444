package ptytest

import (
	"fmt"
	"strings"
	"time"

	uv "github.com/charmbracelet/ultraviolet"
)

// Screen returns the text on the screen, without trailing spaces or trailing
// empty lines.
func (term *Terminal) Screen() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	lines := strings.Split(term.emulator.String(), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \r")
	}
	return strings.TrimRight(strings.Join(lines, "\n"), "\n")
}

// Styled returns the screen with escape sequences for its colours and attributes.
func (term *Terminal) Styled() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.emulator.Render()
}

// Cells returns a copy of the screen by row and column. A wide character's
// second cell has no content and a width of 0.
func (term *Terminal) Cells() [][]uv.Cell {
	term.mu.Lock()
	defer term.mu.Unlock()
	rows := make([][]uv.Cell, term.emulator.Height())
	for y := range rows {
		rows[y] = make([]uv.Cell, term.emulator.Width())
		for x := range rows[y] {
			if cell := term.emulator.CellAt(x, y); cell != nil {
				rows[y][x] = *cell
			}
		}
	}
	return rows
}

// Output returns every byte that the command has written.
func (term *Terminal) Output() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return string(term.output)
}

// BytesWritten returns the length of Output.
func (term *Terminal) BytesWritten() int {
	term.mu.Lock()
	defer term.mu.Unlock()
	return len(term.output)
}

// Restored reports whether the terminal is fit for a shell: on the main screen,
// with a cursor, echoing, and reading by lines.
func (term *Terminal) Restored() bool {
	term.t.Helper()
	cooked, err := isCooked(term.master)
	if err != nil {
		term.Fatalf("reading the terminal's modes: %v", err)
	}
	term.mu.Lock()
	defer term.mu.Unlock()
	return cooked && !term.emulator.IsAltScreen() && !term.emulator.CursorHidden()
}

// WaitFor waits until all of the texts are on the screen at once.
func (term *Terminal) WaitFor(texts ...string) {
	term.t.Helper()
	term.WaitUntil(fmt.Sprintf("%q", texts), func(screen string) bool {
		for _, text := range texts {
			if !strings.Contains(screen, text) {
				return false
			}
		}
		return true
	})
}

// WaitGone waits until text is not on the screen.
func (term *Terminal) WaitGone(text string) {
	term.t.Helper()
	term.WaitUntil(fmt.Sprintf("%q to go", text), func(screen string) bool { return !strings.Contains(screen, text) })
}

// WaitUntil looks at the screen after every write until done is satisfied. It
// fails at once if no more can come.
func (term *Terminal) WaitUntil(what string, done func(screen string) bool) {
	term.t.Helper()
	deadline := time.After(term.timeout)
	for {
		term.mu.Lock()
		changed := term.changed
		term.mu.Unlock()
		if done(term.Screen()) {
			return
		}
		select {
		case <-changed:
		case <-term.drained:
			if !done(term.Screen()) {
				term.Fatalf("the command ended with status %d while waiting for %s", term.Wait(), what)
			}
			return
		case <-deadline:
			term.Fatalf("waited %v for %s", term.timeout, what)
		}
	}
}

// Fatalf fails with a message and the screen.
func (term *Terminal) Fatalf(format string, args ...any) {
	term.t.Helper()
	term.t.Fatalf("%s\n┌─ screen\n│%s\n└─", fmt.Sprintf(format, args...), strings.ReplaceAll(term.Screen(), "\n", "\n│"))
}
