package manifest

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

const openQuote = "found unexpected end of stream"

// advice rewords the parser's complaints. Its own text is never shown, as some
// of it quotes the file.
var advice = []struct{ said, message string }{
	// This one is first, as the anchor's name could match any other.
	{"unknown anchor", "an alias names no anchor above it; put a value that starts with * in quotes"},
	{openQuote, "a quote opens here and is not closed"},
	{"unexpected document indicator", "a quote opens here and is not closed"},
	{"escape", `unknown escape in double quotes; write a backslash as \\, or use single quotes`},
	{"hexdecimal", `unknown escape in double quotes; write a backslash as \\, or use single quotes`},
	{"tab character", tabAdvice},
	{"could not find expected ':'", colonAdvice},
	{"mapping values are not allowed", `a key cannot start here: check the indentation, or put a value that holds ": " in quotes`},
	{"block sequence entries are not allowed", `a list item must start its own line; put a value that starts with "- " in quotes`},
	{"expected key", "this does not line up with the keys above it, or follows a finished value; check the indentation and quotes"},
	{"expected '-' indicator", "this does not line up with the list items above it; check the indentation and the dash"},
	{"',' or ']'", "a comma or a closing ] is missing"},
	{"',' or '}'", "a comma or a closing } is missing"},
	{"expected node content", "a value or a closing bracket is missing; put a value that starts with punctuation in quotes"},
	{"cannot start any token", "a value that starts with @, ` or % must be in quotes"},
	{"alphabetic or numeric", "a value that starts with * or & must be in quotes"},
	{"comment or line break", "text must start on the line after | or >; put a value that starts with one in quotes"},
	{"<document start>", "this is outside the document above; check the indentation, or put --- between documents"},
	{"tag", "a value that starts with ! must be in quotes"},
}

const (
	tabAdvice   = "a tab is used as indentation; YAML takes only spaces"
	colonAdvice = `this line has no "key: value"; a colon or the space after it is missing, or its indentation is wrong`
)

var (
	// lead matches the indentation and dashes before a key.
	lead     = regexp.MustCompile(`^ *(- +)*`)
	keyStart = regexp.MustCompile(`^\w`)
	keyColon = regexp.MustCompile(`:\s`)
)

// SyntaxFault says where and why any YAML text does not parse, or returns nil.
func SyntaxFault(data []byte) *Error {
	data, err := normalize(data)
	if err != nil {
		return err
	}
	for p := range pieces(data) {
		if _, err := parseYAML(p); err != nil {
			return err
		}
	}
	return nil
}

// locate turns the parser's error, met after read bytes, into one with the
// line that is at fault. The parser names the start of the enclosing construct.
func locate(p piece, read int, err error) *Error {
	said := err.Error()
	if strings.Contains(said, "exceeded max depth") {
		return tooDeep(p.lineAt(read - 1))
	}
	start := culprit(p.text, read, said)
	// One fault may surface as another further down: the parser looks ahead,
	// and a quote left open runs on to the next one.
	for range 3 {
		before := complaint(p.text[:start])
		if !explains(before, said, lineFrom(p.text, start)) {
			break
		}
		start, said = culprit(p.text, start, before), before
	}
	line := lineFrom(p.text, start)
	at, content := p.lineAt(start), line[len(lead.Find(line)):]
	switch {
	case bytes.HasPrefix(line, []byte("<<<<<<<")):
		return fault(at, "this is a marker of an unresolved merge conflict")
	case bytes.HasPrefix(content, []byte("\t")), bytes.HasPrefix(content, []byte("-\t")):
		return fault(at, tabAdvice)
	case mentions(said, "mapping values are not allowed", "expected key"):
		if above, ok := keylessAbove(p.text, start); ok {
			return fault(p.lineAt(above), colonAdvice)
		}
	}
	for _, a := range advice {
		if strings.Contains(said, a.said) {
			return &Error{Line: at, Message: a.message}
		}
	}
	return fault(at, "this is not valid YAML")
}

// explains reports whether the complaint about the text before a line is the
// cause of what was said of that line, and not just of cutting the text there.
func explains(before, said string, line []byte) bool {
	if strings.Contains(before, openQuote) {
		return bytes.ContainsAny(line, `"'`) && !mentions(said, "escape", "hexdecimal")
	}
	return before != "" && !mentions(before, "',' or", "node content")
}

func mentions(said string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(said, p) })
}

// culprit returns the offset of the first line at which text, cut off after
// that line, draws the same complaint. The parser reads only a little ahead,
// so the search goes backwards from read, in growing steps.
func culprit(text []byte, read int, said string) int {
	fails := func(start int) bool { return complaint(text[:start+len(lineFrom(text, start))]) == said }
	low, high := 0, lineStart(text, max(read-1, 0))
	for back := 1; low < high; back = min(4*back, len(text)) {
		if probe := lineStart(text, max(high-back, (low+high-1)/2)); fails(probe) {
			high = probe
		} else {
			low = probe + len(lineFrom(text, probe))
		}
	}
	return high
}

func complaint(text []byte) string {
	if _, _, err := readYAML(text); err != nil {
		return err.Error()
	}
	return ""
}

// keylessAbove finds a line just above start that stands where a key does but
// has no colon. The parser takes it for text, and fails only on the next line.
func keylessAbove(text []byte, start int) (int, bool) {
	column := len(lead.Find(lineFrom(text, start)))
	for start > 0 {
		start = lineStart(text, start-1)
		line := lineFrom(text, start)
		if words := bytes.TrimSpace(line); len(words) > 0 && words[0] != '#' {
			indent := lead.Find(line)
			// A list item needs no key, unless a key lines up with its text.
			placed := len(indent) == column || len(indent) < column && words[0] != '-'
			return start, placed && keyStart.Match(line[len(indent):]) && !keyColon.Match(line)
		}
	}
	return 0, false
}

func lineStart(text []byte, offset int) int { return bytes.LastIndexByte(text[:offset], '\n') + 1 }

// lineFrom returns the line that begins at start, with its newline.
func lineFrom(text []byte, start int) []byte {
	return text[start : start+bytes.IndexByte(text[start:], '\n')+1]
}
