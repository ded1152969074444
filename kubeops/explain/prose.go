package explain

import (
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/kamend/kamend/kubeops/text"
)

// printable returns s as one line that neither a terminal nor a YAML parser acts on.
func printable(s string) string {
	return strings.NewReplacer("\ufffe", "", "\uffff", "", "\ufeff", "").Replace(text.Safe(s))
}

// wrap fills lines of at most width cells with the words of s. Unlike ansi.Wrap, it
// keeps a name or an address with hyphens whole, if a line can hold it.
func wrap(s string, width int) (lines []string) {
	line := ""
	for word := range strings.FieldsSeq(s) {
		word = printable(word)
		if line != "" && ansi.StringWidth(line)+1+ansi.StringWidth(word) <= width {
			line += " " + word
			continue
		}
		if line != "" {
			lines = append(lines, line)
		}
		parts := strings.Split(ansi.Hardwrap(word, width, true), "\n")
		lines, line = append(lines, parts[:len(parts)-1]...), parts[len(parts)-1]
	}
	if line != "" {
		lines = append(lines, line)
	}
	return lines
}

var (
	// asides are what a description says that the facts say too, or that is only a link.
	asides      = regexp.MustCompile(`(?s)\s*Possible enum values:.*|\s*More info: \S+`)
	sentenceEnd = regexp.MustCompile(`[^.]{3}\.\s+[A-Z]|.\n\n`)
	// onlyOfPods are sentences that a template shares with a Pod, and that are false of it.
	onlyOfPods = regexp.MustCompile(`\s*(Cannot be updated|(Init c|C)ontainers cannot currently be added or removed)\.`)
)

// meaning is the description without its asides.
func (f Field) meaning() string { return strings.TrimSpace(asides.ReplaceAllString(f.Description, "")) }

// gist is the first sentence of the meaning, cut to one line.
func (f Field) gist(width int) string {
	const ellipsis = "..."
	sentence := f.meaning()
	if at := sentenceEnd.FindStringIndex(sentence); at != nil {
		sentence = sentence[:at[1]-1]
	}
	if lines := wrap(sentence, width); len(lines) <= 1 {
		return strings.Join(lines, "")
	}
	return wrap(sentence, width-len(ellipsis))[0] + ellipsis
}
