package review

// This file takes an edit from a controlled object to the one that controls it.

import (
	"fmt"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/kubeops/tidy"
	"github.com/kamend/kamend/kubeops/verdict"
	"github.com/kamend/kamend/kubeops/workload"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// ownerOffer returns the offer to go to the controller, where that is of use.
func ownerOffer(t *push.Trial) []offer {
	owner, controlled := workload.ControllerOf(t.Plan.Live)
	switch {
	case !controlled:
		return nil
	case editsPod(t) && cluster.BuiltIn(owner.GVK().Group):
		return []offer{{keymap.OpenOwner, "carries this edit to the workload that makes this Pod, so that it lasts."}}
	case editsPod(t), needsOwner(t):
		return []offer{{keymap.OpenOwner, "edits " + owner.String() + ", which controls this."}}
	}
	return nil
}

func editsPod(t *push.Trial) bool {
	p := t.Plan
	return p.Ref.Type() == "Pod" && p.Action == intent.Updating && p.Desired != nil && p.Subresource != "status" && !t.Unchanged
}

func needsOwner(t *push.Trial) bool {
	managed := t.Action == intent.Updating && finding.Has(t.Findings, finding.Managed)
	return managed || finding.Has(t.Findings, finding.Immutable) || t.Outcome == verdict.Unavailable && t.Strategy == strategy.Recreate
}

// ownerMsg has the object to edit in place of one that it controls.
type ownerMsg struct {
	from   *dryRuns
	trial  *push.Trial
	owner  workload.Controller
	schema *schema.Schema
	err    error
}

func (m *Model) findOwner(t *push.Trial) tea.Cmd {
	client, from := m.Env.Client, m.dryRuns
	m.findingOwner = true
	return func() tea.Msg {
		chain, err := workload.Controllers(from.ctx, client, t.Plan.Live)
		if err != nil {
			return ownerMsg{from: from, err: err}
		}
		fields, _ := client.Schema(from.ctx, chain.Maker().Target.Type.GVK()) // without it, lists are matched by likeness
		return ownerMsg{from: from, trial: t, owner: chain.Maker(), schema: fields}
	}
}

// editOwner ends this review for one of the controller, unless the user has moved
// on since they asked. This edit stays as a draft, unless all of it goes along.
func (m *Model) editOwner(msg ownerMsg) {
	m.findingOwner = false
	switch {
	case msg.from != m.dryRuns || m.job != nil || m.phase == awaitingDryRun || m.Window.Covered:
	case msg.err != nil:
		m.stay(msg.err)
	case msg.owner.Live == nil:
		m.stay(fmt.Errorf("you may not read %s, which controls this", msg.owner.Target.Ref()))
	case editsPod(msg.trial) && workload.HasTemplate(msg.owner.Live):
		m.carry(msg)
	default:
		m.leaveFor(screen.Edit{Targets: []cluster.Target{msg.owner.Target}, View: tidy.Clean}, msg.trial.Plan.Ref)
	}
}

func (m *Model) carry(msg ownerMsg) {
	carried, whole, err := edit.NewWorkspace(m.Env.Client).Carry(msg.trial.Plan.Goal, msg.owner, msg.schema)
	if err != nil {
		m.stay(err)
		return
	}
	if whole && len(m.batch) == 1 {
		m.session.HandOver(carried)
	}
	m.leaveFor(screen.ReviewSession{Session: carried}, msg.trial.Plan.Ref)
}

func (m *Model) stay(why error) {
	m.Request(screen.DropKeys{}) // they were typed for the controller
	m.Say(views.Warn, text.Sentence(m.Env.Explain(why)))
}

func (m *Model) leaveFor(next screen.Request, left object.Ref) {
	m.account.setLastWord(views.Plain, left.String()+" was left as it is.")
	m.Close()
	m.Request(next)
}
