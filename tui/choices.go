package tui

import (
	"cmp"
	"slices"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/views"
)

func (f *flow) pickStrategy() {
	f.askAll()
	choices := func() (rows []views.Choice) {
		for _, s := range append([]push.Strategy{push.Auto}, push.Strategies...) {
			rows = append(rows, views.StrategyChoice(s, f.tried(s)))
		}
		return rows
	}
	picker, now := views.NewPicker("strategy: ", choices()), f.options.Filled().Strategy
	if picker.Select(string(now)); f.wantsRecreate() {
		picker.Select(string(push.Recreate))
	}
	f.trials.arrived = func() { picker.SetChoices(choices()) }
	f.app.pick("Strategy", picker, func(c views.Choice) {
		o := f.options
		if o.Strategy = push.Strategy(c.Value); o.Strategy == push.Recreate {
			f.pickCascade(o)
		} else {
			f.choose(o)
		}
	}).note = views.Text(views.Muted, "now "+string(now))
}

func (f *flow) pickCascade(o push.Options) {
	does := map[push.Cascade]string{
		push.Background: "what it owns is deleted, without waiting",
		push.Foreground: "what it owns is deleted first, and waited for",
		push.Orphan:     "what it owns, such as Pods, is kept",
	}
	var rows []views.Choice
	for _, c := range push.Cascades {
		rows = append(rows, views.Choice{Value: string(c), Detail: views.Text(views.Muted, does[c])})
	}
	picker, now := views.NewPicker("cascade: ", rows), o.Filled().Cascade
	picker.Select(string(now))
	f.app.pick("What goes with the old object", picker, func(c views.Choice) {
		if push.Cascade(c.Value) != now {
			o.Cascade = push.Cascade(c.Value)
		}
		f.choose(o)
	})
}

// storedPaths lists what a trial changes, with a Secret's values where they are owned.
func storedPaths(t *push.Trial) (paths []object.Path) {
	for _, op := range t.Changes(true) {
		if t.Plan.Ref.Type() == "Secret" && secret.Holds(op.Path) {
			op.Path = append(object.Fields(secret.Data), op.Path[1:]...)
		}
		paths = append(paths, op.Path)
	}
	return paths
}

func (f *flow) pickManager() {
	t, now := f.current(), f.options.Filled().Manager
	managers := owners.Of(t.Plan.Live)
	names := []string{push.DefaultManager, now}
	for _, m := range managers {
		names = append(names, m.Name)
	}
	var rows []views.Choice
	changed := storedPaths(t)
	for i, name := range names {
		if slices.Index(names, name) == i {
			rows = append(rows, views.ManagerChoice(name, managers, owners.Consequence(t.Plan.Live, name, changed)))
		}
	}
	picker := views.NewPicker("manager: ", rows)
	picker.Other = "a new manager"
	picker.Select(now)
	f.app.pick("Field manager for "+t.Plan.Ref.String(), picker, func(c views.Choice) {
		o := f.options
		if err := push.CheckManager(c.Value); err != nil {
			f.app.complain(err)
		} else if c.Value != now {
			// Naming a manager bears on what auto does, and the default is not a name given.
			if o.Manager = c.Value; c.Value == cmp.Or(f.app.Push.Manager, push.DefaultManager) {
				o.Manager = f.app.Push.Manager
			}
			f.choose(o)
		}
	}).note = views.Text(views.Muted, "now "+now)
}
