package tui

import (
	"slices"
	"time"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
)

// patience is how long keys wait before the back or the quit key withdraws them.
const patience = 2 * time.Second

// typeahead holds, in order, the keys that a screen is not yet ready for.
type typeahead struct {
	keys  []tea.KeyMsg
	since time.Time
}

// add queues a key, which would do action now. Keys that wait on a dead link can be withdrawn.
func (t *typeahead) add(pressed tea.KeyMsg, action keymap.Action, now time.Time) {
	givesUp := (action == keymap.Back || action == keymap.Quit) && now.Sub(t.since) > patience
	if len(t.keys) == 0 || action == keymap.Interrupt || givesUp {
		t.keys, t.since = nil, now
	}
	t.keys = append(t.keys, pressed)
}

// drop forgets the keys up to the first go-to key. That one stays, or the rest
// of the name that is being typed after it would act.
func (t *typeahead) drop(keys keymap.Map) {
	goTo := keys.Binding(keymap.List, keymap.GoTo)
	at := slices.IndexFunc(t.keys, func(waiting tea.KeyMsg) bool { return key.Matches(waiting, goTo) })
	if at < 0 {
		at = len(t.keys)
	}
	t.keys = t.keys[at:]
}
