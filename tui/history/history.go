// Package history has the screens of past pushes: their table, and one of them in full.
package history

import (
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/listing"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/kubeops/workload"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/tui/table"
	"github.com/kamend/kamend/views"
)

const aloneInPush = "Nothing else was pushed with it."

// Model is the table of pushes.
type Model struct {
	table.Screen[pushes]
	// of is the object whose pushes are listed, or nil for all.
	of *object.Ref
}

type pushes struct {
	records []store.Record
	damaged []error
}

// settledMsg says that the writes which got no answer have been looked up.
type settledMsg struct{}

// New returns the table of the pushes to one object, or with no target to any.
func New(env screen.Env, target *cluster.Target) *Model {
	var of *object.Ref
	t := views.Table{Title: "History", Empty: "No pushes are on record in this cluster."}
	if target != nil {
		of = new(target.Ref())
		t.Title, t.Empty = "History of "+of.String(), "No push to "+of.String()+" is on record."
	}
	read := func(env screen.Env) (pushes, error) {
		records, damaged := edit.NewWorkspace(env.Client).History().Records(of)
		return pushes{records, damaged}, nil
	}
	return &Model{table.New(env, t, read), of}
}

// Init implements tea.Model. The table does not wait for the server, which may be out of reach.
func (m *Model) Init() tea.Cmd {
	env := m.Env
	return tea.Batch(m.Load(), func() tea.Msg {
		edit.NewWorkspace(env.Client).History().Settle(env.Ctx)
		return settledMsg{}
	})
}

// Bindings implements screen.Model.
func (m *Model) Bindings() keymap.Bindings {
	const none, notOpen = "No push is chosen.", "Open a push to step through its changes."
	chosen, ok := table.Chosen(&m.Table, m.Data.records)
	replay, replayBatch := replayHandlers(chosen, m.Request)
	return m.BindTable(keymap.History,
		keymap.On(keymap.Open, func() { m.Request(screen.Open{Model: newRecord(m.Env, chosen)}) }).DisabledIf(!ok, none),
		m.Ask(keymap.Undo, screen.Undo{RecordIDs: []string{chosen.ID}}).DisabledIf(!ok, none),
		m.Ask(keymap.UndoBatch, screen.UndoBatch{RecordID: chosen.ID}).DisabledIf(!ok, none).
			DisabledIf(ok && chosen.Batch == "", aloneInPush),
		m.Ask(keymap.ShowBackport, screen.Backport{RecordID: chosen.ID}).DisabledIf(!ok, none),
		replay.DisabledIf(!ok, none), replayBatch,
		m.Ask(keymap.Pause, screen.PausePush{RecordID: chosen.ID}).DisabledIf(!ok, none),
		m.askRevisions(chosen.Object),
		keymap.On(keymap.Next, nil).DisabledIf(true, notOpen), keymap.On(keymap.Previous, nil).DisabledIf(true, notOpen),
	)
}

// askRevisions handles the key for the revisions of the history's object, or else of ref.
func (m *Model) askRevisions(ref object.Ref) keymap.Handler {
	if m.of != nil {
		ref = *m.of
	}
	target := cluster.Target{Namespace: ref.Namespace, Name: ref.Name}
	if workload.HasRevisions(ref) {
		target.Type, _ = listing.Known(ref.Kind)
	}
	return m.AskRevisions(target)
}

// replayHandlers handle the keys that replay a push somewhere else. Ask makes the request.
func replayHandlers(r store.Record, ask func(screen.Request)) (one, batch keymap.Handler) {
	return keymap.On(keymap.Replay, func() { ask(screen.Replay{RecordID: r.ID}) }),
		keymap.On(keymap.ReplayBatch, func() { ask(screen.Replay{RecordID: r.ID, Batch: true}) }).DisabledIf(r.Batch == "", aloneInPush)
}

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	cmd := m.Handle(msg, m.Bindings)
	switch msg := msg.(type) {
	case screen.Request: // of the push in full
		m.Request(msg)
	case settledMsg:
		cmd = m.Load()
	}
	m.Table.Damaged = m.Data.damaged
	m.Layout(views.History(m.Data.records, time.Now(), m.Window.Width >= views.HistoryWideFrom))
	return m, cmd
}
