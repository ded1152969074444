// Package match finds text in the values of an object, and replaces it. It is pure.
package match

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"
)

// Pattern is what is looked for. Like grep, it is held against one line at a
// time, unless it spells a line break itself.
type Pattern struct {
	// Text is as the user typed it.
	Text     string
	IsRegexp bool

	re         *regexp.Regexp
	spansLines bool
	needles    [][]byte
}

// Compile returns the pattern of a plain text, or of a regular expression.
func Compile(text string, isRegexp bool) (*Pattern, error) {
	switch {
	case text == "":
		return nil, errors.New("the text to find is empty")
	case !utf8.ValidString(text):
		return nil, errors.New("the text to find is not UTF-8")
	}
	expression := text
	if !isRegexp {
		expression = regexp.QuoteMeta(text)
	}
	parsed, err := syntax.Parse(expression, syntax.Perl)
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, fmt.Errorf("the expression cannot be read: %s in `%s`", fault.Code, fault.Expr)
	}
	re, err := regexp.Compile("(?m)" + expression)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the expression cannot be read: %w", err)
	case re.MatchString(""):
		return nil, fmt.Errorf("the expression `%s` also matches no text at all; make it need at least one character", text)
	}
	spansLines := strings.Contains(text, "\n") || isRegexp && strings.Contains(strings.ReplaceAll(text, `\\`, ""), `\n`)
	return &Pattern{Text: text, IsRegexp: isRegexp, re: re, spansLines: spansLines, needles: needlesOf(parsed)}, nil
}

// each calls visit for each match in s, with the part of s that it was held
// against, where that begins, and the positions in it of the match's groups.
func (p *Pattern) each(s string, visit func(part string, start int, groups []int)) {
	if !p.IsRegexp && !strings.Contains(s, p.Text) {
		return
	}
	for start := 0; start < len(s); {
		part := s[start:]
		next := len(s)
		if !p.spansLines {
			part, _, _ = strings.Cut(part, "\n")
			part, next = strings.TrimSuffix(part, "\r"), start+len(part)+1
		}
		for _, groups := range p.re.FindAllStringSubmatchIndex(part, -1) {
			if groups[1] > groups[0] {
				visit(part, start, groups)
			}
		}
		start = next
	}
}

// Span is a range of bytes.
type Span struct{ From, To int }

// Line is a line of a value in which a match begins.
type Line struct {
	// Number counts from 1. It is 0 in a value that has no line break.
	Number int
	Text   string
	Spans  []Span
}

// Lines returns the lines of s that hold the pattern.
func (p *Pattern) Lines(s string) (lines []Line) {
	number, lineStart, lineEnd := min(strings.Count(s, "\n"), 1), 0, -1
	p.each(s, func(_ string, start int, groups []int) {
		from, to := start+groups[0], start+groups[1]
		if from > lineEnd {
			passed := s[lineStart:from]
			number, lineStart = number+strings.Count(passed, "\n"), lineStart+strings.LastIndexByte(passed, '\n')+1
			line, _, _ := strings.Cut(s[lineStart:], "\n")
			lineEnd = lineStart + len(line)
			lines = append(lines, Line{Number: number, Text: strings.TrimSuffix(line, "\r")})
		}
		last := &lines[len(lines)-1]
		last.Spans = append(last.Spans, Span{min(from-lineStart, len(last.Text)), min(to-lineStart, len(last.Text))})
	})
	return lines
}
