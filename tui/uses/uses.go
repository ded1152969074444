// Package uses is the screen of what an object uses and what uses it, or of the
// objects that a review's findings name.
package uses

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/breakage"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/tidy"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/tui/table"
	"github.com/kamend/kamend/views"
)

// Model is the table of linked objects.
type Model struct {
	table.Screen[linked]
	// home is the namespace that goes without saying.
	home string
}

type linked struct {
	links []breakage.Link
	// targets has a zero type for a link whose type the server lacks.
	targets []cluster.Target
}

func withTargets(env screen.Env, links []breakage.Link) linked {
	found := linked{links: links}
	for _, l := range links {
		kind, _ := env.Client.TypeOf(env.Ctx, l.Ref.GVK())
		found.targets = append(found.targets, cluster.Target{Type: kind, Namespace: l.Ref.Namespace, Name: l.Ref.Name})
	}
	return found
}

// Of returns the table of what an object uses, and what uses it.
func Of(env screen.Env, target cluster.Target) *Model {
	name := target.Ref().String()
	t := views.Table{Title: "Uses and users of " + name, Empty: "kamend finds nothing that " + name + " uses, or that uses it, among what you may read."}
	read := func(env screen.Env) (linked, error) {
		links, err := breakage.Links(env.Ctx, env.Client, target)
		return withTargets(env, links), err
	}
	return &Model{table.New(env, t, read), target.Namespace}
}

// Named returns the table of the given objects.
func Named(env screen.Env, namespace string, links []breakage.Link) *Model {
	read := func(env screen.Env) (linked, error) { return withTargets(env, links), nil }
	return &Model{table.New(env, views.Table{Title: "Objects that the review names"}, read), namespace}
}

// Bindings implements screen.Model.
func (m *Model) Bindings() keymap.Bindings {
	link, ok := table.Chosen(&m.Table, m.Data.links)
	target, _ := table.Chosen(&m.Table, m.Data.targets)
	goTo := func(action keymap.Action, r screen.Request) keymap.Handler {
		return m.Ask(action, r).DisabledIf(!ok, "No object is chosen.").
			DisabledIf(ok && (link.Absent || target.Type.Resource == ""), "That object is not in the cluster.")
	}
	return m.BindTable(keymap.Uses,
		goTo(keymap.Open, screen.ShowObject{Target: target}),
		goTo(keymap.Edit, screen.Edit{Targets: []cluster.Target{target}, View: tidy.Clean}),
		goTo(keymap.ShowUses, screen.ShowUses{Target: target}),
	)
}

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	cmd := m.Handle(msg, m.Bindings)
	m.Layout(views.Links(m.Data.links, m.home))
	return m, cmd
}
