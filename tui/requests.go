package tui

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/tui/screen"
)

func (m *Model) serveRequests(from *entry) tea.Cmd {
	var cmds []tea.Cmd
	for _, request := range from.TakeRequests() {
		cmds = append(cmds, m.serve(from, request))
	}
	return tea.Batch(cmds...)
}

func (m *Model) serve(from *entry, request screen.Request) tea.Cmd {
	next := m.openerFor(from).screenFor(request)
	if next != nil {
		return m.open(from, next)
	}
	switch r := request.(type) {
	case screen.Close:
		return m.close(from, r.Reply)
	case screen.ShowGoTo:
		return m.openGoTo()
	case screen.GoTo:
		return m.leave(departure{to: &r}, false)
	case screen.Quit:
		return m.leave(departure{}, r.Interrupt)
	case screen.Notify:
		m.notice = r.Line
	case screen.DropKeys:
		m.typeahead.drop(m.env.Keys)
	case screen.RunEditor:
		m.releases++
		return m.terminal.Edit(m.env.Ctx, r.Cmd, func(err error) tea.Msg { return editorDoneMsg{from, err} })
	case screen.Suspend:
		return m.release(suspend)
	case screen.Redraw:
		return tea.ClearScreen
	case screen.SetClipboard:
		return m.terminal.SetClipboard(m.env.Ctx, r.Text)
	default:
		m.outcome.record(request, m.env.Ctx.Err() != nil)
	}
	return nil
}
