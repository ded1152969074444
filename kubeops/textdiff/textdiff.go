// Package textdiff compares two texts line by line and word by word, and
// prepares the result for a screen.
package textdiff

import "strings"

// Op is what happened to a line.
type Op int

// A changed line is a Removed one and an Added one.
const (
	Same Op = iota
	Removed
	Added
)

// Span is a half-open range of bytes.
type Span struct{ Start, End int }

// Line is one line of a diff.
type Line struct {
	Op Op
	// Old and New are the line's positions from 0, or -1 where it is absent.
	Old, New int
	Text     string
	// Changed are the words that differ from those of the line's counterpart.
	// It is nil if no line resembles this one, and empty if only the other has
	// words of its own.
	Changed []Span
}

// Compare returns every line of both texts. In each run of changes, the removed
// lines come first. The diff is minimal unless more than a thousand lines that
// both texts hold have to be removed or added; it then settles for a short one.
func Compare(before, after []string) []Line {
	lines := make([]Line, 0, max(len(before), len(after)))
	i, j := 0, 0
	same := func(until int) {
		for ; i < until; i, j = i+1, j+1 {
			lines = append(lines, Line{Op: Same, Old: i, New: j, Text: before[i]})
		}
	}
	for _, e := range slide(edits(before, after), before, after) {
		same(e.old.Start)
		start := len(lines)
		for ; i < e.old.End; i++ {
			lines = append(lines, Line{Op: Removed, Old: i, New: -1, Text: before[i]})
		}
		middle := len(lines)
		for ; j < e.new.End; j++ {
			lines = append(lines, Line{Op: Added, Old: -1, New: j, Text: after[j]})
		}
		markWords(lines[start:middle], lines[middle:])
	}
	same(len(before))
	return lines
}

// slide moves each pure removal or addition, where equal lines leave a choice,
// to join its neighbour or else to start on the least indented line, so that a
// list item shows whole.
func slide(edits []edit, before, after []string) []edit {
	var out []edit
	for i := 0; i < len(edits); i++ {
		e := edits[i]
		text, span := before, e.old
		switch {
		case e.old.Start == e.old.End:
			text, span = after, e.new
		case e.new.Start != e.new.End:
			out = append(out, e)
			continue
		}
		above, below := e.old.Start, len(before)-e.old.End
		if len(out) > 0 {
			above -= out[len(out)-1].old.End
		}
		if i+1 < len(edits) {
			below = edits[i+1].old.Start - e.old.End
		}
		up, down := 0, 0
		for up < above && text[span.Start-up-1] == text[span.End-up-1] {
			up++
		}
		for down < below && text[span.Start+down] == text[span.End+down] {
			down++
		}
		switch {
		case up == above && len(out) > 0:
			last := &out[len(out)-1]
			last.old.End, last.new.End = e.old.End-up, e.new.End-up
		case down == below && i+1 < len(edits):
			edits[i+1].old.Start, edits[i+1].new.Start = e.old.Start+down, e.new.Start+down
		default:
			by := shallowest(text[span.Start-up:span.Start+down+1]) - up
			out = append(out, edit{Span{e.old.Start + by, e.old.End + by}, Span{e.new.Start + by, e.new.End + by}})
		}
	}
	return out
}

// shallowest returns the last of the least indented lines that are not blank.
func shallowest(lines []string) int {
	best, least := len(lines)-1, -1
	for i, line := range lines {
		words := strings.TrimLeft(line, " \t")
		if indent := len(line) - len(words); words != "" && (least < 0 || indent <= least) {
			best, least = i, indent
		}
	}
	return best
}
