// Package overlap is the screen that asks, for each field of one object that
// two writers changed, whose value to keep.
package overlap

import (
	"fmt"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// Options say what to ask.
type Options struct {
	Ref object.Ref
	// Overlaps must not be empty.
	Overlaps []change.Overlap
	// Answers are the earlier ones, which the reply adds to.
	Answers           intent.Answers
	Revealed, CanEdit bool
	// Replayed is set if the change was made on another object.
	Replayed bool
	// Reply makes the message for the screen that opened this one, once every overlap has its answer.
	Reply func(intent.Answers) tea.Msg
}

// EditMsg is the reply of a user who would rather go back to the editor.
type EditMsg struct{}

// Model is the overlap screen.
type Model struct {
	screen.Base
	options Options
	// answered counts the overlaps before the one in question, and drawn those that have reached the terminal.
	answered, drawn int
	pager           views.Pager
	page            views.Page
}

// New returns the screen at its first overlap.
func New(env screen.Env, o Options) *Model {
	return &Model{Base: screen.Base{Env: env}, options: o}
}

func (m *Model) current() change.Overlap { return m.options.Overlaps[m.answered] }

func (m *Model) showOverlap() {
	width, height := m.BodySize()
	draw := views.Overlap
	if m.options.Replayed {
		draw = views.ReplayOverlap
	}
	m.pager.SetLines(draw(report.Overlap(m.options.Ref, m.current(), m.options.Revealed), width, height))
	m.pager.ScrollTo(0)
}

// State implements screen.Model.
func (m *Model) State() screen.State {
	return screen.State{Namespace: m.options.Ref.Namespace, Revision: m.answered + 1}
}

// Bindings implements screen.Model.
func (m *Model) Bindings() keymap.Bindings {
	return m.Bind(m.pager.Scope(keymap.Overlap), m.pager.Handlers(
		keymap.On(keymap.Mine, func() { m.keep(m.current().Mine) }),
		keymap.On(keymap.Theirs, func() { m.keep(m.current().Theirs) }),
		m.Ask(keymap.Edit, screen.Close{Reply: EditMsg{}}).DisabledIf(!m.options.CanEdit, "This change has no buffer to edit."),
		keymap.On(keymap.Reveal, m.toggleReveal).DisabledIf(!secret.IsRef(m.options.Ref), "Only a Secret has masked values."),
		m.pager.Back(m.Close),
	)...)
}

func (m *Model) toggleReveal() {
	m.options.Revealed = !m.options.Revealed
	m.showOverlap()
}

// keep ignores a key that was typed before its overlap was drawn.
func (m *Model) keep(v change.Value) {
	if m.drawn <= m.answered {
		return
	}
	m.options.Answers = m.options.Answers.Choose(m.current(), v)
	if m.answered == len(m.options.Overlaps)-1 {
		m.Request(screen.Close{Reply: m.options.Reply(m.options.Answers)})
		return
	}
	m.answered++
	m.showOverlap()
}

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case screen.WindowMsg:
		resized := msg.Width != m.Window.Width || msg.Height != m.Window.Height
		m.Window = msg
		if resized {
			m.showOverlap()
		}
	case screen.DrawnMsg:
		m.drawn = msg.Revision
	case tea.KeyMsg:
		cmd = m.Press(m.Bindings(), msg, m.pager.Type)
	}
	m.page = m.pager.Layout(m.BodySize())
	return m, cmd
}

// View implements tea.Model.
func (m *Model) View() string {
	p := m.page
	p.Title = views.Text(views.Muted, fmt.Sprintf("Overlap %d of %d in ", m.answered+1, len(m.options.Overlaps))).
		Add(views.Bold, m.options.Ref.String())
	return m.Draw(p)
}
