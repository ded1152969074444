package manifest

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kamend/kamend/kubeops/object"
)

// lookalike matches text that kubectl leaves a string but other YAML readers,
// and people, take for a date, a base 60 number or a huge number.
var lookalike = regexp.MustCompile(`^(\d{4}-\d\d?-\d\d?([Tt ].*)?|[-+]?\d[\d_]*(:[0-5]?\d)+(\.[\d_]*)?|[-+]?[\d_]*\.?[\d_]+[eE][-+]?\d+|0x[[:xdigit:]_]+)$`)

func appendScalar(b []byte, v any) ([]byte, Kind) {
	switch v := v.(type) {
	case nil:
		return append(b, "null"...), Keyword
	case bool:
		return strconv.AppendBool(b, v), Keyword
	case string:
		return appendString(b, v), String
	case int64:
		return strconv.AppendInt(b, v, 10), Number
	case float64:
		return appendFloat(b, v), Number
	case object.Object:
		return append(b, "{}"...), Empty
	case []any:
		return append(b, "[]"...), Empty
	}
	// Not an Object's value, but JSON is YAML, so it still keeps its meaning.
	if j, err := json.Marshal(v); err == nil {
		return append(b, j...), String
	}
	return appendString(b, fmt.Sprint(v)), String
}

func appendFloat(b []byte, f float64) []byte {
	switch size := math.Abs(f); {
	case f == math.Trunc(f) && f >= math.MinInt64 && f < math.MaxInt64:
		return strconv.AppendInt(b, int64(f), 10)
	case size >= 1e-6 && size < math.MaxInt64:
		return strconv.AppendFloat(b, f, 'f', -1, 64)
	}
	return strconv.AppendFloat(b, f, 'e', -1, 64)
}

// appendString writes s on one line, with as little quoting as is exact.
func appendString(b []byte, s string) []byte {
	raw := isRaw(s)
	switch {
	case raw && isPlain(s):
		return append(b, s...)
	case raw && strings.ContainsAny(s, `"\`):
		return appendSingleQuoted(b, s)
	}
	return appendDoubleQuoted(b, s)
}

// Scalar returns a value with no entries on one line, with as little quoting as is exact.
func Scalar(v any) string {
	b, _ := appendScalar(nil, v)
	return string(b)
}

// Quote returns s on one line between two of mark, which is ' or ". Text that
// needs an escape always gets double quotes.
func Quote(s string, mark byte) string {
	if mark == '\'' && isRaw(s) {
		return string(appendSingleQuoted(nil, s))
	}
	return string(appendDoubleQuoted(nil, s))
}

func isRaw(s string) bool { return utf8.ValidString(s) && !strings.ContainsFunc(s, needsEscape) }

func appendSingleQuoted(b []byte, s string) []byte {
	return append(append(append(b, '\''), strings.ReplaceAll(s, "'", "''")...), '\'')
}

func appendDoubleQuoted(b []byte, s string) []byte {
	b = append(b, '"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			b = append(b, '\\', byte(r))
		case needsEscape(r):
			// Go's escapes are YAML's too.
			quoted := strconv.QuoteRuneToASCII(r)
			b = append(b, quoted[1:len(quoted)-1]...)
		default:
			b = utf8.AppendRune(b, r)
		}
	}
	return append(b, '"')
}

// needsEscape reports whether YAML would refuse r or read it as a line break,
// or a terminal would act on it.
func needsEscape(r rune) bool {
	if r <= unicode.MaxLatin1 {
		return r < ' ' || r >= 0x7f && r < 0xa0
	}
	return r == 0xfeff || r == 0xfffe || r == 0xffff || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

func isPlain(s string) bool {
	switch {
	case s == "" || s == "-" || s == "=" || s == "<<",
		strings.IndexByte("?:,[]{}#&*!|>'\"%@`", s[0]) >= 0,
		strings.TrimSpace(s) != s,
		strings.HasPrefix(s, "- "), strings.HasPrefix(s, "---"), strings.HasPrefix(s, "..."),
		strings.HasSuffix(s, ":"), strings.Contains(s, ": "), strings.Contains(s, " #"):
		return false
	}
	_, typed := resolve(s)
	return !typed && (!startsNumber(s) || !lookalike.MatchString(s))
}

// FitsBlock reports whether s has lines to show, which a literal block holds exactly.
func FitsBlock(s string) bool {
	return strings.Contains(s, "\n") && strings.TrimSpace(s) != "" && utf8.ValidString(s) &&
		!strings.ContainsFunc(s, func(r rune) bool { return r != '\n' && r != '\t' && needsEscape(r) })
}
