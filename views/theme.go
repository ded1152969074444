package views

import (
	"cmp"
	"fmt"
	"io"
	"runtime"
	"strings"
	"time"

	"github.com/charmbracelet/bubbles/spinner"
	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"
)

// Theme turns lines into what a terminal is sent. The zero Theme gives plain text.
type Theme struct {
	// styles has an entry for each Style, or none.
	styles []lipgloss.Style
	ascii  bool
}

// Themes names the themes. The first is the default.
var Themes = []string{"auto", "dark", "light", "mono"}

// palette gives each tone a colour out of 256, and one out of 16.
type palette map[Style][2]string

var palettes = map[string]palette{
	// Middle shades, and no yellow, for a background that is not known.
	"auto":  {Muted: {"244", ""}, Accent: {"32", "12"}, Good: {"29", "2"}, Warn: {"166", "5"}, Bad: {"197", "1"}, Literal: {"134", ""}},
	"dark":  {Muted: {"245", ""}, Accent: {"75", "6"}, Good: {"114", "2"}, Warn: {"221", "3"}, Bad: {"203", "9"}, Literal: {"176", "13"}},
	"light": {Muted: {"242", ""}, Accent: {"25", "4"}, Good: {"28", "2"}, Warn: {"130", "5"}, Bad: {"160", "1"}, Literal: {"90", "5"}},
	"mono":  {},
}

// NewTheme fits the named theme to the terminal that the environment
// describes. It never asks the terminal, which may not answer.
func NewTheme(name string, getenv func(string) string) (Theme, error) {
	name = cmp.Or(name, Themes[0])
	if name == "auto" {
		name = background(getenv("COLORFGBG"))
	}
	colours, ok := palettes[name]
	if !ok {
		return Theme{}, fmt.Errorf("there is no theme %q; choose from %s", name, strings.Join(Themes, ", "))
	}
	term, depth := getenv("TERM"), 1
	switch {
	case getenv("NO_COLOR") != "" || term == "dumb" || strings.HasPrefix(term, "vt"):
		colours = nil
	case strings.Contains(term, "256") || getenv("COLORTERM") != "":
		depth = 0
	}
	// A renderer of our own, with a fixed profile, has no terminal to query.
	renderer := lipgloss.NewRenderer(io.Discard)
	renderer.SetColorProfile(termenv.ANSI256)
	t := Theme{styles: make([]lipgloss.Style, styles), ascii: !isUTF8(getenv)}
	for i := range t.styles {
		s := Style(i)
		style := renderer.NewStyle().Bold(s&Bold != 0).Underline(s&Underline != 0).Reverse(s&Inverse != 0)
		if colour := colours[s&tones][depth]; colour != "" {
			style = style.Foreground(lipgloss.Color(colour))
		} else if s&tones == Muted {
			style = style.Faint(true)
		}
		t.styles[i] = style
	}
	return t, nil
}

// background reads COLORFGBG, in which some terminals give "foreground;background".
func background(colours string) string {
	switch colours[strings.LastIndex(colours, ";")+1:] {
	case "7", "15":
		return "light"
	case "0", "8":
		return "dark"
	}
	return "auto"
}

func isUTF8(getenv func(string) string) bool {
	locale := strings.ToLower(cmp.Or(getenv("LC_ALL"), getenv("LC_CTYPE"), getenv("LANG")))
	return strings.Contains(locale, "utf-8") || strings.Contains(locale, "utf8") || locale == "" && runtime.GOOS == "windows"
}

// Render returns l with its escape sequences, less any blanks at its end.
func (t Theme) Render(l Line) string {
	var b strings.Builder
	for len(l) > 0 {
		// Neighbours in one style share their escape sequences.
		style, n := l[0].style, 1
		for n < len(l) && l[n].style == style {
			n++
		}
		s := t.fitLocale(l[:n].String())
		if style != Plain && s != "" {
			s = t.style(style).Render(s)
		}
		b.WriteString(s)
		l = l[n:]
	}
	return strings.TrimRight(b.String(), " ")
}

// RenderAll returns lines as one block of text.
func (t Theme) RenderAll(lines []Line) string {
	rows := make([]string, len(lines))
	for i, l := range lines {
		rows[i] = t.Render(l)
	}
	return strings.Join(rows, "\n")
}

// Spinner returns the frames of a spinner that the terminal can show.
func (t Theme) Spinner() spinner.Spinner {
	s := spinner.MiniDot
	if t.ascii {
		s = spinner.Line
	}
	s.FPS = time.Second / 6 // each frame sends a line over what may be a slow link
	return s
}

func (t Theme) style(s Style) lipgloss.Style {
	if t.styles == nil {
		return lipgloss.NewStyle()
	}
	return t.styles[s]
}

func (t Theme) fitLocale(s string) string {
	if t.ascii && !isASCII(s) {
		return toASCII(s)
	}
	return s
}

var asciiMarks = map[string]string{
	"…": "~", "─": "-", "│": "|", "·": "-", "›": ">", "‹": "<", "▸": ">", "→": ">", "←": "<", "↑": "^", "↓": "v",
	"●": "*", "•": "*", "✓": "+", "✗": "x", "▲": "!", "↪": "\\", "⋯": "~", "┌": "+", "└": "+", "├": "+", "−": "-", "▌": "|",
	"█": "#", "░": ".",
}

func toASCII(s string) string {
	var b strings.Builder
	for s != "" {
		cluster, width := ansi.FirstGraphemeCluster(s, ansi.GraphemeWidth)
		s = s[len(cluster):]
		if !isASCII(cluster) {
			cluster = cmp.Or(asciiMarks[cluster], strings.Repeat("?", width))
		}
		b.WriteString(cluster)
	}
	return b.String()
}
