// Package object is the screen that shows one object, as YAML or with its fields' managers.
package object

import (
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	kubeobject "github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/rules"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/tidy"
	"github.com/kamend/kamend/kubeops/workload"
	"github.com/kamend/kamend/tui/prompt"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// Model is the object screen.
type Model struct {
	screen.Base
	target cluster.Target
	// openedOnOwners makes the back key close the owners' view, not turn it into YAML.
	openedOnOwners bool
	look           look

	live     kubeobject.Object
	schema   *schema.Schema
	poisoned bool
	err      error
	// reads counts the reads that were started. Only the last one's answer counts.
	reads int

	pager views.Pager
	page  views.Page
}

// look is how the object is shown.
type look struct {
	view             tidy.View
	owners, revealed bool
}

type readMsg struct {
	read   int
	live   kubeobject.Object
	schema *schema.Schema
	err    error
}

// New returns the screen of an object.
func New(env screen.Env, target cluster.Target, owners bool) *Model {
	return &Model{Base: screen.Base{Env: env}, target: target, openedOnOwners: owners, look: look{view: tidy.Clean, owners: owners}}
}

// Init implements tea.Model.
func (m *Model) Init() tea.Cmd { return m.read() }

func (m *Model) read() tea.Cmd {
	m.reads++
	env, target, read := m.Env, m.target, m.reads
	return func() tea.Msg {
		described := make(chan *schema.Schema, 1)
		env.Go(func() {
			defer close(described)
			described <- env.Client.ViewSchema(env.Ctx, target.Type.GVK())
		})
		live, err := env.Client.Get(env.Ctx, target)
		return readMsg{read, live, <-described, err}
	}
}

func (m *Model) loading() bool { return m.live == nil && m.err == nil }

// State implements screen.Model.
func (m *Model) State() screen.State {
	return screen.State{Namespace: m.target.Namespace, Loading: m.loading()}
}

// Waits implements screen.Model.
func (m *Model) Waits(action keymap.Action) bool {
	return m.loading() && action != keymap.Back && action != keymap.GoTo
}

// Bindings implements screen.Model.
func (m *Model) Bindings() keymap.Bindings {
	_, controlled := workload.ControllerOf(m.live)
	return m.Bind(m.pager.Scope(keymap.Object), m.pager.Handlers(
		m.Ask(keymap.Edit, screen.Edit{Targets: []cluster.Target{m.target}, View: m.look.view}),
		keymap.On(keymap.NextView, m.nextView),
		m.AskPods(m.target),
		m.Ask(keymap.ShowWorkload, screen.ShowWorkload{Target: m.target}).ListedIf(controlled),
		m.AskRevisions(m.target),
		m.pager.Next(), m.pager.Previous(),
		keymap.On(keymap.Reveal, func() { m.look.revealed = !m.look.revealed }).
			DisabledIf(!secret.Is(m.live), "Only a Secret has masked values.").
			DisabledIf(m.look.owners, "The owners' view keeps values masked."),
		keymap.On(keymap.ShowOwners, m.toggleOwners),
		m.pager.Search(), m.pager.Back(m.back),
		keymap.On(keymap.Copy, func() { m.Request(screen.Open{Model: prompt.CopyName(m.Env, m.target)}) }),
		m.Ask(keymap.ShowHistory, screen.ShowHistory{Target: new(m.target)}),
		m.Ask(keymap.Quit, screen.Quit{}),
		m.Ask(keymap.Repair, screen.Repair{Target: m.target}).DisabledIf(!m.poisoned, "Last-applied needs no repair."),
		m.Restart(func() []cluster.Target { return []cluster.Target{m.target} }, m.target.Type),
		keymap.OnCmd(keymap.Reload, m.read).Unlisted(),
		m.Ask(keymap.ShowDrafts, screen.ShowDrafts{}).Unlisted(),
	)...)
}

func (m *Model) back() {
	if m.look.owners && !m.openedOnOwners {
		m.toggleOwners()
	} else {
		m.Close()
	}
}

func (m *Model) nextView() {
	if m.look.owners {
		m.toggleOwners()
	} else {
		m.look.view = m.look.view.Next()
	}
}

func (m *Model) toggleOwners() {
	m.look.owners = !m.look.owners
	m.pager.ScrollTo(0)
}

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	outdated := false
	switch msg := msg.(type) {
	case screen.WindowMsg:
		outdated = m.look.owners && msg.Width != m.Window.Width
		m.Window = msg
	case tea.KeyMsg:
		before := m.look
		cmd = m.Press(m.Bindings(), msg, m.pager.Type)
		outdated = m.look != before
	case readMsg:
		outdated = msg.read == m.reads
		if outdated {
			m.adopt(msg)
		}
	case screen.Copy:
		m.Request(msg)
	case screen.ResumedMsg:
		cmd = m.read() // the screen over this one may have pushed a change
	}
	if outdated && m.live != nil {
		m.pager.SetLines(m.lines())
	}
	m.page = m.pager.Layout(m.BodySize())
	return m, cmd
}

// adopt keeps the object as last read if reading it again fails.
func (m *Model) adopt(msg readMsg) {
	m.err = msg.err
	if msg.err == nil {
		m.live, m.schema, m.poisoned = msg.live, msg.schema, tidy.Poisoned(msg.live)
	}
}

func (m *Model) lines() []views.Line {
	if m.look.owners {
		return views.Owners(m.live, time.Now(), m.Window.Width)
	}
	whole, shown := secret.Decode(m.live), secret.Decode(tidy.Show(m.live, m.look.view, m.schema))
	if !m.look.revealed {
		shown = secret.Mask(shown)
	}
	return views.Object(shown, whole, rules.Fixed(whole, m.schema, m.Env.Client.KnownMinor()))
}
