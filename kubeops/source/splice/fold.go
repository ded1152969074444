package splice

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/textdiff"
)

var (
	// gap matches what lies between two words.
	gap = regexp.MustCompile(`[ \t\n]+`)
	// escapedGap does so in double quotes, where a backslash may join lines or keep a space.
	escapedGap = regexp.MustCompile(`(?:\\\n[ \t]*)*(?:\\ |[ \t\n])(?:\\\n|\\ |[ \t\n])*|\\(?:\n[ \t]*|.)`)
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
	// from holds, for each token of after, the token of before that it is, or -1.
	from := make([]int, len(after))
	for i := range from {
		from[i] = -1
	}
	for _, word := range textdiff.Compare(everyOther(before), everyOther(after)) {
		if word.Old < 0 || word.New < 0 {
			continue
		}
		// A word that stays keeps the gaps on both its sides, but no gap is used twice.
		for _, side := range []int{-1, 0, 1} {
			i, j := 2*word.Old+side, 2*word.New+side
			inside := min(i, j) >= 0 && i < len(before) && j < len(after)
			if inside && before[i] == after[j] && from[j] < 0 && (j < 2 || from[j-2] != i) {
				from[j] = i
			}
		}
	}
	var out strings.Builder
	used := -1
	indentedLine := false
	for j, token := range after {
		last := strings.LastIndexByte(token, '\n')
		nextIndented := last < len(token)-1
		switch {
		case from[j] > used:
			used = from[j]
			out.WriteString(spelled[used])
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

// tokens returns the words of s and, at the odd positions, the gaps between them.
func tokens(s string, gaps *regexp.Regexp) []string {
	var out []string
	at := 0
	for _, m := range gaps.FindAllStringIndex(s, -1) {
		found := s[m[0]:m[1]]
		joins := strings.HasPrefix(found, "\\\n") && strings.TrimSpace(found[1:]) == "" && strings.Count(found, "\n") == 1
		if joins || found[0] == '\\' && !isSpace(found[1]) {
			// An escape is part of its word.
			continue
		}
		out, at = append(out, s[at:m[0]], found), m[1]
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
