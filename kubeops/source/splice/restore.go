package splice

import (
	"cmp"
	"encoding/binary"
	"strings"
	"unicode/utf16"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/textdiff"
)

const bom = "\ufeff"

// restore returns the changed text in the file's encoding. A line that stays
// keeps its bytes, and any other ends as the line that it replaces or follows.
func (f *file) restore(changed string) ([]byte, error) {
	data, order, err := manifest.ToUTF8(f.name, f.data)
	if err != nil {
		return nil, err
	}
	original, hasBOM := strings.CutPrefix(string(data), bom)
	if original != string(f.text) && len(f.text) > 0 {
		changed = withEndings(splitLines(original), linesOf(string(f.text)), changed)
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

// withEndings returns changed with the line endings of original, whose lines are before.
func withEndings(original []line, before []string, changed string) string {
	if changed == "" {
		return ""
	}
	last := len(original) - 1
	unended := original[last].ending == ""
	if unended {
		original[last].ending = cmp.Or(original[max(last-1, 0)].ending, "\n")
	}
	var out strings.Builder
	// near is the old line that a new one takes its ending from, and removed the
	// old lines that no new one has taken the place of yet.
	near, ending := 0, ""
	var removed []int
	after := linesOf(changed)
	for _, l := range textdiff.Compare(before, after) {
		switch {
		case l.New < 0:
			removed = append(removed, l.Old)
			continue
		case l.Old >= 0:
			near, removed = min(l.Old, last), nil
			l.Text = original[near].text
		case len(removed) > 0:
			near, removed = min(removed[0], last), removed[1:]
		}
		ending = original[near].ending
		out.WriteString(l.Text + ending)
	}
	if unended && after[len(after)-1] != "" {
		return strings.TrimSuffix(out.String(), ending)
	}
	return out.String()
}
