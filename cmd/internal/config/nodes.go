package config

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kamend/kamend/kubeops/text"
)

type lineError struct {
	line    int
	problem string
}

func (e *lineError) Error() string { return e.problem }

func errorAt(node *yaml.Node, format string, args ...any) error {
	return &lineError{node.Line, fmt.Sprintf(format, args...)}
}

func isEmpty(node *yaml.Node) bool { return node.Tag == "!!null" }

func resolve(node *yaml.Node) *yaml.Node {
	if node.Alias != nil {
		return node.Alias
	}
	return node
}

// eachEntry visits a mapping whose keys must be among known, each at most once.
func eachEntry(node *yaml.Node, noun string, known []string, visit func(key, value *yaml.Node) error) error {
	if node.Kind != yaml.MappingNode {
		return errorAt(node, `expected lines of the form "%s: value"`, noun)
	}
	seen := sets.New[string]()
	for pair := range slices.Chunk(node.Content, 2) {
		name, err := oneOf(pair[0], noun, known)
		if err != nil {
			return err
		}
		if seen.Has(name) {
			return errorAt(pair[0], "%s is set twice", name)
		}
		seen.Insert(name)
		if err := visit(pair[0], resolve(pair[1])); err != nil {
			return err
		}
	}
	return nil
}

func oneOf(node *yaml.Node, noun string, known []string) (string, error) {
	if node.Kind == yaml.ScalarNode && slices.Contains(known, node.Value) {
		return node.Value, nil
	}
	word := strings.ToLower(node.Value)
	off := func(s string) int { return text.Distance(word, strings.ToLower(s), len(word)+len(s)) }
	if near := slices.MinFunc(known, func(a, b string) int { return off(a) - off(b) }); off(near) <= max(2, len(near)/3) {
		return "", errorAt(node, "there is no %s %q; did you mean %q?", noun, node.Value, near)
	}
	return "", errorAt(node, "there is no %s %q; choose from %s", noun, node.Value, strings.Join(known, ", "))
}

// words reads one scalar or a list of them, as typed: 0 and n are keys too.
func words(node *yaml.Node, name string) ([]string, error) {
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		items = node.Content
	}
	var out []string
	for _, item := range items {
		item = resolve(item)
		if item.Kind != yaml.ScalarNode || item.Value == "" {
			return nil, errorAt(item, "%s takes a value or a list of values; put punctuation in quotes", name)
		}
		out = append(out, item.Value)
	}
	return out, nil
}
