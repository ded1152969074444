// Package views draws screens and widgets from the values that it is given,
// and calls no cluster.
//
// Everything is drawn as a Line. Text gets into one only through text.Safe,
// and escape sequences are added only by a Theme, so nothing from a cluster
// can act on the terminal. Views write Unicode marks freely: where the locale
// has none, the Theme puts ASCII of the same width in their place.
package views

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"github.com/kamend/kamend/kubeops/text"
)

// Style is one tone, and any of Bold, Underline and Inverse: Bad|Bold.
type Style uint8

// The tones say what text means. A Theme chooses their colours.
const (
	Plain Style = iota
	Muted
	Accent
	Good
	Warn
	Bad
	// Literal is a number, boolean or null.
	Literal

	tones Style = 7
)

// The attributes show without colour too.
const (
	Bold Style = 8 << iota
	Underline
	Inverse

	styles = int(Inverse) << 1
)

type span struct {
	text  string
	style Style
}

// Line is one row of styled text. Its methods return new lines.
type Line []span

// Text returns s in one style, with its control characters escaped.
func Text(style Style, s string) Line { return Line(nil).Add(style, s) }

// Add returns l followed by s, with its control characters escaped.
func (l Line) Add(style Style, s string) Line {
	if s == "" {
		return l
	}
	return append(slices.Clip(l), span{text.Safe(s), style})
}

// Join returns the parts one after another.
func Join(parts ...Line) Line { return slices.Concat(parts...) }

// String returns the text of l.
func (l Line) String() string {
	var b strings.Builder
	for _, s := range l {
		b.WriteString(s.text)
	}
	return b.String()
}

// Width returns how many cells l takes.
func (l Line) Width() int {
	n := 0
	for _, s := range l {
		n += cells(s.text)
	}
	return n
}

// In returns the text of l in one style.
func (l Line) In(style Style) Line { return Line{{l.String(), style}} }

// Emphasize adds attributes to the bytes from..to of l.String().
func (l Line) Emphasize(from, to int, attributes Style) Line {
	out := make(Line, 0, len(l)+2)
	for _, s := range l {
		i, j := min(max(from, 0), len(s.text)), min(max(to, 0), len(s.text))
		for _, part := range [...]span{{s.text[:i], s.style}, {s.text[i:j], s.style | attributes}, {s.text[j:], s.style}} {
			if part.text != "" {
				out = append(out, part)
			}
		}
		from, to = from-len(s.text), to-len(s.text)
	}
	return out
}

// Cut splits l after at most width cells, never inside a character.
func (l Line) Cut(width int) (head, tail Line) {
	for i, s := range l {
		n, used := prefix(s.text, width)
		if n < len(s.text) {
			return append(l[:i:i], span{s.text[:n], s.style}), append(Line{{s.text[n:], s.style}}, l[i+1:]...)
		}
		width -= used
	}
	return l, nil
}

// Clip returns l no wider than width, with a mark at the end if it was cut.
func (l Line) Clip(width int) Line {
	if width <= 0 {
		return nil
	}
	if _, tail := l.Cut(width); tail == nil {
		return l
	}
	head, tail := l.Cut(width - 1)
	return append(head, span{"…", tail[0].style})
}

// Fit returns l clipped or padded to exactly width cells.
func (l Line) Fit(width int) Line {
	l = l.Clip(width)
	return l.Add(Plain, spaces(width-l.Width()))
}

// Wrap breaks l into rows of at most width cells, wherever they are full, and
// starts each row but the first with hang. It drops nothing.
func (l Line) Wrap(width int, hang Line) []Line { return l.wrap(width, hang, false) }

// WrapWords is Wrap for prose: it breaks at a space where there is one.
func (l Line) WrapWords(width int, hang Line) []Line { return l.wrap(width, hang, true) }

func (l Line) wrap(width int, hang Line, words bool) []Line {
	width = max(width, 2) // a wide character must fit
	if hang.Width() > width/2 {
		hang = nil
	}
	var rows []Line
	for lead := Line(nil); ; lead = hang {
		room := max(width-lead.Width(), 2)
		head, tail := l.Cut(room)
		if words && tail != nil {
			over, _ := l.Cut(room + 1)
			if s := over.String(); strings.Contains(strings.TrimLeft(s, " "), " ") {
				head, tail = l.Cut(cells(s[:strings.LastIndexByte(s, ' ')]))
				_, tail = tail.Cut(1)
			}
		}
		rows = append(rows, Join(lead, head))
		if tail == nil {
			return rows
		}
		l = tail
	}
}

// Indent returns n blank cells.
func Indent(n int) Line { return Text(Plain, spaces(n)) }

// Paragraph wraps prose to width, with a margin of one cell.
func Paragraph(style Style, s string, width int) []Line {
	var rows []Line
	for line := range strings.SplitSeq(s, "\n") {
		rows = append(rows, Indent(1).Add(style, line).WrapWords(width-1, Indent(1))...)
	}
	return rows
}

// Spread puts left and right at the two ends of width cells. Left gives way.
func Spread(left, right Line, width int) Line {
	right = right.Clip(width)
	return Join(left.Fit(width-right.Width()), right)
}

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

func cells(s string) int {
	if isASCII(s) {
		return len(s)
	}
	return ansi.StringWidth(s)
}

// prefix returns the bytes and cells of the longest start of s that fits width.
func prefix(s string, width int) (n, used int) {
	width = max(width, 0)
	if isASCII(s[:min(len(s), width+1)]) {
		return min(len(s), width), min(len(s), width)
	}
	for n < len(s) {
		cluster, w := ansi.FirstGraphemeCluster(s[n:], ansi.GraphemeWidth)
		if used+min(w, 2) > width {
			break
		}
		n, used = n+len(cluster), used+w
	}
	return n, used
}
