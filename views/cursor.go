package views

import "github.com/kamend/kamend/keymap"

// Cursor is a position among rows, and the window that follows it.
type Cursor struct {
	// At is the index of the chosen row.
	At          int
	top, height int
}

// Handlers move the cursor among n rows.
func (c *Cursor) Handlers(n int) []keymap.Handler {
	return movements(c.height, n, func(by int, paging bool) {
		if paging {
			c.top += by
		}
		c.Move(by, n)
	})
}

// Move goes down some of n rows, or up if by is negative.
func (c *Cursor) Move(by, n int) { c.At = max(min(c.At+by, n-1), 0) }

// Follow moves to the index that the chosen row now has, and keeps that row
// where it is on the screen unless the first row is in sight.
func (c *Cursor) Follow(index int) {
	if c.top > 0 {
		c.top += index - c.At
	}
	c.At = index
}

// Window returns the range of n rows to draw on height lines. A step past its
// edge scrolls by half a window, since every scroll sends the whole screen.
func (c *Cursor) Window(n, height int) (from, to int) {
	c.height = max(height, 1)
	c.At = max(min(c.At, n-1), 0)
	if c.At == c.top-1 || c.At == c.top+c.height {
		c.top = c.At - c.height/2
	}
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

// movements handles the keys that go up and down all rows, a page of which is in sight.
func movements(page, all int, move func(by int, paging bool)) []keymap.Handler {
	on := func(action keymap.Action, by int, paging bool) keymap.Handler {
		return keymap.On(action, func() { move(by, paging) }).Unlisted()
	}
	page = max(page, 1)
	return []keymap.Handler{
		on(keymap.Down, 1, false), on(keymap.Up, -1, false),
		on(keymap.PageDown, page, true), on(keymap.PageUp, -page, true),
		on(keymap.Bottom, all, false), on(keymap.Top, -all, false),
	}
}
