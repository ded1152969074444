package textdiff

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// In the tables, a space stands for a line break.
func broken(s string) string { return strings.ReplaceAll(s, " ", "\n") }

func TestMerge(t *testing.T) {
	const overlap = "overlap"
	for _, c := range []struct{ name, base, mine, theirs, want string }{
		{"lines apart", "a b c ", "A b c ", "a b C ", "A b C "},
		{"the same line", "a b c ", "a X c ", "a Y c ", overlap},
		{"touching lines", "a b c ", "A b c ", "a B c ", "A B c "},
		{"lines in turn", "a b c d", "A b C d", "a B c D", "A B C D"},
		{"a line that moved beside a change", "a b c ", "b a c ", "a b C ", overlap},
		{"an insertion beside a change", "a b c ", "a X b c ", "a B c ", overlap},
		{"two insertions at one place", "a b ", "a b X ", "a b Y ", overlap},
		{"the same change, and one more each", "a b c d e ", "A b C d e ", "a b C d E ", "A b C d E "},
		{"the same insertion", "a b c ", "a X b c ", "a X b c Y ", "a X b c Y "},
		{"a removal", "a b c d ", "b c d ", "a b c D ", "b c D "},
		{"a change in what they removed", "a b c d e ", "a b C d e ", "a e ", overlap},
		{"CRLF", "a\r b\r c\r ", "A\r b\r c\r ", "a\r b\r C\r ", "A\r b\r C\r "},
		{"a change of line endings", "a\r b\r c\r ", "A\r b\r c\r ", "a b c ", overlap},
		{"no final newline", "a b c", "A b c", "a b c d", "A b c d"},
		{"a final newline is added", "a b c", "A b c", "a b c ", "A b c "},
		{"a final newline on a changed line", "a b c", "a b C", "a b c ", overlap},
		{"braces far from the changes", "a { x } b { y } ", "a { X } b { y } ", "a { x } b { Y } ", "a { X } b { Y } "},
		{"each removes one of many braces", "a } } } b ", "A } } b ", "a } } B ", overlap},
		{"which copy is the old one", "s { x } ", "s { X } ", "s { x } s { x } ", overlap},
		{"which twin was removed", "{ x } { x } ", "{ X } { x } ", "{ x } ", overlap},
		{"one line", "a", "b", "c", overlap},
		{"from nothing", "", "a ", "b ", overlap},
	} {
		for _, sides := range [][2]string{{c.mine, c.theirs}, {c.theirs, c.mine}} {
			got, ok := Merge(broken(c.base), broken(sides[0]), broken(sides[1]))
			if !ok {
				got = overlap
			}
			if got != broken(c.want) {
				t.Errorf("%s: got %q, want %q", c.name, got, broken(c.want))
			}
		}
	}
}

func TestNarrowLeavesOnlyTheDisputedLines(t *testing.T) {
	base, mine, theirs := Narrow(broken("a b c d e "), broken("A b X d e "), broken("a b Y d E "))
	if got, want := base+mine+theirs, broken("A b c d E A b X d E A b Y d E "); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMineWritesOnlyTheLinesThatItChanged(t *testing.T) {
	const base = "host=stg wait=5 "
	for _, c := range []struct{ mine, theirs, want string }{
		{"host=stg wait=9 ", "host=prod wait=5 ", "host=prod wait=9 "},
		{"host=stg wait=9 ", "host=prod wait=7 ", "host=prod wait=9 "},
		{"host=stg wait=9 ", "host=prod port=1 wait=5 ", "host=prod port=1 wait=9 "},
		{"host=stg wait=9 ", "host=prod port=1 wait=7 ", "host=prod port=1 wait=9 "},
		{"host=stg wait=9 ", "wait=7 port=1 ", "wait=9 port=1 "},
		{"host=stg wait=9", "host=prod wait=7 port=1", "host=prod wait=9 port=1"},
		{"host=stg port=1 wait=5 ", "host=prod wait=7 ", "host=prod port=1 wait=7 "},
		{"host=stg ", "host=prod wait=7 ", "host=prod "},
	} {
		_, mine, theirs := Narrow(broken(base), broken(c.mine), broken(c.theirs))
		if mine != broken(c.want) {
			t.Errorf("%q on %q: got %q, and theirs is %q", c.mine, c.theirs, mine, theirs)
		}
	}
}

func TestMineNeverBringsBackALineThatItLeftAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 5000 {
		var base, mine, theirs string
		for line := range 6 {
			old := fmt.Sprintf("k%d=old\n", line)
			version := func(side string) string {
				return []string{old, old, "", fmt.Sprintf("k%d=%s\n", line, side), fmt.Sprintf("%s%s%d\n", old, side, line)}[random.IntN(5)]
			}
			base, mine, theirs = base+old, mine+version("mine"), theirs+version("theirs")
		}
		_, got, _ := Narrow(base, mine, theirs)
		for line := range strings.Lines(base + mine) {
			want := strings.Contains(mine, line) && (!strings.Contains(base, line) || strings.Contains(theirs, line))
			if strings.Contains(got, line) != want {
				t.Fatalf("mine %q, theirs %q: %q is wrong about %q", mine, theirs, got, line)
			}
		}
	}
}

func TestHolds(t *testing.T) {
	for now, want := range map[string]bool{
		"a B c d ": true, "a B c D ": true, "A B C d ": true, "a B X c d ": true,
		"a b c d ": false, "a b c D ": false, "A b C d ": false, "a X c d ": false, "a B b c d ": false, "": false,
	} {
		if got := Holds(broken("a b c d "), broken("a B c d "), broken(now)); got != want {
			t.Errorf("%q: got %v", now, got)
		}
	}
}

func randomLines(random *rand.Rand, most int) []string {
	lines := make([]string, random.IntN(most+1))
	for i := range lines {
		lines[i] = string(rune('a'+random.IntN(4))) + "\n"
	}
	return lines
}

// mostInCommon is the length of a longest common subsequence that does not use the match without.
func mostInCommon(a, b []string, without match) int {
	row := make([]int, len(b)+1)
	for x := range a {
		above := slices.Clone(row)
		for y := range b {
			row[y+1] = max(row[y], above[y+1])
			if a[x] == b[y] && (match{x, y}) != without {
				row[y+1] = max(row[y+1], above[y]+1)
			}
		}
	}
	return row[len(b)]
}

func TestALineStaysJustIfEveryShortestDiffAgrees(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 10000 {
		a, b := randomLines(random, 10), randomLines(random, 10)
		most, want := mostInCommon(a, b, match{-1, -1}), slices.Repeat([]int{-1}, len(a))
		for x := range a {
			for y := range b {
				if a[x] == b[y] && mostInCommon(a, b, match{x, y}) < most {
					want[x] = y
				}
			}
		}
		if got := staying(a, b); !slices.Equal(got, want) {
			t.Fatalf("%q to %q: got %v, want %v", a, b, got, want)
		}
	}
}

// Sections of repeated lines are kept apart by long headings, and each is changed by at most one side.
func TestChangesToOtherSectionsMergeAndUndo(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 2000 {
		var base, mine, theirs, want string
		for section := range 1 + random.IntN(5) {
			heading := ""
			for line := range 5 {
				heading += fmt.Sprintf("[%d.%d]\r\n", section, line)
			}
			old, changed := heading+strings.Join(randomLines(random, 4), ""), heading+strings.Join(randomLines(random, 4), "")
			versions := [][3]string{{old, old, old}, {changed, old, changed}, {old, changed, changed}}[random.IntN(3)]
			base, mine, theirs, want = base+old, mine+versions[0], theirs+versions[1], want+versions[2]
		}
		merged, _ := Merge(base, mine, theirs)
		again, _ := Merge(base, mine, want)
		undone, _ := Merge(mine, base, want)
		if merged != want || again != want || undone != theirs {
			t.Fatalf("base %q, mine %q, theirs %q: merged %q, again %q, undone %q", base, mine, theirs, merged, again, undone)
		}
	}
}

func BenchmarkMerge(b *testing.B) {
	for _, kB := range []int{250, 500, 1000} {
		for _, every := range []int{5000, 10} {
			var base, mine, theirs strings.Builder
			for i := 0; base.Len() < kB*1000; i++ {
				block := fmt.Sprintf("server %d {\n  port 80\n}\n", i)
				versions := [2]string{block, block}
				if i%every < 2 {
					versions[i%every] = strings.Replace(block, "port 80", "port 81", 1)
				}
				base.WriteString(block)
				mine.WriteString(versions[0])
				theirs.WriteString(versions[1])
			}
			b.Run(fmt.Sprintf("%dkB/every%d", kB, every), func(b *testing.B) {
				for b.Loop() {
					if _, ok := Merge(base.String(), mine.String(), theirs.String()); !ok {
						b.Fatal("no merge")
					}
				}
			})
		}
	}
}
