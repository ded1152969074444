package manifest

import (
	"encoding/base64"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/kamend/kamend/kubeops/schema"
)

var decimal = regexp.MustCompile(`^[-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?$`)

// resolve returns what kubectl reads a bare scalar as, unless that is a string.
func resolve(s string) (v any, typed bool) {
	switch s {
	case "", "~", "null", "Null", "NULL":
		return nil, true
	case "y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON":
		return true, true
	case "n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return false, true
	case ".nan", ".NaN", ".NAN", ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF", "-.inf", "-.Inf", "-.INF":
		// JSON has none of these, so one value stands for all.
		return math.NaN(), true
	}
	if !startsNumber(s) {
		return nil, false
	}
	if s[0] != '.' {
		s = strings.ReplaceAll(s, "_", "")
		if i, err := strconv.ParseInt(s, 0, 64); err == nil {
			return i, true
		}
		if u, err := strconv.ParseUint(s, 0, 64); err == nil {
			return float64(u), true
		}
		if bits, ok := strings.CutPrefix(s, "0b"); ok {
			i, err := strconv.ParseInt(bits, 2, 64)
			return i, err == nil
		}
		if !decimal.MatchString(s) {
			return nil, false
		}
	}
	f, err := strconv.ParseFloat(s, 64)
	if err != nil {
		return nil, false
	}
	// kubectl goes by way of JSON, which spells 1e3 as the integer 1000.
	if i, err := strconv.ParseInt(strconv.FormatFloat(f, 'f', -1, 64), 10, 64); err == nil {
		return i, true
	}
	return f, true
}

func startsNumber(s string) bool {
	return s[0] >= '0' && s[0] <= '9' || s[0] == '-' || s[0] == '+' || s[0] == '.'
}

// scalarValue returns the value of n in a field of type want.
func scalarValue(n *yaml.Node, want schema.Type) (any, *Error) {
	if n.Style&yaml.TaggedStyle != 0 {
		return taggedValue(n)
	}
	if n.Style != 0 {
		return n.Value, nil
	}
	v, typed := resolve(n.Value)
	switch {
	case !typed, v != nil && want == schema.String:
		return n.Value, nil
	case want == schema.Quantity && losesDigits(n.Value):
		return strings.ReplaceAll(n.Value, "_", ""), nil
	case isNaN(v):
		return nil, fault(n.Line, "an object cannot hold an infinite or undefined number; put it in quotes if it is text")
	}
	return v, nil
}

func isNaN(v any) bool {
	f, ok := v.(float64)
	return ok && math.IsNaN(f)
}

// losesDigits reports whether s is a decimal that goes through a float64 and
// has more digits than one is sure to keep.
func losesDigits(s string) bool {
	const sure = 15
	s = strings.ReplaceAll(s, "_", "")
	if _, err := strconv.ParseInt(s, 0, 64); err == nil || !decimal.MatchString(s) {
		return false
	}
	mantissa, _, _ := strings.Cut(strings.ToLower(s), "e")
	return len(strings.Trim(strings.ReplaceAll(mantissa, ".", ""), "+-0")) > sure
}

func taggedValue(n *yaml.Node) (any, *Error) {
	v, typed := resolve(n.Value)
	var fits bool
	switch n.Tag {
	case "!!str", "!!timestamp":
		return n.Value, nil
	case "!!binary":
		b, err := base64.StdEncoding.DecodeString(n.Value)
		if err != nil || !utf8.Valid(b) {
			return nil, fault(n.Line, "a !!binary value must be the base64 of UTF-8 text")
		}
		return string(b), nil
	case "!!null":
		fits = v == nil
	case "!!bool":
		_, fits = v.(bool)
	case "!!int":
		_, fits = v.(int64)
	case "!!float":
		_, whole := v.(int64)
		_, fits = v.(float64)
		fits = whole || fits && !isNaN(v)
	default:
		// kubectl would drop the word, and with it the start of a password.
		return nil, fault(n.Line, "a value that starts with ! must be in quotes")
	}
	if !typed || !fits {
		return nil, fault(n.Line, "the value is not of the type that its %s tag names", n.Tag)
	}
	return v, nil
}
