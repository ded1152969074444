package review

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/rules"
)

// resizeOffer returns the way out for a Pod whose change goes by the wrong subresource.
func resizeOffer(t *push.Trial) []offer {
	refusedAsResize := func(f finding.Finding) bool { return f.Kind == finding.Immutable && rules.Resizes(t.Plan.Ref, f.Path) }
	switch {
	case t.Plan.Manifest != nil || t.Plan.Source == nil:
	case t.Plan.Subresource == "" && t.Plan.Target.Type.Has(rules.Resize) && slices.ContainsFunc(t.Findings, refusedAsResize):
		return []offer{{keymap.Resize, "reviews this as a resize in place, which keeps the Pod."}}
	case t.Plan.Subresource == rules.Resize && finding.Has(t.Findings, finding.Ignored):
		return []offer{{keymap.Resize, "reviews this as an ordinary edit, and not as a resize."}}
	}
	return nil
}

func (m *Model) resizeHandler(t *push.Trial) keymap.Handler {
	toggle := func() tea.Cmd {
		m.session.ToggleResize()
		m.dropReview(reading)
		return m.readBuffer()
	}
	canResize := m.job == nil && m.session.CanResize() // while a job runs, the session is its alone
	return keymap.OnCmd(keymap.Resize, toggle).
		DisabledIf(!canResize, "Only an edit of Pods alone can be a resize.").
		DisabledIf(!t.Plan.Target.Type.Has(rules.Resize), "This server cannot resize a Pod in place. That needs Kubernetes 1.33.").
		Unlisted()
}
