// Package drafts is the screen that lists the edits that were never pushed.
package drafts

import (
	"fmt"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/tui/page"
	"github.com/kamend/kamend/tui/picker"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/tui/table"
	"github.com/kamend/kamend/views"
)

// Model is the table of drafts.
type Model struct {
	table.Screen[stored]
	workspace edit.Workspace
}

type stored struct {
	drafts  []edit.Preview
	damaged []error
}

type discardMsg struct{ id string }

// New returns the table of drafts.
func New(env screen.Env) *Model {
	workspace := edit.NewWorkspace(env.Client)
	read := func(screen.Env) (stored, error) {
		drafts, damaged := workspace.Store.Drafts()
		return stored{edit.Previews(workspace.Store, drafts), damaged}, nil
	}
	return &Model{table.New(env, views.Table{Title: "Drafts", Empty: "Every edit was pushed or given up."}, read), workspace}
}

// describe names a draft and its age.
func describe(d store.Listed) string {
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

// Bindings implements screen.Model.
func (m *Model) Bindings() keymap.Bindings {
	const none = "No draft is chosen."
	chosen, ok := table.Chosen(&m.Table, m.Data.drafts)
	return m.BindTable(keymap.Drafts,
		keymap.On(keymap.Resume, func() { m.Request(screen.Resume{DraftID: chosen.ID}) }).DisabledIf(!ok, none),
		keymap.On(keymap.Preview, func() { m.preview(chosen) }).DisabledIf(!ok, none),
		keymap.On(keymap.Discard, func() { m.confirmDiscard(chosen.Listed) }).DisabledIf(!ok, none),
	)
}

func (m *Model) preview(d edit.Preview) {
	m.Request(screen.Open{Model: page.New(m.Env, "Draft of "+describe(d.Listed), indented(views.DraftChange(d, 0)))})
}

func indented(lines []views.Line) []views.Line {
	for i, l := range lines {
		lines[i] = views.Join(views.Indent(1), l)
	}
	return lines
}

func (m *Model) confirmDiscard(d store.Listed) {
	const discard = "discard it"
	m.Request(screen.Open{Model: picker.New(m.Env, picker.Options{
		Title: "Discard the draft of " + describe(d) + "?", Label: "choose: ",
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
	cmd := m.Handle(msg, m.Bindings)
	if discard, ok := msg.(discardMsg); ok {
		Discard(&m.Base, discard.id)
		cmd = m.Load()
	}
	m.Table.Damaged = m.Data.damaged
	m.layout()
	return m, cmd
}

// layout puts the chosen draft's change under the table, where the window has room for both.
func (m *Model) layout() {
	const bothFrom = 12
	width, height := m.BodySize()
	tableHeight := height
	if height >= bothFrom && len(m.Data.drafts) > 0 {
		tableHeight = min(len(m.Data.drafts)+2, height/2)
	}
	m.Page = m.Table.Layout(views.Drafts(m.Data.drafts, time.Now(), m.workspace.Here), width, tableHeight)
	chosen, ok := table.Chosen(&m.Table, m.Data.drafts)
	if !ok || tableHeight == height {
		return
	}
	hint := ""
	if key := m.Env.Keys.Key(keymap.Drafts, keymap.Preview); key != "" {
		hint = " · " + key + " shows all"
	}
	change := views.Shorten(indented(views.DraftChange(chosen, width-2)), height-tableHeight-1, hint)
	m.Page.Body = slices.Concat(m.Page.Body, make([]views.Line, max(tableHeight-len(m.Page.Body), 0)), []views.Line{views.Rule(width)}, change)
}
