package review

import (
	"slices"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

const (
	checkingLabel = "Checking the change"
	// roomyFrom is the height of a body that has room for a rule and a notice under the diff.
	roomyFrom = 8
)

// State implements screen.Model.
func (m *Model) State() screen.State {
	s := screen.State{Loading: m.job != nil || m.phase == preparing}
	if m.display.shown != nil {
		s.Namespace, s.Revision = m.display.namespace(), m.display.revision
		s.Loading = s.Loading || !m.display.shown.checked
	}
	if m.job != nil && m.job.writes {
		s.Work = screen.Pushing
	} else if m.job != nil {
		s.Work = screen.Busy
	}
	return s
}

// layout fits the diffs into the room that the advice under them leaves.
func (m *Model) layout() {
	if m.display.shown == nil || m.Window.Width == 0 {
		return
	}
	width, height := m.BodySize()
	advice := m.advice()
	if height >= roomyFrom {
		advice = slices.Insert(advice, 0, m.Window.Notice)
	}
	var below []views.Line
	for _, l := range advice {
		below = append(below, views.Remark(l, width)...)
	}
	below = below[:min(len(below), height/2)]
	if height >= roomyFrom {
		below = slices.Insert(below, 0, views.Rule(width))
	}
	p := m.display.changes.Layout(width, height-len(below))
	p.Body = slices.Concat(p.Body, make([]views.Line, height-len(below)-len(p.Body)), below)
	if height < roomyFrom {
		p.Notice = m.Window.Notice
	}
	m.display.page = p
}

// advice is what stands between the diff and the status bar.
func (m *Model) advice() (lines []views.Line) {
	if m.job != nil {
		return []views.Line{views.Text(views.Accent, m.job.label)}
	}
	for _, remark := range m.editor.remarks {
		lines = append(lines, views.Notice(views.Warn, remark))
	}
	switch m.phase {
	case awaitingDryRun:
		lines = append(lines, views.Text(views.Accent, "The push waits for the dry run. "+m.key(keymap.Back)+" calls it off."))
	case reviewing, unfinished:
		for _, o := range slices.Concat(offers(m.display.shown, m.display.current(), m.dryRuns), m.pauseOffer(), m.restarts.offer(m.display.shown), m.leaveOutOffer()) {
			if m.key(o.action) != "" {
				lines = append(lines, views.Text(views.Accent|views.Bold, m.key(o.action)).Add(views.Plain, " "+o.does))
			}
		}
	}
	return lines
}

// View implements tea.Model.
func (m *Model) View() string {
	if m.display.shown == nil {
		var p views.Page
		if m.job != nil {
			p.Body = m.LoadingBody(m.job.label)
		} else if m.phase == preparing {
			p.Body = m.LoadingBody(checkingLabel)
		}
		return m.Draw(p)
	}
	bar := m.display.statusBar(m.chosen)
	if m.phase == pushing {
		bar.Outcome = m.Spinning(views.Accent|views.Bold, "pushing")
	} else if m.phase == askingServer || !m.display.shown.checked {
		bar.Outcome = m.Spinning(views.Muted, "checking")
	}
	p := m.display.page
	p.Title = m.display.title()
	if p.Status == nil {
		p.Status = bar.Line(m.Window.Width - 2)
	}
	return m.Env.Theme.RenderAll(p.Lines(m.Window.Width, m.Window.Height))
}
