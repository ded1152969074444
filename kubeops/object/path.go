package object

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Path leads from an object's root to one value.
type Path []Step

// Step is a map key, or a list item if Item is set.
type Step struct {
	Field string
	Item  bool
	// Index is the item's position, or -1 when only its keys are known.
	Index int
	// Keys identify the item wherever it moves. They are empty for an item
	// that has only its position.
	Keys []Key
}

// Key is one of the fields that identify a list item, with its value as text.
type Key struct{ Name, Value string }

// Fields returns the path through a chain of map keys.
func Fields(names ...string) Path {
	p := make(Path, len(names))
	for i, name := range names {
		p[i] = Step{Field: name}
	}
	return p
}

// Field returns p extended by a map key.
func (p Path) Field(name string) Path { return append(slices.Clip(p), Step{Field: name}) }

// Item returns p extended by a list item.
func (p Path) Item(index int, keys ...Key) Path {
	return append(slices.Clip(p), Step{Item: true, Index: index, Keys: keys})
}

// Find returns the position in list of the item that s names, or -1. Keys win
// over the index. A key that an item lacks may have been left to its default,
// so such an item matches when no other does.
func (s Step) Find(list []any) int {
	if len(s.Keys) == 0 {
		if s.Index < len(list) {
			return s.Index
		}
		return -1
	}
	if s.heldAtIndex(list) == len(s.Keys) {
		return s.Index
	}
	found, best := -1, 0
	for i, item := range list {
		if n := s.keysHeld(item); n > best || n > 0 && n == best && i == s.Index {
			found, best = i, n
		}
	}
	return found
}

// heldAtIndex is keysHeld of the item at the index of s, if there is one.
func (s Step) heldAtIndex(list []any) int {
	if s.Index < 0 || s.Index >= len(list) {
		return 0
	}
	return s.keysHeld(list[s.Index])
}

// keysHeld counts the keys of s that item holds, or is 0 if one differs.
func (s Step) keysHeld(item any) int {
	m, _ := item.(Object)
	n := 0
	for _, k := range s.Keys {
		v, ok := m[k.Name]
		if !ok {
			continue
		}
		if keyText(v) != k.Value {
			return 0
		}
		n++
	}
	return n
}

// Get returns the value at p. A null is present. For many paths, use a Finder.
func (p Path) Get(root any) (value any, present bool) { return (*Finder)(nil).Get(p, root) }

// Under reports whether p is ancestor or lies below it. Items are compared by
// their keys when both steps have them, and by position otherwise.
func (p Path) Under(ancestor Path) bool {
	return len(p) >= len(ancestor) && slices.EqualFunc(p[:len(ancestor)], ancestor, sameStep)
}

// Overlaps reports whether one of the two paths is or lies below the other.
func (p Path) Overlaps(q Path) bool { return p.Under(q) || q.Under(p) }

func sameStep(a, b Step) bool {
	switch {
	case !a.Item || !b.Item:
		return a.Item == b.Item && a.Field == b.Field
	case len(a.Keys) > 0 && len(b.Keys) > 0:
		return holdsAll(a.Keys, b.Keys) || holdsAll(b.Keys, a.Keys)
	}
	return a.Index == b.Index
}

func holdsAll(keys, wanted []Key) bool {
	return !slices.ContainsFunc(wanted, func(k Key) bool { return !slices.Contains(keys, k) })
}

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
