package push

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/content"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/impact"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/pause"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/kubeops/tidy"
	"github.com/kamend/kamend/kubeops/verdict"
)

// consequences says what follows from a push, beyond what its diff shows.
func consequences(ctx context.Context, t *Trial) []finding.Finding {
	p := t.Plan
	switch {
	case p.Gone || t.Action.KeepsValues():
		return nil
	case t.Action == intent.Deleting:
		return t.deletion(ctx).Findings()
	case t.request.Desired == nil:
		return nil
	case p.Live == nil:
		return append(onContent(t), verdict.UncheckedPorts(t.attempt)...)
	}
	var findings []finding.Finding
	if t.Action == intent.Recreating {
		findings = impact.Recreate(p.Live, strategy.Successor(p.Goal, t.request.Desired), string(t.Cascade))
	}
	ops := strategy.ContentDiff(p.Goal, t.verdict.Shown)
	return slices.Concat(findings, onContent(t), onOthers(ctx, t, ops), ofManifest(t, ops), onLastApplied(t, ops), onUndo(t, ops), verdict.UncheckedPorts(t.attempt))
}

// onContent checks the values as they were typed, which the server may respell.
func onContent(t *Trial) []finding.Finding {
	return content.Check(content.Change{Live: t.Plan.Live, Desired: t.request.Desired, Schema: t.Plan.Schema, Now: time.Now()})
}

// onOthers says who will revert the change or trip over it, and what it restarts.
func onOthers(ctx context.Context, t *Trial, ops []change.Op) []finding.Finding {
	p, ch := t.Plan, t.impactOf(ctx, ops)
	t.impact = ch
	if !t.passes() && finding.Has(t.Findings, finding.Immutable) {
		return impact.Instead(ch) // it cannot happen this way
	}
	return slices.DeleteFunc(impact.Of(ch), func(f finding.Finding) bool {
		// An undo hands the fields back, a pause was worked out against all that it holds off, and a recreate has said what it restarts.
		settled := p.EarlierOwners != nil || p.OnlyPauses || p.Paused != nil && (f.Pausable || f.Fate != "" && pause.IsTool(f.By))
		return settled && f.Kind == finding.Managed || t.Action == intent.Recreating && f.Kind == finding.Rollout
	})
}

// Consequence says in a sentence what pushing as another manager would lead to.
func (t *Trial) Consequence(manager string) string {
	if t.impact.Live == nil {
		return impact.Change{Live: t.Plan.Live}.Consequence(manager, false)
	}
	return t.impact.Consequence(manager, t.Plan.Paused != nil)
}

func (t *Trial) impactOf(ctx context.Context, ops []change.Op) impact.Change {
	p := t.Plan
	ch := impact.Change{
		Live: p.Live, Desired: t.verdict.Actual, Ops: ops, Subresource: p.Subresource, Manager: t.Manager, FromFile: p.Manifest != nil,
		Applying: t.strategy.Applies, Facts: p.facts(ctx), Flags: p.Item.Cluster.Info.FlagsFor(p.Ref.Namespace),
	}
	if p.hasScaledParent() {
		ch.Live, ch.Desired = p.scaledParent(p.Live), p.scaledParent(t.request.Desired)
	}
	return ch
}

// ofManifest says what a manifest does that its author may not expect.
func ofManifest(t *Trial, ops []change.Op) []finding.Finding {
	p := t.Plan
	if p.Manifest == nil {
		return nil
	}
	findings := append(verdict.Dropped(t.attempt, t.verdict, ops), intent.StaleDefaults(p.Live, p.Manifest.Content, t.verdict.Actual, p.Schema)...)
	if p.Manifest.OldExport && len(ops) > 0 {
		findings = append(findings, finding.NewWarning(finding.ConcurrentChange, finding.Rule, ops[0].Path, fmt.Sprintf(
			"This export is older than the live object. Unless you meant it, pushing reverts %s.", text.ListOf(change.Paths(ops)))))
	}
	if t.Checked && len(ops) == 0 && t.strategy.Applies && t.request.Owners == nil {
		findings = append(findings, finding.NewNote(finding.Managed, finding.Owners, nil,
			fmt.Sprintf("No value changes, but %s comes to own just the fields in this file.", t.Manager)))
	}
	return findings
}

func onLastApplied(t *Trial, ops []change.Op) []finding.Finding {
	p := t.Plan
	switch {
	case p.OnlyPauses:
		return nil
	case tidy.Poisoned(t.request.Desired):
		notice := intent.RepairNotice(p.Ref, p.Item.Cluster.Info.FlagsFor(p.Ref.Namespace))
		return []finding.Finding{finding.NewWarning(finding.LastApplied, finding.Rule, nil, notice)}
	case tidy.Poisoned(p.Live):
		return []finding.Finding{finding.NewNote(finding.LastApplied, finding.Rule, nil, "This also takes server state out of last-applied.")}
	case len(ops) == 0 && object.LastAppliedText(p.Live) != object.LastAppliedText(t.request.Desired):
		return []finding.Finding{finding.NewNote(finding.LastApplied, finding.Rule, nil, "No value changes. Only last-applied is written, to match this file.")}
	}
	return nil
}

// onUndo says beforehand that a Secret's old values are kept only in memory.
func onUndo(t *Trial, ops []change.Op) []finding.Finding {
	i := slices.IndexFunc(ops, func(op change.Op) bool { return secret.Holds(op.Path) && !op.Added })
	if i < 0 || !secret.IsRef(t.Plan.Ref) {
		return nil
	}
	return []finding.Finding{finding.NewNote(finding.Undo, finding.Rule, ops[i].Path,
		"Undo cannot bring the old value back once kamend has exited, since the history never keeps a Secret's values.")}
}
