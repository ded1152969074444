package push

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/impact"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/tidy"
)

// Mark labels a value in the diff that the user did not write: "default", or
// "by the server".
type Mark struct {
	Path  object.Path
	Label string
}

// Marks returns the labels for the after side of Sides.
func (t *Trial) Marks() []Mark {
	marks := slices.Clone(t.verdict.marks)
	for i := range marks {
		marks[i].Path = t.spelled(marks[i].Path)
	}
	return marks
}

// Sides returns the two sides of the diff: the view that the user edited, plus
// every hidden value that changes. Before is nil for a new object, and after
// for a deleted one. Secret values are masked unless reveal is set.
func (t *Trial) Sides(reveal bool) (before, after object.Object) {
	p := t.Plan
	switch {
	case t.Action == Releasing && t.owners != nil:
		return t.ownerSides()
	case t.Action == Repairing && t.desired != nil:
		before, _ = tidy.LastApplied(p.Live)
		after, _ = tidy.LastApplied(t.desired)
	case t.Action == Deleting && p.Live != nil:
		before = tidy.Show(p.Live, tidy.Clean, p.schema)
	case t.desired == nil:
	default:
		before, after = t.contentSides()
	}
	before, after = secret.Decode(before), secret.Decode(after)
	if !reveal {
		before, after = secret.Mask(before), secret.MaskChanged(before, after)
	}
	return before, after
}

func (t *Trial) contentSides() (before, after object.Object) {
	p, result := t.Plan, t.verdict.shown
	if slices.ContainsFunc(t.Findings, func(f finding.Finding) bool { return f.Kind == finding.Ignored }) {
		result = t.desired // the diff keeps the line that the finding is about
	}
	if t.owners != nil {
		result = object.Put(result, managedFieldsPath, t.owners)
	}
	if p.Live == nil {
		return nil, withoutLastApplied(result)
	}
	live, shown := p.Live, p.shown()
	if !object.Has(shown, lastAppliedPath) {
		live, result = withoutLastApplied(live), withoutLastApplied(result)
	}
	return change.Frame(live, result, shown, p.schema)
}

// ownerSides lists, by manager, the fields that a release takes and gives.
func (t *Trial) ownerSides() (before, after object.Object) {
	side := func(a, b object.Object) object.Object {
		fields := object.Object{}
		onlyIn(a, b, func(manager string, field object.Path) {
			list, _ := fields[manager].([]any)
			list = append(list, field.String())
			slices.SortFunc(list, func(x, y any) int { return strings.Compare(x.(string), y.(string)) })
			fields[manager] = list
		})
		return fields
	}
	released := object.Put(t.Plan.Live, managedFieldsPath, t.owners)
	return side(t.Plan.Live, released), side(released, t.Plan.Live)
}

// Changes lists the differences between the Sides. A release has none, since no
// value changes.
func (t *Trial) Changes(reveal bool) []change.Op {
	if t.Action == Releasing {
		return nil
	}
	before, after := t.Sides(reveal)
	if t.Action == Repairing && !t.Unchanged && after != nil {
		return []change.Op{{Path: lastAppliedPath, From: before, To: after}}
	}
	return change.Diff(before, after, t.Plan.schema)
}

// ShowOverlap returns one of the plan's Overlaps as the user should see it: a
// Secret's values decoded, or masked unless reveal is set.
func (p *Plan) ShowOverlap(o change.Overlap, reveal bool) change.Overlap {
	if !secret.Is(p.Live) || !secret.Holds(o.Path) {
		return o
	}
	for _, v := range []*change.Value{&o.Base, &o.Theirs, &o.Mine} {
		decoded := secret.Decode(object.Object{"apiVersion": "v1", "kind": "Secret", secret.Data: object.Object{"": v.Content}})
		if plain := object.At(decoded, secret.StringData, ""); !reveal {
			v.Content = secret.Masked
		} else if plain != nil {
			v.Content = plain
		}
	}
	return o
}

func (p *Plan) overlapFinding(o change.Overlap) finding.Finding {
	who := "Someone else"
	// Whoever wrote it has come to own something there; a manager that changed its own field had it already.
	index, had := owners.NewIndex(p.Live), owners.NewIndex(p.Intent.base).Touching(o.Path)
	writers := slices.DeleteFunc(index.Touching(o.Path), func(m owners.Manager) bool {
		return slices.ContainsFunc(had, func(old owners.Manager) bool { return old.Name == m.Name })
	})
	if all := index.Touching(o.Path); len(all) == 1 {
		writers = all
	}
	if len(writers) == 1 {
		who += " (" + writers[0].Name + ")"
	}
	did := "removed it"
	if o.Theirs.Present {
		did = "set it to " + (&Trial{Plan: p}).brief(o.Path, o.Theirs.Content)
	}
	return failure(finding.ConcurrentChange, finding.Server, o.Path, fmt.Sprintf("%s changed this too, and %s. Choose theirs or yours in the review.", who, did))
}

// IsCopy reports whether the push creates a copy under a new name. That may be
// a typo, so the user must confirm it.
func (t *Trial) IsCopy() bool { return t.Plan.Intent.copyOf != nil }

// Deletes reports whether the push deletes the object, for good or to recreate it.
func (t *Trial) Deletes() bool {
	return !t.Unchanged && (t.Action == Deleting || t.Action == Recreating)
}

// LosesData reports whether stored data goes with what the push deletes.
func (t *Trial) LosesData() bool { return t.Deletes() && impact.LosesData(t.Plan.Live) }

// PatchFile returns the change as a JSON patch in YAML, which kustomize and
// kubectl patch both take; for a new object, its manifest. Secret values are in
// it only if reveal is set.
func (t *Trial) PatchFile(reveal bool) []byte {
	before, after := t.Sides(reveal)
	if before == nil || after == nil {
		return manifest.Print(after)
	}
	// Positions in a patch are those of the live lists, hidden items and all.
	before, after = withoutLastApplied(t.Plan.Live), withoutLastApplied(t.desired)
	if !reveal {
		before, after = secret.Mask(before), secret.MaskChanged(before, after)
	}
	var ops []any
	for _, op := range change.PortablePatch(before, after, t.Plan.schema) {
		entry := object.Object{"op": op.Op, "path": op.Path}
		if op.Value != nil {
			entry["value"] = *op.Value
		}
		ops = append(ops, entry)
	}
	_, list, _ := bytes.Cut(manifest.Print(object.Object{"patch": ops}), []byte("\n"))
	return list
}
