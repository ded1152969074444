package views

import "slices"

// Chosen returns the index of the line that has the cursor.
func (p *Pager) Chosen() int {
	i, exact := slices.BinarySearch(p.starts, p.cursor)
	if !exact {
		i--
	}
	return max(i, 0)
}

// Choose puts the cursor on a line, and scrolls only if that is out of sight.
func (p *Pager) Choose(line int) {
	if line < 0 || line >= len(p.starts) || line == p.Chosen() && p.seesCursor() {
		return
	}
	p.cursor = p.starts[line]
	if !p.seesCursor() {
		p.showRow(p.cursor)
	}
}

func (p *Pager) seesCursor() bool { return p.cursor >= p.top && p.cursor < p.top+p.height }

// move scrolls, or moves the cursor if there is one. A step past the window's edge
// scrolls by half of it, since every scroll sends the whole screen.
func (p *Pager) move(by int, paging bool) {
	p.cursor = max(min(p.cursor+by, len(p.rows)-1), 0)
	switch {
	case !p.HasCursor || paging:
		p.top = p.clamp(p.clamp(p.top) + by)
	case !p.seesCursor():
		p.top = p.clamp(p.cursor - p.height/2)
	}
}

// drawCursor marks its row among those in sight, in the margin of one cell that each line has.
func (p *Pager) drawCursor(body []Line) {
	if !p.HasCursor || len(body) == 0 {
		return
	}
	p.cursor = max(min(p.cursor, p.top+len(body)-1), p.top)
	margin, rest := body[p.cursor-p.top].Cut(1)
	if margin.String() == " " {
		margin = Text(Accent, "›")
	}
	body[p.cursor-p.top] = Join(margin.Emphasize(0, len(margin.String()), Inverse|Bold), rest.Emphasize(0, len(rest.String()), Bold))
}
