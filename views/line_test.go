package views

import (
	"flag"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"
)

func seeded(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, property)
}

func themeIn(t testing.TB, name string, environment ...string) Theme {
	t.Helper()
	theme, err := NewTheme(name, func(key string) string {
		for _, entry := range environment {
			if value, ok := strings.CutPrefix(entry, key+"="); ok {
				return value
			}
		}
		return map[string]string{"TERM": "xterm-256color", "LANG": "en_US.UTF-8"}[key]
	})
	if err != nil {
		t.Fatal(err)
	}
	return theme
}

var anyLine = rapid.Custom(func(t *rapid.T) Line {
	pieces := []string{"a", "web", " ", "界", "é", "🙂", "\x1b[2J", "\n", "\u202e", "\xff", "─"}
	var l Line
	for _, words := range rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 6), 0, 5).Draw(t, "spans") {
		l = l.Add(Style(rapid.IntRange(0, styles-1).Draw(t, "style")), strings.Join(words, ""))
	}
	return l
})

func TestLinesKeepTheirWidthAndTheirText(t *testing.T) {
	ascii := themeIn(t, "mono", "LANG=C")
	seeded(t, func(t *rapid.T) {
		l, width := anyLine.Draw(t, "line"), rapid.IntRange(2, 30).Draw(t, "width")
		if strings.ContainsFunc(l.String(), unicode.IsControl) {
			t.Fatalf("%q holds a control character", l)
		}
		if got := ansi.StringWidth(l.Fit(width).String()); got != width {
			t.Fatalf("fitted to %d cells, it takes %d", width, got)
		}
		if s := ansi.Strip(ascii.Render(l.Add(Plain, "|"))); !isASCII(s) || len(s) != l.Width()+1 {
			t.Fatalf("in ASCII %q is %q", l, s)
		}
		rows, words := l.Wrap(width, nil), l.WrapWords(width, nil)
		squeeze := func(l Line) string { return strings.ReplaceAll(l.String(), " ", "") }
		if Join(rows...).String() != l.String() || squeeze(Join(words...)) != squeeze(l) {
			t.Fatalf("wrapping changed %q: %q, %q", l, rows, words)
		}
		if slices.ContainsFunc(append(rows, words...), func(row Line) bool { return row.Width() > width }) {
			t.Fatalf("a row is wider than %d: %q, %q", width, rows, words)
		}
	})
}

func TestThemesFitTheTerminal(t *testing.T) {
	for _, c := range []struct{ name, environment, want string }{
		{"", "", "\x1b[38;5;166m▲\x1b[0m"},
		{"dark", "", "\x1b[38;5;221m▲\x1b[0m"},
		{"auto", "COLORFGBG=0;default;15", "\x1b[38;5;130m▲\x1b[0m"},
		{"dark", "TERM=linux", "\x1b[33m▲\x1b[0m"},
		{"auto", "TERM=screen", "\x1b[35m▲\x1b[0m"},
		{"dark", "NO_COLOR=1", "▲"},
		{"mono", "LC_ALL=en_US.ISO-8859-1", "!"},
	} {
		theme := themeIn(t, c.name, c.environment)
		if got := theme.Render(Text(Warn, "▲")); got != c.want {
			t.Errorf("%s with %s: got %q, want %q", c.name, c.environment, got, c.want)
		}
	}
}
