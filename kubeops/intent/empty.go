package intent

import (
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/spelling"
	"github.com/kamend/kamend/kubeops/tidy"
)

// fillEmpty gives each field that content leaves empty the value that the cluster
// has filled in there. To the server nodePort: 0 is no value, so it asks for no
// change; but sent as it is, it can read as one, and be refused.
func (now State) fillEmpty(content object.Object) object.Object {
	filledIn, toLive, finder := tidy.FilledIn(now.Live, now.Schema), change.NewTranslator(content, now.Live, now.Schema), &object.Finder{}
	var fills []change.Op
	for _, op := range change.Diff(content, spelling.AsStored(content), now.Schema) {
		if _, isMap := op.From.(object.Object); !op.Removed || isMap {
			continue
		}
		at := toLive.Translate(op.Path)
		live, present := finder.Get(at, now.Live)
		if present && len(at) == len(op.Path) && !object.IsEmpty(live) && filledIn(at) {
			fills = append(fills, change.Op{Path: byPosition(op.Path), From: live})
		} else if key, isKey := defaultKey(op.Path, now.Schema); isKey {
			fills = append(fills, change.Op{Path: byPosition(op.Path), From: key})
		}
	}
	return change.Revert(content, fills)
}

// byPosition drops the keys from a path, since an empty key does not find its item.
func byPosition(path object.Path) object.Path {
	path = slices.Clone(path)
	for i := range path {
		path[i].Keys = nil
	}
	return path
}

// defaultKey returns the default of a field that is a list item's key. An apply
// takes an item with protocol: "" for another than the one that it made of it.
func defaultKey(path object.Path, s *schema.Schema) (value any, isKey bool) {
	n := len(path)
	if n < 2 || !slices.ContainsFunc(path[n-2].Keys, func(k object.Key) bool { return k.Name == path[n-1].Field }) || s.At(path) == nil {
		return nil, false
	}
	return s.At(path).Default, !object.IsEmpty(s.At(path).Default)
}
