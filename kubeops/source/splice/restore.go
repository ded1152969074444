package splice

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/textdiff"
)

const bom = "\ufeff"

// restore returns the changed text in the file's encoding. A line that stays
// keeps its bytes, and any other ends as the line that it replaces or follows.
// The last line gets an ending only if it had one, or ended is set.
func (f *file) restore(changed string, ended bool) ([]byte, error) {
	data, order, err := manifest.ToUTF8(f.name, f.data)
	if err != nil {
		return nil, err
	}
	original, hasBOM := strings.CutPrefix(string(data), bom)
	if original != string(f.text) && changed != "" && f.text != "" {
		changed = withEndings(splitLines(original), linesOf(string(f.text)), linesOf(changed), ended)
	}
	if hasBOM {
		changed = bom + changed
	}
	if order == nil {
		return []byte(changed), nil
	}
	return binary.Append(nil, order, utf16.Encode([]rune(changed)))
}

// line is a line as the file has it.
type line struct{ text, ending string }

func splitLines(s string) []line {
	var lines []line
	for s != "" {
		end := strings.IndexAny(s, "\r\n")
		if end < 0 {
			return append(lines, line{text: s})
		}
		next := end + 1
		if strings.HasPrefix(s[end:], "\r\n") {
			next++
		}
		lines, s = append(lines, line{s[:end], s[end:next]}), s[next:]
	}
	return lines
}

// withEndings joins the lines after with the endings of original, which reads as before.
func withEndings(original []line, before, after []string, ended bool) string {
	last := len(original) - 1
	unended := original[last].ending == ""
	if unended {
		original[last].ending = cmp.Or(original[max(last-1, 0)].ending, "\n")
	}
	uniform := slices.EqualFunc(original, before, func(l line, text string) bool { return l == line{text, original[0].ending} })
	ending := original[0].ending
	var joined string
	if uniform {
		joined = strings.Join(after, ending)
	} else {
		joined, ending = lineByLine(original, before, after)
	}
	if unended && !ended && after[len(after)-1] != "" {
		return joined
	}
	return joined + ending
}

// lineByLine is for a file whose lines end in several ways, or have marks. It
// returns the last line's ending apart.
func lineByLine(original []line, before, after []string) (joined, ending string) {
	var out strings.Builder
	// near is the old line that a new one takes its ending from, and removed the
	// old lines that no new one has taken the place of yet.
	near := 0
	var removed []int
	for _, l := range textdiff.Compare(before, after) {
		switch {
		case l.New < 0:
			removed = append(removed, l.Old)
			continue
		case l.Old >= 0:
			near, removed = l.Old, nil
			l.Text = original[near].text
		case len(removed) > 0:
			near, removed = removed[0], removed[1:]
		}
		out.WriteString(ending + l.Text)
		ending = original[near].ending
	}
	return out.String(), ending
}
