package tui

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/tui/gotoprompt"
	"github.com/kamend/kamend/tui/list"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

func (m *Model) open(over *entry, model screen.Model) tea.Cmd {
	e := m.stack.newEntry(model)
	m.stack.insertOver(over, e)
	return m.initScreen(e)
}

func (m *Model) initScreen(e *entry) tea.Cmd {
	return tea.Batch(m.address(e, e.Init()), m.serveRequests(e))
}

func (m *Model) close(e *entry, reply tea.Msg) tea.Cmd {
	removed, under := m.stack.remove(e)
	for _, gone := range removed {
		m.send(gone, screen.ClosedMsg{})
		gone.closed = true
		prompt, isGoTo := gone.Model.(*gotoprompt.Model)
		if isGoTo {
			m.types = prompt.Types()
		}
	}
	// A screen that is about to close too must not start new work.
	if under == nil || m.departure != nil {
		return nil
	}
	if reply == nil {
		reply = screen.ResumedMsg{}
	}
	return m.send(under, reply)
}

// list returns the list at the bottom of the stack, or nil if the program did not start with one.
func (m *Model) list() *list.Model {
	if len(m.stack.screens) == 0 {
		return nil
	}
	l, _ := m.stack.screens[0].Model.(*list.Model)
	return l
}

// origin says where the user is.
func (m *Model) origin() gotoprompt.Origin {
	origin := gotoprompt.Origin{Namespace: m.env.Client.Info.Namespace, Home: m.env.Client.Info.Namespace}
	if m.list() != nil {
		origin.Namespace, origin.Home, origin.Recent = m.list().Place()
	}
	return origin
}

func (m *Model) openGoTo() tea.Cmd {
	origin := m.origin()
	if m.stack.goTo != nil {
		m.close(m.stack.goTo, nil)
	}
	origin.Types = m.types
	m.stack.goTo = m.stack.newEntry(gotoprompt.New(m.env, origin))
	return m.initScreen(m.stack.goTo)
}

// departure is the user's wish to leave the open screens: for a list, or else for the shell.
type departure struct{ to *screen.GoTo }

// leave starts a departure, unless a push is under way. Only an interrupt stops that.
func (m *Model) leave(d departure, interrupt bool) tea.Cmd {
	pushing := m.stack.pushing()
	switch {
	case pushing == nil:
		m.departure = &d
	case interrupt:
		return m.send(pushing, screen.LeaveMsg{})
	default:
		m.notice = views.Notice(views.Warn, "A push is under way. "+m.env.Keys.Key(keymap.Review, keymap.Interrupt)+" interrupts it.")
		m.typeahead.drop(m.env.Keys)
	}
	return nil
}

// depart closes screens from the top. It stops at one that must first end its
// work, and goes on after a later message.
func (m *Model) depart() tea.Cmd {
	if m.departure == nil {
		return nil
	}
	to := m.departure.to
	for !m.stack.isEmpty() && (to == nil || m.stack.top().Model != screen.Model(m.list())) {
		top := m.stack.top()
		if top.State().Work != screen.Idle {
			return m.send(top, screen.LeaveMsg{})
		}
		m.close(top, nil)
	}
	m.departure = nil
	if to == nil {
		return nil
	}
	if to.Client != nil {
		m.env.Client, m.types = to.Client, nil
	}
	var cmd tea.Cmd
	if m.stack.isEmpty() {
		cmd = m.open(nil, list.New(m.env))
	}
	return tea.Batch(cmd, m.send(m.stack.top(), *to))
}
