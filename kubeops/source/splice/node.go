package splice

import (
	"cmp"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
)

// node is a value as it is written, with its offsets in the text.
type node struct {
	*yaml.Node
	place
	content any
	// start is where the anchor and tag start, and marked where they end. body is
	// where the value itself starts. A block ends before its last newline.
	start, marked, body, end int
	tag                      string
	entries                  []entry
	// blockIndent is the column of the lines of a | or > block.
	blockIndent int
	// lined is set for brackets on lines of their own, with an entry a line between them.
	lined bool
	// shares is set if there is an anchor or an alias at or under the node.
	shares bool
	// target is what an alias stands for, and lastAlias the last alias of an anchor.
	target, lastAlias *node
}

// place is what surrounds a value.
type place struct {
	// lead is the offset after the colon or dash before the value.
	lead int
	// indent is the column of that key or dash, and -1 for a whole document.
	indent int
	inItem bool
	inFlow bool
	// noColon is set for the value of a key that stands alone, as in {a, b}.
	noColon bool
}

// entry is a field of a map, or an item of a list, which has no key.
type entry struct {
	// start is where the key or the dash is.
	start      int
	key, value *node
}

func (e entry) name() string {
	return manifest.KeyName(e.key.aliased().Node)
}

func (e entry) merges() bool { return e.key != nil && manifest.IsMerge(e.key.Node) }

// merged returns the fields that a merge key with the value v brings in.
func merged(v any) object.Object {
	list, ok := v.([]any)
	if !ok {
		list = []any{v}
	}
	fields := object.Object{}
	for _, source := range slices.Backward(list) {
		m, _ := source.(object.Object)
		maps.Copy(fields, m)
	}
	return fields
}

// aliased returns what n stands for if it is an alias, and else n.
func (n *node) aliased() *node { return cmp.Or(n.target, n) }

// last returns the value that n ends in.
func (n *node) last() *node {
	for len(n.entries) > 0 {
		n = n.entries[len(n.entries)-1].value
	}
	return n
}

func (n *node) isCollection() bool { return n.Kind == yaml.MappingNode || n.Kind == yaml.SequenceNode }

func (n *node) isFlow() bool { return n.isCollection() && n.Style&yaml.FlowStyle != 0 }

// isUnbraced reports whether n is a map such as the one in [a: b].
func (n *node) isUnbraced() bool {
	return n.isFlow() && len(n.entries) > 0 && n.entries[0].start == n.body
}

func (n *node) isBlockText() bool { return n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

// quoteMark returns the mark around a scalar, or 0.
func (n *node) quoteMark() byte {
	switch {
	case n.Style&yaml.DoubleQuotedStyle != 0:
		return '"'
	case n.Style&yaml.SingleQuotedStyle != 0:
		return '\''
	}
	return 0
}

// gather works out the content of a collection from that of its entries.
func (n *node) gather() any {
	if n.Kind == yaml.SequenceNode {
		list := make([]any, len(n.entries))
		for i, e := range n.entries {
			list[i] = e.value.content
		}
		return list
	}
	m := make(object.Object, len(n.entries))
	for _, e := range n.entries {
		if e.merges() {
			maps.Copy(m, merged(e.value.content))
		} else {
			m[e.name()] = e.value.content
		}
	}
	return m
}

// size returns how many entries a value has.
func size(v any) int {
	switch v := v.(type) {
	case object.Object:
		return len(v)
	case []any:
		return len(v)
	}
	return 0
}

func kindOf(v any) yaml.Kind {
	switch v.(type) {
	case object.Object:
		return yaml.MappingNode
	case []any:
		return yaml.SequenceNode
	}
	return yaml.ScalarNode
}
