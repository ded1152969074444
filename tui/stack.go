package tui

import (
	"slices"

	"github.com/kamend/kamend/tui/screen"
)

// entry is an open screen, and what it was last told.
type entry struct {
	screen.Model
	id     int
	window screen.WindowMsg
	closed bool
}

// stack holds the open screens.
type stack struct {
	screens []*entry
	// goTo is the go-to prompt, or nil. It stays on top whatever opens or closes
	// under it, so that the rest of a half-typed name never acts as keys.
	goTo   *entry
	lastID int
}

func (s *stack) newEntry(model screen.Model) *entry {
	s.lastID++
	return &entry{Model: model, id: s.lastID}
}

// all returns every open screen, the top one last.
func (s *stack) all() []*entry {
	if s.goTo == nil {
		return slices.Clone(s.screens)
	}
	return append(slices.Clone(s.screens), s.goTo)
}

func (s *stack) isEmpty() bool { return len(s.screens) == 0 && s.goTo == nil }

// top returns the screen that takes the keys. The stack must not be empty.
func (s *stack) top() *entry {
	if s.goTo != nil {
		return s.goTo
	}
	return s.screens[len(s.screens)-1]
}

// insertOver puts a screen right over another, or on top if that one is not in the stack.
func (s *stack) insertOver(under, e *entry) {
	at := slices.Index(s.screens, under) + 1
	if at == 0 {
		at = len(s.screens)
	}
	s.screens = slices.Insert(s.screens, at, e)
}

// remove takes out a screen and those over it. It returns them, the top one
// first, and the screen that was under them, if any.
func (s *stack) remove(e *entry) (removed []*entry, under *entry) {
	if e == s.goTo {
		s.goTo = nil
		return []*entry{e}, nil
	}
	at := slices.Index(s.screens, e)
	if at < 0 {
		return nil, nil
	}
	removed, s.screens = slices.Clone(s.screens[at:]), slices.Clip(s.screens[:at])
	slices.Reverse(removed)
	if at > 0 {
		under = s.screens[at-1]
	}
	return removed, under
}

// pushing returns the screen whose push is under way, or nil.
func (s *stack) pushing() *entry {
	for _, e := range s.screens {
		if e.State().Work == screen.Pushing {
			return e
		}
	}
	return nil
}
