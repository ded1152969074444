package tui

import (
	"cmp"
	"context"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/rules"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/tidy"
	"github.com/kamend/kamend/views"
)

// objectScreen shows one object as YAML, or with its fields' managers.
type objectScreen struct {
	app    *app
	target cluster.Target
	view   tidy.View
	// owners says which is shown, and ownersFirst which was opened.
	owners, ownersFirst bool
	revealed            bool

	live     object.Object
	schema   *schema.Schema
	poisoned bool
	err      error
	reads    int

	pager views.Pager
	width int // that the pager's lines were made for, or 0
}

// inspect opens an object.
func (a *app) inspect(target cluster.Target, owners bool) {
	s := &objectScreen{app: a, target: target, view: tidy.Clean, owners: owners, ownersFirst: owners}
	a.open(s)
	s.read()
}

func (s *objectScreen) read() {
	s.reads++
	a, client, read := s.app, s.app.Client, s.reads
	a.background(func(ctx context.Context) func() {
		described := make(chan *schema.Schema, 1)
		go a.guard(func() {
			defer close(described)
			described <- client.ViewSchema(ctx, s.target.Type.GVK())
		})
		live, err := client.Get(ctx, s.target)
		fields := <-described
		return func() {
			if read != s.reads {
				return
			}
			if s.err = err; err == nil {
				s.live, s.schema, s.poisoned, s.width = live, fields, tidy.Poisoned(live), 0
			}
		}
	})
}

// resumed reads again, since a screen over this one may have pushed a change.
func (s *objectScreen) resumed() { s.read() }

func (s *objectScreen) locate(h *views.Header) { h.Namespace = cmp.Or(s.target.Namespace, h.Namespace) }

func (s *objectScreen) scope() keymap.Scope { return s.pager.Scope(keymap.Object) }

func (s *objectScreen) waits(action keymap.Action) bool {
	return s.live == nil && s.err == nil && action != keymap.Back
}

func (s *objectScreen) press(action keymap.Action, key tea.KeyMsg) {
	if s.pager.Press(action, key) {
		return
	}
	switch a := s.app; action {
	case keymap.Back:
		if s.owners && !s.ownersFirst {
			s.toggleOwners()
		} else {
			a.close(s)
		}
	case keymap.ShowOwners:
		s.toggleOwners()
	case keymap.NextView:
		if s.owners {
			s.toggleOwners()
		} else {
			s.view, s.width = s.view.Next(), 0
		}
	case keymap.Reveal:
		s.revealed, s.width = !s.revealed, 0
	case keymap.Reload:
		s.read()
	case keymap.Edit:
		a.handle(editRequest{targets: []cluster.Target{s.target}, view: string(s.view)})
	case keymap.Copy:
		a.askCopy(s.target)
	case keymap.Repair:
		a.handle(repairRequest{target: s.target})
	case keymap.ShowHistory:
		a.handle(historyRequest{target: &s.target})
	case keymap.ShowDrafts:
		a.handle(draftsRequest{})
	}
}

func (s *objectScreen) toggleOwners() {
	s.owners, s.width = !s.owners, 0
	s.pager.ScrollTo(0)
}

func (s *objectScreen) lines(width int) []views.Line {
	if s.owners {
		return views.Owners(s.live, time.Now(), width)
	}
	whole, shown := secret.Decode(s.live), tidy.Show(s.live, s.view, s.schema)
	fixed := rules.Fixed(whole, s.schema, s.app.Client.KnownMinor())
	if shown = secret.Decode(shown); !s.revealed {
		shown = secret.Mask(shown)
	}
	return views.Object(shown, whole, fixed)
}

func (s *objectScreen) page(width, height int) views.Page {
	if s.live != nil && (s.width == 0 || s.owners && s.width != width) {
		s.pager.SetLines(s.lines(width))
		s.width = width
	}
	p := s.pager.Page(width, height)
	p.Title = views.Text(views.Muted, s.target.Type.Kind+" ").Add(views.Bold, s.target.Name)
	tabs := s.tabs(width >= 60)
	if p.Aside != nil {
		tabs = views.Join(tabs.Add(views.Plain, "  "), p.Aside)
	}
	p.Title, p.Aside, p.Hints = p.Title.Clip(max(width-tabs.Width()-8, width/2)), tabs, s.hints()
	switch keys := s.app.Keys; {
	case s.live == nil && s.err == nil:
		p.Body = []views.Line{nil, views.Text(views.Muted, "  Loading…")}
	case s.live == nil:
		p.Body = append([]views.Line{nil}, views.Join(views.Indent(1), views.Notice(views.Bad, s.app.explain(s.err))).WrapWords(width-1, views.Indent(3))...)
	case p.Status != nil:
	case s.err != nil:
		p.Status = views.Notice(views.Warn, "As last read. "+s.app.explain(s.err))
	case s.poisoned:
		p.Status = views.Notice(views.Warn, "Last-applied holds server state, which breaks kubectl apply. "+keys.Key(keymap.Object, keymap.Repair)+" repairs it.")
	case secret.Is(s.live) && !s.revealed && !s.owners:
		p.Status = views.Text(views.Muted, "Values are masked. "+keys.Key(keymap.Object, keymap.Reveal)+" reveals them.")
	}
	return p
}

// tabs names the views, or only the present one, which is in brackets.
func (s *objectScreen) tabs(all bool) views.Line {
	if s.owners {
		return views.Text(views.Accent|views.Bold, "[owners]")
	}
	var l views.Line
	for _, v := range []tidy.View{tidy.Clean, tidy.Defaults, tidy.Raw} {
		if l != nil && all {
			l = l.Add(views.Plain, " ")
		}
		if v == s.view {
			l = l.Add(views.Accent|views.Bold, "["+string(v)+"]")
		} else if all {
			l = l.Add(views.Muted, string(v))
		}
	}
	return l
}

func (s *objectScreen) hints() []keymap.Hint {
	actions := []keymap.Action{keymap.Accept, keymap.Edit, keymap.NextView}
	if s.pager.Searching() {
		actions = append(actions, keymap.Next, keymap.Previous)
	}
	if secret.Is(s.live) && !s.owners {
		actions = append(actions, keymap.Reveal)
	}
	actions = append(actions, keymap.ShowOwners, keymap.Search, keymap.Back, keymap.Copy, keymap.ShowHistory, keymap.Quit)
	return s.app.Keys.Hints(s.scope(), actions...)
}
