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
	"github.com/kamend/kamend/views"
)

// Model is the table of drafts.
type Model struct {
	screen.Loader
	workspace edit.Workspace
	drafts    []edit.Preview
	table     views.Table
	page      views.Page
}

type (
	loadedMsg struct {
		load    int
		drafts  []edit.Preview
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
		return loadedMsg{load, edit.Previews(workspace.Store, drafts), damaged}
	}
}

// Bindings implements screen.Model.
func (m *Model) Bindings() keymap.Bindings {
	const none = "No draft is chosen."
	at, ok := m.table.Chosen()
	return m.Bind(m.table.Filter.Scope(keymap.Drafts), m.table.Handlers(m.Close,
		keymap.On(keymap.Resume, func() { m.Request(screen.Resume{DraftID: m.drafts[at].ID}) }).DisabledIf(!ok, none),
		keymap.On(keymap.Preview, func() { m.preview(m.drafts[at]) }).DisabledIf(!ok, none),
		keymap.On(keymap.Discard, func() { m.confirmDiscard(m.drafts[at].Listed) }).DisabledIf(!ok, none),
	)...)
}

func (m *Model) preview(d edit.Preview) {
	m.Request(screen.Open{Model: page.New(m.Env, "Draft of "+Describe(d.Listed), indented(views.DraftChange(d, 0)))})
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
	m.layout()
	return m, cmd
}

// layout puts the chosen draft's change under the table, where the window has room for both.
func (m *Model) layout() {
	const bothFrom = 12
	width, height := m.BodySize()
	tableHeight := height
	if height >= bothFrom && len(m.drafts) > 0 {
		tableHeight = min(len(m.drafts)+2, height/2)
	}
	m.page = m.table.Layout(views.Drafts(m.drafts, time.Now(), m.workspace.Here), width, tableHeight)
	at, ok := m.table.Chosen()
	if !ok || tableHeight == height {
		return
	}
	hint := ""
	if key := m.Env.Keys.Key(keymap.Drafts, keymap.Preview); key != "" {
		hint = " · " + key + " shows all"
	}
	change := views.Shorten(indented(views.DraftChange(m.drafts[at], width-2)), height-tableHeight-1, hint)
	m.page.Body = slices.Concat(m.page.Body, make([]views.Line, max(tableHeight-len(m.page.Body), 0)), []views.Line{views.Rule(width)}, change)
}

// View implements tea.Model.
func (m *Model) View() string {
	p := m.page
	if !m.HasLoaded() {
		p.Body = m.LoadingBody("Loading")
	}
	return m.Draw(p)
}
