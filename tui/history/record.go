package history

import (
	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/tui/page"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// newRecord returns the screen of one push in full. It closes before a review opens, which the table asks for.
func newRecord(env screen.Env, r store.Record) screen.Model {
	return page.Diff(env, page.DiffOptions{
		Title: views.Text(views.Muted, "Push "+r.ID+" to ").Add(views.Bold, r.Object.String()),
		Diffs: views.RecordDiffs(r), Scope: keymap.History,
		Handlers: func(on *screen.Base) []keymap.Handler {
			replay, replayBatch := replayHandlers(r, func(request screen.Request) { on.Request(screen.Close{Reply: request}) })
			return []keymap.Handler{
				on.Ask(keymap.Undo, screen.Close{Reply: screen.Undo{RecordIDs: []string{r.ID}}}),
				on.Ask(keymap.UndoBatch, screen.Close{Reply: screen.UndoBatch{RecordID: r.ID}}).DisabledIf(r.Batch == "", aloneInPush),
				on.Ask(keymap.ShowBackport, screen.Backport{RecordID: r.ID}),
				on.Ask(keymap.Pause, screen.Close{Reply: screen.PausePush{RecordID: r.ID}}),
				replay, replayBatch,
			}
		},
	})
}
