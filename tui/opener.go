package tui

import (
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
	case screen.ShowHistory:
		return history.New(m.env, r.Target)
	case screen.ShowPods:
		return list.PodsOf(m.env, r.Target)
	case screen.ShowWorkload:
		return list.WorkloadOf(m.env, r.Target)
	case screen.ShowRevisions:
		return revisions.New(m.env, r.Target)
	case screen.ShowDrafts:
		return drafts.New(m.env)
	case screen.ShowUses:
		return uses.Of(m.env, r.Target)
	case screen.ShowPauses:
		return pauses.New(m.env, r.Namespace)
	case screen.Backport:
		return backport.New(m.env, r)
	case screen.Follow:
		return follow.New(m.env, r)
	}
	if source, ok := sourceOf(request); ok {
		return review.New(m.env, m.reviewOptions(), source)
	}
	return nil
}

// sourceOf returns what is to be reviewed, if the request starts a change.
func sourceOf(request screen.Request) (review.Source, bool) {
	switch r := request.(type) {
	case screen.EditPlace:
		return review.EditAt(r.Target, r.Place), true
	case screen.ReviewSession:
		return review.Session(r.Session, false), true
	case screen.Edit:
		return review.Edit(r.Targets, r.View), true
	case screen.Copy:
		return review.Copy(r.Target, r.Name), true
	case screen.Set:
		return review.Set(edit.Set(r)), true
	case screen.New:
		return review.Create(r.Target), true
	case screen.Delete:
		return review.Delete(r.Targets), true
	case screen.Restart:
		return review.Restart(r.Targets), true
	case screen.Undo:
		return review.Undo(r.RecordIDs...), true
	case screen.UndoBatch:
		return review.UndoBatch(r.RecordID), true
	case screen.Review:
		return review.Intent(r.Intent, r.Followed), true
	case screen.PausePush:
		return review.PausePush(r.RecordID), true
	case screen.Unpause:
		return review.Unpause(r.Ref), true
	case screen.Resume:
		return review.Resume(r.DraftID), true
	}
	return review.Source{}, false
}

func (m *Model) reviewOptions() review.Options {
	o := m.review
	o.Alone = len(m.stack.screens) == 0
	return o
}
