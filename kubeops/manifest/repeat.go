package manifest

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kamend/kamend/kubeops/object"
)

// WithoutRepeats returns docs less those that only repeat an earlier one, as
// when two charts render the same object. Two that differ are both kept.
func WithoutRepeats(docs []*Document) []*Document {
	first := map[object.Ref]*Document{}
	return slices.DeleteFunc(slices.Clone(docs), func(d *Document) bool {
		ref := d.Ref()
		earlier, again := first[ref]
		if !again {
			first[ref] = d
		}
		return again && ref.Name != "" && sameValue(earlier.root, d.root)
	})
}

// sameValue reports whether two expanded nodes mean the same in a field of any
// type. The order of keys does not count, nor do quotes that change nothing.
func sameValue(a, b *yaml.Node) bool {
	if a.Kind != b.Kind || len(a.Content) != len(b.Content) {
		return false
	}
	switch a.Kind {
	case yaml.SequenceNode:
		return slices.EqualFunc(a.Content, b.Content, sameValue)
	case yaml.MappingNode:
		values := make(map[string]*yaml.Node, len(b.Content)/2)
		for pair := range slices.Chunk(b.Content, 2) {
			values[pair[0].Value] = pair[1]
		}
		for pair := range slices.Chunk(a.Content, 2) {
			other, ok := values[pair[0].Value]
			if !ok || !sameValue(pair[1], other) {
				return false
			}
		}
		return true
	}
	x, errA := decode(a, nil, nil)
	y, errB := decode(b, nil, nil)
	return a.Value == b.Value && errA == nil && errB == nil && x == y
}
