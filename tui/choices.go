package tui

import (
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/views"
)

func (f *flow) pickStrategy() {
	f.askAll()
	choices := func() (rows []views.Choice) {
		for _, s := range strategy.Names() {
			rows = append(rows, views.StrategyChoice(strategy.Name(s), f.tried(strategy.Name(s))))
		}
		return rows
	}
	picker, now := views.NewPicker("strategy: ", choices()), f.options.Filled().Strategy
	if picker.Select(string(now)); f.wantsRecreate() {
		picker.Select(string(strategy.Recreate))
	}
	f.trials.arrived = func() { picker.SetChoices(choices()) }
	f.app.pick("Strategy", picker, func(c views.Choice) {
		o := f.options
		if o.Strategy = strategy.Name(c.Value); o.Strategy == strategy.Recreate {
			f.pickCascade(o)
		} else {
			f.choose(o)
		}
	}).note = views.Text(views.Muted, "now "+string(now))
}

func (f *flow) pickCascade(o strategy.Options) {
	does := map[strategy.Cascade]string{
		strategy.Background: "what it owns is deleted, without waiting",
		strategy.Foreground: "what it owns is deleted first, and waited for",
		strategy.Orphan:     "what it owns, such as Pods, is kept",
	}
	var rows []views.Choice
	for _, c := range strategy.Cascades {
		rows = append(rows, views.Choice{Value: string(c), Detail: views.Text(views.Muted, does[c])})
	}
	picker, now := views.NewPicker("cascade: ", rows), o.Filled().Cascade
	picker.Select(string(now))
	f.app.pick("What goes with the old object", picker, func(c views.Choice) {
		if strategy.Cascade(c.Value) != now {
			o.Cascade = strategy.Cascade(c.Value)
		}
		f.choose(o)
	})
}

// storedPaths lists what a trial changes, with a Secret's values where they are owned.
func storedPaths(t *push.Trial) (paths []object.Path) {
	for _, op := range t.Diff(true).Changes {
		paths = append(paths, secret.StoredPath(t.Plan.Ref, op.Path))
	}
	return paths
}

// consequence says what pushing as a manager leads to, and for which objects if that differs.
func (f *flow) consequence(manager string) string {
	var sentences []string
	objects := map[string][]string{}
	for _, t := range f.shown {
		if said := owners.Consequence(t.Plan.Live, manager, storedPaths(t)); !t.Unchanged || len(f.shown) == 1 {
			if objects[said] = append(objects[said], t.Plan.Ref.String()); len(objects[said]) == 1 {
				sentences = append(sentences, said)
			}
		}
	}
	for i, said := range sentences {
		if len(sentences) > 1 {
			sentences[i] = text.List(objects[said]) + ": " + said
		}
	}
	return strings.Join(sentences, " ")
}

func (f *flow) pickManager() {
	title, now := f.current().Plan.Ref.String(), f.options.Filled().Manager
	if len(f.shown) > 1 {
		title = text.Count(len(f.shown), "object")
	}
	names, managers := []string{strategy.DefaultManager, now}, []owners.Manager(nil)
	for _, t := range f.shown {
		for _, m := range owners.Of(t.Plan.Live) {
			// Of several objects, the first that has a manager shows what it owns.
			if len(f.shown) == 1 || !slices.ContainsFunc(managers, func(seen owners.Manager) bool { return seen.Name == m.Name }) {
				names, managers = append(names, m.Name), append(managers, m)
			}
		}
	}
	var rows []views.Choice
	for i, name := range names {
		if slices.Index(names, name) == i {
			rows = append(rows, views.ManagerChoice(name, managers, f.consequence(name)))
		}
	}
	picker := views.NewPicker("manager: ", rows)
	picker.Other = "a new manager"
	picker.Select(now)
	f.app.pick("Field manager for "+title, picker, func(c views.Choice) {
		o := f.options
		if err := strategy.CheckManager(c.Value); err != nil {
			f.app.complain(err)
		} else if c.Value != now {
			// Naming a manager bears on what auto does, and the default is not a name given.
			if o.Manager = c.Value; c.Value == f.app.Push.Filled().Manager {
				o.Manager = f.app.Push.Manager
			}
			f.choose(o)
		}
	}).note = views.Text(views.Muted, "now "+now)
}
