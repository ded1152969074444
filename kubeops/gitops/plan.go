package gitops

// This file works out the narrowest pause that holds. A pause is itself an edit of
// a managing object, so it is judged like any other: what would revert it is paused first.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/pause"
)

// pauser is a keeper that can be paused.
type pauser interface {
	// pauses returns the ways to keep the operations that it would revert, the narrowest first.
	pauses(e Edit, reverted []change.Op) []option
	// isLocked reports whether the user is known to lack the right to pause it.
	isLocked(Edit) bool
}

// offer leaves Pausable set on just those of a tool's verdicts for which the user would get a pause.
func offer(k keeper, e Edit, verdicts []Verdict) []Verdict {
	tool, canPause := k.(pauser)
	if !canPause {
		return verdicts
	}
	var attended []change.Op
	for i, v := range verdicts {
		if v.attended {
			attended = append(attended, e.Ops[i])
		}
	}
	hasNarrowPause := attended != nil && len(lacking(tool.pauses(e, attended))) > 0
	for i := range verdicts {
		v := &verdicts[i]
		v.Pausable = v.Pausable || v.attended && hasNarrowPause
		if v.Pausable && tool.isLocked(e) {
			v.Pausable, v.Message = false, v.Message+" You cannot pause it: you may not patch the "+v.By.Kind+"."
		}
	}
	return verdicts
}

// option is one way to pause a tool.
type option struct {
	// of names what is paused, and how ends a sentence on that with the switch, if it is a wide one.
	of, how string
	// on is the object that the edits are made to.
	on    object.Object
	edits []pause.Edit
	// stops says what else no longer happens.
	stops string
	// guards is set if it only keeps another option from being undone.
	guards bool
}

// Plan is a pause that is yet to be made. It lacks who makes it, and when.
type Plan struct {
	pause.Pause
	// Stops says what is paused and what else that stops, in a sentence or two for each tool.
	Stops []string
}

// NeedlessError says why a change gets no pause, and may go ahead without one.
type NeedlessError string

func (e NeedlessError) Error() string { return string(e) }

// ErrNothingToPause means that no tool would revert the change.
const ErrNothingToPause NeedlessError = "no tool would revert this, so there is nothing to pause"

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
	for _, o := range options {
		for _, edit := range o.edits {
			if !plan.Needs(edit) {
				plan.Edits = append(plan.Edits, edit.After(earlier))
			}
		}
	}
	if plan.Edits == nil {
		return Plan{}, ErrNothingToPause
	}
	covers := func(p pause.Pause) bool {
		return p.For.Same(hotfix) && !slices.ContainsFunc(plan.Edits, func(e pause.Edit) bool { return !p.Needs(e) }) && lapses(ctx, f.client, p)[0] == ""
	}
	if len(e.Pushed) == len(e.Ops) && slices.ContainsFunc(earlier, covers) {
		return Plan{}, NeedlessError("a pause already holds this")
	}
	plan.Holder = object.RefOf(options[0].on)
	plan.Of, plan.Stops = describe(options)
	return plan, nil
}

// describe names what the options pause, and says what each stops. The guards come last, and are named only if they stop a whole tool.
func describe(options []option) (of string, stops []string) {
	var named, said []string
	for _, guards := range []bool{false, true} {
		for _, o := range options {
			if o.guards != guards || o.stops == "" || slices.Contains(said, o.of) {
				continue
			}
			name, start := o.of, "This pauses "
			if guards {
				name, start = "above it "+o.of, "To keep that pause in place, this also pauses "
			}
			if !guards || o.how != "" {
				named = append(named, name)
			}
			said, stops = append(said, o.of), append(stops, start+o.of+o.how+". "+o.stops)
		}
	}
	return strings.Join(named, ", and "), stops
}

// mostFields bounds those that a record names.
const mostFields = 3

// reverted returns the first few fields of an edit that would not stay.
func (r reader) reverted(e Edit) (paths []object.Path) {
	for i, verdicts := range r.keepers(e.Live).Judge(e) {
		if len(verdicts) > 0 && len(e.Ops[i].Path) > 0 && len(paths) < mostFields {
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
	hasParent := isDerived(managing) || trackedBy(managing) != "" || object.Label(managing, kustomizeGroup+"/name") != ""
	return (hasParent || object.Label(managing, pause.Label) != "") && object.Has(managing, path) &&
		slices.ContainsFunc(owners.NewIndex(managing).Owning(path), func(m owners.Manager) bool { return m.Name == pause.Manager })
}

// hold returns what keeps an edit from being reverted, in the order in which to make it.
func (r reader) hold(e Edit, depth int) (held []option, err error) {
	var unheld, needless error
	for _, k := range r.keepers(e.Live) {
		var reverted []change.Op
		automatic := false
		for i, v := range judge(k, e) {
			switch {
			case v.Pausable, v.attended:
				reverted, automatic = append(reverted, e.Ops[i]), automatic || v.Pausable
				needless = NeedlessError(fmt.Sprintf("no pause is added: %s does nothing until a person syncs or resumes it, and no pause would hold this then", v.By))
			case v.Fate == finding.NextSync:
				unheld = refusal(k, v, depth)
			case v.Fate != "":
				return nil, refusal(k, v, depth)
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
		return nil, cmp.Or(unheld, needless)
	}
	return held, nil
}

// refusal says why there is no pause against a verdict. The review has shown those on the hotfix itself.
func refusal(k keeper, v Verdict, depth int) error {
	_, canPause := k.(pauser)
	switch {
	case canPause && v.unread != "" && depth == 0:
		return fmt.Errorf("kamend cannot make the pause, as %s", v.unread)
	case canPause && v.unread != "":
		return fmt.Errorf("kamend cannot make the pause: a manager further up may undo it, and %s", v.unread)
	case depth > 0:
		return fmt.Errorf("no pause would hold, as the pause itself would be undone. %s", v.Message)
	case canPause:
		return fmt.Errorf("no pause would hold this against %s", v.By)
	}
	return errors.New("no pause would hold: kamend can pause only Argo CD, Flux and KEDA")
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
		for i := range above {
			above[i].guards = true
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
	e := Edit{Live: r.view(live), Manager: pause.Manager, pausedAt: slices.MinFunc(lifted, func(a, b pause.Pause) int { return a.At.Compare(b.At) }).At}
	e.Desired = e.Live
	for _, p := range lifted {
		// Of the fields that a full record leaves out, nothing is known.
		e.allDeclared = e.allDeclared || len(p.Fields) >= mostFields
		for _, path := range p.Fields {
			e.Ops, e.Pushed = append(e.Ops, change.Op{Path: path, Removed: !object.Has(live, path)}), append(e.Pushed, path)
		}
	}
	for _, k := range r.keepers(e.Live) {
		for _, v := range judge(k, e) {
			if v.Fate != "" && !slices.Contains(verdicts, v) && !v.Conflicts {
				verdicts = append(verdicts, v)
			}
		}
	}
	return verdicts
}
