package content

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kamend/kamend/kubeops/finding"
)

// fault is why a text does not parse.
type fault struct {
	// line counts from 1 in the text; 0 means unknown.
	line int
	// what never quotes the text. Detail may, so it is not for a Secret.
	what, detail string
}

// parser returns nil for a text that is valid.
type parser func(string) *fault

// format is a kind of config file.
type format struct {
	name       string
	extensions []string
	// dialects are what programs accept under this name, the strictest first.
	dialects []parser
	// dialectOf picks the one for a new file.
	dialectOf func(string) parser
	// isPlainly recognizes the format under any key. It may be nil.
	isPlainly func(string) bool
	// isProse is true of a text that parses only because nearly any words do. It may be nil.
	isProse func(string) bool
}

var formats = []format{
	{name: "YAML", extensions: []string{".yaml", ".yml"}, dialects: []parser{parseYAML}, isProse: isYAMLScalar},
	{name: "TOML", extensions: []string{".toml"}, dialects: []parser{parseTOML}},
	{name: "JSON lines", extensions: []string{".jsonl", ".ndjson"}, dialects: []parser{parseJSONLines}},
	{name: "JSON", extensions: []string{".jsonc"}, dialects: []parser{parseJSONC}},
	{name: "JSON", extensions: []string{".json"}, dialects: []parser{parseJSON, parseJSONLines, parseJSONC}, dialectOf: jsonDialect, isPlainly: isPlainlyJSON},
}

func extension(key string) string { return strings.ToLower(path.Ext(key)) }

func formatOf(v value) (format, bool) {
	i := slices.IndexFunc(formats, func(f format) bool { return slices.Contains(f.extensions, extension(v.key)) })
	if i < 0 {
		i = slices.IndexFunc(formats, func(f format) bool { return f.isPlainly != nil && f.isPlainly(v.before) })
	}
	if i < 0 {
		return format{}, false
	}
	return formats[i], true
}

// checkSyntax warns of a file that parsed and no longer does, or that is new and does not.
func checkSyntax(v value) []finding.Finding {
	f, known := formatOf(v)
	if !known {
		return nil
	}
	v.before, v.after = strings.TrimPrefix(v.before, "\ufeff"), strings.TrimPrefix(v.after, "\ufeff")
	var bad *fault
	is := "is not"
	if strings.TrimSpace(v.before) == "" {
		bad = f.faultOfNew(v.after)
	} else {
		bad, is = f.faultSince(v.before, v.after), "is no longer"
	}
	if bad == nil {
		return nil
	}
	where := ""
	if bad.line = min(bad.line, strings.Count(strings.TrimSuffix(v.after, "\n"), "\n")+1); bad.line > 0 {
		where = fmt.Sprintf(", at its line %d", bad.line)
	}
	what := bad.what
	if bad.detail != "" && !v.isSecret {
		what = bad.detail
	}
	return []finding.Finding{warning(v.key, bad.line, fmt.Sprintf("%s %s valid %s%s: %s. Edit it to fix that.", v.key, is, f.name, where, what))}
}

func (f format) faultOfNew(text string) *fault {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	parse := f.dialects[0]
	if f.dialectOf != nil {
		parse = f.dialectOf(filledIn(text))
	}
	return parseTemplate(parse, text)
}

// faultSince holds after to the strictest dialect that before was in.
func (f format) faultSince(before, after string) *fault {
	if f.isProse != nil && f.isProse(before) {
		return nil
	}
	for _, parse := range f.dialects {
		switch valid := parse(before) == nil; {
		case valid && (!placeholder.MatchString(before) || logic.MatchString(before) && !lineOfLogic.MatchString(before)):
			// Whatever looks like logic is within strings, as in an alert's text.
			return parse(after)
		case valid, parse(filledIn(before)) == nil:
			return parseTemplate(parse, after)
		}
	}
	return nil
}

var (
	// placeholder is what a template engine or envsubst replaces.
	placeholder = regexp.MustCompile(`\{\{.*?\}\}|\$\{[^}\n]*\}|\$\(\w+\)|\$[A-Z_][A-Z0-9_]*|<%.*?%>|\{%.*?%\}`)
	// logic makes a template's outcome unknowable, and so does a placeholder that stands for whole lines.
	logic       = regexp.MustCompile(`\{\{-?\s*(if|range|with|define|block|#)|\{%|<%[^=]`)
	lineOfLogic = regexp.MustCompile(`(?m)^\s*(\{\{|\{%|<%|\$\{[^}\n]*\}\s*$|\$[A-Z_][A-Z0-9_]*\s*$)`)
)

// parseTemplate finds only a fault that would outlast the filling in of placeholders.
func parseTemplate(parse parser, text string) *fault {
	if parse(text) == nil || logic.MatchString(text) || lineOfLogic.MatchString(text) {
		return nil
	}
	return parse(filledIn(text))
}

// filledIn gives each placeholder a number of its own, which every format takes in a string or as a value.
func filledIn(text string) string {
	n := 0
	return placeholder.ReplaceAllStringFunc(text, func(string) string {
		n++
		return strconv.Itoa(n)
	})
}

// lineAt returns the line of a byte, from 1.
func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }
