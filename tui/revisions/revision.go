package revisions

import (
	"fmt"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/workload"
	"github.com/kamend/kamend/tui/page"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// newRevision returns the screen of what one revision changed.
func newRevision(env screen.Env, r workload.Revision) screen.Model {
	title := views.Text(views.Bold, fmt.Sprintf("Revision %d", r.Number)).Add(views.Muted, " of "+r.Object.String())
	if r.Against > 0 {
		title = title.Add(views.Muted, fmt.Sprintf(", against %d", r.Against))
	}
	return page.Diff(env, page.DiffOptions{
		Title: title, Diffs: []*views.Diff{views.RevisionDiff(r)}, Scope: keymap.Revisions,
		Handlers: func(on *screen.Base) []keymap.Handler {
			return []keymap.Handler{on.Ask(keymap.Rollback, screen.Close{Reply: rollbackMsg(r.Number)}).DisabledIf(r.Current, isCurrent)}
		},
	})
}
