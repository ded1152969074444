package tui

import (
	"context"
	"fmt"
	"time"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/kubeops/tidy"
	"github.com/kamend/kamend/views"
)

func (a *app) showDrafts() {
	workspace := edit.NewWorkspace(a.Client)
	s := &records[store.Listed]{
		app: a, in: keymap.Drafts, title: "Drafts", empty: "Every edit was pushed or given up.", load: workspace.Store.Drafts,
		grid: func(rows []store.Listed, _ int) views.Grid { return views.Drafts(rows, time.Now(), workspace.Here) },
	}
	s.act = func(action keymap.Action, d store.Listed) {
		switch action {
		case keymap.Resume:
			a.resume(d.ID)
		case keymap.Discard:
			a.confirmDiscard(d, s.resumed)
		}
	}
	s.open()
}

func (a *app) resume(id string) {
	a.begin(true, func(ctx context.Context, d edit.Workspace) (*edit.Session, error) { return d.Resume(ctx, id) })
}

func describe(d store.Listed) string {
	return edit.Title(d.Draft) + ", from " + views.Age(d.Time, time.Now()) + " ago"
}

func (a *app) confirmDiscard(d store.Listed, then func()) {
	const discard = "discard it"
	a.pick("Discard the draft of "+describe(d)+"?", views.NewPicker("choose: ", []views.Choice{
		{Value: "keep it"},
		{Value: discard, Detail: views.Text(views.Muted, "it cannot be brought back")},
	}), func(c views.Choice) {
		if c.Value == discard {
			a.discard(d.ID)
			then()
		}
	})
}

func (a *app) discard(id string) {
	if err := store.Open().Discard(id); err != nil {
		a.complain(fmt.Errorf("cannot discard draft %s: %w", id, err))
		return
	}
	a.unsay(id)
	a.say(views.Good, "Discarded draft "+id+".")
}

// editOrResume opens the targets in the editor, unless a draft of one is waiting.
func (a *app) editOrResume(targets []cluster.Target, view tidy.View) {
	afresh := func() {
		a.begin(true, func(ctx context.Context, d edit.Workspace) (*edit.Session, error) { return d.Open(ctx, targets, view) })
	}
	refs := make([]object.Ref, len(targets))
	for i, t := range targets {
		refs[i] = t.Ref()
	}
	waiting := edit.NewWorkspace(a.Client).Waiting(refs...)
	if len(waiting) == 0 {
		afresh()
		return
	}
	var rows []views.Choice
	does := map[string]func(){}
	offer := func(value, detail, about string, do func()) {
		does[value] = do
		rows = append(rows, views.Choice{Value: value, Detail: views.Text(views.Muted, detail), About: []views.Line{views.Text(views.Plain, about)}})
	}
	for _, d := range waiting {
		offer("resume "+d.ID, describe(d), "Opens your text as you left it. The change is laid on the object as it is now.", func() { a.resume(d.ID) })
	}
	offer("start afresh", "the draft is kept", "Opens the object as it is now.", afresh)
	for _, d := range waiting {
		offer("discard "+d.ID, describe(d), "Deletes the draft for good, and starts afresh.", func() {
			a.discard(d.ID)
			afresh()
		})
	}
	a.light()
	a.pick("An edit that was never pushed is waiting", views.NewPicker("choose: ", rows), func(c views.Choice) { does[c.Value]() })
}

// mentionDrafts says, unless something else is being said, that drafts are waiting.
func (a *app) mentionDrafts() {
	workspace := edit.NewWorkspace(a.Client)
	a.background(func(context.Context) func() {
		n := len(workspace.Waiting())
		return func() {
			if n > 0 && a.message == nil && len(a.stack) == 1 {
				a.say(views.Warn, fmt.Sprintf("%s never pushed. %s lists the drafts.", text.Count(n, "edit"), a.Keys.Key(keymap.List, keymap.ShowDrafts)))
			}
		}
	})
}
