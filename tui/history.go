package tui

import (
	"context"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/views"
)

// showHistory lists the pushes to one object, or with no target to any.
func (a *app) showHistory(target *cluster.Target) {
	const wideFrom = 130
	workspace, title := edit.NewWorkspace(a.Client), "History"
	var of *object.Ref
	if target != nil {
		ref := target.Ref()
		of, title = &ref, "History of "+ref.String()
	}
	(&records[store.Record]{
		app: a, in: keymap.History, title: title, empty: "No pushes are on record in this cluster.",
		load: func() ([]store.Record, []error) {
			workspace.History().Settle(a.ctx)
			return workspace.History().Records(of)
		},
		grid: func(rows []store.Record, width int) views.Grid {
			return views.History(rows, time.Now(), width >= wideFrom)
		},
		act: func(action keymap.Action, r store.Record) {
			switch action {
			case keymap.Open:
				s := &recordScreen{app: a, record: r}
				s.changes.SetDiffs(views.RecordDiffs(r)...)
				a.open(s)
			case keymap.Undo:
				a.undo(r.ID)
			}
		},
	}).open()
}

func (a *app) undo(id string) {
	a.begin(false, func(ctx context.Context, d edit.Workspace) (*edit.Session, error) { return d.Undo(ctx, id) })
}

// recordScreen shows one push in full.
type recordScreen struct {
	app     *app
	record  store.Record
	changes views.Changes
}

func (s *recordScreen) scope() keymap.Scope { return s.changes.Scope(keymap.History) }

func (s *recordScreen) press(action keymap.Action, key tea.KeyMsg) {
	switch {
	case s.changes.Press(action, key):
	case action == keymap.Undo:
		s.app.close(s)
		s.app.undo(s.record.ID)
	case action == keymap.Back:
		s.app.close(s)
	}
}

func (s *recordScreen) page(width, height int) views.Page {
	p := s.changes.Page(width, height)
	p.Title = views.Text(views.Muted, "Push "+s.record.ID+" to ").Add(views.Bold, s.record.Object.String())
	p.Hints = s.app.Keys.Hints(s.scope(), keymap.Accept, keymap.Undo, keymap.Next, keymap.Search, keymap.Back)
	return p
}
