package tui

import (
	"context"
	"errors"
	"slices"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/impact"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/kubeops/tidy"
	"github.com/kamend/kamend/kubeops/verdict"
	"github.com/kamend/kamend/views"
)

// offer is a way out of what the review has found, and its key.
type offer struct {
	action keymap.Action
	does   string
}

func (f *flow) offers() (offers []offer) {
	t := f.current()
	switch {
	case f.results != nil:
		return []offer{{keymap.Push, "checks the change again, on the cluster as it is now."}}
	case f.overlapping() >= 0:
		return []offer{{keymap.Push, "shows the overlap, to choose theirs or yours."}}
	case f.vanished() >= 0:
		return []offer{{keymap.Push, "asks whether to go on anyway."}}
	case !f.checked():
		return nil
	case t.CannotCheck:
		return []offer{{keymap.Reload, "asks the server again."}}
	case f.wantsRecreate():
		offers = append(offers, offer{keymap.Strategy, "offers recreate, which the server accepts. It deletes the object first."})
	case t.Outcome == verdict.Conflict && !t.Force:
		offers = append(offers, offer{keymap.Force, "takes the fields from their managers."})
	}
	managed := slices.ContainsFunc(t.Findings, func(found finding.Finding) bool {
		return found.Kind == finding.Managed && t.Action == intent.Updating || found.Kind == finding.Immutable
	})
	if owner, ok := editableOwner(t.Plan.Live); ok && (managed || t.Outcome == verdict.Unavailable && t.Strategy == strategy.Recreate) {
		name := owner.String() + ", which controls this"
		if owner.Kind == "ReplicaSet" {
			name = "the workload behind " + owner.String()
		}
		offers = append(offers, offer{keymap.OpenOwner, "edits " + name + "."})
	}
	if slices.ContainsFunc(t.Findings, func(found finding.Finding) bool {
		return found.Kind == finding.LastApplied && found.Severity == finding.Warning
	}) && tidy.Poisoned(t.Plan.Live) {
		offers = append(offers, offer{keymap.Repair, "reviews a repair of last-applied, and comes back here."})
	}
	return offers
}

// wantsRecreate reports whether recreating is the way past an immutable field.
func (f *flow) wantsRecreate() bool {
	recreated := f.tried(strategy.Recreate)
	return f.options.Strategy != strategy.Recreate && recreated != nil && views.FirstRefused(recreated) == nil && finding.Has(f.findings(), finding.Immutable)
}

// editableOwner leaves out a Node, which only mirrors its static Pods.
func editableOwner(live object.Object) (object.Ref, bool) {
	owner, ok := impact.Controller(live)
	return owner, ok && owner.Type() != "Node"
}

// openOwner leaves this edit as a draft, for one of the object's controller.
func (f *flow) openOwner() {
	a, ref := f.app, f.current().Plan.Ref
	owner, ok := editableOwner(f.current().Plan.Live)
	if !ok {
		a.complain(errors.New("no other object controls " + ref.String()))
		return
	}
	client, reviewed := a.Client, f.trials
	a.background(func(context.Context) func() {
		target, err := ownerTarget(reviewed.ctx, client, owner, ref.Namespace)
		return whileLoaded(reviewed.ctx, func() {
			switch {
			case err != nil:
				a.complain(err)
			case a.top() == f && f.job == nil:
				f.part(views.Plain, ref.String()+" was left as it is.")
				a.handle(editRequest{targets: []cluster.Target{target}, view: string(tidy.Clean)})
			}
		})
	})
}

// ownerTarget goes past a ReplicaSet to its Deployment, which would revert an edit of it.
func ownerTarget(ctx context.Context, c *cluster.Client, owner object.Ref, namespace string) (cluster.Target, error) {
	find := func(ref object.Ref) (t cluster.Target, err error) {
		t.Name = ref.Name
		if t.Type, err = c.TypeOf(ctx, ref.GVK()); t.Type.Namespaced {
			t.Namespace = namespace
		}
		return t, err
	}
	target, err := find(owner)
	if err != nil {
		return target, err
	}
	live, err := c.Get(ctx, target)
	if above, ok := impact.Controller(live); ok && owner.Type() == "ReplicaSet.apps" {
		return find(above)
	}
	return target, err
}

func (f *flow) repair() {
	p := f.current().Plan
	if !tidy.Poisoned(p.Live) {
		f.app.say(views.Plain, "Last-applied needs no repair.")
		return
	}
	f.app.repair(p.Target)
	f.forget() // until resumed
}

func (f *flow) resumed() {
	if f.trials == nil && f.job == nil && f.intents != nil && f.app.loans == 0 {
		f.prepare()
	}
}

func (a *app) repair(target cluster.Target) {
	target.Subresource = ""
	f := a.newFlow()
	f.options.Strategy = strategy.Auto
	f.adopt(edit.NewWorkspace(a.Client).Run(intent.Repair{Ref: target.Ref()}), false)
}

// vanished returns the index of the first object that was deleted or replaced, or -1.
func (f *flow) vanished() int {
	return slices.IndexFunc(f.shown, func(t *push.Trial) bool { return t.Plan.Gone })
}

// amend reviews the change again with other answers for one of its objects.
func (f *flow) amend(at int, answers intent.Answers) {
	f.intents = slices.Clone(f.intents)
	f.intents[at].Answers = answers
	f.prepare()
}

func (f *flow) offerAnyway(at int) {
	const anyway = "go on anyway"
	p := f.shown[at].Plan
	f.app.pick(p.Ref.String()+" is not the object that you saw", views.NewPicker("choose: ", []views.Choice{
		{Value: "go back", Detail: views.Text(views.Muted, "nothing is written")},
		{Value: anyway, Detail: views.Text(views.Muted, "review it again, as things are now"), About: []views.Line{views.Text(views.Plain,
			"If it was deleted, it is created again with your change. If it was made again, your change is laid on the new one.")}},
	}), func(c views.Choice) {
		if c.Value == anyway {
			answers := p.Item.Answers
			answers.AcceptGone = true
			f.amend(at, answers)
		}
	})
}
