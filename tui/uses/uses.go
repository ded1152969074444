// Package uses is the screen of what an object uses and what uses it, or of the
// objects that a review's findings name.
package uses

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/breakage"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/kubeops/tidy"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// Model is the table of linked objects.
type Model struct {
	screen.Loader
	// home is the namespace that goes without saying.
	home string
	read func(screen.Env) ([]breakage.Link, error)
	last loadedMsg

	table views.Table
	page  views.Page
}

type loadedMsg struct {
	load  int
	links []breakage.Link
	// targets has a zero target for a link whose type the server lacks.
	targets []cluster.Target
	err     error
}

// Of returns the table of what an object uses, and what uses it.
func Of(env screen.Env, target cluster.Target) *Model {
	name := target.Ref().String()
	m := Named(env, target.Namespace, nil)
	m.table = views.Table{Title: "Uses and users of " + name, Empty: "kamend finds nothing that " + name + " uses, or that uses it, among what you may read."}
	m.read = func(env screen.Env) ([]breakage.Link, error) { return breakage.Links(env.Ctx, env.Client, target) }
	return m
}

// Named returns the table of the given objects.
func Named(env screen.Env, namespace string, links []breakage.Link) *Model {
	return &Model{
		Loader: screen.Loader{Base: screen.Base{Env: env}}, home: namespace, table: views.Table{Title: "Objects that the review names"},
		read: func(screen.Env) ([]breakage.Link, error) { return links, nil },
	}
}

// Init implements tea.Model.
func (m *Model) Init() tea.Cmd { return m.load() }

func (m *Model) load() tea.Cmd {
	env, read, loaded := m.Env, m.read, loadedMsg{load: m.StartLoad()}
	return func() tea.Msg {
		loaded.links, loaded.err = read(env)
		for _, l := range loaded.links {
			kind, _ := env.Client.TypeOf(env.Ctx, l.Ref.GVK())
			loaded.targets = append(loaded.targets, cluster.Target{Type: kind, Namespace: l.Ref.Namespace, Name: l.Ref.Name})
		}
		return loaded
	}
}

// Bindings implements screen.Model.
func (m *Model) Bindings() keymap.Bindings {
	var target cluster.Target
	at, ok := m.table.Chosen()
	if ok {
		target = m.last.targets[at]
	}
	goTo := func(action keymap.Action, r screen.Request) keymap.Handler {
		return m.Ask(action, r).DisabledIf(!ok, "No object is chosen.").
			DisabledIf(ok && (m.last.links[at].Absent || target.Type.Resource == ""), "That object is not in the cluster.")
	}
	return m.Bind(m.table.Filter.Scope(keymap.Uses), m.table.Handlers(m.Close,
		goTo(keymap.Open, screen.ShowObject{Target: target}),
		goTo(keymap.Edit, screen.Edit{Targets: []cluster.Target{target}, View: tidy.Clean}),
		goTo(keymap.ShowUses, screen.ShowUses{Target: target}),
	)...)
}

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case screen.WindowMsg:
		m.Window = msg
	case tea.KeyMsg:
		cmd = m.Press(m.Bindings(), msg, m.table.Filter.Type)
	case loadedMsg:
		latest := m.FinishLoad(msg.load)
		if latest {
			m.last = msg
		}
	case screen.ResumedMsg:
		cmd = m.load()
	}
	width, height := m.BodySize()
	m.page = m.table.Layout(views.Links(m.last.links, m.home), width, height)
	return m, cmd
}

// View implements tea.Model.
func (m *Model) View() string {
	p := m.page
	switch {
	case !m.HasLoaded():
		p.Title, p.Body = views.Text(views.Bold, m.table.Title), m.LoadingBody("Loading")
	case m.last.err != nil:
		problem := views.Notice(views.Bad, text.Sentence(m.Env.Explain(m.last.err)))
		p.Title, p.Body = views.Text(views.Bold, m.table.Title), append([]views.Line{nil}, views.Remark(problem, m.Window.Width)...)
	}
	return m.Draw(p)
}
