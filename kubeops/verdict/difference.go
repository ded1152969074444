package verdict

import (
	"slices"
	"sync"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/spelling"
	"github.com/kamend/kamend/kubeops/tidy"
)

// meaning is why the server's object differs from the desired one in some place.
type meaning int

const (
	// bookkeeping is the server's own, such as resourceVersion.
	bookkeeping meaning = iota
	// unwritten is a value that the server fills in, and that the diff leaves out.
	unwritten
	// expected needs no remark: another spelling, or what a manifest leaves to others.
	expected
	// defaultStays is a default that the user removed, and that comes back.
	defaultStays
	// defaulted is a default in the place of another value.
	defaulted
	// ignored is a part of the user's change that does not happen.
	ignored
	// dropped is a field that an apply removes although the user did not touch it.
	dropped
	// mutated is the work of the server or of a webhook.
	mutated
)

// difference is one place where the server's object is not the desired one.
type difference struct {
	change.Op
	meaning meaning
	// touched is set if the user's change reaches it.
	touched bool
}

// comparison explains the differences between an Attempt's desired object and the server's.
type comparison struct {
	Attempt
	edits  edits
	result object.Object
	// understood is the desired object as the server reads it.
	understood object.Object
	// before is the live object, or nil if the result is a new one.
	before   object.Object
	filledIn func(object.Path) bool
	// content is the result without bookkeeping, and bare without all that was filled in.
	content, bare func() object.Object
	toBare        func() *change.Translator
	finder        *object.Finder
}

func newComparison(a Attempt, result object.Object) comparison {
	c := comparison{Attempt: a, edits: newEdits(a), result: result, before: a.Live, filledIn: tidy.FilledIn(result, a.Schema), finder: &object.Finder{}}
	c.understood = understand(a)
	c.content = sync.OnceValue(func() object.Object { return tidy.Show(result, tidy.Defaults, nil) })
	c.bare = sync.OnceValue(func() object.Object { return tidy.Bare(result, a.Schema) })
	c.toBare = sync.OnceValue(func() *change.Translator { return change.NewTranslator(result, c.bare(), a.Schema) })
	if a.Action == intent.Recreating {
		c.before = nil
	}
	return c
}

// understand returns the desired object as the server reads it. What comes from
// the live object is in the server's spelling already.
func understand(a Attempt) object.Object {
	stored, finder := spelling.AsStored(a.Desired), &object.Finder{}
	toLive := change.NewTranslator(a.Desired, a.Live, a.Schema) // an item may have been renamed
	return change.Revert(stored, slices.DeleteFunc(change.Diff(a.Desired, stored, a.Schema), func(op change.Op) bool {
		at := toLive.Translate(op.Path)
		was, wasLive := finder.Get(at, a.Live)
		return op.Added || !wasLive || len(at) < len(op.Path) || !object.Equal(was, op.From)
	}))
}

func (c comparison) differences() []difference {
	var all []difference
	for _, op := range change.Diff(c.understood, c.result, c.Schema) {
		d := difference{Op: op, touched: c.edits.touch(op)}
		d.meaning = c.explain(d)
		all = append(all, d)
	}
	return all
}

func (c comparison) explain(d difference) meaning {
	if !d.touched && c.isBookkeeping(d.Path) {
		return bookkeeping
	}
	if !d.touched && c.Action == intent.Recreating && c.liveHolds(d.Op) {
		return unwritten // the old object had it too
	}
	was, wasLive := c.finder.Get(d.Path, c.before)
	if d.Added && isUnkeyedItem(d.Path) {
		was, wasLive = d.To, c.edits.bringsBack(d.Op)
	}
	// A value stays also if a part of it does, as another manager's does in an apply.
	stays := wasLive && !d.Removed && (object.Equal(was, d.To) || c.Applies && d.Added && isPartOf(d.To, was))
	isManifest, leftEmpty := c.Manifest != nil, c.leftEmpty(d.Op)
	switch {
	case d.Removed && c.meansAbsent(d.Op):
		return expected
	case d.Added && (object.IsBlank(d.To) && !stays || !wasLive && (c.filledIn(d.Path) || c.defaultOfAnotherVersion(d.Op))):
		return unwritten
	case leftEmpty && object.IsBlank(d.To):
		return expected
	case leftEmpty && !stays:
		return defaulted
	case leftEmpty && !c.filledIn(d.Path):
		return ignored
	case isManifest && (stays && (d.Added || leftEmpty) || isReordering(d.Op)):
		// A manifest does not decide what other managers keep, or where.
		return expected
	case stays && (d.Added || leftEmpty) && c.filledIn(d.Path) && !c.ruledIgnored(d.Path):
		return defaultStays
	case d.touched && (stays || d.Removed || isReordering(d.Op)):
		return ignored
	case !d.Removed && c.filledIn(d.Path) && (d.touched && d.Added || !d.touched && !c.Applies):
		return defaulted
	case d.touched || d.Added || !c.Applies:
		return mutated
	case !isManifest && (d.Removed || c.filledIn(d.Path)):
		return dropped
	case isManifest && !c.finder.Has(c.Manifest, d.Path):
		return expected // Dropped reports it, with all else that the manifest no longer lists
	}
	return mutated
}

// leftEmpty reports whether the server has put a value where the desired object
// has an empty one, which to the server is none.
func (c comparison) leftEmpty(op change.Op) bool {
	if op.Added {
		sent, present := c.finder.Get(op.Path, c.Desired)
		return present && object.IsBlank(sent) && !op.Path[len(op.Path)-1].Item
	}
	// Without a kind's Go types, only its default shows that.
	return !op.Removed && !spelling.Known(c.Ref) && c.meansAbsent(op) && c.filledIn(op.Path)
}

// defaultOfAnotherVersion reports whether op adds what the server filled in while
// it held the object in another version, such as the one that it stores.
func (c comparison) defaultOfAnotherVersion(op change.Op) bool {
	return slices.ContainsFunc(c.OtherVersions, func(s *schema.Schema) bool {
		field := s.At(op.Path)
		return field != nil && field.Default != nil && (object.Equal(field.Default, op.To) || isPartOf(field.Default, op.To))
	})
}

func isPartOf(part, whole any) bool {
	return change.Contains(object.Object{"": whole}, object.Object{"": part})
}

// emptiedFields returns the operations that put back each empty value that the
// user typed over a live one, so that the diff shows it as typed.
func (c comparison) emptiedFields(shown object.Object) (ops []change.Op) {
	finder := &object.Finder{}
	for _, op := range change.Diff(c.Desired, shown, c.Schema) {
		was, wasLive := finder.Get(op.Path, c.before)
		if op.Removed && object.IsBlank(op.From) && wasLive && !object.IsBlank(was) {
			ops = append(ops, op)
		}
	}
	return ops
}

// meansAbsent reports whether the server does not tell the value that op removes
// from no value at all.
func (c comparison) meansAbsent(op change.Op) bool {
	isCustom := c.Schema != nil && c.Schema.Custom
	return op.From == nil || object.IsBlank(op.From) && !isCustom
}

// isBookkeeping reports whether the server keeps the value at path for itself.
func (c comparison) isBookkeeping(path object.Path) bool {
	switch {
	case path[0].Field == "status":
		return c.Subresource != "status"
	case path[0].Field != "metadata" || len(path) < 2:
		return false
	case path[1].Field == "annotations":
		return path.Under(object.LastAppliedPath) || object.Has(c.result, path) && !object.Has(c.content(), path)
	}
	return path[1].Field == "managedFields" || slices.Contains(object.ServerMetadata, path[1].Field)
}

func (c comparison) ruledIgnored(path object.Path) bool {
	_, ruled := c.ruleAt(finding.Ignored, path)
	return ruled
}

// liveHolds reports whether the live object is already as op leaves it.
func (c comparison) liveHolds(op change.Op) bool {
	value, present := c.finder.Get(op.Path, c.Live)
	return present != op.Removed && object.Equal(value, op.To)
}

func isReordering(op change.Op) bool {
	_, fromList := op.From.([]any)
	_, toList := op.To.([]any)
	return fromList && toList
}
