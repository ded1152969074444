package views

import (
	"slices"
	"strings"
)

// Header says where the user is, and what to beware of.
type Header struct {
	Context, Namespace, User string
	// Stale is the age of rows that may be out of date, or "".
	Stale               string
	ReadOnly, Protected bool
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

// clipStart keeps the end of a text.
func clipStart(l Line, width int) Line {
	over := l.Width() - width
	if over <= 0 || width < 2 {
		return l.Clip(width)
	}
	_, tail := l.Cut(over + 1)
	return Join(Text(tail[0].style, "…"), tail).Clip(width)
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
