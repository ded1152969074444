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
	var asked object.Object
	if r.Change.After != nil {
		asked = tidy.Portable(r.Change.After, r.Schema)
	}
	var ports []object.Path
	for _, op := range recordedOps {
		if op.Path.Under(ownersPath) {
			r.add(finding.NewWarning(finding.Replay, finding.Rule, ownersPath, "The change of owners is left out, as it names them by uids that hold only there."))
		}
		if op.Path.Under(ownersPath) || slices.ContainsFunc(namePaths, op.Path.Under) {
			continue
		}
		if r.mayBeOwn(op) {
			var lost []object.Path
			if !op.Added {
				op.From, op.Added, _ = r.withoutOwn(op.Path, op.From, nil)
			}
			if !op.Removed {
				op.To, op.Removed, lost = r.withoutOwn(op.Path, op.To, asked)
			}
			ports = append(ports, slices.DeleteFunc(lost, func(p object.Path) bool { return p[len(p)-1].Field != "nodePort" })...)
		}
		if !op.Added || !op.Removed {
			ops = append(ops, r.placed(op))
		}
	}
	if ports != nil && asked == nil {
		r.add(finding.NewWarning(finding.Replay, finding.Rule, nil,
			fmt.Sprintf("The record does not say who chose %s. It is left for this cluster to choose.", text.ListOf(ports))))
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

// withoutOwn returns the value at p less what a cluster chooses, and what that is.
// What asked has stays, as a person is on record as having set it.
func (r replaying) withoutOwn(p object.Path, v any, asked object.Object) (rest any, gone bool, lost []object.Path) {
	first := slices.Clone(p)
	for i, step := range slices.Backward(p) {
		if step.Item {
			v, first[i] = []any{withKeys(v, step.Keys)}, object.Step{Item: true}
		} else {
			v = object.Object{step.Field: v}
		}
	}
	part, _ := v.(object.Object)
	part["apiVersion"], part["kind"] = r.Ref.APIVersion, r.Ref.Kind
	stripped := tidy.WithoutOwn(part)
	var kept []change.Op
	for _, op := range change.Diff(part, stripped, r.Schema) {
		if value, has := op.Path.Get(asked); has && object.Equal(value, op.From) {
			kept = append(kept, op)
		} else {
			lost = append(lost, op.Path)
		}
	}
	if lost == nil {
		rest, _ = first.Get(part)
		return rest, false, nil
	}
	rest, present := first.Get(change.Revert(stripped, kept))
	return rest, !present, lost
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

// placed gives a new keyed item the place that it had, which a path does not spell.
func (r replaying) placed(op change.Op) change.Op {
	list, step := op.Path[:len(op.Path)-1], op.Path[len(op.Path)-1]
	if !op.Added || len(step.Keys) == 0 || step.Index >= 0 {
		return op
	}
	content, _ := list.Get(r.Change.After)
	items, _ := content.([]any)
	at := step.Find(items)
	op.Path = list.Item(at, step.Keys...)
	if at > 0 {
		op.Follows = list.Item(-1, r.Schema.At(list).KeysOf(items[at-1])...)
	}
	if here, _ := list.Get(r.Desired); at < 0 && list[len(list)-1].Field == "initContainers" && here != nil && !object.Has(r.Desired, op.Path) {
		r.add(finding.NewWarning(finding.Replay, finding.Rule, op.Path, "The record does not say where this stood among the init containers, so it runs last."))
	}
	return op
}
