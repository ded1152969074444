package backport

import (
	"context"
	"fmt"
	"slices"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/source"
	"github.com/kamend/kamend/kubeops/source/overlay"
)

// Move is a change that the edited files would bring, and that was not pushed.
type Move struct {
	Source string      `json:"source"`
	Object object.Ref  `json:"object"`
	Path   object.Path `json:"path,omitempty"`
	// Message says all of it in a sentence, with no Secret's value.
	Message string `json:"message"`
}

// nested is a Helm release that is described by an object of another source.
type nested interface {
	Outer() (source.Source, object.Ref)
}

// prove renders all that the edits may reach. The changed fields must come out as they were pushed.
func (p *Plan) prove(ctx context.Context, found *sources, goals map[*candidate]source.Goal) error {
	edits := p.files.Edits()
	isReached := func(o *overlay.Overlay) bool {
		return slices.ContainsFunc(edits, func(e source.Edit) bool { return o.Reads(e.Path) })
	}
	for _, err := range found.renderOverlays(ctx, isReached) {
		p.Others = append(p.Others, Move{Message: "An overlay that reads the edited files could not be checked. " + err.Error()})
	}
	reached := slices.DeleteFunc(slices.Clone(found.rendered), func(c *candidate) bool {
		o, isOverlay := c.Source.(*overlay.Overlay)
		// A base shows through those that build on it.
		return goals[c].Wants == nil && (len(edits) == 0 || isOverlay && (o.IsBase || !isReached(o)))
	})
	rendered, errs := renderAll(ctx, p.files, reached)
	describing := describingObjects(goals)
	for i, c := range reached {
		if c.withFlags != nil {
			rendered[i], errs[i] = c.withFlags, nil
		}
		if errs[i] != nil {
			return refuse("The edit would break a source, so no file is changed. %v", errs[i])
		}
		fit := source.Goal{Before: c.Objects, Wants: goals[c].Wants}.Fit(rendered[i])
		if len(fit.Missing) > 0 {
			return refuse("After the edit, %s would not give %s of %s as it was pushed, so no file is changed.", c, fit.Missing[0].Path, fit.Missing[0].Object)
		}
		for _, d := range fit.Others {
			if !describing[described{c.Source, d.Object}] {
				p.Others = append(p.Others, moveOf(c, d))
			}
		}
		p.secrets = append(p.secrets, slices.DeleteFunc(slices.Concat(c.Objects, rendered[i]), func(o object.Object) bool { return !secret.Is(o) })...)
	}
	return ctx.Err()
}

type described struct {
	in  source.Source
	ref object.Ref
}

// describingObjects returns the HelmReleases and Applications whose values are meant to change.
func describingObjects(goals map[*candidate]source.Goal) map[described]bool {
	all := map[described]bool{}
	for c := range goals {
		if release, isNested := c.Source.(nested); isNested {
			in, ref := release.Outer()
			all[described{in, ref}] = true
		}
	}
	return all
}

func moveOf(c *candidate, d source.Difference) Move {
	d.Object.Name = overlay.WithoutMark(d.Object.Name)
	from, to := secret.Mention(d.Object, d.Path, d.From), secret.Mention(d.Object, d.Path, d.To)
	what := fmt.Sprintf("%s would change from %s to %s", d.Path, from, to)
	switch item, isRenamed := d.RenamedItem(); {
	case isRenamed:
		what = fmt.Sprintf("%s would change to %s", item.Field(d.Path[len(d.Path)-1].Field), to)
	case d.Path == nil && d.Added:
		what = "it would be added"
	case d.Path == nil:
		what = "it would be removed"
	case d.Removed:
		what = d.Path.String() + " would be removed"
	case d.Added && to == secret.Unmentioned:
		what = d.Path.String() + " would be added"
	case d.Added:
		what = fmt.Sprintf("%s would be set to %s", d.Path, to)
	case from == secret.Unmentioned || to == secret.Unmentioned:
		what = d.Path.String() + " would change"
	}
	return Move{c.String(), d.Object, d.Path, fmt.Sprintf("This also changes %s in %s: %s.", d.Object, c, what)}
}
