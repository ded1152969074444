package review

import (
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/impact"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/kubeops/tidy"
	"github.com/kamend/kamend/kubeops/verdict"
)

// offer is a way out of what the review has found, and its key.
type offer struct {
	action keymap.Action
	does   string
}

// offers returns the ways out of a review in which the user is at trial t.
func offers(s *shown, t *push.Trial, d *dryRuns) (all []offer) {
	switch {
	case s.results != nil:
		return []offer{{keymap.Push, "checks the change again, on the cluster as it is now."}}
	case s.overlapping() >= 0:
		return []offer{{keymap.Push, "shows the overlap, to choose theirs or yours."}}
	case s.vanished() >= 0:
		return []offer{{keymap.Push, "asks whether to go on anyway."}}
	case !s.checked:
		return nil
	case t.CannotCheck:
		return []offer{{keymap.Reload, "asks the server again."}}
	case needsRecreate(s, d):
		all = append(all, offer{keymap.Strategy, "offers recreate, which the server accepts. It deletes the object first."})
	case t.Outcome == verdict.Conflict && !t.Force:
		all = append(all, offer{keymap.Force, "takes the fields from their managers."})
	case canAskServer(s) && !t.Plan.Item.Cluster.Info.ReadOnly:
		all = append(all, offer{keymap.DryRun, "sends a dry run all the same. This server may store it, as if pushed."})
	}
	owner, hasOwner := editableOwner(t.Plan.Live)
	if hasOwner && needsOwner(t) {
		name := owner.String() + ", which controls this"
		if owner.Kind == "ReplicaSet" {
			name = "the workload behind " + owner.String()
		}
		all = append(all, offer{keymap.OpenOwner, "edits " + name + "."})
	}
	if needsRepair(t) {
		all = append(all, offer{keymap.Repair, "reviews a repair of last-applied, and comes back here."})
	}
	return all
}

// needsRecreate reports whether recreating is the way past an immutable field.
func needsRecreate(s *shown, d *dryRuns) bool {
	recreated, answered := d.answer(strategy.Recreate)
	return answered && recreated.Refused() == nil && s.commonStrategy() != strategy.Recreate && finding.Has(s.findings(), finding.Immutable)
}

func canAskServer(s *shown) bool {
	return s.checked && s.results == nil && s.Refused() == nil && slices.ContainsFunc(s.Trials, (*push.Trial).CanAskServer)
}

func needsOwner(t *push.Trial) bool {
	managed := t.Action == intent.Updating && finding.Has(t.Findings, finding.Managed)
	return managed || finding.Has(t.Findings, finding.Immutable) || t.Outcome == verdict.Unavailable && t.Strategy == strategy.Recreate
}

func needsRepair(t *push.Trial) bool {
	warned := slices.ContainsFunc(t.Findings, func(f finding.Finding) bool {
		return f.Kind == finding.LastApplied && f.Severity == finding.Warning
	})
	return warned && tidy.Poisoned(t.Plan.Live)
}

// editableOwner leaves out a Node, which only mirrors its static Pods.
func editableOwner(live object.Object) (object.Ref, bool) {
	owner, ok := impact.Controller(live)
	return owner, ok && owner.Type() != "Node"
}

// ownerMsg has the object to edit in place of one that it controls.
type ownerMsg struct {
	from  *dryRuns
	of    object.Ref
	owner cluster.Target
	err   error
}

func findOwner(c *cluster.Client, from *dryRuns, t *push.Trial) tea.Cmd {
	return func() tea.Msg {
		owner, _ := editableOwner(t.Plan.Live)
		target, err := ownerTarget(from.ctx, c, owner, t.Plan.Ref.Namespace)
		return ownerMsg{from, t.Plan.Ref, target, err}
	}
}

// ownerTarget goes past a ReplicaSet to its Deployment, which would revert an edit of it.
func ownerTarget(ctx context.Context, c *cluster.Client, owner object.Ref, namespace string) (cluster.Target, error) {
	find := func(ref object.Ref) (cluster.Target, error) {
		kind, err := c.TypeOf(ctx, ref.GVK())
		target := cluster.Target{Type: kind, Name: ref.Name}
		if kind.Namespaced {
			target.Namespace = namespace
		}
		return target, err
	}
	target, err := find(owner)
	if err != nil {
		return target, err
	}
	live, err := c.Get(ctx, target)
	above, controlled := impact.Controller(live)
	if controlled && owner.Type() == "ReplicaSet.apps" {
		return find(above)
	}
	return target, err
}
