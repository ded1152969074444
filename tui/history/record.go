package history

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// record is the screen of one push in full.
type record struct {
	screen.Base
	record  store.Record
	changes views.Changes
	page    views.Page
}

func newRecord(env screen.Env, r store.Record) *record {
	m := &record{Base: screen.Base{Env: env}, record: r}
	m.changes.SetDiffs(views.RecordDiffs(r)...)
	return m
}

func (m *record) Bindings() keymap.Bindings {
	replay, replayBatch := replayHandlers(m.record, func(r screen.Request) { m.Request(screen.Close{Reply: r}) })
	return m.Bind(m.changes.Scope(keymap.History), m.changes.Handlers(
		m.Ask(keymap.Undo, screen.Close{Reply: screen.Undo{RecordIDs: []string{m.record.ID}}}),
		m.Ask(keymap.UndoBatch, screen.Close{Reply: screen.UndoBatch{RecordID: m.record.ID}}).DisabledIf(m.record.Batch == "", aloneInPush),
		m.Ask(keymap.ShowBackport, screen.Backport{RecordID: m.record.ID}),
		m.Ask(keymap.Pause, screen.Close{Reply: screen.PausePush{RecordID: m.record.ID}}),
		replay, replayBatch, m.changes.Next(), m.changes.Back(m.Close),
	)...)
}

func (m *record) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case screen.WindowMsg:
		m.Window = msg
	case tea.KeyMsg:
		cmd = m.Press(m.Bindings(), msg, m.changes.Type)
	}
	m.page = m.changes.Layout(m.BodySize())
	return m, cmd
}

func (m *record) View() string {
	p := m.page
	p.Title = views.Text(views.Muted, "Push "+m.record.ID+" to ").Add(views.Bold, m.record.Object.String())
	return m.Draw(p)
}
