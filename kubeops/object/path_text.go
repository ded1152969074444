package object

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// String spells p as reports do: spec.containers[name=web].args[0], and
// metadata.labels["a.b/c"] for a key with punctuation.
func (p Path) String() string {
	var b strings.Builder
	for i, s := range p {
		switch {
		case len(s.Keys) > 0:
			b.WriteString("[" + spellKeys(s.Keys) + "]")
		case s.Item:
			b.WriteString("[" + strconv.Itoa(s.Index) + "]")
		case s.Field == "" || strings.ContainsFunc(s.Field, isPunctuation):
			b.WriteString("[" + strconv.Quote(s.Field) + "]")
		case i > 0:
			b.WriteString("." + s.Field)
		default:
			b.WriteString(s.Field)
		}
	}
	return b.String()
}

func spellKeys(keys []Key) string {
	parts := make([]string, len(keys))
	for i, k := range keys {
		v := k.Value
		if strings.ContainsAny(v, `,[]"`) || strconv.Quote(v) != `"`+v+`"` {
			v = strconv.Quote(v)
		}
		parts[i] = k.Name + "=" + v
	}
	return strings.Join(parts, ",")
}

func isPunctuation(r rune) bool {
	word := r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '_' || r == '-'
	return !word
}

// MarshalText spells p as String does.
func (p Path) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText is ParsePath.
func (p *Path) UnmarshalText(text []byte) (err error) {
	*p, err = ParsePath(string(text))
	return err
}

// ParsePath reads what String writes, and the API server's own spellings:
// a leading dot, data[app.ini] and containers[name="web"].
func ParsePath(text string) (Path, error) {
	var p Path
	for rest := text; rest != ""; {
		if inner, ok := strings.CutPrefix(rest, "["); ok {
			step, after, err := parseBracket(inner)
			if err != nil {
				return nil, fmt.Errorf("path %q: %w", text, err)
			}
			p, rest = append(p, step), after
			continue
		}
		rest = strings.TrimPrefix(rest, ".")
		end := strings.IndexAny(rest+".", ".[")
		if end == 0 {
			return nil, fmt.Errorf("path %q: a field name is empty", text)
		}
		p, rest = append(p, Step{Field: rest[:end]}), rest[end:]
	}
	return p, nil
}

func parseBracket(rest string) (Step, string, error) {
	step := Step{Item: true, Index: -1}
	for {
		quoted := strings.HasPrefix(rest, `"`)
		word, after := cutWord(rest, "=]")
		if after, ok := strings.CutPrefix(after, "]"); ok && step.Keys == nil {
			if n, err := strconv.Atoi(word); err == nil && n >= 0 && !quoted {
				return Step{Item: true, Index: n}, after, nil
			}
			return Step{Field: word}, after, nil
		}
		value, after := cutWord(strings.TrimPrefix(after, "="), ",]")
		step.Keys = append(step.Keys, Key{word, value})
		switch {
		case after == "":
			return Step{}, "", errors.New("a [ is not closed")
		case after[0] == ']':
			return step, after[1:], nil
		}
		rest = after[1:]
	}
}

// cutWord takes a quoted string, or else the text up to one of stops.
func cutWord(s, stops string) (word, rest string) {
	if q, err := strconv.QuotedPrefix(s); err == nil && q[0] == '"' {
		word, _ = strconv.Unquote(q)
		return word, s[len(q):]
	}
	end := strings.IndexAny(s, stops)
	if end < 0 {
		return s, ""
	}
	return s[:end], s[end:]
}
