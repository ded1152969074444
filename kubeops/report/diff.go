// Package report makes what the user and scripts are shown of a change: the two
// sides of its diff, its JSON, and its patch. A Secret's values are masked here,
// once, so that nothing that prints needs to know what a Secret is. The package
// is pure.
package report

import (
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/tidy"
	"github.com/kamend/kamend/kubeops/verdict"
)

// Change is the live object and what becomes of it, with nothing masked.
type Change struct {
	intent.State
	Action intent.Action
	View   tidy.View
	// Result is nil if the object is deleted, or if the change cannot be worked out.
	Result object.Object
	// Owners are the managedFields that are asked for, if any.
	Owners   []any
	Marks    []verdict.Mark
	Findings []finding.Finding
}

// Diff is a Change that is fit to print.
type Diff struct {
	// Before and After are the view that the user edited, plus every hidden value
	// that changes. Before is nil for a new object, and After for a deleted one.
	// They are for reading only: a certificate in them is described.
	Before, After object.Object
	// Changes are the differences in the values themselves. A release has none, since no value changes.
	Changes  []change.Op
	Marks    []verdict.Mark
	Findings []finding.Finding
	// HoldsSecret is set if there are values to mask or reveal.
	HoldsSecret bool
}

// Diff returns the change for printing. Secret values are masked unless reveal is set.
func (c Change) Diff(reveal bool) Diff {
	d := Diff{Marks: c.Marks, Findings: c.Findings, HoldsSecret: secret.IsRef(c.Ref)}
	before, after := c.sides()
	before, after = secret.Decode(before), secret.Decode(after)
	d.Before, d.After = masked(before, after, reveal)
	switch c.Action {
	case intent.Releasing:
	case intent.Repairing:
		if !object.Equal(before, after) {
			d.Changes = []change.Op{{Path: object.LastAppliedPath, From: d.Before, To: d.After}}
		}
	default:
		d.Changes = change.Diff(d.Before, d.After, c.Schema)
	}
	if !reveal || !d.HoldsSecret {
		d.Before, d.After = withCertificates(d.Before, before, before), withCertificates(d.After, before, after)
	}
	return d
}

// Typed returns the masked diff from what a buffer showed to what was typed in it. Shown may be nil.
func Typed(shown, typed object.Object) Diff {
	d := Diff{HoldsSecret: secret.Is(typed)}
	d.Before, d.After = masked(shown, typed, false)
	d.Changes = change.Diff(d.Before, d.After, nil)
	for i, op := range d.Changes {
		d.Changes[i].Path = withNames(op, d.After)
	}
	return d
}

// withNames spells the list items in a path by their names, which without a schema they lack.
func withNames(op change.Op, after object.Object) object.Path {
	path := slices.Clone(op.Path)
	for n, step := range path {
		item, _ := op.Path[:n+1].Get(after)
		if op.Removed && n == len(path)-1 {
			item = op.From
		}
		fields, _ := item.(object.Object)
		if name := object.String(fields, "name"); step.Item && name != "" {
			path[n].Keys = []object.Key{{Name: "name", Value: name}}
		}
	}
	return path
}

// Effect lists what the diff shows the push to do, with nothing masked. It is
// for comparing two diffs, and never for printing.
func (c Change) Effect() []change.Op {
	before, after := c.sides()
	return change.Diff(secret.Decode(before), secret.Decode(after), c.Schema)
}

func masked(before, after object.Object, reveal bool) (object.Object, object.Object) {
	if reveal {
		return before, after
	}
	return secret.Mask(before, after), secret.MaskChanged(before, after)
}

func (c Change) sides() (before, after object.Object) {
	switch {
	case c.Action == intent.Deleting && c.Live != nil:
		return tidy.Show(c.Live, tidy.Clean, c.Schema), nil
	case c.Result == nil:
		return nil, nil
	case c.Action == intent.Releasing && c.Owners != nil:
		released := object.Put(c.Live, object.ManagedFieldsPath, c.Owners)
		return fieldsByManager(owners.Lost(c.Live, released)), fieldsByManager(owners.Lost(released, c.Live))
	case c.Action == intent.Repairing:
		before, _ = tidy.LastApplied(c.Live)
		after, _ = tidy.LastApplied(c.Result)
		return before, after
	}
	live, result := c.Live, c.Result
	if c.Owners != nil {
		result = object.Put(result, object.ManagedFieldsPath, c.Owners)
	}
	if live == nil {
		return nil, object.WithoutLastApplied(result)
	}
	shown := intent.Show(live, c.View, c.Subresource, c.Schema)
	if !object.Has(shown, object.LastAppliedPath) {
		live, result = object.WithoutLastApplied(live), object.WithoutLastApplied(result)
	}
	return change.Frame(live, result, shown, c.Schema)
}

func fieldsByManager(fields map[owners.Role][]object.Path) object.Object {
	side := object.Object{}
	for role, paths := range fields {
		names := make([]any, len(paths))
		for i, p := range paths {
			names[i] = p.String()
		}
		side[role.String()] = names
	}
	return side
}

// Overlap returns an overlap in the object ref as the user should see it: a
// Secret's values decoded, or masked unless reveal is set.
func Overlap(ref object.Ref, o change.Overlap, reveal bool) change.Overlap {
	if !secret.IsRef(ref) || !secret.MayHold(o.Path) {
		return o
	}
	for _, v := range []*change.Value{&o.Base, &o.Theirs, &o.Mine} {
		decoded := secret.Decode(object.Object{"apiVersion": "v1", "kind": "Secret", secret.Data: object.Object{"": v.Content}})
		if plain := object.At(decoded, secret.StringData, ""); !reveal {
			v.Content = secret.Masked
		} else if plain != nil && secret.Holds(o.Path) {
			v.Content = plain
		}
	}
	return o
}
