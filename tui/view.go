package tui

import (
	"cmp"
	"slices"

	"github.com/charmbracelet/bubbles/spinner"
	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// layout tells each screen of any change to its window.
func (m *Model) layout() tea.Cmd {
	var cmds []tea.Cmd
	whole := screen.WindowMsg{Width: m.size.Width, Height: views.PageHeight(m.size.Height)}
	taken := 0 // by an inline screen, from the one under it
	for depth, e := range slices.Backward(m.stack.all()) {
		w := whole
		w.Height, w.Covered = whole.Height-taken, depth < len(m.stack.all())-1
		if !w.Covered {
			w.Notice = m.notice
		}
		if e.State().Loading {
			w.Spinner = m.spinner.View()
		}
		if !sameWindow(w, e.window) {
			e.window = w
			cmds = append(cmds, m.send(e, w))
		}
		taken = 0
		if e.State().Inline {
			taken = lipgloss.Height(e.View())
		}
	}
	return tea.Batch(cmds...)
}

func sameWindow(a, b screen.WindowMsg) bool {
	return a.Width == b.Width && a.Height == b.Height && a.Spinner == b.Spinner && a.Covered == b.Covered && slices.Equal(a.Notice, b.Notice)
}

// visible returns the top screen, after the one that it lies under if it is inline.
func (m *Model) visible() []*entry {
	all := m.stack.all()
	last := len(all) - 1
	if last > 0 && all[last].State().Inline && all[last-1].window.Height > 0 {
		return all[last-1:]
	}
	return all[max(last, 0):]
}

func (m *Model) isLoading() bool {
	return m.display == shown && slices.ContainsFunc(m.visible(), func(e *entry) bool { return e.State().Loading })
}

func (m *Model) startSpinner() tea.Cmd {
	if m.spinning || !m.isLoading() {
		return nil
	}
	m.spinning = true
	return m.spinner.Tick
}

// turnSpinner lets the ticks run out once nothing is loading.
func (m *Model) turnSpinner(tick spinner.TickMsg) (cmd tea.Cmd) {
	m.spinning = m.isLoading()
	if m.spinning {
		m.spinner, cmd = m.spinner.Update(tick)
	}
	return cmd
}

// View implements tea.Model.
func (m *Model) View() string {
	if m.display != shown || m.stack.isEmpty() {
		return ""
	}
	var blocks []string
	for _, e := range m.visible() {
		blocks = append(blocks, e.View())
	}
	top := m.stack.top()
	bindings := top.Bindings()
	keys, back := bindings.ShortHelp()
	frame := views.Frame{Header: m.header(), Keys: keys, Back: back, Help: m.env.Keys.Binding(bindings.Scope, keymap.Help)}
	view := frame.Render(m.env.Theme, m.size.Width, m.size.Height, blocks...)
	if revision := top.State().Revision; revision > 0 {
		return Stamp{top.id, revision}.sequence() + view
	}
	return view
}

func (m *Model) header() views.Header {
	info := m.stack.top().Connection().Info
	h := views.Header{
		Context: cmp.Or(info.Context, info.Server), Namespace: info.Namespace, User: cmp.Or(info.User, "-"),
		ReadOnly: info.ReadOnly, Protected: m.env.IsProtected(info.Context),
	}
	for _, e := range m.stack.screens {
		state := e.State()
		h.Namespace, h.Stale = cmp.Or(state.Namespace, h.Namespace), cmp.Or(state.Stale, h.Stale)
	}
	return h
}
