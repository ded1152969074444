package impact

import (
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/gitops"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/text"
)

// Consequence says in a sentence what the findings would come to if the change were
// pushed as another manager. Paused is set if a pause goes with it.
func (ch Change) Consequence(manager string, paused bool) string {
	ch.Manager, ch.Applying = manager, owners.Applies(ch.Live, manager, "")
	byTools := slices.DeleteFunc(slices.Concat(ch.Facts.Keepers.Judge(ch.Edit())...), func(v gitops.Verdict) bool { return paused && v.Pausable })
	said, clashes := owners.Consequence(ch.Live, manager, change.Paths(ch.Ops), func(name string) bool { return ch.isSettled(name, byTools) })
	switch {
	case clashes, len(byTools) == 0, ch.Applying && manager == helm && byTools[0].ByHelm:
		return said
	case slices.ContainsFunc(byTools, func(v gitops.Verdict) bool { return v.Conflicts }):
		return owners.NextRun(helm) + " " + owners.AtConflict(helm) + "."
	}
	return text.Safe(byTools[0].Message)
}
