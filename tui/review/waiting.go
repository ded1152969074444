package review

// This file has the offer of an object's drafts, which comes before its editor.

import (
	"context"
	"slices"
	"sync"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/tui/picker"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// waitingDraft is a draft of an object that is about to be edited.
type waitingDraft struct {
	edit.Preview
	staleness edit.Staleness
}

func waitingDrafts(ctx context.Context, w edit.Workspace, of []object.Ref) []waitingDraft {
	previews := edit.Previews(w.Store, w.Waiting(of...))
	waiting := make([]waitingDraft, len(previews))
	var wg sync.WaitGroup
	for i, p := range previews {
		wg.Go(func() { waiting[i] = waitingDraft{p, w.Staleness(ctx, p.Draft)} })
	}
	wg.Wait()
	return waiting
}

// draftChoiceMsg says what to open, and which draft to discard first, if any.
type draftChoiceMsg struct {
	source  Source
	discard string
}

// draftPicker starts on the newest draft that is not stale, or else on a fresh start.
func draftPicker(env screen.Env, waiting []waitingDraft, afresh Source) *picker.Model {
	const startAfresh = "start afresh"
	afresh.draftsOf = nil
	replies := map[string]draftChoiceMsg{startAfresh: {source: afresh}}
	var fresh, stale, discards []views.Choice
	for _, d := range waiting {
		resume := d.choice("resume ", "Opens your text. Its change is laid on the object as it is now.")
		discard := d.choice("discard ", "Deletes this draft for good, and starts afresh.")
		replies[resume.Value], replies[discard.Value] = draftChoiceMsg{source: Resume(d.ID)}, draftChoiceMsg{source: afresh, discard: d.ID}
		if d.staleness == edit.Fresh {
			fresh = append(fresh, resume)
		} else {
			stale = append(stale, resume)
		}
		discards = append(discards, discard)
	}
	start := views.Choice{Value: startAfresh, About: []views.Line{views.Text(views.Plain, "Opens the object as it is now. No draft is deleted.")}}
	title := "An edit that was never pushed is waiting"
	if len(waiting) > 1 {
		title = text.Count(len(waiting), "edit") + " that were never pushed are waiting"
	}
	return picker.New(env, picker.Options{
		Title: title, Label: "choose: ", Rows: slices.Concat(fresh, []views.Choice{start}, stale, discards),
		Reply: func(value string) tea.Msg { return replies[value] },
	})
}

// whyStale has a word or two for a draft's row, and a sentence for under it.
var whyStale = map[edit.Staleness]struct{ label, sentence string }{
	edit.OnlyTried: {"dry run", "This edit was only made for a dry run."},
	edit.Overtaken: {"outdated", "The object has changed since this edit was begun."},
	edit.Old:       {"old", "This edit is more than a day old."},
}

func (d waitingDraft) choice(verb, does string) views.Choice {
	c := views.Choice{Value: verb + d.ID, Detail: views.Text(views.Muted, views.Age(d.Time, time.Now())+" ago · ")}
	c.About = []views.Line{views.Text(views.Plain, does)}
	if why, stale := whyStale[d.staleness]; stale {
		c.Detail = c.Detail.Add(views.Warn, why.label).Add(views.Muted, " · ")
		c.About = append(c.About, views.Notice(views.Warn, why.sentence))
	}
	c.Detail = c.Detail.Add(views.Plain, views.DraftGist(d.Preview))
	c.About = slices.Concat(c.About, []views.Line{nil}, views.DraftChange(d.Preview, 0))
	return c
}
