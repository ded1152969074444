package textdiff

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "2000")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// compare takes texts with | between their lines.
func compare(before, after string) []Line {
	return Compare(strings.Split(before, "|"), strings.Split(after, "|"))
}

func spell(lines []Line) string {
	var out []string
	for _, l := range lines {
		s := [...]string{Same: "=", Removed: "<", Added: ">"}[l.Op]
		for _, seg := range l.Segments() {
			if seg.Changed {
				seg.Text = "[" + seg.Text + "]"
			}
			s += seg.Text
		}
		out = append(out, s)
	}
	return strings.Join(out, "|")
}

func TestCompare(t *testing.T) {
	for _, c := range []struct{ name, before, after, want string }{
		{"word", "a|replicas: 2|b", "a|replicas: 30|b", "=a|<replicas: [2]|>replicas: [30]|=b"},
		{"version", "image: app:1.2.3", "image: app:1.4.5", "<image: app:1.[2.3]|>image: app:1.[4.5]"},
		{"same key", "a: something", "a: different", "<a: [something]|>a: [different]"},
		{"unrelated", "cpu: 1", "memory: 1", "<cpu: 1|>memory: 1"},
		{"pair after an addition", "port: 80", "name: web|port: 81", "<port: [80]|>name: web|>port: [81]"},
		{"closest pair", "v: a b|v: c d", "v: c e", "<v: a b|<v: c [d]|>v: c [e]"},
		{"whole item added", "- a|  x|- b|  x|end", "- a|  x|- c|  x|- b|  x|end", "=- a|=  x|>- c|>  x|=- b|=  x|=end"},
		{"item with an equal start", "- a|  x|end", "- a|  y|- a|  x|end", ">- a|>  y|=- a|=  x|=end"},
		{"trailing space", "a b", "a b  ", "<a b|>a b[··]"},
		{"indentation", "  a", "\ta", "<[··]a|>[→   ]a"},
		{"space inside a word", "ab", "a b", "<ab|>a[·]b"},
		{"no-break space", "a b", "a\u00a0b", `<a[·]b|>a[\u00a0]b`},
		{"zero width", "key: a", "key: a\u200b", `<key: a|>key: a[\u200b]`},
		{"word and trailing space", "k: a", "k: b ", "<k: [a]|>k: [b·]"},
		{"blank line added", "a", "a| \t", "=a|>[·→  ]"},
		{"tabs and escapes", "\ta\tb\x1b[0m ", "\ta\tb\x1b[0m ", `=    a   b\x1b[0m `},
	} {
		if got := spell(compare(c.before, c.after)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestHunks(t *testing.T) {
	lines := compare("a|b|c|d|e|f|g|h|i", "b|c|e|f|g|h|i|j")
	for context, want := range map[int]string{0: "[[0 1] [3 4] [9 10]]", 1: "[[0 5] [8 10]]", 99: "[[0 10]]"} {
		if got := fmt.Sprint(Hunks(lines, context)); got != want {
			t.Errorf("context %d: got %s, want %s", context, got, want)
		}
	}
}

func TestPairs(t *testing.T) {
	got := fmt.Sprint(Pairs(compare("a|port: 80|old|gone|z", "a|name: web|port: 81|new|z")))
	if want := "[[0 0] [-1 4] [1 5] [2 6] [3 -1] [7 7]]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// changes checks that lines spell both texts, and counts those that changed.
func changes(t interface{ Fatalf(string, ...any) }, lines []Line, before, after []string) int {
	var olds, news []string
	for _, l := range lines {
		wantOld, wantNew := -1, -1
		if l.Op != Added {
			wantOld, olds = len(olds), append(olds, l.Text)
		}
		if l.Op != Removed {
			wantNew, news = len(news), append(news, l.Text)
		}
		if l.Old != wantOld || l.New != wantNew {
			t.Fatalf("%+v should be at %d and %d", l, wantOld, wantNew)
		}
	}
	if !slices.Equal(olds, before) || !slices.Equal(news, after) {
		t.Fatalf("the diff does not spell both texts")
	}
	return 2*len(lines) - len(before) - len(after)
}

func fewestChanges(a, b []string) int {
	row := make([]int, len(b)+1)
	for _, x := range a {
		above := slices.Clone(row)
		for j, y := range b {
			if row[j+1] = max(row[j], above[j+1]); x == y {
				row[j+1] = above[j] + 1
			}
		}
	}
	return len(a) + len(b) - 2*row[len(b)]
}

func TestDiffsAreMinimalAndWhole(t *testing.T) {
	texts := rapid.SliceOfN(rapid.SampledFrom([]string{"a: 1", "a: 2", " a: 1", "b", "b ", "", "\tb\x1b", "é: \xff"}), 0, 25)
	rapid.Check(t, func(t *rapid.T) {
		before, after := texts.Draw(t, "before"), texts.Draw(t, "after")
		lines := Compare(before, after)
		if got, want := changes(t, lines, before, after), fewestChanges(before, after); got != want {
			t.Fatalf("%d lines changed, want %d", got, want)
		}
		if s := spell(lines); strings.ContainsFunc(s, unicode.IsControl) {
			t.Fatalf("%q is not safe", s)
		}
		var left, right []string
		for _, row := range Pairs(lines) {
			if row[0] >= 0 {
				left = append(left, lines[row[0]].Text)
			}
			if row[1] >= 0 {
				right = append(right, lines[row[1]].Text)
			}
			if (row[0] >= 0 && lines[row[0]].Changed != nil) != (row[1] >= 0 && lines[row[1]].Changed != nil) {
				t.Fatalf("row %v parts a pair", row)
			}
		}
		if !slices.Equal(left, before) || !slices.Equal(right, after) {
			t.Fatalf("the sides are %q and %q", left, right)
		}
	})
}

type largeCase struct {
	name          string
	before, after []string
	// most is how many lines the edit itself removed and added.
	most int
}

func largeCases(n int) []largeCase {
	random := rand.New(rand.NewPCG(1, 1))
	text := func(line func(i int) string) []string {
		lines := make([]string, n)
		for i := range lines {
			lines[i] = line(i)
		}
		return lines
	}
	line := func(i int) string { return fmt.Sprintf("  key-%d: value", i) }
	changeEvery := func(nth int) []string {
		return text(func(i int) string {
			if i%nth == 0 {
				return line(i) + "s"
			}
			return line(i)
		})
	}
	plain, flags := text(line), text(func(i int) string { return fmt.Sprint("on: ", i%7 == 0) })
	flipped, shuffled := slices.Clone(flags), slices.Clone(plain)
	for i := 0; i < n; i += 7 {
		flipped[i] = "on: false"
	}
	random.Shuffle(n, func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	return []largeCase{
		{"few", plain, changeEvery(n / 100), 200},
		{"all", plain, changeEvery(1), 2 * n},
		{"moved", plain, slices.Concat(plain[n/4:], plain[:n/4]), n / 2},
		{"repetitive", flags, flipped, 2 * (n/7 + 1)},
		{"shuffled", plain, shuffled, 2 * n},
		{"one long line", []string{strings.Join(plain, ",")}, []string{strings.Join(changeEvery(100), ",")}, 2},
	}
}

func TestLargeDiffsAreNotInflated(t *testing.T) {
	for _, c := range largeCases(6000) {
		if got := changes(t, Compare(c.before, c.after), c.before, c.after); got > c.most {
			t.Errorf("%s: %d lines changed, want at most %d", c.name, got, c.most)
		}
	}
}

func BenchmarkCompare(b *testing.B) {
	for _, n := range []int{3000, 30_000} {
		for _, c := range largeCases(n) {
			b.Run(fmt.Sprintf("%s/%d", c.name, n), func(b *testing.B) {
				for b.Loop() {
					Compare(c.before, c.after)
				}
			})
		}
	}
}
