// Package pauses is the screen of what kamend has paused in the cluster, for anyone.
package pauses

import (
	"errors"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/gitops"
	"github.com/kamend/kamend/kubeops/pause"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// Model is the table of pauses.
type Model struct {
	screen.Loader
	// namespace is where to look as well, for a user who may not look everywhere.
	namespace string
	listing   gitops.Listing
	table     views.Table
	page      views.Page
}

type loadedMsg struct {
	load    int
	listing gitops.Listing
}

// New returns the table of the pauses for a namespace's objects, or with "" for all.
func New(env screen.Env, namespace string) *Model {
	table := views.Table{Title: "Pauses", Empty: "No hotfix is held by a pause."}
	if namespace != "" {
		table.Empty = "No hotfix in namespace " + namespace + " is held by a pause."
	}
	return &Model{Loader: screen.Loader{Base: screen.Base{Env: env}}, namespace: namespace, table: table}
}

// Init implements tea.Model.
func (m *Model) Init() tea.Cmd { return m.load() }

func (m *Model) load() tea.Cmd {
	env, namespace, load := m.Env, m.namespace, m.StartLoad()
	return func() tea.Msg {
		listing, err := gitops.ListPauses(env.Ctx, env.Client, namespace)
		if err != nil {
			listing.Problems = []error{errors.New(env.Explain(err))}
		}
		return loadedMsg{load, listing}
	}
}

// Bindings implements screen.Model.
func (m *Model) Bindings() keymap.Bindings {
	var chosen pause.Pause
	at, ok := m.table.Chosen()
	if ok {
		chosen = m.listing.Pauses[at]
	}
	return m.Bind(m.table.Filter.Scope(keymap.Pauses), m.table.Handlers(m.Close,
		m.Ask(keymap.Unpause, screen.Unpause{Ref: chosen.For}).DisabledIf(!ok, "No pause is chosen."),
		m.Ask(keymap.ShowBackport, screen.Backport{Ref: chosen.For}).DisabledIf(!ok, "No pause is chosen."),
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
			m.listing = msg.listing
		}
	case screen.ResumedMsg:
		cmd = m.load()
	}
	width, height := m.BodySize()
	// Why a pause has lapsed takes a few rows under the table.
	const room = 3
	if slices.ContainsFunc(m.listing.Pauses, func(p pause.Pause) bool { return p.Lapsed != "" }) && height > 2*room {
		height -= room
	}
	m.page = m.table.Layout(views.Pauses(m.listing.Pauses, time.Now()), width, height)
	if at, ok := m.table.Chosen(); ok && m.listing.Pauses[at].Lapsed != "" {
		m.page.Body = slices.Concat(m.page.Body, []views.Line{nil}, views.Remark(views.Notice(views.Bad, views.Lapse(m.listing.Pauses[at])), width))
	}
	return m, cmd
}

// View implements tea.Model.
func (m *Model) View() string {
	p := m.page
	switch {
	case !m.HasLoaded():
		p.Title, p.Body = views.Text(views.Bold, m.table.Title), m.LoadingBody("Loading")
	case p.Status != nil:
	case m.listing.Problems != nil:
		p.Status = views.Notice(views.Warn, text.Sentence(m.listing.Problems[0].Error()))
	case m.listing.Gap() != "":
		p.Status = views.Notice(views.Warn, m.listing.Gap())
	}
	return m.Draw(p)
}
