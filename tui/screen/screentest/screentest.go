// Package screentest has helpers for testing one screen by itself, outside any program.
package screentest

import (
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/tui/screen"
)

var update = flag.Bool("update", false, "rewrite the golden screens")

// Keys spells keys as a terminal sends them: "\r" is enter, "\x1b" esc and
// "\x12" ctrl+r. The arrows are "↑" and "↓".
func Keys(keys string) (msgs []tea.KeyMsg) {
	for _, r := range keys {
		key := tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}}
		switch {
		case r == '↑':
			key = tea.KeyMsg{Type: tea.KeyUp}
		case r == '↓':
			key = tea.KeyMsg{Type: tea.KeyDown}
		case r < ' ' || r == '\x7f':
			key = tea.KeyMsg{Type: tea.KeyType(r)}
		}
		msgs = append(msgs, key)
	}
	return msgs
}

// Press gives keys to a screen, and returns what it asks for.
func Press(m screen.Model, keys string) []screen.Request {
	for _, key := range Keys(keys) {
		m.Update(key)
	}
	return m.TakeRequests()
}

// HandlesItsKeys fails for each action that the help and the docs list for the
// screen's scope, and for which the screen has no handler.
func HandlesItsKeys(t *testing.T, m screen.Model) {
	t.Helper()
	bindings := m.Bindings()
	own, anywhere := keymap.Map{}.Help(bindings.Scope)[0], keymap.Map{}.Help(bindings.Scope)[1]
	for _, e := range append(own.Entries, anywhere.Entries...) {
		// A key matches by its name, whatever its type.
		name := keymap.Map{}.Binding(bindings.Scope, e.Action).Keys()[0]
		if handler, _ := bindings.Match(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(name)}); handler.Action != e.Action {
			t.Errorf("%s has no handler for %s", own.Title, e.Action)
		}
	}
}

// Golden compares a view with a file in testdata/screens, which -update rewrites.
func Golden(t *testing.T, name, view string) {
	t.Helper()
	_, here, _, _ := runtime.Caller(0)
	path := filepath.Join(filepath.Dir(here), "..", "..", "..", "testdata", "screens", name+".txt")
	if *update {
		if err := os.WriteFile(path, []byte(view+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(path); err != nil || string(want) != view+"\n" {
		t.Errorf("%s differs (%v); if that is meant, run this test with -update\n%s", path, err, view)
	}
}
