// Package secret spells a Secret's values for people, and hides them.
package secret

import (
	"encoding/base64"
	"maps"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kamend/kamend/kubeops/object"
)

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
		if typed, ok := object.At(o, StringData, key).(string); ok {
			return typed, true // as on the server, stringData wins
		}
		return Text(value)
	})
}

// Text returns the text that a value of data encodes. It fails for a binary value.
func Text(encoded string) (text string, ok bool) {
	raw, err := base64.StdEncoding.DecodeString(encoded)
	return string(raw), err == nil && isText(raw)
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
