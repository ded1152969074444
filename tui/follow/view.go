package follow

import (
	"slices"
	"time"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/follow"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/kubeops/workload"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// State implements screen.Model.
func (m *Model) State() screen.State {
	onItsWay := func(p follow.Progress) bool { return p.State == report.Progressing && p.Reason == "" }
	s := screen.State{Namespace: m.chosen().Ref.Namespace, Loading: slices.ContainsFunc(m.all, onItsWay)}
	if !m.staleSince.IsZero() {
		s.Stale = views.Age(m.staleSince, m.now)
	}
	return s
}

// layout has a row for each object, the chosen one's story under them, and the ways out at the bottom.
func (m *Model) layout() {
	width, height := m.BodySize()
	if m.all == nil || width == 0 {
		m.rows = nil
		return
	}
	all := views.Progresses(m.all, m.now, m.Window.Spinner)
	p := all[m.cursor.At]
	top := []views.Line{views.Join(views.Indent(1), p.Headline(width-2))}
	if len(all) > 1 {
		from, to := m.cursor.Window(len(all), max(height/3, 1))
		top = nil
		for i := from; i < to; i++ {
			top = append(top, views.Row(all[i].Headline(width-4), i == m.cursor.At, width))
		}
		top = append(top, views.Rule(width))
	}
	top = append(top, p.Explanation(width)...)

	var bottom []views.Line
	for _, l := range append([]views.Line{m.Window.Notice}, m.advice()...) {
		bottom = append(bottom, views.Remark(l, width)...)
	}
	// The page has no status line, so its row is free.
	height = min(height+1, m.Window.Height)
	bottom = bottom[:min(len(bottom), height/2)]
	top = append(top, p.Evidence(width, height-len(top)-len(bottom)-1)...)
	top = top[:min(len(top), height-len(bottom))]
	m.rows = slices.Concat(top, make([]views.Line, height-len(top)-len(bottom)), bottom)
}

// advice returns the ways out of the chosen object's trouble.
func (m *Model) advice() []views.Line {
	p := m.chosen()
	offer := func(action keymap.Action, does string) []views.Line {
		if m.key(action) == "" {
			return nil
		}
		return []views.Line{views.Text(views.Accent|views.Bold, m.key(action)).Add(views.Plain, " "+does)}
	}
	undoes := "reviews the undo of this push."
	if n := len(m.followed.RecordIDs); n > 1 {
		undoes = "reviews the undo of this push, with all " + text.Count(n, "object") + "."
	}
	switch err := m.linkError(); {
	case err != nil:
		return []views.Line{views.Notice(views.Warn, m.Env.Explain(err)+". This is the last that was seen; kamend keeps trying.")}
	case m.isStuck():
		return offer(keymap.Delete, "reviews the deletion of Pod "+p.Status.Blocker+".")
	case m.followed.Pushed.IsZero() && p.Reason != "" && workload.HasRevisions(p.Ref):
		return append(offer(keymap.Edit, "opens it in the editor."), offer(keymap.ShowRevisions, "lists its revisions, in case an earlier one worked.")...)
	case m.followed.RecordIDs != nil && p.State == report.Healthy && m.followed.AtOdds:
		return offer(keymap.ShowBackport, "writes this change into its source, so that the next deploy keeps it.")
	case m.followed.RecordIDs != nil && p.State == report.Reverted && !p.CanBeUndone():
		return offer(keymap.Push, "reviews pushing it again, and says what would keep it.")
	case m.followed.RecordIDs == nil, p.State == report.Healthy, !p.CanBeUndone(), p.Held:
		return nil
	case p.Reason == "Terminating":
		return offer(keymap.Back, "leaves this screen. The deletion goes on without you.")
	case p.Reason == "":
		return offer(keymap.Back, "leaves this screen. The rollout goes on without you.")
	case m.followed.IsUndo:
		return offer(keymap.Edit, "opens it in the editor. The undo has not made it healthy.")
	case p.Status.Blocker != "":
		return offer(keymap.Undo, undoes+" That alone will not heal a StatefulSet: Pod "+p.Status.Blocker+" must then be deleted, which is offered next.")
	}
	return offer(keymap.Undo, undoes)
}

// View implements tea.Model.
func (m *Model) View() string {
	p := views.Page{Title: views.Text(views.Bold, "Health")}
	if !m.followed.Pushed.IsZero() {
		p.Title = views.Text(views.Bold, "Following the push").Add(views.Muted, " of "+m.followed.Pushed.Format(time.TimeOnly))
	}
	if len(m.all) > 1 {
		p.Aside = views.Tally(m.all)
	}
	lines := p.Lines(m.Window.Width, m.Window.Height)
	copy(lines[max(len(lines)-len(m.rows), 0):], m.rows)
	for i, l := range lines {
		lines[i] = l.Clip(m.Window.Width)
	}
	return m.Env.Theme.RenderAll(lines)
}
