package gitops

// This file works out the narrowest pause that holds. A pause is itself an edit of
// a managing object, so it is judged like any other: what would revert it is paused first.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/pause"
	"github.com/kamend/kamend/kubeops/text"
)

// pauser is a keeper that can be paused.
type pauser interface {
	// pauses returns the ways to keep the operations that it would revert, the narrowest first.
	pauses(e Edit, reverted []change.Op) []option
}

// option is one way to pause a tool.
type option struct {
	of string
	// on is the object that the edits are made to.
	on    object.Object
	edits []pause.Edit
	// stops says what else no longer happens.
	stops string
}

// Plan is a pause that is yet to be made. It lacks who makes it, and when.
type Plan struct {
	pause.Pause
	// Stops says what is paused and what else that stops, in a sentence or two for each tool.
	Stops []string
}

// ErrNothingToPause means that no tool would revert the change by itself.
var ErrNothingToPause = errors.New("nothing would revert this by itself, so there is nothing to pause")

// Pause returns the pause for an edit. It is worked out as if kamend's other pauses
// were lifted, so that it shares their edits, and outlasts them.
func (f *Finder) Pause(ctx context.Context, e Edit) (Plan, error) {
	earlier := f.PausesAbove(ctx, e.Live)
	r, hotfix := f.without(ctx, earlier, nil), object.RefOf(e.Live)
	e.Live, e.Desired = r.view(e.Live), r.view(e.Desired)
	options, err := r.hold(e, 0)
	if err != nil {
		return Plan{}, err
	}
	// The hotfix's own part is written last, and the record must be written first.
	own := func(o option) bool { return object.RefOf(o.on).Same(hotfix) }
	options = append(slices.DeleteFunc(slices.Clone(options), own), slices.DeleteFunc(options, func(o option) bool { return !own(o) })...)
	plan := Plan{Pause: pause.Pause{For: hotfix, Lift: pause.LiftCommand(hotfix), Fields: r.reverted(e)}}
	var paused []string
	for _, o := range options {
		for _, edit := range o.edits {
			if !plan.Needs(edit) {
				plan.Edits = append(plan.Edits, edit.After(earlier))
			}
		}
		if o.stops != "" && !slices.Contains(paused, o.of) {
			paused, plan.Stops = append(paused, o.of), append(plan.Stops, "This pauses "+o.of+". "+o.stops)
		}
	}
	if plan.Edits == nil {
		return Plan{}, ErrNothingToPause
	}
	plan.Of, plan.Holder = text.List(paused), object.RefOf(options[0].on)
	return plan, nil
}

// reverted returns the first few fields of an edit that would not stay.
func (r reader) reverted(e Edit) (paths []object.Path) {
	const most = 3
	for i, verdicts := range r.keepers(e.Live).Judge(e) {
		if len(verdicts) > 0 && len(e.Ops[i].Path) > 0 && len(paths) < most {
			paths = append(paths, e.Ops[i].Path)
		}
	}
	return paths
}

// without returns a reader that sees the cluster with some pauses lifted.
func (f *Finder) without(ctx context.Context, lifted, kept []pause.Pause) reader {
	return reader{ctx, f, func(o object.Object) object.Object { return pause.Lift(object.RefOf(o), o, lifted, kept) }}
}

// mostDepth bounds a chain of managers, which may be a ring: an application can manage itself.
const mostDepth = 6

// PausesAbove returns the pauses on record in an object and in all that manage it, however far up.
func (f *Finder) PausesAbove(ctx context.Context, live object.Object) []pause.Pause {
	r, level := reader{ctx: ctx, finder: f}, []object.Object{live}
	for range mostDepth {
		var next []object.Object
		for _, o := range level {
			next = append(next, r.keepers(o).objects()...)
		}
		level = next
	}
	return f.recordedPauses(live)
}

// objects returns the managing objects that could be read, and that a pause may change.
func (all Keepers) objects() (objects []object.Object) {
	for _, k := range all {
		var o object.Object
		switch k := k.(type) {
		case argo:
			o = k.app
		case applicationSet:
			o = k.set
		case kustomization:
			o = k.object
		case helmRelease:
			o = k.object
		case keda:
			o = k.scaler
		}
		if o != nil {
			objects = append(objects, o)
		}
	}
	return objects
}

// heldForAnother reports whether a switch of a managing object was set by a pause, whose record may be further up.
func heldForAnother(managing object.Object, path object.Path) bool {
	hasParent := isDerived(managing) || trackedBy(managing) != "" || label(managing, kustomizeGroup+"/name") != ""
	return (hasParent || label(managing, pause.Label) != "") && object.Has(managing, path) &&
		slices.ContainsFunc(owners.NewIndex(managing).Owning(path), func(m owners.Manager) bool { return m.Name == pause.Manager })
}

// hold returns what keeps an edit from being reverted, in the order in which to make it.
func (r reader) hold(e Edit, depth int) (held []option, err error) {
	var waitsForAPerson error
	for _, k := range r.keepers(e.Live) {
		var reverted []change.Op
		automatic := false
		for i, v := range judge(k, e) {
			refusal := fmt.Errorf("no pause would hold. %s", cmp.Or(v.Message, "The next helm upgrade fails with a conflict."))
			switch {
			case v.Pausable, v.attended:
				reverted, automatic = append(reverted, e.Ops[i]), automatic || v.Pausable
			case v.Fate == finding.NextSync:
				waitsForAPerson = refusal
			case v.Fate != "":
				return nil, refusal
			}
		}
		// What only a person sets off gets a pause if a narrow one is to be had, and needs none.
		tool, canPause := k.(pauser)
		if reverted == nil || !canPause || !automatic && depth > 0 {
			continue
		}
		options, err := r.narrowest(lacking(tool.pauses(e, reverted)), e, depth, automatic)
		if err != nil {
			return nil, err
		}
		held = append(held, options...)
	}
	if held == nil && depth == 0 {
		return nil, waitsForAPerson
	}
	return held, nil
}

// lacking takes out what is in place already. That is somebody else's, and must outlast the pause.
func lacking(options []option) []option {
	for i, o := range options {
		options[i].edits = slices.DeleteFunc(o.edits, func(e pause.Edit) bool { return e.Holds(o.on) })
	}
	return slices.DeleteFunc(options, func(o option) bool { return len(o.edits) == 0 })
}

// narrowest returns the first option that nothing above would undo, or else, if one is needed, the last with what holds it.
func (r reader) narrowest(options []option, e Edit, depth int, needed bool) ([]option, error) {
	if depth >= mostDepth {
		return nil, errors.New("no pause would hold: its managers manage each other in a ring")
	}
	for i, o := range options {
		ref := object.RefOf(o.on)
		if ref.Same(object.RefOf(e.Live)) {
			return []option{o}, nil // it rides in the same write, and switches off what would undo it
		}
		paused := pause.Pause{Edits: o.edits}.Make(ref, o.on)
		var ops []change.Op
		for _, edit := range o.edits {
			ops = append(ops, change.Op{Path: edit.Path, Added: !object.Has(o.on, edit.Path), Removed: !object.Has(paused, edit.Path)})
		}
		above, err := r.hold(Edit{Live: o.on, Desired: paused, Ops: ops, Manager: pause.Manager}, depth+1)
		if (err != nil || above != nil) && (i < len(options)-1 || !needed) {
			continue
		}
		if above == nil && err == nil {
			above = r.recordKeeper(o.on)
		}
		return append(above, o), err
	}
	return nil, nil
}

// recordKeeper moves the record up to an Application's set, which would strip it from the Application.
func (r reader) recordKeeper(managing object.Object) []option {
	if set, ok := findApplicationSet(r, managing).(applicationSet); ok {
		return []option{{on: set.set}}
	}
	return nil
}

// AfterLifting says what becomes of a hotfix once its pauses are lifted, with others kept.
func (f *Finder) AfterLifting(ctx context.Context, live object.Object, lifted, kept []pause.Pause) (verdicts []Verdict) {
	r := f.without(ctx, lifted, kept)
	e := Edit{Live: r.view(live), Manager: pause.Manager, allDeclared: true}
	e.Desired = e.Live
	keepers := r.keepers(e.Desired)
	for _, p := range lifted {
		for _, path := range p.Fields {
			e.Ops = append(e.Ops, change.Op{Path: path, Removed: !object.Has(live, path)})
			if !path.Under(object.Fields("spec", "replicas")) || !keepers.Scale() {
				e.Live = otherwise(e.Live, path)
			}
		}
	}
	for _, found := range keepers.Judge(e) {
		for _, v := range found {
			if !slices.Contains(verdicts, v) && !v.Conflicts {
				verdicts = append(verdicts, v)
			}
		}
	}
	return verdicts
}

// otherwise returns o with another value at path, to stand for its source. The record has no values, as they may be a Secret's.
func otherwise(o object.Object, path object.Path) object.Object {
	last := path[len(path)-1]
	switch {
	case !last.Item:
		return object.Put(o, path, "as in its source")
	case object.Has(o, path):
		return object.Remove(o, path)
	}
	item := object.Object{}
	for _, key := range last.Keys {
		item[key.Name] = key.Value
	}
	return object.Put(o, path, item)
}
