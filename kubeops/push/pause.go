package push

import (
	"context"
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/gitops"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/parallel"
	"github.com/kamend/kamend/kubeops/pause"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/strategy"
)

// Pause returns the pause that would keep the trial's change from being reverted, and with it some fields that were pushed before.
func (t *Trial) Pause(ctx context.Context, pushed []object.Path) (gitops.Plan, error) {
	p, e := t.Plan, gitops.Deletion(t.Plan.Live)
	switch {
	case t.Action == intent.Deleting:
	case t.verdict.Actual == nil, t.Action.KeepsValues(), p.Subresource == "status":
		return gitops.Plan{}, gitops.ErrNothingToPause
	default:
		ch := t.impactOf(ctx, strategy.ContentDiff(p.Goal, t.verdict.Shown))
		for _, path := range pushed {
			ch.Ops, ch.Pushed = append(ch.Ops, change.Op{Path: path, Removed: !object.Has(p.Live, path)}), pushed
		}
		if err := ch.Unpausable(); err != nil {
			return gitops.Plan{}, err
		}
		e = ch.Edit()
		e.Recreates = t.Action == intent.Recreating
	}
	return p.Item.Cluster.lookups.Tools.Pause(ctx, e)
}

// AlreadySet returns the fields of the hotfix that have their values without this push.
func (t *Trial) AlreadySet() (paths []object.Path) {
	for _, path := range t.Plan.HotfixFields {
		path = secret.StoredPath(t.Plan.Ref, path)
		changes := slices.ContainsFunc(t.request.Ops, func(op change.Op) bool { return op.Path.Overlaps(path) })
		if !changes && t.passes() && !slices.ContainsFunc(paths, path.Overlaps) {
			paths = append(paths, path)
		}
	}
	return paths
}

// confirmHeld checks, for each hotfix that was there before its pause, that both still stand.
func (r Review) confirmHeld(ctx context.Context, results []Result, progress func(string)) {
	parallel.Each(len(r.Trials), func(i int) {
		t := r.Trials[i]
		if !t.Unchanged || t.Plan.Paused == nil || t.Plan.HotfixFields == nil {
			return
		}
		err := t.Plan.Item.Ready(ctx, func(doing string) { writer{progress: progress}.say("%s", doing) })
		if err != nil {
			results[i] = t.refused(finding.Pause, t.explain(err))
		} else if lost, isLost := finding.FirstError(t.Plan.reread(ctx).Findings); isLost {
			results[i] = t.ended(report.Refused, lost)
		}
	})
}

// Hotfixes returns the results but for those that only make or lift pauses.
func Hotfixes(results []Result) []Result {
	return slices.DeleteFunc(slices.Clone(results), func(r Result) bool { return r.Trial.Plan.OnlyPauses })
}

// CanBePaused reports whether the user can push the change, and a pause would keep it from being reverted.
func (t *Trial) CanBePaused() bool {
	return !finding.Has(t.Findings, finding.Forbidden) && slices.ContainsFunc(t.Findings, func(f finding.Finding) bool { return f.Pausable })
}

// PausesLifted returns the pauses of which the results have removed every part.
func PausesLifted(results []Result) []pause.Pause {
	var lifted, unfinished []pause.Pause
	for _, r := range results {
		if r.Status.Done() {
			lifted = pause.Join(lifted, r.Trial.Plan.Lifted)
		} else {
			unfinished = pause.Join(unfinished, r.Trial.Plan.Lifted)
		}
	}
	return pause.Without(lifted, unfinished)
}

// PausesMade returns the pauses that the results have written to. They are held if all
// their objects and their hotfix went through, and otherwise left over.
func PausesMade(results []Result) (held, left []pause.Pause) {
	var written, unfinished []pause.Pause
	for _, r := range results {
		if r.Status.Wrote() {
			written = pause.Join(written, r.Trial.Plan.Paused)
		}
		if !r.Status.Done() {
			unfinished = pause.Join(unfinished, r.Trial.Plan.Paused)
		}
	}
	held = pause.Without(written, unfinished)
	return held, pause.Without(written, held)
}
