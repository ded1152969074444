package intent

import (
	"slices"
	"sync"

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
		// A null leaves its field out, so it must not come to claim the value there.
		if _, isMap := op.From.(object.Object); !op.Removed || isMap || op.From == nil {
			continue
		}
		if _, isList := op.From.([]any); isList && !now.Schema.At(op.Path).IsAtomic() {
			continue // an apply leaves the others' items in such a list, and must not claim them
		}
		at := toLive.Translate(op.Path)
		live, present := finder.Get(at, now.Live)
		if present && len(at) == len(op.Path) && !object.IsEmpty(live) && filledIn(at) {
			fills = append(fills, change.Op{Path: op.Path.WithoutKeys(), From: live})
		} else if key, isKey := defaultKey(op.Path, now.Schema); isKey {
			fills = append(fills, change.Op{Path: op.Path.WithoutKeys(), From: key})
		}
	}
	return change.Revert(content, fills)
}

// withoutNeedlessMaps takes out of desired each empty map that it adds to the live
// object and that the server would not keep. Some checks of immutability take
// parameters: {} for a change all the same.
func (now State) withoutNeedlessMaps(desired object.Object) object.Object {
	stored, finder := sync.OnceValue(func() object.Object { return spelling.AsStored(desired) }), &object.Finder{}
	return change.Revert(desired, slices.DeleteFunc(change.Diff(now.Live, desired, now.Schema), func(op change.Op) bool {
		return !op.Added || !op.OfEmptyMap() || finder.Has(stored(), op.Path)
	}))
}

// withoutNeedlessRemovals puts back in desired what the server would put back. With no
// dry run to show that, a file would differ from the object that it has just made.
func (now State) withoutNeedlessRemovals(desired, file object.Object) object.Object {
	ops, filledIn := change.Diff(now.Live, desired, now.Schema), tidy.FilledIn(now.Live, now.Schema)
	whole, finder := sync.OnceValue(func() object.Object { return spelling.Whole(desired) }), &object.Finder{}
	// A default may depend on the fields beside it, as rollingUpdate does on type.
	unsettled := map[string]bool{}
	for _, op := range ops {
		if !op.Removed {
			unsettled[op.Path[:len(op.Path)-1].String()] = true
		}
	}
	return change.Revert(desired, slices.DeleteFunc(ops, func(op change.Op) bool {
		parent, last := op.Path[:len(op.Path)-1], op.Path[len(op.Path)-1]
		fields, isMap := op.From.(object.Object)
		value, inFile := finder.Get(op.Path, file)
		switch {
		case !op.Removed || last.Item || unsettled[parent.String()] || !finder.Has(desired, parent):
			return true
		case !inFile:
			// Whoever applies an atomic value owns its defaults too, and so seems to have left them out since.
			return !now.Schema.At(parent).IsAtomic() || !filledIn(op.Path)
		case value != nil || !isMap:
			return true
		case len(fields) == 0 && last.Field == "emptyDir":
			volume, _ := finder.Get(parent, desired)
			return len(volume.(object.Object)) > 1 || !spelling.Known(now.Ref) // a volume with only a name is an emptyDir
		}
		return !filledIn(op.Path) && (len(fields) > 0 || !finder.Has(whole(), op.Path))
	}))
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
