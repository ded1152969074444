package splice

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/textdiff"
)

var (
	// gap matches what lies between two words.
	gap = regexp.MustCompile(`[ \t\n]+`)
	// escapedGap does so in double quotes, where a backslash may join lines or spell
	// a space or a newline. Its one group matches any other escape, which is part of a word.
	escapedGap = regexp.MustCompile(`(?:(?:\\\n[ \t]*)?\\[ n]|[ \t\n])(?:\\[ n\n]|[ \t\n])*|(\\\n[ \t]*|\\.)`)
)

// rewrapped returns a bare or quoted string of many lines with s for its value.
// The lines break where they did.
func (e *editor) rewrapped(n *node, s string) (string, bool) {
	if !e.text.spansLines(n.body, n.end) {
		return "", false
	}
	spell := func(s string) string { return s }
	gaps := gap
	switch n.quoteMark() {
	case '"':
		spell, gaps = func(s string) string { return manifest.Quote(s, '"') }, escapedGap
	case '\'':
		spell = func(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }
	default:
		if !canBeBare(strings.ReplaceAll(s, "\n", " "), n.inFlow) {
			return "", false
		}
	}
	written := string(e.text[n.body:n.end])
	body := reworded(written, spell(n.Value), spell(s), gaps, spaces(max(len(e.text.margin(n.end)), n.indent+1)))
	return body, readsAs(body, s)
}

// refolded returns the lines of a > block with s for its value, and no last newline.
func refolded(written, old, s string, h header, column int) (string, bool) {
	margin := spaces(column)
	words := strings.TrimRight(s, "\n")
	ending := strings.TrimPrefix(s[len(words):], "\n")
	if h.indent > 0 {
		h.indent = column
	}
	// First with the old line breaks, and then without.
	for _, from := range [][2]string{{strings.TrimPrefix(strings.TrimRight(written, " \n"), margin), strings.TrimRight(old, "\n")}, {}} {
		lines := margin + reworded(from[0], from[1], words, gap, margin) + ending
		if readsAs(h.String()+"\n"+lines, s) {
			return lines, true
		}
	}
	return "", false
}

// reworded returns written, which spells old over many lines, changed word by
// word to spell s. The result has to be checked.
func reworded(written, old, s string, gaps *regexp.Regexp, margin string) string {
	spelled, before, after := tokens(written, gaps), tokens(old, gaps), tokens(s, gaps)
	if len(spelled) != len(before) {
		spelled, before = nil, nil
	}
	from := matched(before, after)
	var out strings.Builder
	indentedLine := false
	for j, token := range after {
		last := strings.LastIndexByte(token, '\n')
		nextIndented := last < len(token)-1
		switch {
		case from[j] >= 0:
			out.WriteString(spelled[from[j]])
		case last < 0 || j%2 == 0:
			out.WriteString(token)
		case indentedLine || nextIndented:
			// Lines that start with a space are not folded.
			out.WriteString(token[:last+1] + margin + token[last+1:])
		default:
			out.WriteString(token + "\n" + margin)
		}
		if last >= 0 && j%2 == 1 {
			indentedLine = nextIndented
		}
	}
	return out.String()
}

// matched returns, for each token of after, the equal token of before that it is, or -1.
func matched(before, after []string) []int {
	from := slices.Repeat([]int{-1}, len(after))
	last := -1
	pair := func(oldWord, newWord int) {
		// A word keeps the gaps on both its sides, even if it changes.
		for side := -1; side <= 1; side++ {
			i, j := 2*oldWord+side, 2*newWord+side
			if i > last && j >= 0 && i < len(before) && j < len(after) && from[j] < 0 && before[i] == after[j] {
				from[j], last = i, i
			}
		}
	}
	var removed []int
	for _, word := range textdiff.Compare(everyOther(before), everyOther(after)) {
		switch {
		case word.New < 0:
			removed = append(removed, word.Old)
		case word.Old >= 0:
			pair(word.Old, word.New)
			removed = nil
		case len(removed) > 0:
			pair(removed[0], word.New)
			removed = removed[1:]
		}
	}
	return from
}

// tokens returns the words of s and, at the odd positions, the gaps between them.
func tokens(s string, gaps *regexp.Regexp) []string {
	var out []string
	at := 0
	for _, m := range gaps.FindAllStringSubmatchIndex(s, -1) {
		if inWord := len(m) > 2 && m[2] >= 0; !inWord {
			out, at = append(out, s[at:m[0]], s[m[0]:m[1]]), m[1]
		}
	}
	return append(out, s[at:])
}

func everyOther(tokens []string) []string {
	var words []string
	for i := 0; i < len(tokens); i += 2 {
		words = append(words, tokens[i])
	}
	return words
}

// readsAs reports whether body, as the value of a field, is the string s.
func readsAs(body, s string) bool {
	var m map[string]any
	return yaml.Unmarshal([]byte("k: "+body+"\n"), &m) == nil && len(m) == 1 && m["k"] == s
}
