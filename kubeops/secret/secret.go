// Package secret spells a Secret's values for people, and hides them.
package secret

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kamend/kamend/kubeops/object"
)

// Masked stands for a value that is not shown.
const Masked = "(hidden)"

// maskedNew stands for a value that differs from the one before it.
const maskedNew = "(hidden, changed)"

// The two fields that hold values.
const (
	Data       = "data"
	StringData = "stringData"
)

// Is reports whether o is a Secret.
func Is(o object.Object) bool { return o["kind"] == "Secret" && o["apiVersion"] == "v1" }

// Holds reports whether p, in a Secret, leads to or into its values.
func Holds(p object.Path) bool { return len(p) > 0 && (p[0].Field == Data || p[0].Field == StringData) }

// Decode moves a Secret's text values from data to stringData. Binary values
// stay in data. Any other object is returned as it is.
func Decode(o object.Object) object.Object {
	return move(o, Data, StringData, func(key, value string) (string, bool) {
		raw, err := base64.StdEncoding.DecodeString(value)
		if typed, ok := object.At(o, StringData, key).(string); ok {
			return typed, true // as on the server, stringData wins
		}
		return string(raw), err == nil && isText(raw)
	})
}

// Encode undoes Decode.
func Encode(o object.Object) object.Object {
	return move(o, StringData, Data, func(_, value string) (string, bool) {
		return base64.StdEncoding.EncodeToString([]byte(value)), true
	})
}

func move(o object.Object, from, to string, convert func(key, value string) (string, bool)) object.Object {
	if _, isMap := o[to].(object.Object); !Is(o) || len(object.Map(o, from)) == 0 || o[to] != nil && !isMap {
		return o
	}
	source, target := maps.Clone(object.Map(o, from)), object.Object{}
	maps.Copy(target, object.Map(o, to))
	for key, v := range source {
		if value, ok := v.(string); ok {
			if converted, ok := convert(key, value); ok {
				target[key] = converted
				delete(source, key)
			}
		}
	}
	out := maps.Clone(o)
	for field, values := range map[string]object.Object{from: source, to: target} {
		if out[field] = values; len(values) == 0 {
			delete(out, field)
		}
	}
	return out
}

func isText(b []byte) bool {
	return utf8.Valid(b) && !strings.ContainsFunc(string(b), func(r rune) bool {
		return unicode.IsControl(r) && r != '\n' && r != '\t' && r != '\r'
	})
}

// Mask hides a Secret's values, and the copy of them in last-applied.
func Mask(o object.Object) object.Object { return MaskChanged(o, o) }

// MaskChanged is Mask, but a value that differs from before's still looks different.
func MaskChanged(before, o object.Object) object.Object {
	if !Is(o) {
		return o
	}
	mask := func(p object.Path, v any) string {
		if old, ok := p.Get(before); ok && !object.Equal(old, v) {
			return maskedNew
		}
		return Masked
	}
	out := maps.Clone(o)
	for _, field := range []string{Data, StringData} {
		values, ok := o[field].(object.Object)
		if !ok && o[field] != nil {
			out[field] = mask(object.Fields(field), o[field])
		} else if ok {
			masked := make(object.Object, len(values))
			for key, v := range values {
				masked[key] = mask(object.Fields(field, key), v)
			}
			out[field] = masked
		}
	}
	// A value under a misspelled field is still a value.
	for field, v := range o {
		if !slices.Contains([]string{"apiVersion", "kind", "metadata", "type", "immutable", Data, StringData}, field) {
			out[field] = mask(object.Fields(field), v)
		}
	}
	// Other tools than kubectl also keep a copy of the manifest in an annotation.
	for key, v := range object.Map(o, "metadata", "annotations") {
		if s, _ := v.(string); key == object.LastApplied || strings.Contains(s, `"data":`) || strings.Contains(s, `"stringData":`) {
			out = object.With(out, mask(object.Fields("metadata", "annotations", key), v), "metadata", "annotations", key)
		}
	}
	return out
}

// Scrub hides, in a message, the values of the given Secrets as they are
// spelled in plain text, in base64 and inside quotes.
func Scrub(message string, secrets ...object.Object) string {
	// Hiding every "1" or "on" would garble the message and hide nothing.
	const shortest = 4
	var spellings []string
	for _, o := range secrets {
		if !Is(o) {
			continue
		}
		for _, values := range []object.Object{object.Map(Encode(o), Data), object.Map(Decode(o), StringData)} {
			for _, v := range values {
				if s, _ := v.(string); len(strings.TrimSpace(s)) >= shortest {
					inJSON, _ := json.Marshal(s)
					quoted := strconv.Quote(s)
					spellings = append(spellings, strings.TrimSpace(s), quoted[1:len(quoted)-1], string(inJSON[1:len(inJSON)-1]))
				}
			}
		}
	}
	slices.SortFunc(spellings, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, s := range spellings {
		pairs = append(pairs, s, Masked)
	}
	return strings.NewReplacer(pairs...).Replace(message)
}
