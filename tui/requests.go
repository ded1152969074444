package tui

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/tui/backport"
	"github.com/kamend/kamend/tui/drafts"
	"github.com/kamend/kamend/tui/find"
	"github.com/kamend/kamend/tui/follow"
	"github.com/kamend/kamend/tui/history"
	"github.com/kamend/kamend/tui/list"
	"github.com/kamend/kamend/tui/object"
	"github.com/kamend/kamend/tui/page"
	"github.com/kamend/kamend/tui/pauses"
	"github.com/kamend/kamend/tui/review"
	"github.com/kamend/kamend/tui/revisions"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/tui/uses"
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

// opener is the root with the connection of one screen, which may be to another
// context than the list's. The screens that this one asks for get it too.
type opener struct {
	*Model
	env screen.Env
}

func (m *Model) openerFor(from *entry) opener {
	o := opener{m, m.env}
	o.env.Client = from.Connection()
	return o
}

// screenFor returns the screen that a request opens, or nil.
func (m opener) screenFor(request screen.Request) screen.Model {
	switch r := request.(type) {
	case screen.Open:
		return r.Model
	case screen.Compare:
		return m.compareScreen(r)
	case screen.Replay:
		return m.replayScreen(r)
	case screen.ShowHelp:
		return page.Help(m.env, r.Scope)
	case screen.ShowObject:
		return object.New(m.env, r.Target, r.Owners)
	case screen.Find:
		origin := m.origin()
		return find.New(m.env, find.Options{Text: r.Text, Namespace: origin.Namespace, Home: origin.Home, ShowSecrets: m.review.ShowSecrets})
	case screen.ShowPlace:
		return object.NewAt(m.env, r.Target, r.Place)
	case screen.EditPlace:
		return review.New(m.env, m.reviewOptions(), review.EditAt(r.Target, r.Place))
	case screen.ShowHistory:
		return history.New(m.env, r.Target)
	case screen.ShowPods:
		return list.PodsOf(m.env, r.Target)
	case screen.ShowWorkload:
		return list.WorkloadOf(m.env, r.Target)
	case screen.ShowRevisions:
		return revisions.New(m.env, r.Target)
	case screen.ReviewSession:
		return review.New(m.env, m.reviewOptions(), review.Session(r.Session, false))
	case screen.ShowDrafts:
		return drafts.New(m.env)
	case screen.Edit:
		return review.New(m.env, m.reviewOptions(), review.Edit(r.Targets, r.View))
	case screen.Copy:
		return review.New(m.env, m.reviewOptions(), review.Copy(r.Target, r.Name))
	case screen.Set:
		return review.New(m.env, m.reviewOptions(), review.Set(edit.Set(r)))
	case screen.New:
		return review.New(m.env, m.reviewOptions(), review.Create(r.Target))
	case screen.Delete:
		return review.New(m.env, m.reviewOptions(), review.Delete(r.Targets))
	case screen.Restart:
		return review.New(m.env, m.reviewOptions(), review.Restart(r.Targets))
	case screen.Undo:
		return review.New(m.env, m.reviewOptions(), review.Undo(r.RecordIDs...))
	case screen.UndoBatch:
		return review.New(m.env, m.reviewOptions(), review.UndoBatch(r.RecordID))
	case screen.Review:
		return review.New(m.env, m.reviewOptions(), review.Intent(r.Intent, r.Followed))
	case screen.ShowUses:
		return uses.Of(m.env, r.Target)
	case screen.ShowPauses:
		return pauses.New(m.env, r.Namespace)
	case screen.Backport:
		return backport.New(m.env, r)
	case screen.PausePush:
		return review.New(m.env, m.reviewOptions(), review.PausePush(r.RecordID))
	case screen.Unpause:
		return review.New(m.env, m.reviewOptions(), review.Unpause(r.Ref))
	case screen.Follow:
		return follow.New(m.env, r)
	case screen.Resume:
		return review.New(m.env, m.reviewOptions(), review.Resume(r.DraftID))
	}
	return nil
}

func (m *Model) reviewOptions() review.Options {
	o := m.review
	o.Alone = len(m.stack.screens) == 0
	return o
}
