package verdict

import (
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
)

// edits answers questions about where the user's changes are.
type edits struct {
	index *change.Index
	// renamed are the old items behind those that the user gave another key.
	renamed *change.Index
	// removed holds the items that go, by the path of their list.
	removed map[string]*change.Items
}

func newEdits(a Attempt) edits {
	e := edits{index: change.NewIndex(a.Ops), removed: map[string]*change.Items{}}
	var renamed []change.Op
	removed := map[string][]any{}
	for _, op := range a.Ops {
		last := len(op.Path) - 1
		if op.Removed && isUnkeyedItem(op.Path) {
			list := op.Path[:last].String()
			removed[list] = append(removed[list], op.From)
		}
		if old, ok := op.RenamedItem(); ok {
			renamed = append(renamed, change.Op{Path: old, Removed: true})
		}
	}
	for list, items := range removed {
		e.removed[list] = change.NewItems(items)
	}
	e.renamed = change.NewIndex(renamed)
	return e
}

func isUnkeyedItem(path object.Path) bool {
	last := path[len(path)-1]
	return last.Item && len(last.Keys) == 0
}

// touch reports whether the user's changes reach the difference d.
func (e edits) touch(d change.Op) bool {
	if e.bringsBack(d) || e.renamed.Touches(d.Path) {
		return true
	}
	for op := range e.index.Overlapping(d.Path) {
		// A removed item's index is its old one, and another item may have it now.
		if !op.Removed || !isUnkeyedItem(op.Path) || op.Path.Under(d.Path) {
			return true
		}
	}
	return false
}

// bringsBack reports whether d adds an item without keys that the user removed.
func (e edits) bringsBack(d change.Op) bool {
	return d.Added && e.removed[d.Path[:len(d.Path)-1].String()].Has(d.To)
}

// under lists the edited paths at or below path.
func (e edits) under(path object.Path) []object.Path {
	return change.Paths(slices.Collect(e.index.Under(path)))
}

// narrow returns the one edited field at or below path, or else path.
func (e edits) narrow(path object.Path) object.Path {
	var only object.Path
	for op := range e.index.Under(path) {
		if only != nil {
			return path
		}
		only = op.Path
	}
	if only == nil {
		return path
	}
	return only
}
