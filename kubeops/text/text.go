// Package text makes text from a cluster or a user fit to print.
package text

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Program is how the user runs kamend, for the commands that hints print. Only
// main sets it, before anything else runs.
var Program = "kamend"

// Safe returns s as one line that a terminal can only display: control
// characters, invalid bytes and marks that reorder text become escapes such as \x1b.
func Safe(s string) string {
	if !strings.ContainsFunc(s, acts) && utf8.ValidString(s) {
		return s
	}
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if acts(r) || r == utf8.RuneError && size == 1 {
			quoted := strconv.QuoteToASCII(s[:size])
			b.WriteString(quoted[1 : len(quoted)-1])
		} else {
			b.WriteString(s[:size])
		}
		s = s[size:]
	}
	return b.String()
}

// SafeLines is Safe for text that keeps its line breaks and tabs.
func SafeLines(s string) string {
	var b strings.Builder
	for {
		i := strings.IndexAny(s, "\n\t")
		if i < 0 {
			return b.String() + Safe(s)
		}
		b.WriteString(Safe(s[:i]) + s[i:i+1])
		s = s[i+1:]
	}
}

func acts(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Count returns "1 Pod" or "3 Pods".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// List joins words as a sentence does, and counts those past the fourth.
func List(words []string) string {
	const most = 4
	switch n := len(words); {
	case n <= 1:
		return strings.Join(words, "")
	case n > most:
		return fmt.Sprintf("%s and %d more", strings.Join(words[:most-1], ", "), n-most+1)
	default:
		return strings.Join(words[:n-1], ", ") + " and " + words[n-1]
	}
}

// Sentence ends s with a full stop. It capitalises a first word that is plain
// English, and leaves a name such as "kube-proxy" as it is.
func Sentence(s string) string {
	s = Capital(s)
	if strings.HasSuffix(s, ".") || strings.HasSuffix(s, "?") {
		return s
	}
	return s + "."
}

// Capital is Sentence without the full stop.
func Capital(s string) string {
	word, _, _ := strings.Cut(s, " ")
	if word == "" || strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLower(r) }) {
		return s
	}
	r, size := utf8.DecodeRuneInString(s)
	return string(unicode.ToUpper(r)) + s[size:]
}

// ListOf is List for things that can name themselves, such as paths.
func ListOf[T fmt.Stringer](things []T) string {
	words := make([]string, len(things))
	for i, thing := range things {
		words[i] = thing.String()
	}
	return List(words)
}

// Shell quotes a word for a command that is printed for the user to paste.
func Shell(word string) string {
	plain := func(r rune) bool {
		return r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("-_./:@=,+", r))
	}
	if word != "" && !strings.ContainsFunc(word, func(r rune) bool { return !plain(r) }) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
