package review

import (
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/text"
)

// Restart reviews the restart of workloads, or of those that use a ConfigMap or Secret.
func Restart(targets []cluster.Target) Source {
	return Source{needsAuto: true, open: func(ctx context.Context, w edit.Workspace) (*edit.Session, error) {
		return w.Restart(ctx, targets)
	}}
}

// restarts are those of the workloads that use the config under review.
type restarts struct {
	wanted bool
	// added are the workloads whose restarts the plans have gained.
	added []object.Ref
}

// prepared is the result of reading the objects.
type prepared struct {
	plans     push.Plans
	restarted []object.Ref
}

// offer says what the restart key does in a review. There is none if it does nothing.
func (r restarts) offer(s *shown) []offer {
	var possible []object.Ref
	for _, t := range s.Trials {
		for _, ref := range t.Restartable() {
			if !slices.Contains(possible, ref) {
				possible = append(possible, ref)
			}
		}
	}
	switch {
	case s.results != nil:
		return nil
	case len(r.added) > 0:
		return []offer{{keymap.Restart, "takes out the restart of " + inBrief(r.added) + "."}}
	case slices.ContainsFunc(s.Trials, func(t *push.Trial) bool { return t.UsersUnknown }):
		return []offer{{keymap.Restart, "reviews this without restarts."}}
	case !r.wanted && len(possible) > 0:
		return []offer{{keymap.Restart, "also restarts " + inBrief(possible) + "."}}
	}
	return nil
}

// inBrief keeps an offer to one line.
func inBrief(workloads []object.Ref) string {
	const room = 50
	if names := text.ListOf(workloads); len(names) <= room {
		return names
	}
	return text.Count(len(workloads), "workload")
}

func (m *Model) restartHandler() keymap.Handler {
	return keymap.OnCmd(keymap.Restart, func() tea.Cmd {
		m.restarts.wanted = !m.restarts.wanted
		return m.prepare()
	}).DisabledIf(m.restarts.offer(m.display.shown) == nil, "There is nothing to restart: that is for the users of a ConfigMap or Secret that changes.").Unlisted()
}
