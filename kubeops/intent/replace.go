package intent

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/match"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/rules"
	"github.com/kamend/kamend/kubeops/secret"
)

// Replace is the intent to replace a text in the fields where a search found it.
// It works on their values as they are now, never on those that were found, so
// it keeps what others have changed since. A field that cannot take the
// replacement stays as it is, with a warning.
type Replace struct {
	Ref object.Ref
	// Paths are as the user sees them: a Secret's text is under stringData.
	Paths       []object.Path
	Replacement match.Replacement
	// Recreates is set if the object is to be made anew, so that immutable fields can change.
	Recreates bool
	// Minor is the server's minor version, or 0 if that is not known.
	Minor int
}

// Subject implements Intent.
func (r Replace) Subject() Subject { return Subject{Ref: r.Ref} }

// Goal implements Intent.
func (r Replace) Goal(now State) Goal {
	g := newGoal(now, Updating)
	g.FollowsLive = true
	if g.refuseIfAbsent() {
		return g
	}
	live := secret.Decode(now.Live)
	var fixed []object.Path
	if !r.Recreates {
		fixed = rules.Fixed(live, now.Schema, r.Minor)
	}
	desired := object.Copy(live)
	for _, path := range r.Paths {
		// Positions stay true while the keys of items are replaced.
		at, _ := path.Positions(live)
		value, err := r.replaced(live, at, fixed, now)
		if err != nil {
			g.add(finding.NewWarning(finding.Ignored, finding.Rule, secret.StoredPath(r.Ref, path), fmt.Sprintf("%s is not replaced: %v.", path, err)))
			continue
		}
		parent, _ := at[:len(at)-1].Get(desired)
		if last := at[len(at)-1]; last.Item {
			parent.([]any)[last.Index] = value
		} else {
			parent.(object.Object)[last.Field] = value
		}
	}
	g.Desired = secret.Encode(desired)
	return g
}

// replaced returns the new value at a path, which is nil for a field that has gone.
func (r Replace) replaced(live object.Object, at object.Path, fixed []object.Path, now State) (any, error) {
	if at == nil {
		return nil, match.ErrNoMatch
	}
	old, _ := at.Get(live)
	value, err := r.Replacement.Apply(old, now.Schema.At(at))
	switch {
	case err != nil:
		return nil, err
	case at.Under(object.Fields("metadata", "name")):
		return nil, errors.New("an object cannot be renamed")
	case at.Under(object.Fields("metadata", "ownerReferences")), at.Under(object.Fields("metadata", "generateName")):
		return nil, errors.New("it records where the object came from")
	case slices.ContainsFunc(fixed, at.Under):
		return nil, errors.New("it is immutable")
	case isSelected(live, at) && slices.ContainsFunc(fixed, selectorPath.Under):
		return nil, errors.New("the selector needs this label, and is immutable")
	}
	return value, nil
}

var selectorPath = object.Fields("spec", "selector")

// isSelected reports whether a path is that of a label by which a workload finds its Pods.
func isSelected(workload object.Object, at object.Path) bool {
	if !at.Under(object.Fields("spec", "template", "metadata", "labels")) {
		return false
	}
	label, selector := at[len(at)-1].Field, object.Map(workload, "spec", "selector")
	return object.At(selector, "matchLabels", label) != nil || slices.ContainsFunc(object.List(selector, "matchExpressions"), func(item any) bool {
		term, _ := item.(object.Object)
		return term["key"] == label && term["operator"] == "In"
	})
}
