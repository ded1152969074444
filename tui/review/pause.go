package review

import (
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
)

// Unpause reviews lifting the pauses that were made for an object.
func Unpause(ref object.Ref) Source {
	return Source{needsAuto: true, open: func(ctx context.Context, w edit.Workspace) (*edit.Session, error) { return w.Unpause(ctx, ref) }}
}

// PausePush reviews a pause for what a past push changed.
func PausePush(recordID string) Source {
	return Source{needsAuto: true, pauses: true, open: func(ctx context.Context, w edit.Workspace) (*edit.Session, error) { return w.PausePush(ctx, recordID) }}
}

// pauseOffer says what the pause key does in the review. There is none if it does nothing.
func (m *Model) pauseOffer() []offer {
	s := m.display.shown
	switch {
	case s.results != nil:
		return nil
	case m.pauses:
		return []offer{{keymap.Pause, "reviews this without a pause."}}
	case !s.isDeadEnd() && slices.ContainsFunc(s.Trials, (*push.Trial).CanBePaused):
		return []offer{{keymap.Pause, "adds a pause, so that this is not reverted."}}
	}
	return nil
}

func (m *Model) pauseHandler() keymap.Handler {
	return keymap.OnCmd(keymap.Pause, func() tea.Cmd {
		m.pauses = !m.pauses
		return m.prepare()
	}).DisabledIf(m.pauseOffer() == nil && m.display.shown.isDeadEnd(), "The error in the review comes first.").
		DisabledIf(m.pauseOffer() == nil, "There is nothing to pause: that is for a change that Argo CD, Flux or KEDA would revert.").Unlisted()
}
