package secret

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/kamend/kamend/kubeops/object"
)

const (
	// shortestValue is the least that is hidden. Hiding every "1" or "on" would
	// garble a message and hide nothing.
	shortestValue = 4
	// shortestPart is the least of a longer value that is taken for a quotation of it.
	shortestPart = 8
)

// valuesOf returns the values of some Secrets, as plain text and as base64.
func valuesOf(secrets []object.Object) (values []string) {
	var collect func(v any)
	collect = func(v any) {
		switch v := v.(type) {
		case nil, bool:
		case object.Object:
			for _, inner := range v {
				collect(inner)
			}
		case []any:
			for _, item := range v {
				collect(item)
			}
		default:
			s := fmt.Sprint(v)
			decoded, err := base64.StdEncoding.DecodeString(s)
			if err != nil {
				decoded = nil
			}
			for _, spelling := range []string{s, string(decoded), base64.StdEncoding.EncodeToString([]byte(s))} {
				if len(strings.TrimSpace(spelling)) >= shortestValue && len(s) >= shortestValue {
					values = append(values, spelling)
				}
			}
		}
	}
	for _, o := range secrets {
		if !Is(o) {
			continue
		}
		for _, path := range valuePaths(o) {
			v, _ := path.Get(o)
			collect(v)
		}
	}
	return values
}

// Scrub hides, in a message, whatever it quotes of the given Secrets' values: a
// whole value or a part, in plain text, in base64 or with escapes.
func Scrub(message string, secrets ...object.Object) string {
	values := valuesOf(secrets)
	if len(values) == 0 {
		return message
	}
	q := newQuotations(message)
	for _, v := range values {
		inJSON, _ := json.Marshal(v)
		inGo := strconv.Quote(v)
		for _, spelling := range []string{strings.TrimSpace(v), inGo[1 : len(inGo)-1], string(inJSON[1 : len(inJSON)-1])} {
			q.findParts(spelling)
		}
		// A short line or word is a secret of its own, such as the PIN in "pin=4711".
		for line := range strings.Lines(v) {
			q.findShort(strings.TrimSpace(line))
		}
		for word := range strings.FieldsFuncSeq(v, isSeparator) {
			if strings.ContainsFunc(word, unicode.IsDigit) {
				q.findShort(word)
			}
		}
	}
	return q.hidden()
}

func isSeparator(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`=:,;"'@/`, r) }

// quotations marks the bytes of a message that are taken from a value.
type quotations struct {
	message string
	quoted  []bool
	// starts has the places of each piece of the message, up to shortestPart long.
	starts map[string][]int
}

func newQuotations(message string) quotations {
	q := quotations{message, make([]bool, len(message)), map[string][]int{}}
	for i := range len(message) {
		for n := shortestValue; n <= shortestPart && i+n <= len(message); n++ {
			q.starts[message[i:i+n]] = append(q.starts[message[i:i+n]], i)
		}
	}
	return q
}

func (q quotations) findParts(value string) {
	q.findShort(value)
	for i := 0; i+shortestPart <= len(value); i++ {
		q.findShort(value[i : i+shortestPart])
	}
}

// findShort does nothing for a piece that is longer than shortestPart.
func (q quotations) findShort(piece string) {
	for _, start := range q.starts[piece] {
		for i := range len(piece) {
			q.quoted[start+i] = true
		}
	}
	delete(q.starts, piece)
}

func (q quotations) hidden() string {
	var b strings.Builder
	for i := range len(q.message) {
		if !q.quoted[i] {
			b.WriteByte(q.message[i])
		} else if i == 0 || !q.quoted[i-1] {
			b.WriteString(Masked)
		}
	}
	return strings.ToValidUTF8(b.String(), "")
}
