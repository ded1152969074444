package tui

import (
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
)

func waiting(keys string, since time.Time) *typeahead {
	t := &typeahead{}
	for _, key := range keymap.Split(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(keys)}) {
		t.add(key, keymap.None, since)
	}
	return t
}

func spelled(t *typeahead) (s string) {
	for _, key := range t.keys {
		s += key.String()
	}
	return s
}

func TestWaitingKeysCanBeWithdrawn(t *testing.T) {
	var began time.Time
	for _, c := range []struct {
		action keymap.Action
		after  time.Duration
		want   string
	}{
		{keymap.Back, time.Second, "abx"},
		{keymap.Back, 3 * time.Second, "x"},
		{keymap.Quit, 3 * time.Second, "x"},
		{keymap.Down, 3 * time.Second, "abx"},
		{keymap.Interrupt, 0, "x"},
	} {
		queue := waiting("ab", began)
		queue.add(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("x")}, c.action, began.Add(c.after))
		if got := spelled(queue); got != c.want {
			t.Errorf("%s after %v leaves %q, want %q", c.action, c.after, got, c.want)
		}
	}
}

func TestDroppingKeysKeepsAHalfTypedGoTo(t *testing.T) {
	for keys, want := range map[string]string{"pweb": "", "p:": ":", "pp:po": ":po"} {
		queue := waiting(keys, time.Time{})
		queue.drop(keymap.Map{})
		if got := spelled(queue); got != want {
			t.Errorf("%q leaves %q, want %q", keys, got, want)
		}
	}
}
