package views

import "github.com/kamend/kamend/keymap"

// Cursor is a position among rows, and the window that follows it.
type Cursor struct {
	// At is the index of the chosen row.
	At          int
	top, height int
}

// Move carries out a movement among n rows, and reports whether action is one.
func (c *Cursor) Move(action keymap.Action, n int) bool {
	by, ok := distance(action, c.height, n)
	if action == keymap.PageDown || action == keymap.PageUp {
		c.top += by
	}
	c.At = max(min(c.At+by, n-1), 0)
	return ok
}

// Follow moves to the index that the chosen row now has, and keeps that row
// where it is on the screen unless the first row is in sight.
func (c *Cursor) Follow(index int) {
	if c.top > 0 {
		c.top += index - c.At
	}
	c.At = index
}

// Window returns the range of n rows to draw on height lines.
func (c *Cursor) Window(n, height int) (from, to int) {
	c.height = max(height, 1)
	c.At = max(min(c.At, n-1), 0)
	c.top = max(min(c.top, c.At, n-c.height), c.At-c.height+1, 0)
	return c.top, min(c.top+c.height, n)
}

// Row draws a row behind its margin, as a bar if it is the chosen one.
func Row(l Line, chosen bool, width int) Line {
	if chosen {
		return Join(Text(Plain, "› "), l).Fit(width).In(Accent | Inverse | Bold)
	}
	return Join(Indent(2), l).Clip(width)
}

func distance(action keymap.Action, page, all int) (rows int, ok bool) {
	switch action {
	case keymap.Down:
		return 1, true
	case keymap.Up:
		return -1, true
	case keymap.PageDown:
		return max(page, 1), true
	case keymap.PageUp:
		return -max(page, 1), true
	case keymap.Bottom:
		return all, true
	case keymap.Top:
		return -all, true
	}
	return 0, false
}
