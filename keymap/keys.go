package keymap

import (
	"unicode"
	"unicode/utf8"

	tea "github.com/charmbracelet/bubbletea"
)

// KeyNames returns the names of the keys that are not one character.
func KeyNames() []string {
	names := []string{"space"}
	for t := tea.KeyF20; t <= tea.KeyBackspace; t++ {
		if name := t.String(); t != tea.KeyRunes && t != tea.KeyCtrlJ && len(name) > 1 {
			names = append(names, name)
		}
	}
	return names
}

// Split returns the keys in a message one by one. Keys that arrive in one
// packet are read as a word, and esc with the next key as an alt chord, which
// nothing is bound to. Pasted text stays whole, so that it never acts.
func Split(msg tea.KeyMsg) []tea.KeyMsg {
	var keys []tea.KeyMsg
	if msg.Alt {
		keys, msg.Alt = append(keys, tea.KeyMsg{Type: tea.KeyEsc}), false
	}
	switch {
	case msg.Type == tea.KeyCtrlJ:
		// Enter, typed while the terminal was still in line mode.
		return append(keys, tea.KeyMsg{Type: tea.KeyEnter})
	case msg.Type != tea.KeyRunes || msg.Paste:
		return append(keys, msg)
	}
	for _, r := range msg.Runes {
		keys = append(keys, tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}})
	}
	return keys
}

func prints(key string) bool {
	r, size := utf8.DecodeRuneInString(key)
	return key == "space" || size == len(key) && r != utf8.RuneError && r != ' ' && unicode.IsPrint(r)
}
