package content

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/jsonc"
	"go.yaml.in/yaml/v3"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/text"
)

// jsonAdvice rewords the parser's complaints, which quote the text.
var jsonAdvice = []struct{ said, what string }{
	{"unexpected end", "it ends before its last quote or bracket is closed"},
	{"after object key:value pair", "a comma or a closing } is missing"},
	{"after array element", "a comma or a closing ] is missing"},
	{"after object key", "a colon is missing after a key"},
	{"'}' looking for beginning of object key", "there is a comma before a closing }"},
	{"']' looking for beginning of value", "there is a comma before a closing ]"},
	{"'/' looking for", "JSON has no comments"},
	{"'#' looking for", "JSON has no comments"},
	{"beginning of object key", "a key in double quotes is expected"},
	{"after top-level value", "there is more text after the end"},
	{"in string literal", "a quote is not closed, or a string holds a raw tab"},
	{"escape", `a backslash in a string must be written \\`},
	{"numeric literal", "a number is malformed"},
}

// aboutComma matches a comma too few or too many, which the parser notices only at what follows.
var aboutComma = regexp.MustCompile(`'[}\]]' looking|'["{\[]' after (object key:value pair|array element)`)

func parseJSON(s string) *fault {
	bad, isBad := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(s), new(json.RawMessage)))
	if !isBad {
		return nil
	}
	if strings.TrimSpace(s) == "" {
		return &fault{what: "it is empty"}
	}
	at := max(int(bad.Offset)-1, 0)
	if aboutComma.MatchString(bad.Error()) {
		at = len(strings.TrimRight(s[:at], " \t\r\n"))
	}
	f := &fault{line: lineAt(s, at), what: "a value is missing, or needs double quotes"}
	for _, advice := range jsonAdvice {
		if strings.Contains(bad.Error(), advice.said) {
			f.what = advice.what
			break
		}
	}
	return f
}

// parseJSONC allows comments and trailing commas.
func parseJSONC(s string) *fault { return parseJSON(string(jsonc.ToJSON([]byte(s)))) }

func parseJSONLines(s string) *fault {
	for i, line := range strings.Split(s, "\n") {
		if f := parseJSON(line); f != nil && strings.TrimSpace(line) != "" {
			f.line = i + 1
			return f
		}
	}
	return nil
}

// jsonDialect goes by what a text has: comments, or a whole value on its first line.
func jsonDialect(s string) parser {
	first, _, _ := strings.Cut(strings.TrimSpace(s), "\n")
	switch {
	case strings.Count(string(jsonc.ToJSON([]byte(s))), "/") < strings.Count(s, "/"):
		return parseJSONC
	case isPlainlyJSON(first):
		return parseJSONLines
	}
	return parseJSON
}

func isPlainlyJSON(s string) bool {
	s = strings.TrimSpace(s)
	return (strings.HasPrefix(s, "{") || strings.HasPrefix(s, "[")) && json.Valid([]byte(s))
}

func parseTOML(s string) *fault {
	err := toml.Unmarshal([]byte(s), new(map[string]any))
	if err == nil {
		return nil
	}
	f := &fault{what: "the syntax is wrong", detail: text.Safe(strings.TrimPrefix(err.Error(), "toml: "))}
	if strings.Contains(err.Error(), "already") {
		f.what = "a key or table is given twice"
	}
	if at, known := errors.AsType[*toml.DecodeError](err); known {
		f.line, _ = at.Position()
	}
	return f
}

func parseYAML(s string) *fault {
	documents, err := yamlDocuments(s)
	// The parser knows only YAML 1.1, and not quite all of JSON.
	if err != nil && !strings.Contains(err.Error(), "incompatible YAML document") && !json.Valid([]byte(s)) {
		if at := manifest.SyntaxFault([]byte(s)); at != nil {
			return &fault{line: at.Line, what: at.Message}
		}
		return &fault{what: "the syntax is wrong"}
	}
	for _, document := range documents {
		if f := repeatedKey(document); f != nil {
			return f
		}
	}
	return nil
}

func yamlDocuments(s string) (documents []*yaml.Node, err error) {
	for decoder := yaml.NewDecoder(strings.NewReader(s)); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return documents, nil
		}
		if err != nil {
			return nil, err
		}
		documents = append(documents, document.Content...)
	}
}

func isYAMLScalar(s string) bool {
	documents, _ := yamlDocuments(s)
	return len(documents) == 1 && documents[0].Kind == yaml.ScalarNode && documents[0].Tag == "!!str"
}

// repeatedKey finds what Go's parser refuses only once it fills a map.
func repeatedKey(n *yaml.Node) *fault {
	firstLine := map[[2]string]int{}
	for i, child := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 0 && child.Kind == yaml.ScalarNode && child.Tag != "!!merge" {
			key := [2]string{child.Tag, child.Value}
			if first, seen := firstLine[key]; seen {
				return &fault{line: child.Line, what: fmt.Sprintf("this repeats the key of its line %d, which many parsers refuse", first)}
			}
			firstLine[key] = child.Line
		}
		if f := repeatedKey(child); f != nil {
			return f
		}
	}
	return nil
}
