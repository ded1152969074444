package list

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/listing"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// State implements screen.Model.
func (m *Model) State() screen.State {
	t := m.rows.Table
	s := screen.State{Namespace: cmp.Or(m.query.Namespace, "(all)"), Loading: !t.Complete && t.Err == nil}
	if !t.Stale.IsZero() {
		s.Stale = views.Age(t.Stale, m.clock.now)
	}
	return s
}

// layout makes the rows in sight, and asks for a tick when an age will be out of date.
func (m *Model) layout(now time.Time) tea.Cmd {
	var outdated time.Time
	width, height := m.BodySize()
	m.clock.now = now
	if len(m.rows.Rows) > 0 {
		m.body, outdated = m.rows.Layout(width, height, now)
	} else {
		m.body = m.whyEmpty(width)
		if height > len(m.body) {
			m.body = append([]views.Line{nil}, m.body...)
		}
	}
	if !m.rows.Table.Stale.IsZero() {
		outdated = now.Truncate(time.Second).Add(time.Second)
	}
	return m.clock.wakeAt(outdated)
}

// View implements tea.Model.
func (m *Model) View() string {
	return m.Draw(views.Page{Title: m.title(), Aside: m.selection(), Body: m.body, Status: m.filter.Status(m.Window.Width, m.remarks())})
}

// mentionDrafts says that drafts are waiting, unless something else is being said or done.
func (m *Model) mentionDrafts(n int) {
	if n > 0 && m.Window.Notice == nil && !m.Window.Covered {
		m.Say(views.Warn, fmt.Sprintf("%s never pushed. %s lists the drafts.", text.Count(n, "edit"), m.Env.Keys.Key(keymap.List, keymap.ShowDrafts)))
	}
}

// plural spells the type as its kind does: "StatefulSets".
func (m *Model) plural() string {
	kind, resource := m.kind.Kind, m.kind.Resource
	same := 0
	for same < min(len(kind), len(resource)) && strings.EqualFold(kind[same:same+1], resource[same:same+1]) {
		same++
	}
	return cmp.Or(kind[:same]+resource[same:], m.typeName)
}

func (m *Model) title() views.Line {
	t, l := m.rows.Table, views.Text(views.Bold, m.plural())
	if m.whosePods() != "" {
		l = l.Add(views.Bold, " of "+m.whosePods())
	}
	switch {
	case t.Columns == nil:
	case !t.Complete:
		l = views.Join(l.Add(views.Muted, fmt.Sprintf(" %d+ ", len(m.rows.Rows))), m.Spinning(views.Muted, "loading"))
	case m.filter.Text != "":
		l = l.Add(views.Muted, fmt.Sprintf(" %d of %d", len(m.rows.Rows), len(t.Rows)))
	default:
		l = l.Add(views.Muted, fmt.Sprintf(" %d", len(t.Rows)))
	}
	if n := len(m.rows.Marked); n > 0 {
		l = l.Add(views.Muted, " · ").Add(views.Accent|views.Bold, fmt.Sprintf("%d marked", n))
	}
	return l
}

// selection names whatever keeps rows out of the list.
func (m *Model) selection() views.Line {
	var l views.Line
	for _, selector := range [][2]string{{"/", m.filter.Text}, {"labels ", m.query.Labels}, {"fields ", m.query.Fields}} {
		if selector[1] == "" {
			continue
		}
		if l != nil {
			l = l.Add(views.Muted, " · ")
		}
		l = l.Add(views.Muted, selector[0]).Add(views.Accent|views.Bold, selector[1])
	}
	return l
}

func (m *Model) remarks() views.Line {
	t := m.rows.Table
	if t.Err != nil && len(m.rows.Rows) > 0 {
		return views.Notice(views.Warn, m.nextTry()+" "+m.Env.Explain(t.Err))
	}
	if held := m.pausesLine(); held != nil {
		return held
	}
	var notes []string
	if m.readOnly && m.query.Namespace == "" && m.kind.Namespaced {
		notes = append(notes, "You cannot write "+m.plural()+" in every namespace.")
	} else if m.readOnly {
		notes = append(notes, "You cannot write "+m.plural()+" here.")
	}
	if t.Polling {
		notes = append(notes, fmt.Sprintf("No watch: polling every %v.", listing.PollEvery))
	}
	if notes == nil {
		return nil
	}
	return views.Text(views.Muted, strings.Join(notes, " "))
}

func (m *Model) nextTry() string {
	if m.rows.Table.Halted {
		return m.Env.Keys.Key(keymap.List, keymap.Reload) + " tries again."
	}
	return "Retrying."
}

// whyEmpty says why there are no rows.
func (m *Model) whyEmpty(width int) []views.Line {
	t := m.rows.Table
	sentence := "No " + m.plural()
	switch {
	case t.Err != nil:
		problem := views.Remark(views.Notice(views.Bad, m.Env.Explain(t.Err)), width)
		return append(problem, views.Paragraph(views.Muted, "  "+m.nextTry(), width)...)
	case !t.Complete:
		return []views.Line{views.Join(views.Indent(2), m.Spinning(views.Muted, "Loading"))}
	case m.whosePods() != "" && m.filter.Text == "":
		sentence = m.whosePods() + " has no Pods now."
	case m.selection() != nil:
		sentence += " match."
	case m.kind.Namespaced && m.query.Namespace != "":
		sentence += " in " + m.query.Namespace + "."
	default:
		sentence += "."
	}
	if key := m.Env.Keys.Key(keymap.List, keymap.Create); key != "" && m.offersNew() {
		sentence += " " + key + " makes one."
	}
	return views.Paragraph(views.Muted, " "+sentence, width)
}
