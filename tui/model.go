package tui

import (
	"context"
	"time"

	"github.com/charmbracelet/bubbles/spinner"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/tui/review"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// Model is the root model.
type Model struct {
	env      screen.Env
	stop     context.CancelCauseFunc
	terminal Terminal
	start    Start
	review   review.Options

	stack stack
	// departure, if set, is why screens are being closed.
	departure *departure
	// types are the server's, as the last go-to prompt found them.
	types []cluster.Type

	typeahead typeahead
	// releases counts the programs that have the terminal, or have asked for it.
	releases int
	display  display
	drawn    Stamp

	size     tea.WindowSizeMsg
	notice   views.Line
	spinner  spinner.Model
	spinning bool

	outcome Outcome
}

// display says whether the screens are drawn.
type display int

const (
	// hidden leaves the terminal as the shell had it.
	hidden display = iota
	enteringAltScreen
	shown
	// finished leaves nothing behind on a terminal that has no alternate screen.
	finished
)

type (
	// addressedMsg is the result of a screen's command.
	addressedMsg struct {
		to  *entry
		msg tea.Msg
	}
	altScreenMsg  struct{}
	editorDoneMsg struct {
		to  *entry
		err error
	}
	// terminalBackMsg follows a login or a suspension.
	terminalBackMsg struct{}
	// stopMsg wakes the model once its context has ended.
	stopMsg struct{}
)

// New returns the root model. Once its program has ended, call Shutdown.
func New(ctx context.Context, o Options, start Start, terminal Terminal) *Model {
	m := &Model{
		env:      screen.Env{Client: o.Client, Keys: o.Keys, Theme: o.Theme, IsProtected: o.Protected},
		terminal: terminal, start: start,
		review:  review.Options{Push: o.Push, ShowSecrets: o.ShowSecrets, RestartUsers: o.RestartUsers, Pause: o.Pause},
		spinner: spinner.New(spinner.WithSpinner(o.Theme.Spinner())),
	}
	m.env.Ctx, m.stop = context.WithCancelCause(ctx)
	m.env.Go = func(f func()) { go m.guard(f) }
	if o.Protected == nil {
		m.env.IsProtected = func(string) bool { return false }
	}
	return m
}

// Init implements tea.Model.
func (m *Model) Init() tea.Cmd {
	cmd := m.open(nil, m.start.screen(m.env, m.reviewOptions()))
	if !m.start.editorFirst {
		cmd = tea.Batch(m.show(), cmd)
	}
	return tea.Batch(cmd, m.advance())
}

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	return m, tea.Batch(m.reportDrawn(), m.handle(msg), m.advance())
}

func (m *Model) handle(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.size = msg
	case tea.KeyMsg:
		return m.typeKeys(msg)
	case addressedMsg:
		return m.send(msg.to, msg.msg)
	case spinner.TickMsg:
		return m.turnSpinner(msg)
	case altScreenMsg:
		m.display = max(m.display, shown)
	case loginMsg:
		return m.release(func() error {
			close(msg.granted)
			awaitClosed(m.env.Ctx, msg.finished)
			return nil
		})
	case terminalBackMsg:
		m.releases--
	case editorDoneMsg:
		m.releases--
		m.typeahead.keys = nil // they were typed for the editor
		return tea.Batch(m.show(), m.send(msg.to, screen.EditorDoneMsg{Err: msg.err}))
	}
	return nil
}

// advance does what the last message has made possible.
func (m *Model) advance() tea.Cmd {
	cmd := tea.Batch(m.depart(), m.pressWaitingKeys())
	if m.releases == 0 && (m.stack.isEmpty() || m.env.Ctx.Err() != nil) {
		m.display = finished
		return tea.Quit
	}
	if len(m.stack.all()) > 1 {
		cmd = tea.Batch(cmd, m.show()) // a dialog has come before the editor
	}
	return tea.Batch(cmd, m.layout(), m.startSpinner())
}

// send gives a screen a message, and carries out what it asks for.
func (m *Model) send(e *entry, msg tea.Msg) tea.Cmd {
	if e.closed {
		return nil
	}
	next, cmd := e.Update(msg)
	e.Model = next.(screen.Model)
	return tea.Batch(m.address(e, cmd), m.serveRequests(e))
}

// address makes a command's message come back to the screen that issued it.
func (m *Model) address(e *entry, cmd tea.Cmd) tea.Cmd {
	if cmd == nil {
		return nil
	}
	return func() tea.Msg {
		var result tea.Msg
		m.guard(func() { result = cmd() })
		switch result := result.(type) {
		case nil:
			return nil
		case tea.BatchMsg:
			for i, inner := range result {
				result[i] = m.address(e, inner)
			}
			return result
		}
		return addressedMsg{e, result}
	}
}

func (m *Model) typeKeys(msg tea.KeyMsg) tea.Cmd {
	var cmds []tea.Cmd
	for _, key := range keymap.Split(msg) {
		if m.stack.isEmpty() {
			break
		}
		handler, _ := m.stack.top().Bindings().Match(key)
		m.typeahead.add(key, handler.Action, time.Now())
		cmds = append(cmds, m.pressWaitingKeys())
	}
	return tea.Batch(cmds...)
}

// pressWaitingKeys gives keys to the top screen until it is not ready for one.
func (m *Model) pressWaitingKeys() tea.Cmd {
	var cmds []tea.Cmd
	for len(m.typeahead.keys) > 0 && !m.stack.isEmpty() && m.releases == 0 && m.departure == nil && m.env.Ctx.Err() == nil {
		top, key := m.stack.top(), m.typeahead.keys[0]
		handler, _ := top.Bindings().Match(key)
		if handler.Action != keymap.Interrupt && handler.Action != keymap.Quit && top.Waits(handler.Action) {
			break
		}
		m.typeahead.keys, m.notice = m.typeahead.keys[1:], nil
		// Paging needs the screen's size, whether it has been drawn yet or not.
		cmds = append(cmds, m.layout(), m.send(top, key), m.depart())
	}
	return tea.Batch(cmds...)
}

// reportDrawn tells a screen which of its revisions has reached the terminal.
func (m *Model) reportDrawn() tea.Cmd {
	stamp := m.terminal.LastDrawn()
	if stamp == m.drawn {
		return nil
	}
	m.drawn = stamp
	for _, e := range m.stack.screens {
		if e.id == stamp.screen {
			return m.send(e, screen.DrawnMsg{Revision: stamp.revision})
		}
	}
	return nil
}

// show takes the terminal for the screens, unless they have it.
func (m *Model) show() tea.Cmd {
	if m.display != hidden {
		return nil
	}
	m.display = enteringAltScreen
	return m.terminal.EnterAltScreen(altScreenMsg{})
}

func (m *Model) release(run func() error) tea.Cmd {
	m.releases++
	return m.terminal.Release(run, func(error) tea.Msg { return terminalBackMsg{} })
}
