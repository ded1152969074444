// Package recorded reads changes back from the lines of a report or of the
// history, so that they can be made again somewhere else. The package is pure.
package recorded

import (
	"cmp"
	"slices"
	"time"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/pause"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/secret"
)

// Change is what a push did, or would have done, to one object. Only Object and
// Ops are always there.
type Change struct {
	Object      object.Ref
	Subresource string
	// Ops are spelled as in the report.
	Ops []change.Op
	// Action and Result are the report's words.
	Action, Result string
	// ID is that of its record in the history, if it has one.
	ID, FieldManager string
	// Paused and Lifted are the pauses that the history names for it.
	Paused, Lifted []pause.Pause
	Time           time.Time
	// Source names the change within a sentence, such as "line 3 of fix.json".
	Source string
	// After is the whole object as it was stored, if the history has it.
	After object.Object
}

// Completed returns c with what its operations imply, where a line has left that out.
func (c Change) Completed() Change {
	all := func(test func(change.Op) bool) bool {
		return len(c.Ops) > 0 && !slices.ContainsFunc(c.Ops, func(op change.Op) bool { return !test(op) })
	}
	ofKind := slices.ContainsFunc(c.Ops, func(op change.Op) bool { return op.Path.String() == "kind" })
	switch {
	case ofKind && all(func(op change.Op) bool { return op.Added }):
		c.Action = cmp.Or(c.Action, "create")
	case ofKind && all(func(op change.Op) bool { return op.Removed }):
		c.Action = cmp.Or(c.Action, "delete")
	case schema.BuiltIn(c.Object.GVK()) == nil:
	case all(func(op change.Op) bool { return op.Path[0].Field == "status" }):
		c.Subresource = cmp.Or(c.Subresource, "status")
	case (c.Result == "" || c.Result == "pushed") && all(func(op change.Op) bool { return isReplicas(op) && op.Added != op.Removed }):
		// A stored workload always has its replicas. Only a Scale leaves out a zero.
		c.Subresource = cmp.Or(c.Subresource, "scale")
	}
	c.Action = cmp.Or(c.Action, "update")
	if c.Subresource == "scale" {
		c.Ops = withZeros(c.Ops)
	}
	return c
}

func isReplicas(op change.Op) bool { return op.Path.String() == "spec.replicas" }

// withZeros spells out the count that a Scale leaves out.
func withZeros(ops []change.Op) []change.Op {
	ops = slices.Clone(ops)
	for i, op := range ops {
		if !isReplicas(op) {
			continue
		}
		ops[i] = change.Op{Path: op.Path, From: orZero(op.From), To: orZero(op.To)}
	}
	return ops
}

func orZero(count any) any {
	if count == nil {
		return int64(0)
	}
	return count
}

// Masked returns the places where the record has a mask in place of a Secret's value.
func (c Change) Masked() (paths []object.Path) {
	for _, op := range c.Ops {
		if secret.IsRef(c.Object) && (secret.HasMask(op.From) || secret.HasMask(op.To)) {
			paths = append(paths, op.Path)
		}
	}
	return paths
}

// Whole returns the object that a create made, or that a delete removed.
func (c Change) Whole() object.Object {
	ops := change.Set(c.Ops)
	if c.Action == "delete" {
		ops = ops.Invert()
	}
	return change.Replay(ops, nil, nil, nil, nil, change.KeepMine).Object
}

// ByObject groups changes by the object that they are for, in the order in which those come.
// Those of one object are oldest first if each has its time, and otherwise as given.
func ByObject(changes []Change, target func(Change) object.Ref) (groups [][]Change) {
	position := map[[3]string]int{}
	for _, c := range changes {
		ref := target(c)
		id := [3]string{ref.Type(), ref.Namespace, ref.Name}
		if _, seen := position[id]; !seen {
			position[id], groups = len(groups), append(groups, nil)
		}
		groups[position[id]] = append(groups[position[id]], c)
	}
	for _, group := range groups {
		if !slices.ContainsFunc(group, func(c Change) bool { return c.Time.IsZero() }) {
			slices.SortStableFunc(group, func(a, b Change) int { return a.Time.Compare(b.Time) })
		}
	}
	return groups
}

// AccountsFor reports whether c changes a place from or to the value that the other side of an overlap has.
func (c Change) AccountsFor(o change.Overlap) bool {
	path := o.Path.String()
	return slices.ContainsFunc(c.Ops, func(op change.Op) bool {
		return op.Path.String() == path && (o.Theirs.Equal(change.Value{Content: op.To, Present: !op.Removed}) ||
			o.Theirs.Equal(change.Value{Content: op.From, Present: !op.Added}))
	})
}

// Placed gives a new keyed item the place that it had, which a path does not spell. That takes After.
func (c Change) Placed(op change.Op, s *schema.Schema) change.Op {
	list, step := op.Path[:len(op.Path)-1], op.Path[len(op.Path)-1]
	if !op.Added || len(step.Keys) == 0 || step.Index >= 0 {
		return op
	}
	content, _ := list.Get(c.After)
	items, _ := content.([]any)
	at := step.Find(items)
	op.Path = list.Item(at, step.Keys...)
	if at <= 0 {
		return op
	}
	if keys := s.At(list).KeysOf(items[at-1]); keys != nil {
		op.Follows = list.Item(-1, keys...)
	}
	return op
}
