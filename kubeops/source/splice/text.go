package splice

import "strings"

// text is a file with every line ended by LF. Its methods take offsets.
type text string

// lineStart returns where the line that holds at starts.
func (t text) lineStart(at int) int { return strings.LastIndexByte(string(t[:at]), '\n') + 1 }

// lineEnd returns where the newline of the line that holds at is.
func (t text) lineEnd(at int) int { return at + max(strings.IndexByte(string(t[at:]), '\n'), 0) }

func (t text) nextLine(at int) int { return min(t.lineEnd(at)+1, len(t)) }

// rest returns the line from at, without its newline.
func (t text) rest(at int) string { return string(t[at:t.lineEnd(at)]) }

func (t text) column(at int) int { return at - t.lineStart(at) }

// number returns the line's number, from 1.
func (t text) number(at int) int { return strings.Count(string(t[:at]), "\n") + 1 }

// margin returns the spaces and tabs that start the line that holds at.
func (t text) margin(at int) string {
	start := t.lineStart(at)
	return string(t[start:t.skipSpaces(start)])
}

func (t text) skipSpaces(at int) int {
	for at < len(t) && (t[at] == ' ' || t[at] == '\t') {
		at++
	}
	return at
}

// pastComma returns the end of the comma that follows at on its line, or else at.
func (t text) pastComma(at int) int {
	if next := t.skipSpaces(at); t.has(next, ",") {
		return next + 1
	}
	return at
}

// startsLine reports whether only spaces are before at on its line.
func (t text) startsLine(at int) bool {
	for at > 0 && (t[at-1] == ' ' || t[at-1] == '\t') {
		at--
	}
	return at == 0 || t[at-1] == '\n'
}

// endsLine reports whether at most a comment follows at on its line.
func (t text) endsLine(at int) bool {
	at = t.skipSpaces(at)
	return t.has(at, "\n") || t.has(at, "#")
}

func (t text) has(at int, prefix string) bool { return strings.HasPrefix(string(t[at:]), prefix) }

func (t text) isComment(line int) bool { return t.has(t.skipSpaces(line), "#") }

func (t text) isBlank(line int) bool { return t.has(t.skipSpaces(line), "\n") }

// isMarker reports whether the line at at is the marker --- or ... .
func (t text) isMarker(at int, marker string) bool {
	return t.has(at, marker) && isSpace(t[at+len(marker)]) && t.column(at) == 0
}

func (t text) spansLines(from, to int) bool { return strings.Contains(string(t[from:to]), "\n") }

// commentsAbove returns the start of the comment lines that lie directly above
// the line that starts at line, and not before limit.
func (t text) commentsAbove(line, limit int) int {
	for line > limit && t.isComment(t.lineStart(line-1)) && t.lineStart(line-1) >= limit {
		line = t.lineStart(line - 1)
	}
	return line
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' }

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

func commonPrefix(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}
