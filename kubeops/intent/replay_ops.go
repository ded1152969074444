package intent

import (
	"fmt"
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/recorded"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/kubeops/tidy"
)

// stored returns the operations of c with a Secret's text in base64, under data.
func stored(c recorded.Change) []change.Op {
	if !secret.IsRef(c.Object) {
		return c.Ops
	}
	ops := slices.DeleteFunc(slices.Clone(c.Ops), func(op change.Op) bool { return secret.Holds(op.Path) })
	// A value that turns from text to binary is two operations there, and one here.
	from := object.Object{"apiVersion": "v1", "kind": "Secret"}
	to := from
	for _, op := range c.Ops {
		if secret.Holds(op.Path) && !op.Added {
			from = object.Put(from, op.Path, op.From)
		}
		if secret.Holds(op.Path) && !op.Removed {
			to = object.Put(to, op.Path, op.To)
		}
	}
	return append(ops, change.Diff(secret.Encode(from), secret.Encode(to), nil)...)
}

var (
	namePaths = []object.Path{object.Fields("apiVersion"), object.Fields("kind"), object.Fields("metadata", "name"), object.Fields("metadata", "namespace")}
	// An owner is named by its uid. With one from elsewhere, the garbage collector would delete the object.
	ownersPath = object.Fields("metadata", "ownerReferences")
)

// portableOps returns the change less what the other cluster chose for itself.
func (r replaying) portableOps() (ops []change.Op) {
	recordedOps := stored(r.Change)
	if Action(r.Change.Action) == Creating {
		recordedOps = change.Diff(nil, tidy.Fresh(r.whole(), r.Schema, true), r.Schema)
	}
	var leftOut []object.Path
	for _, op := range recordedOps {
		if op.Path.Under(ownersPath) {
			r.add(finding.NewWarning(finding.Replay, finding.Rule, ownersPath, "The change of owners is left out, as it names them by uids that hold only there."))
		}
		if op.Path.Under(ownersPath) || slices.ContainsFunc(namePaths, op.Path.Under) {
			continue
		}
		if r.mayBeOwn(op) {
			var lost []object.Path
			op, lost = r.withoutOwn(op)
			leftOut = append(leftOut, lost...)
		}
		if !op.Added || !op.Removed {
			ops = append(ops, r.placed(op))
		}
	}
	if leftOut != nil {
		r.add(finding.NewWarning(finding.Replay, finding.Rule, nil,
			fmt.Sprintf("The recorded value of %s is left out, for this cluster to choose its own.", text.ListOf(leftOut))))
	}
	return ops
}

// mayBeOwn reports whether op can hold a value that a cluster chose. An update
// adds and removes such values in a spec, but only a person changes one.
func (r replaying) mayBeOwn(op change.Op) bool {
	_, isList := op.To.([]any)
	section := op.Path[0].Field
	return section == "metadata" || section != "status" && (op.Added || op.Removed || isList || Action(r.Change.Action) == Recreating)
}

// withoutOwn returns op less the values that a cluster chooses, and those of them
// that may have been asked for. An op with nothing left is both Added and Removed.
func (r replaying) withoutOwn(op change.Op) (_ change.Op, leftOut []object.Path) {
	from, at := r.partWith(op.Path, op.From)
	to, _ := r.partWith(op.Path, op.To)
	plain := tidy.WithoutOwn(to)
	var kept []change.Op
	for _, own := range change.Diff(to, plain, r.Schema) {
		switch {
		case op.Removed || holds(from, own):
		case r.wasAsked(own):
			kept = append(kept, own)
		case r.Change.After == nil && own.Path[0].Field == "spec":
			leftOut = append(leftOut, own.Path)
		}
	}
	oldValue, hasOld := at.Get(tidy.WithoutOwn(from))
	newValue, hasNew := at.Get(change.Revert(plain, kept))
	op.From, op.Added = oldValue, op.Added || !hasOld
	op.To, op.Removed = newValue, op.Removed || !hasNew
	return op, leftOut
}

// holds reports whether o has the value that an op takes away.
func holds(o object.Object, op change.Op) bool {
	value, has := op.Path.Get(o)
	return has && object.Equal(value, op.From)
}

// wasAsked reports whether a person set a new value that a cluster could have chosen.
// A report alone does not say, but it leaves out a node port that was allocated.
func (r replaying) wasAsked(own change.Op) bool {
	if r.Change.After == nil {
		return own.Path[len(own.Path)-1].Field == "nodePort"
	}
	return holds(tidy.Portable(r.Change.After, r.Schema), own)
}

// partWith returns the least object that has v at p, and the path to v in it.
func (r replaying) partWith(p object.Path, v any) (part object.Object, at object.Path) {
	at = slices.Clone(p)
	for i, step := range slices.Backward(p) {
		if step.Item {
			v, at[i] = []any{withKeys(v, step.Keys)}, object.Step{Item: true}
		} else {
			v = object.Object{step.Field: v}
		}
	}
	part, _ = v.(object.Object)
	part["apiVersion"], part["kind"] = r.Ref.APIVersion, r.Ref.Kind
	return part, at
}

// withKeys gives the part of an item the keys that its path names it by, if it has none of them.
func withKeys(item any, keys []object.Key) any {
	fields, isMap := item.(object.Object)
	if !isMap || slices.ContainsFunc(keys, func(k object.Key) bool { return fields[k.Name] != nil }) {
		return item
	}
	for _, k := range keys {
		fields = object.With(fields, k.Value, k.Name)
	}
	return fields
}

// placed gives a new keyed item the place that it had, and warns where that matters and is not known.
func (r replaying) placed(op change.Op) change.Op {
	op = r.Change.Placed(op, r.Schema)
	list, step := op.Path[:len(op.Path)-1], op.Path[len(op.Path)-1]
	if !op.Added || len(step.Keys) == 0 || step.Index >= 0 {
		return op
	}
	if here, _ := list.Get(r.Desired); list[len(list)-1].Field == "initContainers" && here != nil && !object.Has(r.Desired, op.Path) {
		r.add(finding.NewWarning(finding.Replay, finding.Rule, op.Path, "The record does not say where this stood among the init containers, so it runs last."))
	}
	return op
}
