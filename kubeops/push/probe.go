package push

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/parallel"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/kubeops/verdict"
)

// A probe is a dry-run create of an object that exists. It is sent only to a
// server that is known to honour dry runs: any other might keep the object.

func (t *Trial) canProbe() bool { return t.Plan.typeInfo.honoursDryRun && t.Plan.Subresource == "" }

// probeBody is the desired object as a new one.
func (t *Trial) probeBody() object.Object {
	return verdict.WithoutHeld(strategy.Successor(t.Plan.Goal, t.request.Desired), t.Plan.Live)
}

func (t *Trial) probe(ctx context.Context, o object.Object) (cluster.Reply, error) {
	return t.Plan.Item.Cluster.Write(ctx, t.Plan.Target, cluster.Write{Method: cluster.Create, Body: o, Manager: t.Manager, DryRun: true})
}

// tryAsNew probes under the object's own name, which shows whether it is valid.
func (t *Trial) tryAsNew(ctx context.Context) verdict.Creation {
	if !t.canProbe() {
		return verdict.Creation{}
	}
	_, err := t.probe(ctx, t.probeBody())
	return verdict.Created(err)
}

// tryUnderFreeName probes under an unused name, which alone shows what the
// server would store. The reply has no object for a kind whose names are not free.
func (t *Trial) tryUnderFreeName(ctx context.Context) cluster.Reply {
	const random = 5
	name := t.Plan.Ref.Name
	free := name[:max(len(name)-random, 1)] + rand.String(random)
	reply, err := t.probe(ctx, object.With(t.probeBody(), free, "metadata", "name"))
	if err != nil {
		return cluster.Reply{}
	}
	// What was derived from the free name would be derived from the real one.
	reply.Object = object.MapText(reply.Object, func(s string) string { return strings.ReplaceAll(s, free, name) }).(object.Object)
	return reply
}

// passesAsPatch dry-runs the trial's change as a patch, to tell a fault of the
// change from one of its strategy.
func (t *Trial) passesAsPatch(ctx context.Context) bool {
	p := t.Plan
	if !p.typeInfo.honoursDryRun {
		return false
	}
	patch := cluster.Write{Method: cluster.JSONPatch, Body: change.Patch(p.Live, t.request.Desired, p.Schema, false), Manager: t.Manager, DryRun: true}
	_, err := p.Item.Cluster.Write(ctx, p.Target, patch)
	return err == nil
}

// checkDeletion checks the right to delete, and a recreate's new object. It sends no DELETE.
func (t *Trial) checkDeletion(ctx context.Context) {
	if t.Action == intent.Deleting {
		t.checkRight(ctx, "delete")
		t.Checked = t.passes()
		return
	}
	if !t.canProbe() {
		t.checkRight(ctx, "delete")
		t.checkRight(ctx, "create")
		t.add(verdict.Unchecked(t.attempt, mayStoreDryRuns)...)
		return
	}
	asNew := parallel.Start(func() verdict.Creation { return t.tryAsNew(ctx) })
	beside := parallel.Start(func() cluster.Reply { return t.tryUnderFreeName(ctx) })
	t.checkRight(ctx, "delete")
	switch creation, reply := asNew(), beside(); {
	case !t.passes():
	case creation.Valid:
		t.Checked = true
		t.takeProbe(reply)
		t.add(verdict.Recreated(t.attempt, t.Plan.Shown())...)
	case verdict.IsOverQuota(creation.Err):
		t.add(finding.NewWarning(finding.Unchecked, finding.Server, nil,
			"A quota is full until the old object is gone, so the server has not checked the new one in full."))
	default:
		t.refusal, t.CannotCheck = creation.Err, isNoVerdict(creation.Err)
		t.add(t.explainRefusal(ctx, creation.Err, true, nil)...)
	}
}

// takeProbe makes what the server would store of the new object a part of the diff.
func (t *Trial) takeProbe(reply cluster.Reply) {
	if reply.Object == nil {
		return
	}
	probed := t.attempt
	probed.Desired = t.probeBody()
	v := verdict.DryRun(probed, reply.Object, false)
	t.serverEffect = change.Between(probed.Desired, v.Shown, t.Plan.Schema)
	v.Shown = t.besideOld(probed.Desired, v.Shown)
	v.Actual = v.Shown
	t.verdict = v
	t.add(verdict.Warnings(t.attempt, reply.Warnings)...)
	t.add(v.Findings...)
}

// besideOld returns what the server made of a recreate's new object, with the
// hidden values of the old one, so that a diff of the two shows only what matters.
func (t *Trial) besideOld(sent, made object.Object) object.Object {
	// An empty map that the server only filled with defaults is hidden in made, and not removed.
	made = change.Revert(made, slices.DeleteFunc(change.Diff(sent, made, t.Plan.Schema), func(op change.Op) bool {
		return !op.Removed || !op.OfEmptyMap() || !object.Has(t.Plan.Live, op.Path)
	}))
	return change.ApplyEdit(t.request.Desired, sent, made, t.Plan.Schema)
}
