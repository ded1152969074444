package object

import (
	"time"

	"github.com/kamend/kamend/keymap"
	kubeobject "github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/tidy"
	"github.com/kamend/kamend/views"
)

// View implements tea.Model.
func (m *Model) View() string {
	const allTabsFrom = 60
	p, width := m.page, m.Window.Width
	tabs := m.tabs(width >= allTabsFrom)
	if p.Aside != nil {
		tabs = views.Join(tabs.Add(views.Plain, "  "), p.Aside)
	}
	title := views.Text(views.Muted, m.target.Type.Kind+" ").Add(views.Bold, m.target.Name)
	p.Title, p.Aside = title.Clip(max(width-tabs.Width()-8, width/2)), tabs
	switch {
	case m.loading():
		p.Body = m.LoadingBody("Loading")
	case m.live == nil && m.err == nil:
		p.Body = append([]views.Line{nil}, views.Remark(views.Notice(views.Bad, m.target.Ref().String()+" does not exist."), width)...)
	case m.live == nil:
		p.Body = append([]views.Line{nil}, views.Remark(views.Notice(views.Bad, m.Env.Explain(m.err)), width)...)
	case p.Status == nil:
		p.Status = m.remark()
	}
	return m.Draw(p)
}

func (m *Model) remark() views.Line {
	key := func(action keymap.Action) string { return m.Env.Keys.Key(keymap.Object, action) }
	switch {
	case m.err != nil:
		return views.Notice(views.Warn, "Not live. "+m.Env.Explain(m.err))
	case !m.goneAt.IsZero():
		return views.Notice(views.Bad, "Deleted at "+m.goneAt.Format(time.TimeOnly)+". This is how it last was.")
	case m.first != nil && kubeobject.UID(m.first) != kubeobject.UID(m.live):
		return views.Notice(views.Warn, "Deleted and made again since you opened it. This is the new one.")
	case kubeobject.Terminating(m.live):
		return views.Notice(views.Warn, "This is being deleted.")
	case m.revised:
		return views.Text(views.Warn|views.Bold, "● ").Add(views.Warn, "Changed at "+m.changedAt.Format(time.TimeOnly)+".").
			Add(views.Muted, " "+key(keymap.Reload)+" clears the marks.")
	case m.poisoned:
		return views.Notice(views.Warn, "Last-applied holds server state, which breaks kubectl apply. "+key(keymap.Repair)+" repairs it.")
	case secret.Is(m.live) && !m.look.revealed && !m.look.owners:
		return views.Text(views.Muted, "Values are masked. "+key(keymap.Reveal)+" reveals them.")
	}
	return nil
}

// tabs names the views, or only the present one, which is in brackets.
func (m *Model) tabs(all bool) views.Line {
	if m.look.owners {
		return views.Text(views.Accent|views.Bold, "[owners]")
	}
	var l views.Line
	for _, v := range []tidy.View{tidy.Clean, tidy.Defaults, tidy.Raw} {
		if l != nil && all {
			l = l.Add(views.Plain, " ")
		}
		if v == m.look.view {
			l = l.Add(views.Accent|views.Bold, "["+string(v)+"]")
		} else if all {
			l = l.Add(views.Muted, string(v))
		}
	}
	return l
}
