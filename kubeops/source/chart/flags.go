package chart

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/text"
)

var (
	keyEscapes   = strings.NewReplacer(`\`, `\\`, ".", `\.`, ",", `\,`, "=", `\=`, "[", `\[`)
	valueEscapes = strings.NewReplacer(`\`, `\\`, ",", `\,`, "{", `\{`)
	escaped      = regexp.MustCompile(`(?s)\\(.)`)
	// flagStep is a key or an index in the name of a --set.
	flagStep = regexp.MustCompile(`\[(\d{1,4})\]|(?:\\.|[^.\[\\])+`)
)

// flagsFor spells values as helm's flags, each followed by its argument.
func flagsFor(values object.Object, under object.Path) (flags []string) {
	for _, key := range object.Keys(values) {
		if inner, _ := values[key].(object.Object); len(inner) > 0 {
			flags = append(flags, flagsFor(inner, under.Field(key))...)
		} else {
			flags = append(flags, flagFor(under.Field(key), values[key])...)
		}
	}
	return flags
}

func flagFor(p object.Path, v any) []string {
	name := flagName(p) + "="
	switch v := v.(type) {
	case nil:
		return []string{"--set", name + "null"}
	case bool, int64:
		return []string{"--set", name + spell(v)}
	case string:
		switch {
		case text.Safe(v) != v:
		case typed(v) == v:
			return []string{"--set", name + valueEscapes.Replace(v)}
		default:
			return []string{"--set-string", name + valueEscapes.Replace(v)}
		}
	}
	var data strings.Builder
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // it was read from JSON
	return []string{"--set-json", name + strings.TrimSpace(data.String())}
}

func flagName(p object.Path) string {
	var name strings.Builder
	for _, step := range p {
		if step.Item {
			fmt.Fprintf(&name, "[%d]", step.Index)
		} else {
			name.WriteString("." + keyEscapes.Replace(step.Field))
		}
	}
	return strings.TrimPrefix(name.String(), ".")
}

// flagPath undoes flagName. It returns nil for a name that does not start with a key.
func flagPath(name string) (p object.Path) {
	for _, step := range flagStep.FindAllStringSubmatch(name, -1) {
		index, err := strconv.Atoi(step[1])
		switch {
		case err != nil:
			p = p.Field(unescape(step[0]))
		case p == nil:
			return nil
		default:
			p = p.Item(index)
		}
	}
	return p
}

func unescape(s string) string { return escaped.ReplaceAllString(s, "$1") }

// typed returns what --set makes of a scalar.
func typed(s string) any {
	switch strings.ToLower(s) {
	case "true":
		return true
	case "false":
		return false
	case "null":
		return nil
	}
	n, err := strconv.ParseInt(s, 10, 64)
	if err == nil && (s == "0" || s[0] != '0') {
		return n
	}
	return s
}

// flagValue returns what --set, or else --set-string, makes of all that follows the name.
func flagValue(s string, asString bool) any {
	if strings.HasPrefix(s, "{") && strings.HasSuffix(s, "}") {
		var list []any
		for item := range strings.SplitSeq(s[1:len(s)-1], ",") {
			list = append(list, flagValue(item, asString))
		}
		return list
	}
	if asString {
		return unescape(s)
	}
	return typed(unescape(s))
}
