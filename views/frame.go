package views

import (
	"slices"
	"strings"

	"github.com/kamend/kamend/keymap"
)

// Page is what a screen puts into the frame.
type Page struct {
	// Title and Aside stand at the two ends of the rule under the header.
	Title, Aside Line
	Body         []Line
	// Status is the line over the footer: a prompt, or a lasting notice.
	Status Line
	// HasMessage is set by a page that has put the frame's message in its body, to keep its status in sight.
	HasMessage bool
	// Hints fill the footer, the most useful first. Nil gives the scope's own.
	Hints []keymap.Hint
}

// Header says where the user is, and what to beware of.
type Header struct {
	Context, Namespace, User string
	// Stale is the age of rows that may be out of date, or "".
	Stale               string
	ReadOnly, Protected bool
}

// Frame is the whole screen.
type Frame struct {
	Header Header
	Page
	// Message stands in for the page's status, on as many rows as it needs.
	Message Line
	// Help is kept at the end of the footer.
	Help []keymap.Hint
}

// chrome says which rows around the body a window has room for.
func chrome(height int) (header, title, status, footer bool) {
	return height >= 2, height >= 7, height >= 4, height >= 9
}

// BodyHeight returns how many rows of a window are left for a page's body.
func BodyHeight(height int) int {
	header, title, status, footer := chrome(height)
	for _, shown := range [...]bool{header, title, status, footer} {
		if shown {
			height--
		}
	}
	return max(height, 0)
}

// Lines returns exactly height lines, none wider than width.
func (f Frame) Lines(width, height int) []Line {
	header, title, status, footer := chrome(height)
	lines := make([]Line, 0, height)
	if header {
		lines = append(lines, f.Header.line(width))
	}
	if title {
		lines = append(lines, rule(f.Title, f.Aside, width))
	}
	body := make([]Line, BodyHeight(height))
	copy(body, f.Body)
	if status {
		body = append(body, nil)
	}
	// A message stands over the status, which may be a prompt that it is about.
	var bottom []Line
	if f.Message != nil && !f.HasMessage {
		bottom = Join(Indent(1), f.Message).WrapWords(width-1, Indent(3))
	}
	if f.Status != nil && len(bottom) < len(body) {
		bottom = append(bottom, Join(Indent(1), f.Status))
	}
	copy(body[max(len(body)-len(bottom), 0):], bottom)
	lines = append(lines, body...)
	if footer {
		lines = append(lines, f.footer(width))
	}
	for i, l := range lines {
		lines[i] = l.Clip(width)
	}
	return lines
}

func (h Header) line(width int) Line {
	var flags Line
	if h.Stale != "" {
		flags = flags.Add(Plain, " ").Add(Warn|Inverse|Bold, " stale "+h.Stale+" ")
	}
	if h.ReadOnly {
		flags = flags.Add(Warn|Bold, " read-only")
	}
	if h.Protected {
		flags = flags.Add(Bad|Bold, " protected")
	}
	flags = flags.Add(Plain, " ")

	labels := []string{" ctx ", "  ns ", "  user "}
	values := []Line{Text(Accent|Bold, h.Context), Text(Bold, h.Namespace), Text(Bold, h.User)}
	widths := []int{values[0].Width(), values[1].Width(), values[2].Width()}
	over := func() int {
		return widths[0] + widths[1] + widths[2] + cells(strings.Join(labels, "")) + flags.Width() - width
	}
	if over() > 0 {
		labels = []string{" ", " · ", " · "}
	}
	for over() > 0 && slices.Max(widths) > 1 {
		// The context matters most, and keeps twice the room of the others.
		claims := []int{widths[0] + 1, 2 * widths[1], 2 * widths[2]}
		widths[slices.Index(claims, slices.Max(claims))]--
	}
	var l Line
	for i, v := range values {
		l = Join(l.Add(Muted, labels[i]), clipMiddle(v, widths[i]))
	}
	l = Spread(l, flags, width)
	if h.Protected {
		return l.In(Bad | Inverse | Bold)
	}
	return l
}

// clipMiddle keeps both ends of a name: generated ones differ at the end.
func clipMiddle(l Line, width int) Line {
	whole := l.Width()
	if whole <= width || width < 6 {
		return l.Clip(width)
	}
	end := width / 2
	_, tail := l.Cut(whole - end + 1)
	return Join(l.Clip(width-tail.Width()), tail)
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

func (f Frame) footer(width int) Line {
	hint := func(h keymap.Hint) Line { return Indent(1).Add(Accent|Bold, h.Key).Add(Muted, " "+h.Label+" ") }
	var left, right Line
	for _, h := range f.Help {
		right = Join(right, hint(h))
	}
	for _, h := range f.Hints {
		next := Join(left, hint(h))
		if next.Width()+right.Width() > width {
			break
		}
		left = next
	}
	return Spread(left, right, width)
}

// Notice returns a sentence behind a mark that tells its tone without colour.
func Notice(tone Style, sentence string) Line {
	mark := map[Style]string{Good: "✓ ", Warn: "▲ ", Bad: "✗ "}[tone]
	return Text(tone|Bold, mark).Add(tone, sentence)
}

// Help returns the lines of the help page.
func Help(sections []keymap.Section) []Line {
	width := 0
	for _, s := range sections {
		for _, e := range s.Entries {
			width = max(width, cells(strings.Join(e.Keys, " ")))
		}
	}
	var lines []Line
	for i, s := range sections {
		if i > 0 {
			lines = append(lines, nil)
		}
		lines = append(lines, Text(Bold, " "+s.Title))
		for _, e := range s.Entries {
			if len(e.Keys) > 0 {
				lines = append(lines, Join(Indent(3), Text(Accent|Bold, strings.Join(e.Keys, " ")).Fit(width+2)).Add(Plain, e.Help))
			}
		}
	}
	return lines
}
