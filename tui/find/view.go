package find

import (
	"cmp"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/views"
)

// layout draws only the rows in sight.
func (m *Model) layout() {
	width, height := m.BodySize()
	r := &m.results
	from, to := r.cursor.Window(len(r.rows), height/views.MatchHeight)
	m.body = nil
	for i, row := range r.rows[from:to] {
		name := row.hit.Target.Ref().String()
		if m.search.Query.Namespace == "" && row.hit.Target.Namespace != "" {
			name = row.hit.Target.Namespace + " " + name
		}
		m.body = append(m.body, views.MatchEntry(name, *row.field, row.line, m.revealed, from+i == r.cursor.At, width)...)
	}
}

// View implements tea.Model.
func (m *Model) View() string {
	width, r := m.Window.Width, &m.results
	p := views.Page{Title: m.title(), Body: m.body, Status: r.filter.Status(width, m.status())}
	say := func(tone views.Style, sentence string) {
		p.Body = append([]views.Line{nil}, views.Remark(views.Notice(tone, sentence), width)...)
	}
	switch {
	case len(r.rows) > 0:
		p.Aside = views.Text(views.Muted, text.Count(len(r.rows), "line")+" in "+text.Count(len(r.shown), "object"))
	case m.search.Pattern == nil:
		say(views.Muted, "Finds a text in any field, and inside config files.")
	case m.run != nil:
	case m.err != nil:
		say(views.Bad, text.Sentence(m.Env.Explain(m.err)))
	case len(r.all) > 0:
		say(views.Muted, "Nothing passes the filter.")
	default:
		say(views.Plain, m.search.Nothing(m.gaps))
	}
	if r.filter.Text != "" {
		p.Aside = views.Join(views.Text(views.Accent|views.Bold, "/"+r.filter.Text+" "), p.Aside)
	}
	return m.Draw(p)
}

func (m *Model) title() views.Line {
	l, pattern := views.Text(views.Muted, "Find "), m.search.Pattern
	if pattern == nil {
		return views.Text(views.Bold, "Find")
	}
	if pattern.IsRegexp {
		l = l.Add(views.Muted, "expression ")
	}
	l = views.Join(l, views.Text(views.Bold, pattern.Text).Clip(m.Window.Width/3))
	if m.search.Types != "" {
		l = l.Add(views.Muted, " in ").Add(views.Bold, m.search.Types)
	}
	return l
}

func (m *Model) status() views.Line {
	gaps := m.gaps.Sentences(false)
	switch {
	case m.run != nil:
		return m.Spinning(views.Muted, "Searching "+cmp.Or(m.search.Types, "what people edit"))
	case gaps == nil:
		return nil
	}
	hint := views.Text(views.Accent|views.Bold, " "+m.Env.Keys.Key(keymap.Matches, keymap.Unsearched)).Add(views.Muted, " says more")
	return views.Join(views.Notice(views.Warn, gaps[0]).Clip(m.Window.Width-2-hint.Width()), hint)
}
