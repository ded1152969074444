// Package drafts is the screen that lists the edits that were never pushed.
package drafts

import (
	"fmt"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/tui/picker"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// Model is the table of drafts.
type Model struct {
	screen.Loader
	workspace edit.Workspace
	drafts    []store.Listed
	table     views.Table
	page      views.Page
}

type (
	loadedMsg struct {
		load    int
		drafts  []store.Listed
		damaged []error
	}
	discardMsg struct{ id string }
)

// New returns the table of drafts.
func New(env screen.Env) *Model {
	return &Model{
		Loader: screen.Loader{Base: screen.Base{Env: env}}, workspace: edit.NewWorkspace(env.Client),
		table: views.Table{Title: "Drafts", Empty: "Every edit was pushed or given up."},
	}
}

// Describe names a draft and its age.
func Describe(d store.Listed) string {
	return edit.Title(d.Draft) + ", from " + views.Age(d.Time, time.Now()) + " ago"
}

// Discard deletes a draft, and has a screen say so. It is not a command, which
// a quit key that follows at once could keep from running.
func Discard(on *screen.Base, id string) {
	err := store.Open().Discard(id)
	if err != nil {
		on.Complain(fmt.Errorf("cannot discard draft %s: %w", id, err))
		return
	}
	on.Request(screen.ForgetDraft{ID: id})
	on.Say(views.Good, "Discarded draft "+id+".")
}

// Init implements tea.Model.
func (m *Model) Init() tea.Cmd { return m.load() }

func (m *Model) load() tea.Cmd {
	workspace, load := m.workspace, m.StartLoad()
	return func() tea.Msg {
		drafts, damaged := workspace.Store.Drafts()
		return loadedMsg{load, drafts, damaged}
	}
}

// Bindings implements screen.Model.
func (m *Model) Bindings() keymap.Bindings {
	const none = "No draft is chosen."
	at, ok := m.table.Chosen()
	return m.Bind(m.table.Filter.Scope(keymap.Drafts), m.table.Handlers(m.Close,
		keymap.On(keymap.Resume, func() { m.Request(screen.Resume{DraftID: m.drafts[at].ID}) }).DisabledIf(!ok, none),
		keymap.On(keymap.Discard, func() { m.confirmDiscard(m.drafts[at]) }).DisabledIf(!ok, none),
	)...)
}

func (m *Model) confirmDiscard(d store.Listed) {
	const discard = "discard it"
	m.Request(screen.Open{Model: picker.New(m.Env, picker.Options{
		Title: "Discard the draft of " + Describe(d) + "?", Label: "choose: ",
		Rows: []views.Choice{{Value: "keep it"}, {Value: discard, Detail: views.Text(views.Muted, "it cannot be brought back")}},
		Reply: func(value string) tea.Msg {
			if value == discard {
				return discardMsg{d.ID}
			}
			return nil
		},
	})})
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
			m.drafts, m.table.Damaged = msg.drafts, msg.damaged
		}
	case discardMsg:
		Discard(&m.Base, msg.id)
		cmd = m.load()
	case screen.ResumedMsg:
		cmd = m.load()
	}
	width, height := m.BodySize()
	m.page = m.table.Layout(views.Drafts(m.drafts, time.Now(), m.workspace.Here), width, height)
	return m, cmd
}

// View implements tea.Model.
func (m *Model) View() string {
	p := m.page
	if !m.HasLoaded() {
		p.Body = m.LoadingBody("Loading")
	}
	return m.Draw(p)
}
