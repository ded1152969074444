package review

import (
	"slices"
	"strings"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/gitops"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/secret"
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
		return append([]offer{{keymap.Push, "asks whether to go on anyway."}}, ownerOffer(t)...)
	case !s.checked:
		return nil
	case t.CannotCheck:
		return []offer{{keymap.Reload, "asks the server again."}}
	case finding.Has(t.Findings, finding.Forbidden) && hasPatch(t):
		all = append(all, offer{keymap.SavePatch, "saves the change as a file, for someone who may push it."})
		if gitops.HasSource(t.Plan.Live) && !secret.IsRef(t.Plan.Ref) {
			all = append(all, offer{keymap.ShowBackport, "writes it into the source that this is deployed from."})
		}
	case needsRecreate(s, d):
		all = append(all, offer{keymap.Strategy, "offers recreate, which the server accepts. It deletes the object first."})
	case t.Outcome == verdict.Conflict && !t.Force:
		all = append(all, offer{keymap.Force, "takes the fields from their managers."})
	case canAskServer(s) && !t.Plan.Item.Cluster.Info.ReadOnly:
		all = append(all, offer{keymap.DryRun, "sends a dry run all the same. This server may store it, as if pushed."})
	}
	all = append(resizeOffer(t), all...)
	if s.onlyDeletes() && slices.ContainsFunc(s.findings(), func(f finding.Finding) bool { return strings.Contains(f.Message, "--cascade orphan") }) {
		all = append(all, offer{keymap.Strategy, "chooses the cascade, which can keep what it owns."})
	}
	all = append(all, ownerOffer(t)...)
	all = append(all, relatedOffer(s)...)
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

func needsRepair(t *push.Trial) bool {
	warned := slices.ContainsFunc(t.Findings, func(f finding.Finding) bool {
		return f.Kind == finding.LastApplied && f.Severity == finding.Warning
	})
	return warned && tidy.Poisoned(t.Plan.Live)
}
