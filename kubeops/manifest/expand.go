package manifest

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// expander replaces aliases and merge keys by what they stand for, and holds
// a file to its limits. Copies share their children, so it takes no longer
// for a file that would explode.
type expander struct {
	// anchors holds each anchored node that has been expanded to its end.
	anchors map[*yaml.Node]extent
	pieces  int
	written int
	aliased extent
}

// admit refuses a piece that may take the file past its limits, before it is parsed.
func (x *expander) admit(p piece) *Error {
	if x.pieces++; x.pieces > maxDocuments {
		return tooManyDocuments(p.line)
	}
	if x.written+mostValues(p.text) > maxValues {
		return tooManyValues(p.line)
	}
	return nil
}

// extent is the size of a node with its aliases written out.
type extent struct{ values, bytes, depth int }

func (x *expander) expand(n *yaml.Node, depth int) (extent, *Error) {
	if x.written += 1 + depth/16; x.written > maxValues {
		return extent{}, tooManyValues(n.Line)
	}
	if n.Kind == yaml.AliasNode {
		return x.alias(n, depth)
	}
	size := extent{values: 1, bytes: len(n.Value)}
	if len(n.Content) > 0 && depth >= MaxDepth {
		return size, tooDeep(n.Line)
	}
	for _, c := range n.Content {
		s, err := x.expand(c, depth+1)
		if err != nil {
			return size, err
		}
		size = extent{size.values + s.values, size.bytes + s.bytes, max(size.depth, s.depth+1)}
	}
	if n.Kind == yaml.MappingNode {
		if err := settleKeys(n); err != nil {
			return size, err
		}
	}
	if n.Anchor != "" {
		x.anchors[n] = size
	}
	return size, nil
}

func (x *expander) alias(n *yaml.Node, depth int) (extent, *Error) {
	size, ended := x.anchors[n.Alias]
	x.aliased.values += size.values
	x.aliased.bytes += size.bytes
	switch {
	case !ended:
		return size, fault(n.Line, "an alias refers to the value that it is part of")
	case x.aliased.values > maxAliasValues:
		return size, pastLimit(n.Line, "aliases expand to more than the limit of %d keys and values", maxAliasValues)
	case x.aliased.bytes > MaxBytes:
		return size, pastLimit(n.Line, "aliases expand to more than the limit of %d MiB", MaxBytes>>20)
	case depth+size.depth > MaxDepth:
		return size, tooDeep(n.Line)
	}
	line := n.Line
	*n = *n.Alias
	n.Line = line
	return size, nil
}

// settleKeys checks the keys of the map n, drops those that repeat an earlier
// one with its value, and carries out its merge keys.
func settleKeys(n *yaml.Node) *Error {
	// seen holds each key's place in kept, which reuses the memory of n.Content.
	seen, kept := make(map[string]int, len(n.Content)/2), n.Content[:0]
	merges := false
	for pair := range slices.Chunk(n.Content, 2) {
		key, value := pair[0], pair[1]
		first, twice := seen[key.Value]
		switch {
		case key.Kind != yaml.ScalarNode:
			return fault(key.Line, "a key must be text; if this is a {{ template }}, render it first or put it in quotes")
		case IsMerge(key):
			merges = true
		case !twice:
			seen[key.Value] = len(kept)
		case !sameValue(kept[first+1], value):
			return fault(key.Line, "duplicate key %.80q: it is already on line %d, with another value", key.Value, kept[first].Line)
		case !merges:
			// After a merge key the repeat counts, as it wins over what was merged.
			continue
		}
		kept = append(kept, key, value)
	}
	n.Content = kept
	if merges {
		return merge(n)
	}
	return nil
}

// IsMerge reports whether key is the << that merges other maps into its own.
func IsMerge(key *yaml.Node) bool { return key.Value == "<<" && key.Tag == "!!merge" }

// merge follows kubectl: whichever of a key and a merge comes later wins, and
// within one merge the first map does.
func merge(n *yaml.Node) *Error {
	var content []*yaml.Node
	at := map[string]int{}
	set := func(pair []*yaml.Node) {
		if i, ok := at[pair[0].Value]; ok {
			copy(content[i:], pair)
			return
		}
		at[pair[0].Value] = len(content)
		content = append(content, pair...)
	}
	for pair := range slices.Chunk(n.Content, 2) {
		if !IsMerge(pair[0]) {
			set(pair)
			continue
		}
		sources := pair[1:]
		if pair[1].Kind == yaml.SequenceNode {
			sources = pair[1].Content
		}
		for _, source := range slices.Backward(sources) {
			if source.Kind != yaml.MappingNode {
				return fault(pair[0].Line, "<< merges a map or a list of maps; put it in quotes if it is a key")
			}
			for merged := range slices.Chunk(source.Content, 2) {
				set(merged)
			}
		}
	}
	n.Content = content
	return nil
}
