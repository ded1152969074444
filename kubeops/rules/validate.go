package rules

import (
	"encoding/base64"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/text"
)

// Validate returns an error finding for each field of o that s does not know,
// and each value of the wrong type or outside its enum. It asks for no missing
// field, since o may be a partial document, and it quotes no value.
func Validate(o object.Object, s *schema.Schema) []finding.Finding {
	if s == nil {
		return nil
	}
	v := validator{custom: s.Custom}
	v.walk(nil, o, s, nil)
	return v.found
}

type validator struct {
	custom bool
	found  []finding.Finding
}

func (v *validator) add(kind finding.Kind, p object.Path, message string) {
	v.found = append(v.found, finding.Finding{
		Kind: kind, Severity: finding.Error, Source: finding.Schema, Path: p, Message: text.Safe(message),
	})
}

// walk checks the value at p. Outer is the schema of the nearest object around it.
func (v *validator) walk(p object.Path, value any, s, outer *schema.Schema) {
	if s == nil || value == nil {
		return
	}
	if want := v.expected(value, s); want != "" {
		v.add(finding.Invalid, p, fmt.Sprintf("%s must be %s.", subject(p), want))
		return
	}
	for i, item := range asList(value) {
		v.walk(p.Item(i, s.KeysOf(item)...), item, s.Items, outer)
	}
	m := asMap(value)
	for _, key := range slices.Sorted(maps.Keys(m)) {
		switch field := s.Field(key); {
		case field != nil:
			v.walk(p.Field(key), m[key], field, s)
		case s.Open || s.Type != schema.Object:
		case len(p) == 0 && (key == "apiVersion" || key == "kind" || key == "metadata"):
		default:
			v.add(finding.UnknownField, p.Field(key), Unknown(key, s, outer))
		}
	}
}

func subject(p object.Path) string {
	switch n := len(p); {
	case n == 0:
		return "the object"
	case p[n-1].Item:
		return "an item of " + subject(p[:n-1])
	default:
		return p[n-1].Field
	}
}

// expected says what value should be, or returns "" if it fits.
func (v *validator) expected(value any, s *schema.Schema) string {
	want := expectedType(value, s)
	// A built-in kind reads "" as unset.
	if len(s.Enum) == 0 || want == "" && (holds(s.Enum, value) || value == "" && !v.custom) {
		return want
	}
	allowed := make([]string, len(s.Enum))
	for i, option := range s.Enum {
		if allowed[i] = fmt.Sprint(option); option == "" {
			allowed[i] = `""`
		}
	}
	if len(allowed) == 1 {
		return allowed[0]
	}
	return "one of " + strings.Join(allowed, ", ")
}

func expectedType(value any, s *schema.Schema) string {
	str, isString := value.(string)
	n, isWhole := whole(value)
	var fits bool
	var want string
	switch s.Type {
	case schema.Object:
		_, fits = value.(object.Object)
		want = "a map"
	case schema.Array:
		_, fits = value.([]any)
		want = "a list"
	case schema.Boolean:
		_, fits = value.(bool)
		want = "true or false"
	case schema.Number:
		_, fits = value.(float64)
		fits, want = fits || isWhole, "a number"
	case schema.Integer:
		if isWhole && s.Format == "int32" && (n > math.MaxInt32 || n < math.MinInt32) {
			return fmt.Sprintf("between %d and %d", math.MinInt32, math.MaxInt32)
		}
		fits, want = isWhole, "an integer"
	case schema.IntOrString:
		fits, want = isWhole || isString, "an integer or a string"
	case schema.Quantity:
		_, fits = object.Quantity(value)
		want = "a quantity, such as 500m, 2 or 1Gi"
	case schema.String:
		if isString {
			return expectedFormat(str, s.Format)
		}
		want = "a string"
	}
	if fits {
		return ""
	}
	return want
}

func expectedFormat(value, format string) string {
	switch format {
	case "byte":
		if _, err := base64.StdEncoding.DecodeString(value); err != nil {
			return "base64"
		}
	case "date-time":
		// A custom resource's times may be spelled in more ways; all start with a date.
		if _, err := time.Parse(time.DateOnly, value[:min(len(value), len(time.DateOnly))]); err != nil {
			return "a time, such as 2030-01-31T12:00:00Z"
		}
	}
	return ""
}

func whole(value any) (int64, bool) {
	if f, ok := value.(float64); ok {
		return int64(f), object.Equal(f, int64(f))
	}
	n, ok := value.(int64)
	return n, ok
}
