package match

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/text"
)

// Replacement is a pattern with what its matches become.
type Replacement struct {
	pattern *Pattern
	// template is as regexp.Expand takes it.
	template string
}

var groupReference = regexp.MustCompile(`\$(\$|\{[\pL\p{Nd}_]+\}|[\pL\p{Nd}_]+)`)

// With returns the replacement of the pattern by a text. Only after a regular
// expression do $1 and ${name} in it stand for groups.
func (p *Pattern) With(with string) (Replacement, error) {
	if !utf8.ValidString(with) {
		return Replacement{}, errors.New("the replacement is not UTF-8")
	}
	if !p.IsRegexp {
		return Replacement{p, strings.ReplaceAll(with, "$", "$$")}, nil
	}
	// The regexp package would put nothing in the place of an unknown group.
	for _, m := range groupReference.FindAllStringIndex(with, -1) {
		name := strings.Trim(with[m[0]:m[1]], "${}")
		if name != "" && !p.hasGroup(name) {
			return Replacement{}, fmt.Errorf("the $ at character %d of the replacement names no group of the expression, which has %s; "+
				"write ${1} before a letter or digit, and $$ for a dollar sign", utf8.RuneCountInString(with[:m[0]])+1, text.Count(p.re.NumSubexp(), "group"))
		}
	}
	return Replacement{p, with}, nil
}

func (p *Pattern) hasGroup(name string) bool {
	n, err := strconv.Atoi(name)
	return err == nil && strconv.Itoa(n) == name && n <= p.re.NumSubexp() || p.re.SubexpIndex(name) >= 0
}

// ErrNoMatch is Apply's error for a value without the pattern.
var ErrNoMatch = errors.New("it no longer holds the text")

// Apply returns v with each match replaced. It keeps its type, unless s allows
// both a number and a text. No error quotes the value, which may be secret.
func (r Replacement) Apply(v any, s *schema.Schema) (any, error) {
	var out []byte
	old, copied := textOf(v), 0
	r.pattern.each(old, func(part string, start int, groups []int) {
		out = r.pattern.re.ExpandString(append(out, old[copied:start+groups[0]]...), r.template, part, groups)
		copied = start + groups[1]
	})
	if copied == 0 {
		return nil, ErrNoMatch
	}
	return typedLike(v, string(out)+old[copied:], s)
}

func typedLike(old any, replaced string, s *schema.Schema) (any, error) {
	var read any
	if utiljson.Unmarshal([]byte(replaced), &read) != nil {
		read = nil
	}
	_, isInteger := read.(int64)
	_, isFraction := read.(float64)
	_, isBoolean := read.(bool)
	switch old.(type) {
	case string:
		if isInteger && s.Is(schema.IntOrString) {
			return read, nil
		}
		return replaced, nil
	case bool:
		if !isBoolean {
			return nil, errors.New("it is true or false, and would be neither")
		}
		return read, nil
	}
	switch {
	case isInteger:
		return read, nil
	case s.Is(schema.IntOrString), s.Is(schema.Quantity):
		return replaced, nil
	case !isFraction:
		return nil, errors.New("it is a number, and would no longer be one")
	case s.Is(schema.Integer):
		return nil, errors.New("it is a whole number, and would no longer be one")
	}
	return read, nil
}
