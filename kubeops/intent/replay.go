package intent

import (
	"cmp"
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

// Replay is the intent to make changes that were made on an object somewhere else.
type Replay struct {
	Of Subject
	// Changes are laid one after another.
	Changes []recorded.Change
	// Overwrite settles each overlap in favour of the change.
	Overwrite bool
	// Notes tell the user where the changes came from.
	Notes []finding.Finding
}

// Subject implements Intent.
func (r Replay) Subject() Subject { return r.Of }

// Goal implements Intent.
func (r Replay) Goal(now State) Goal {
	g := newGoal(now, Updating)
	g.Replayed = true
	g.add(r.Notes...)
	if len(r.Changes) == 1 && Action(r.Changes[0].Action) == Repairing {
		return Noted{Repair{Ref: r.Of.Ref}, r.Notes}.Goal(now)
	}
	for _, c := range r.Changes {
		g.refuseUnfit(c)
	}
	if finding.AnyError(g.Findings) {
		return g
	}
	g.Desired = now.Live
	for i, c := range r.Changes {
		step := replaying{Goal: &g, Change: c, later: r.Changes[i+1:], overwrite: r.Overwrite}
		switch action := Action(c.Action); {
		case len(c.Ops) == 0 && g.Desired != nil:
		case action == Deleting:
			step.delete()
		case action == Creating && g.Desired == nil:
			step.create()
		case g.Desired == nil:
			g.CannotCheck = true
			g.add(finding.NewError(finding.Invalid, finding.Server, nil, fmt.Sprintf("There is no %s to lay the change on.", inNamespace(g.Ref))))
			return g
		case !action.KeepsValues():
			step.update()
		}
	}
	switch {
	case g.Desired == nil:
		g.Action = Deleting
		if g.Live != nil {
			g.add(finding.NewWarning(finding.Deletes, finding.Rule, nil, fmt.Sprintf("The recorded change is a delete, so this deletes %s.", inNamespace(g.Ref))))
		}
	case g.Live == nil:
		g.Action = Creating
	}
	return g
}

func inNamespace(ref object.Ref) string {
	if ref.Namespace == "" {
		return ref.String()
	}
	return ref.String() + " in namespace " + ref.Namespace
}

// refuseUnfit adds an error if a record does not say enough to be replayed anywhere.
func (g *Goal) refuseUnfit(c recorded.Change) {
	refuse := func(format string, args ...any) {
		g.add(finding.NewError(finding.Replay, finding.Rule, nil, fmt.Sprintf(format, args...)))
	}
	switch masked := c.Masked(); {
	case Action(c.Action) == Repairing:
	case masked != nil:
		refuse("The record has only a mask for %s, and a mask is never pushed. Replay a report that was printed with --show-secrets, or take the value with compare.",
			text.ListOf(masked))
	case Action(c.Action) == Releasing && c.Result != "unchanged":
		refuse("A release changes no value, so there is nothing to replay. Run %s release here.", text.Program)
	case len(c.Ops) == 0 && (c.Result == "refused" || Action(c.Action) == Creating):
		refuse("The record holds no change, so there is nothing to replay.")
	case c.Subresource != g.Subresource && c.Subresource != "scale":
		refuse("One of the changes is to the %s subresource, and another is not. Replay them one at a time.", cmp.Or(c.Subresource, g.Subresource))
	}
}

// replaying lays one recorded change on Desired.
type replaying struct {
	*Goal
	Change    recorded.Change
	later     []recorded.Change
	overwrite bool
}

func (r replaying) create() {
	whole := r.whole()
	r.Desired = tidy.Fresh(whole, r.Schema, true)
	var dropped []object.Path
	for _, op := range change.Diff(tidy.Show(whole, tidy.Clean, r.Schema), r.Desired, r.Schema) {
		if op.Removed {
			dropped = append(dropped, op.Path)
		}
	}
	if dropped != nil {
		r.add(finding.NewWarning(finding.Replay, finding.Rule, nil,
			fmt.Sprintf("It is created without %s, which belonged to the original alone.", text.ListOf(dropped))))
	}
}

// whole returns the object of a create or a delete, as the server stores it and under its name here.
func (r replaying) whole() object.Object {
	o := object.With(object.With(r.Change.Whole(), r.Ref.APIVersion, "apiVersion"), r.Ref.Kind, "kind")
	o = object.Without(object.With(o, r.Ref.Name, "metadata", "name"), "metadata", "namespace")
	if r.Ref.Namespace != "" {
		o = object.With(o, r.Ref.Namespace, "metadata", "namespace")
	}
	return secret.Encode(o)
}

// delete takes an object that is not like the deleted one for an overlap.
func (r replaying) delete() {
	if r.Desired == nil {
		return
	}
	alike := func(o object.Object) object.Object {
		return object.Without(tidy.Portable(object.Without(o, "metadata", "managedFields"), r.Schema), "metadata", "ownerReferences")
	}
	was, is := alike(r.whole()), alike(object.WithoutLastApplied(r.Desired))
	differences := change.Paths(change.Diff(was, is, r.Schema))
	if len(differences) > 0 {
		o := change.Overlap{Base: change.Value{Content: was, Present: true}, Theirs: change.Value{Content: is, Present: true}}
		if r.settle(o, fmt.Sprintf("It differs from the one that was deleted, in %s.", text.ListOf(differences)), "delete it anyway").Present {
			return
		}
	}
	r.Desired = nil
}

func (r replaying) update() {
	live := r.Desired
	ops := r.portableOps()
	zeroLeftOut := r.Subresource == "scale" && object.At(live, "spec", "replicas") == nil
	target := live
	if zeroLeftOut {
		target = object.With(live, int64(0), "spec", "replicas")
	}
	bare := tidy.Bare(target, r.Schema)
	if status, has := target["status"]; has {
		bare = object.With(bare, status, "status")
	}
	laid := change.Replay(ops, r.Change.After, target, bare, r.Schema, r.choose)
	for _, p := range laid.Missing {
		r.add(finding.NewError(finding.Replay, finding.Server, p[:len(p)-1], r.lacks(p)))
	}
	for _, p := range laid.ByPosition {
		r.add(finding.NewWarning(finding.Replay, finding.Rule, p, "The items of this list have no names, so this one was found by its position. Check that it is the right one."))
	}
	if !object.Equal(laid.Object, target) {
		r.Desired = tidy.WithSideEffects(live, tidy.Portable(live, r.Schema), laid.Object)
	}
}

// lacks says that an item is missing, and which there are.
func (r replaying) lacks(p object.Path) string {
	said := fmt.Sprintf("The change is to %s, which %s does not have here.", p, r.Ref)
	if len(p[len(p)-1].Keys) == 0 && p[len(p)-1].Item {
		said = fmt.Sprintf("The change is to %s, and no item of %s is clearly that one here.", p, r.Ref)
	}
	list := p[:len(p)-1]
	content, _ := list.Get(r.Desired)
	items, _ := content.([]any)
	var names []string
	for _, item := range items {
		if keys := r.Schema.At(list).KeysOf(item); keys != nil {
			names = append(names, object.Path{}.Item(0, keys...).String())
		}
	}
	if names != nil {
		said += " It has " + text.List(names) + "."
	}
	return said
}

func (r replaying) choose(o change.Overlap) change.Value {
	if o.Path.Under(object.RestartedAtPath) {
		return o.Mine // the time of an earlier restart is nothing to keep
	}
	if r.isPastIt(o) {
		return o.Theirs
	}
	mention := func(v change.Value) string {
		if !v.Present {
			return "nothing"
		}
		return secret.Mention(r.Ref, o.Path, v.Content)
	}
	here, from, to := mention(o.Theirs), mention(o.Base), mention(o.Mine)
	said := fmt.Sprintf("This holds %s here, but the change was from %s to %s.", here, from, to)
	switch {
	case o.InText(secret.IsRef(r.Ref)):
		said = "The lines that the change replaces, or those next to them, are different here."
	case slices.Contains([]string{here, from, to}, secret.Unmentioned):
		said = "This holds neither the old value of the change nor the new one."
	}
	return r.settle(o, said, "take the new value")
}

// isPastIt reports whether a later change accounts for the value that the object has.
func (r replaying) isPastIt(o change.Overlap) bool {
	return slices.ContainsFunc(r.later, func(c recorded.Change) bool {
		c.Ops = stored(c)
		return c.AccountsFor(o)
	})
}

// settle returns the value to keep at an overlap, and leaves it to the user if they have not said.
func (r replaying) settle(o change.Overlap, said, overwriting string) change.Value {
	taken, chosen := r.Answers.chosen(o)
	switch {
	case chosen && !taken.Equal(o.Mine):
		r.add(finding.NewNote(finding.ConcurrentChange, finding.Server, o.Path, said+" You chose to leave it."))
		return taken
	case chosen, r.overwrite:
		r.add(finding.NewNote(finding.ConcurrentChange, finding.Server, o.Path, said+" You chose to "+overwriting+"."))
	default:
		r.Overlaps = append(r.Overlaps, o)
		r.add(finding.NewError(finding.ConcurrentChange, finding.Server, o.Path, said+" Choose in the review, or pass --overwrite to "+overwriting+"."))
	}
	return o.Mine
}
