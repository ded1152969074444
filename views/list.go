package views

import (
	"slices"
	"strings"
	"time"

	"github.com/kamend/kamend/kubeops/listing"
)

// List draws the rows of a table that are in sight, and touches no others.
type List struct {
	Table listing.Table
	// Rows are those to show, filtered and sorted.
	Rows   []*listing.Row
	Marked map[listing.Key]bool
	Cursor Cursor
	Wide   bool
	// SortedBy names a column, or is "".
	SortedBy   string
	Descending bool

	skipped int  // columns scrolled out to the left
	clipped bool // whether the last frame had more to the right
}

const gap = 2

var healthStyles = map[listing.Health]Style{
	listing.Healthy: Good, listing.Finished: Muted, listing.Waiting: Warn, listing.Failing: Bad | Bold,
}

// CanScroll reports whether there are columns out of sight to the left and to the right.
func (l *List) CanScroll() (left, right bool) { return l.skipped > 0, l.clipped }

// Scroll moves the columns after the name to the left or right.
func (l *List) Scroll(by int) {
	if by < 0 || l.clipped {
		l.skipped = max(l.skipped+by, 0)
	}
}

// Layout fits the headings and rows to a window. It also returns when an age
// among them will next change, or the zero time.
func (l *List) Layout(width, height int, now time.Time) (lines []Line, changes time.Time) {
	columns := l.fit(width - gap)
	if height > 1 {
		lines = append(lines, l.headings(columns, width))
	}
	from, to := l.Cursor.Window(len(l.Rows), height-len(lines))
	for i, r := range l.Rows[from:to] {
		line := Indent(gap)
		if l.Marked[r.Key] {
			line = Text(Accent|Bold, "● ")
		}
		for n, c := range columns {
			text, next := l.Table.Cell(r, c.index, now)
			if !next.IsZero() && (changes.IsZero() || next.Before(changes)) {
				changes = next
			}
			cell := Text(l.style(r, c.index, text), text)
			if l.Table.Columns[c.index].Identifies {
				cell = clipMiddle(cell, c.width)
			}
			// The window's edge may cut a column too, and then takes a cell for its mark.
			if name := l.Table.Columns[c.index].Name; name == "Images" || name == "Image" {
				room := width - line.Width() - min(len(columns)-1-n, 1)
				cell = clipImages(l.style(r, c.index, text), text, min(c.width, room))
			}
			if n < len(columns)-1 {
				cell = cell.Clip(c.width).Fit(c.width + gap)
			}
			line = append(line, cell...)
		}
		if from+i == l.Cursor.At {
			mark, rest := line.Cut(gap)
			line = Join(Text(Plain, "›"), Text(Plain, strings.TrimSpace(mark.String())).Fit(1), rest).Fit(width).In(Accent | Inverse | Bold)
		}
		lines = append(lines, line.Clip(width))
	}
	return lines, changes
}

func (l *List) style(r *listing.Row, column int, text string) Style {
	switch {
	case l.Marked[r.Key] && l.Table.Columns[column].Identifies:
		return Accent | Bold
	case listing.IsAbsent(text):
		return Muted
	}
	return healthStyles[l.Table.Health(r, column)]
}

type placed struct {
	index, width int
	heading      string
}

// fit chooses the columns in sight and their widths. Long ones give way first,
// down to what is still of use; what does not fit even so is a scroll away.
func (l *List) fit(width int) []placed {
	var columns []placed
	pinned := 0
	for i, c := range l.Table.Columns {
		if c.Wide && !l.Wide || c.IsUnused() {
			continue
		}
		heading := strings.ToUpper(c.Name)
		if c.Name == l.SortedBy && l.Descending {
			heading += "↓"
		} else if c.Name == l.SortedBy {
			heading += "↑"
		}
		if c.Identifies && pinned == len(columns) {
			pinned++
		}
		columns = append(columns, placed{i, max(c.Width, cells(heading)), heading})
	}
	l.skipped = max(min(l.skipped, len(columns)-pinned-1), 0)
	columns = slices.Delete(columns, pinned, pinned+l.skipped)

	over := -gap - width
	for i := range columns {
		columns[i].width = min(columns[i].width, max(width, 1))
		over += columns[i].width + gap
	}
	l.clipped = over > 0
	spare := func(i int) int {
		switch {
		case i == pinned-1:
			return columns[i].width - max(width*2/5, 12)
		case i < pinned:
			return columns[i].width - 12
		case i == pinned && l.skipped > 0: // scrolled to, so wanted whole
			return columns[i].width - width/2
		}
		return columns[i].width - max(18, cells(columns[i].heading))
	}
	for ; over > 0 && len(columns) > 0; over-- {
		most := 0
		for i := range columns {
			if spare(i) > spare(most) {
				most = i
			}
		}
		if spare(most) <= 0 {
			break
		}
		columns[most].width--
	}
	return columns
}

func (l *List) headings(columns []placed, width int) Line {
	line, used := Indent(gap), 0
	if l.skipped > 0 {
		line = Text(Accent|Bold, "‹ ")
	}
	for _, c := range columns {
		line, used = Join(line, Text(Muted|Bold, c.heading).Fit(c.width+gap)), used+gap+c.width
	}
	if used > width {
		line, _ = line.Cut(width - 2)
		return line.Fit(width-1).Add(Accent|Bold, "›")
	}
	line, _ = line.Cut(width)
	return line
}
