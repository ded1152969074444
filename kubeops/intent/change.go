package intent

import (
	"fmt"
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/tidy"
)

// applyChange sets g.Desired to the live object with a change that was made on
// base. It returns the places that another writer changed too, and that have a
// note of their own: overlaps that the user has settled, and texts that are merged.
func (g *Goal) applyChange(base object.Object, set change.Set) (settled []object.Path) {
	switch {
	case g.refuseIfGone(base):
		g.Live, g.Desired = base, set.Apply(base, g.Schema, change.KeepMine)
		return nil
	case g.Live == nil:
		g.Action, g.Desired = Creating, Successor(base, set.Apply(base, g.Schema, change.KeepMine), g.Schema)
		return nil
	}
	g.Desired = set.Rebase(base, g.Live, g.Schema, func(o change.Overlap) change.Value {
		taken, chosen := g.Answers.chosen(o)
		switch {
		case chosen:
			settled = append(settled, o.Path)
			g.add(g.choiceNote(o, taken))
			return taken
		case o.Path.Under(object.LastAppliedPath):
			return o.Theirs // a later apply has the better claim to it
		}
		g.Overlaps = append(g.Overlaps, o)
		return o.Mine
	})
	g.explainOverlaps(base)
	for _, op := range set {
		disputed := func(o change.Overlap) bool { return o.Path.Overlaps(op.Path) }
		if op.MergesLinesWith(g.Live) && !slices.ContainsFunc(g.Overlaps, disputed) && !slices.ContainsFunc(settled, op.Path.Overlaps) {
			settled = append(settled, op.Path)
			g.add(finding.NewNote(finding.ConcurrentChange, finding.Server, op.Path,
				"Other lines of this text have changed meanwhile. They are kept, and your change is merged in."))
		}
	}
	return settled
}

func (g *Goal) choiceNote(o change.Overlap, taken change.Value) finding.Finding {
	whose := "theirs"
	if taken.Equal(o.Mine) {
		whose = "yours, which replaces theirs"
	}
	what := "this"
	if o.InText(secret.IsRef(g.Ref)) {
		what = "some of these lines"
	}
	return finding.NewNote(finding.ConcurrentChange, finding.Server, o.Path, "Someone else changed "+what+" too. You chose "+whose+".")
}

func (g *Goal) explainOverlaps(base object.Object) {
	if len(g.Overlaps) == 0 {
		return
	}
	then, now := owners.NewIndex(base), owners.NewIndex(g.Live)
	for _, o := range g.Overlaps {
		who, did := "Someone else", "removed it"
		if name := writer(then.Touching(o.Path), now.Touching(o.Path)); name != "" {
			who += " (" + name + ")"
		}
		switch {
		case o.InText(secret.IsRef(g.Ref)):
			did = "in the same lines or next to them"
		case o.Theirs.Present:
			did = "set it to " + secret.Mention(g.Ref, o.Path, o.Theirs.Content)
		}
		g.add(finding.NewError(finding.ConcurrentChange, finding.Server, o.Path,
			fmt.Sprintf("%s changed this too, and %s. Choose theirs or yours in the review.", who, did)))
	}
}

// writer names who changed a field, given its managers before and after: the
// only one that it has, or else the only one that it has gained.
func writer(before, after []owners.Manager) string {
	if len(after) > 1 {
		after = slices.DeleteFunc(after, func(m owners.Manager) bool {
			return slices.ContainsFunc(before, func(old owners.Manager) bool { return old.Name == m.Name })
		})
	}
	if len(after) != 1 {
		return ""
	}
	return after[0].Name
}

// changedSince lists what others have changed in the live object's content.
func (now State) changedSince(base object.Object) []object.Path {
	return change.Paths(change.Diff(tidy.Show(base, tidy.Defaults, nil), tidy.Show(now.Live, tidy.Defaults, nil), now.Schema))
}
