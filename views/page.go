package views

import (
	"strings"

	"github.com/kamend/kamend/kubeops/text"
)

// Page is what a screen shows between the frame's header and footer.
type Page struct {
	// Title and Aside stand at the two ends of the rule on top.
	Title, Aside Line
	Body         []Line
	// Notice stands over the status, on as many rows as it needs.
	Notice Line
	// Status is the last line: a prompt, or a lasting remark.
	Status Line
}

// A page drops its title and then its status row where it is lower than these.
const titleFrom, statusFrom = 6, 3

// BodyHeight returns how many of a page's rows are left for its body.
func BodyHeight(height int) int {
	switch {
	case height >= titleFrom:
		return height - 2
	case height >= statusFrom:
		return height - 1
	}
	return max(height, 0)
}

// Lines returns exactly height lines, none wider than width.
func (p Page) Lines(width, height int) []Line {
	lines := make([]Line, max(height, 0))
	rest := lines
	if height >= titleFrom {
		lines[0], rest = rule(p.Title, p.Aside, width), lines[1:]
	}
	copy(rest[:BodyHeight(height)], p.Body)
	bottom := Remark(p.Notice, width)
	if p.Status != nil && len(bottom) < len(rest) {
		bottom = append(bottom, Join(Indent(1), p.Status))
	}
	copy(rest[max(len(rest)-len(bottom), 0):], bottom)
	for i, l := range lines {
		lines[i] = l.Clip(width)
	}
	return lines
}

func rule(title, aside Line, width int) Line {
	left, right := Text(Muted, "─"), Line(nil)
	if title != nil {
		left = Join(left, Indent(1), title.Clip(width-3), Indent(1))
	}
	if room := width - left.Width() - 4; aside != nil && room >= min(aside.Width(), 8) {
		right = Join(Indent(1), aside.Clip(room), Indent(1), Text(Muted, "─"))
	}
	return Join(left.Add(Muted, strings.Repeat("─", max(width-left.Width()-right.Width(), 0))), right)
}

// Shorten keeps at most height rows, the last of which then counts those that are left out.
func Shorten(rows []Line, height int, hint string) []Line {
	if len(rows) <= height || height < 2 {
		return rows[:min(len(rows), max(height, 0))]
	}
	return append(rows[:height-1:height-1], Indent(4).Add(Muted, "⋯ "+text.Count(len(rows)-height+1, "more line")+hint))
}

// Notice returns a sentence behind a mark that tells its tone without colour.
func Notice(tone Style, sentence string) Line {
	if toneMarks[tone] == "" {
		return Text(tone, sentence)
	}
	return Text(tone|Bold, toneMarks[tone]+" ").Add(tone, sentence)
}

var toneMarks = map[Style]string{Good: "✓", Warn: "▲", Bad: "✗"}

// Remark wraps a sentence to a page's width, with its later rows indented.
func Remark(sentence Line, width int) []Line {
	if sentence == nil {
		return nil
	}
	return Join(Indent(1), sentence).WrapWords(width-1, Indent(3))
}
