// Package history has the screens of past pushes: their table, and one of them in full.
package history

import (
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

const aloneInPush = "Nothing else was pushed with it."

// Model is the table of pushes.
type Model struct {
	screen.Loader
	// of is the object whose pushes are listed, or nil for all.
	of      *object.Ref
	records []store.Record
	table   views.Table
	page    views.Page
}

type (
	loadedMsg struct {
		load    int
		records []store.Record
		damaged []error
	}
	// settledMsg says that the writes which got no answer have been looked up.
	settledMsg struct{}
)

// New returns the table of the pushes to one object, or with no target to any.
func New(env screen.Env, target *cluster.Target) *Model {
	m := &Model{Loader: screen.Loader{Base: screen.Base{Env: env}}, table: views.Table{Title: "History", Empty: "No pushes are on record in this cluster."}}
	if target != nil {
		m.of = new(target.Ref())
		m.table.Title, m.table.Empty = "History of "+m.of.String(), "No push to "+m.of.String()+" is on record."
	}
	return m
}

// Init implements tea.Model. The table does not wait for the server, which may be out of reach.
func (m *Model) Init() tea.Cmd {
	env := m.Env
	return tea.Batch(m.load(), func() tea.Msg {
		edit.NewWorkspace(env.Client).History().Settle(env.Ctx)
		return settledMsg{}
	})
}

func (m *Model) load() tea.Cmd {
	env, of, load := m.Env, m.of, m.StartLoad()
	return func() tea.Msg {
		records, damaged := edit.NewWorkspace(env.Client).History().Records(of)
		return loadedMsg{load, records, damaged}
	}
}

// Bindings implements screen.Model.
func (m *Model) Bindings() keymap.Bindings {
	const none, notOpen = "No push is chosen.", "Open a push to step through its changes."
	at, ok := m.table.Chosen()
	var chosen store.Record
	if ok {
		chosen = m.records[at]
	}
	replay, replayBatch := replayHandlers(chosen, m.Request)
	return m.Bind(m.table.Filter.Scope(keymap.History), m.table.Handlers(m.Close,
		keymap.On(keymap.Open, func() { m.Request(screen.Open{Model: newRecord(m.Env, m.records[at])}) }).DisabledIf(!ok, none),
		keymap.On(keymap.Undo, func() { m.Request(screen.Undo{RecordIDs: []string{m.records[at].ID}}) }).DisabledIf(!ok, none),
		keymap.On(keymap.UndoBatch, func() { m.Request(screen.UndoBatch{RecordID: m.records[at].ID}) }).DisabledIf(!ok, none).
			DisabledIf(ok && m.records[at].Batch == "", aloneInPush),
		m.Ask(keymap.ShowBackport, screen.Backport{RecordID: chosen.ID}).DisabledIf(!ok, none),
		replay.DisabledIf(!ok, none), replayBatch,
		m.Ask(keymap.Pause, screen.PausePush{RecordID: chosen.ID}).DisabledIf(!ok, none),
		m.askRevisions(),
		keymap.On(keymap.Next, nil).DisabledIf(true, notOpen), keymap.On(keymap.Previous, nil).DisabledIf(true, notOpen),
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
			m.records, m.table.Damaged = msg.records, msg.damaged
		}
	case screen.Request: // of the push in full
		m.Request(msg)
	case screen.ResumedMsg, settledMsg:
		cmd = m.load()
	}
	width, height := m.BodySize()
	m.page = m.table.Layout(views.History(m.records, time.Now(), width >= views.HistoryWideFrom), width, height)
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
