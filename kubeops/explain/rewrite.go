package explain

import (
	"bytes"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/manifest"
)

// rewrite replaces fields and items of a text, and leaves its other lines as they are.
type rewrite struct {
	lines []string
	// cuts and dropped are by line number. A line's cuts are in the order of their columns.
	cuts    map[int][]cut
	dropped map[int]bool
	// gone counts, for each field or item, the children that are now comments.
	gone map[[2]int]int
}

// cut is what replaces a line from a column on. Above and below become comments.
type cut struct {
	column             int
	above, kept, below []string
}

func newRewrite(text []byte) *rewrite {
	return &rewrite{lines: slices.Collect(strings.Lines(string(text))), cuts: map[int][]cut{}, dropped: map[int]bool{}, gone: map[[2]int]int{}}
}

func (r *rewrite) replace(place manifest.Place, c cut) {
	c.column = place.Column
	// A place is replaced after those inside it.
	r.cuts[place.Line] = slices.Insert(r.cuts[place.Line], 0, c)
}

// countGone counts one more child of a place as gone, and returns how many are.
func (r *rewrite) countGone(place manifest.Place) int {
	at := [2]int{place.Line, place.Column}
	r.gone[at]++
	return r.gone[at]
}

// commentAt returns the comment that ends the line of a map or list, or "".
func (r *rewrite) commentAt(place manifest.Place) string {
	if _, comment, ok := strings.Cut(r.lines[place.Line-1], " #"); ok {
		return "#" + strings.TrimRight(comment, "\n")
	}
	return ""
}

// print also returns the line at which the first cut starts.
func (r *rewrite) print() (text []byte, first int) {
	var out bytes.Buffer
	for i, line := range r.lines {
		cuts := r.cuts[i+1]
		if len(cuts) == 0 && !r.dropped[i+1] {
			out.WriteString(line)
		}
		if len(cuts) > 0 && first == 0 {
			first = bytes.Count(out.Bytes(), []byte("\n")) + 1
		}
		for n, c := range cuts {
			lead := strings.Repeat(" ", c.column)
			if n == 0 {
				lead = line[:min(c.column, len(line)-1)]
			}
			c.print(&out, lead)
		}
	}
	return out.Bytes(), first
}

// print writes the cut after lead, which is the indentation and the dashes of the
// items that start on its line.
func (c cut) print(out *bytes.Buffer, lead string) {
	write := func(prefix string, lines []string) {
		for _, line := range lines {
			if line != "" {
				out.WriteString(prefix + line)
			}
			out.WriteByte('\n')
		}
	}
	indent := strings.Repeat(" ", c.column)
	dashes := strings.TrimLeft(lead, " ")
	if c.kept == nil {
		if dashes != "" {
			write("", []string{strings.TrimRight(lead, " ")})
		}
		write(indent+"# ", slices.Concat(c.above, c.below))
		return
	}
	// Further in than the dash, a comment could join a block of text above it.
	write(strings.TrimSuffix(lead, dashes)+"# ", c.above)
	write(lead, c.kept[:1])
	write(indent, c.kept[1:])
	write(indent+"# ", c.below)
}
