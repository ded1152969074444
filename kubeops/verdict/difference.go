package verdict

import (
	"slices"
	"sync"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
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
	c.content = sync.OnceValue(func() object.Object { return tidy.Show(result, tidy.Defaults, nil) })
	c.bare = sync.OnceValue(func() object.Object { return tidy.Bare(result, a.Schema) })
	c.toBare = sync.OnceValue(func() *change.Translator { return change.NewTranslator(result, c.bare(), a.Schema) })
	if a.Action == intent.Recreating {
		c.before = nil
	}
	return c
}

func (c comparison) differences() []difference {
	var all []difference
	for _, op := range change.Diff(c.Desired, c.result, c.Schema) {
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
	stays := wasLive && !d.Removed && object.Equal(was, d.To)
	isManifest := c.Manifest != nil
	switch {
	case d.Removed && c.meansAbsent(d.Op):
		// Over a live value the diff shows it as typed, and otherwise it is no change.
		if wasLive && !object.IsBlank(was) {
			return unwritten
		}
		return expected
	case d.Added && (object.IsBlank(d.To) && !stays || !wasLive && c.filledIn(d.Path)):
		return unwritten
	case isManifest && (stays && d.Added || isReordering(d.Op)):
		// A manifest does not decide what other managers keep, or where.
		return expected
	case stays && d.Added && c.filledIn(d.Path) && !c.ruledIgnored(d.Path):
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
