package tui

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/listing"
	"github.com/kamend/kamend/views"
)

func (s *listScreen) locate(h *views.Header) {
	h.Namespace = cmp.Or(s.query.Namespace, "(all)")
	if since := s.list.Table.Stale; !since.IsZero() {
		h.Stale = duration.HumanDuration(time.Since(since))
		s.app.redrawAt(time.Now().Truncate(time.Second).Add(time.Second))
	}
}

func (s *listScreen) page(width, height int) views.Page {
	p := views.Page{Title: s.title(), Aside: s.selection(), Status: s.notice(), Hints: s.hints()}
	if s.prompt != nil {
		p.Status = s.prompt.Line(width - 1)
	}
	if len(s.list.Rows) == 0 {
		p.Body = s.emptiness(width)
		if height > len(p.Body) {
			p.Body = append([]views.Line{nil}, p.Body...)
		}
		return p
	}
	var changes time.Time
	p.Body, changes = s.list.Lines(width, height, time.Now())
	s.app.redrawAt(changes)
	return p
}

// plural spells the type as its kind does: "StatefulSets".
func (s *listScreen) plural() string {
	kind, resource := s.kind.Kind, s.kind.Resource
	same := 0
	for same < min(len(kind), len(resource)) && strings.EqualFold(kind[same:same+1], resource[same:same+1]) {
		same++
	}
	return cmp.Or(kind[:same]+resource[same:], s.typeName)
}

func (s *listScreen) title() views.Line {
	t, l := s.list.Table, views.Text(views.Bold, s.plural())
	switch {
	case t.Columns == nil:
	case !t.Complete:
		l = l.Add(views.Muted, fmt.Sprintf(" %d+ loading…", len(s.list.Rows)))
	case s.filter != "":
		l = l.Add(views.Muted, fmt.Sprintf(" %d of %d", len(s.list.Rows), len(t.Rows)))
	default:
		l = l.Add(views.Muted, fmt.Sprintf(" %d", len(t.Rows)))
	}
	if n := len(s.list.Marked); n > 0 {
		l = l.Add(views.Muted, " · ").Add(views.Accent|views.Bold, fmt.Sprintf("%d marked", n))
	}
	return l
}

// selection names whatever keeps rows out of the list.
func (s *listScreen) selection() views.Line {
	var l views.Line
	for _, part := range [][2]string{{"/", s.filter}, {"labels ", s.query.Labels}, {"fields ", s.query.Fields}} {
		if part[1] == "" {
			continue
		}
		if l != nil {
			l = l.Add(views.Muted, " · ")
		}
		l = l.Add(views.Muted, part[0]).Add(views.Accent|views.Bold, part[1])
	}
	return l
}

func (s *listScreen) notice() views.Line {
	t := s.list.Table
	if t.Err != nil && len(s.list.Rows) > 0 {
		return views.Notice(views.Warn, s.nextTry()+" "+s.app.explain(t.Err))
	}
	var notes []string
	if s.readOnly && s.query.Namespace == "" && s.kind.Namespaced {
		notes = append(notes, "You cannot write "+s.plural()+" in every namespace.")
	} else if s.readOnly {
		notes = append(notes, "You cannot write "+s.plural()+" here.")
	}
	if t.Polling {
		notes = append(notes, fmt.Sprintf("No watch: polling every %v.", listing.PollEvery))
	}
	if notes == nil {
		return nil
	}
	return views.Text(views.Muted, strings.Join(notes, " "))
}

func (s *listScreen) nextTry() string {
	if s.list.Table.Halted {
		return s.app.Keys.Key(keymap.List, keymap.Reload) + " tries again."
	}
	return "Retrying."
}

// emptiness says why there are no rows.
func (s *listScreen) emptiness(width int) []views.Line {
	t := s.list.Table
	sentence := "No " + s.plural()
	switch {
	case t.Err != nil:
		problem := views.Join(views.Indent(1), views.Notice(views.Bad, s.app.explain(t.Err))).WrapWords(width-1, views.Indent(3))
		return append(problem, views.Paragraph(views.Muted, "  "+s.nextTry(), width)...)
	case !t.Complete:
		sentence = "Loading…"
	case s.selection() != nil:
		sentence += " match."
	case s.kind.Namespaced && s.query.Namespace != "":
		sentence += " in " + s.query.Namespace + "."
	default:
		sentence += "."
	}
	return views.Paragraph(views.Muted, " "+sentence, width)
}

func (s *listScreen) hints() []keymap.Hint {
	actions := []keymap.Action{
		keymap.Open, keymap.Edit, keymap.Search, keymap.GoTo, keymap.Mark, keymap.ShowOwners, keymap.Quit,
		keymap.AllNamespaces, keymap.Sort, keymap.Wide, keymap.Copy, keymap.Labels, keymap.ShowHistory, keymap.ShowDrafts,
	}
	switch {
	case s.prompt != nil:
		actions = []keymap.Action{keymap.Accept, keymap.Back}
	case len(s.list.Rows) == 0 && s.filter != "":
		actions = []keymap.Action{keymap.Back, keymap.Search, keymap.GoTo, keymap.Quit}
	case len(s.list.Rows) == 0:
		actions = []keymap.Action{keymap.GoTo, keymap.AllNamespaces, keymap.Labels, keymap.Reload, keymap.Quit}
	}
	return s.app.Keys.Hints(s.scope(), actions...)
}
