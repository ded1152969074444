package views

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Painter works out the bytes that turn the last frame into the next, and
// keeps them few for the sake of slow links. Line wrap must be off.
type Painter struct {
	Theme Theme
	shown []Line
	width int
}

// Forget makes the next frame start from a cleared screen.
func (p *Painter) Forget() { p.shown = nil }

// Paint returns what to send to the terminal: nothing, if the frame is the same.
func (p *Painter) Paint(lines []Line, width int) string {
	var b strings.Builder
	if len(p.shown) != len(lines) || p.width != width {
		b.WriteString(ansi.ResetStyle + ansi.EraseEntireScreen)
		p.shown, p.width = make([]Line, len(lines)), width
	}
	p.scroll(&b, lines)
	for y, l := range lines {
		old := p.shown[y]
		if slices.Equal(old, l) {
			continue
		}
		same := 0 // terminals disagree on the width of anything but ASCII
		for same < min(len(old), len(l)) && old[same] == l[same] && isASCII(l[same].text) {
			same++
		}
		x, rest := l[:same].Width(), p.Theme.Render(l[same:])
		b.WriteString(ansi.CursorPosition(x+1, y+1) + rest)
		if x+ansi.StringWidth(rest) < width {
			b.WriteString(ansi.EraseLineRight)
		}
	}
	p.shown = slices.Clone(lines)
	return b.String()
}

// scroll has the terminal move the longest run of lines that only went up or
// down by one.
func (p *Painter) scroll(b *strings.Builder, lines []Line) {
	var first, last, by, best int
	for _, shift := range [...]int{1, -1} {
		start, saved := 1, 0
		for y := 1; y < len(lines)-1; y++ {
			if !slices.Equal(lines[y], p.shown[y+shift]) {
				start, saved = y+1, 0
			} else if !slices.Equal(lines[y], p.shown[y]) {
				if saved++; saved > best {
					first, last, by, best = start, y, shift, saved
				}
			}
		}
	}
	if best < 3 {
		return
	}
	if by > 0 {
		b.WriteString(ansi.SetTopBottomMargins(first+1, last+2) + ansi.CursorPosition(1, last+2) + "\n")
		copy(p.shown[first:last+1], p.shown[first+1:])
		p.shown[last+1] = nil
	} else {
		b.WriteString(ansi.SetTopBottomMargins(first, last+1) + ansi.CursorPosition(1, first) + ansi.ReverseIndex)
		copy(p.shown[first:last+1], p.shown[first-1:])
		p.shown[first-1] = nil
	}
	b.WriteString("\x1b[r")
}
