package edit

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/gitops"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/parallel"
	"github.com/kamend/kamend/kubeops/pause"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/text"
)

// withPauses returns the plans with the pause that each needs. The objects that the
// pauses change follow the plans' own, and are pushed before them.
func withPauses(ctx context.Context, plans push.Plans) push.Plans {
	trials := plans.Preview(ctx).Trials
	batch := push.Batch(parallel.Map(trials, func(t *push.Trial) push.Item { return held(ctx, t) }))
	own := len(batch)
	for i := range own {
		hotfix, isHeld := batch[i].Intent.(intent.WithPauses)
		if !isHeld || hotfix.Pauses.Made == nil {
			continue
		}
		p, item := hotfix.Pauses.Made[0], batch[i]
		// The pause can ride only in a write of the whole object.
		rides := item.Intent.Subject().Subresource == "" && !trials[i].Action.Deletes() || trials[i].Action == intent.Recreating
		for step, ref := range p.Objects() {
			if !ref.Same(p.For) || !rides {
				batch = addStep(batch, item, ref, p, step)
			}
		}
		batch[i].Ready = func(ctx context.Context, say func(string)) error {
			return gitops.CheckStands(ctx, item.Cluster.Client, p, say)
		}
	}
	return batch.Prepare(ctx)
}

// held returns a trial's item, with its pause or with why it has none.
func held(ctx context.Context, t *push.Trial) push.Item {
	item := t.Plan.Item
	_, hasPause := item.Intent.(intent.WithPauses) // the rest of a push that stopped halfway
	_, isPause := item.Intent.(intent.Pauses)
	if hasPause || isPause || t.Unchanged || t.Plan.Live == nil {
		return item
	}
	user := parallel.Start(func() string { return item.Cluster.WhoAmI(ctx) })
	plan, err := t.Pause(ctx)
	part := intent.Pauses{Ref: t.Plan.Ref}
	switch {
	case errors.Is(err, gitops.ErrNothingToPause):
		part.Findings = []finding.Finding{finding.NewNote(finding.Pause, finding.Rule, nil, text.Sentence(err.Error()))}
	case err != nil:
		part.Findings = []finding.Finding{finding.NewError(finding.Pause, finding.Rule, nil, text.Sentence(err.Error()))}
	default:
		plan.ID, plan.By, plan.At = strings.ToLower(rand.Text()[:6]), user(), time.Now()
		plan.Lift = liftCommand(plan.For)
		for _, stops := range plan.Stops {
			part.Findings = append(part.Findings, finding.NewNote(finding.Pause, finding.Rule, nil, stops))
		}
		part.Findings = append(part.Findings, finding.NewNote(finding.Pause, finding.Rule, nil, "Once the fix is in its source, lift the pause: "+plan.Lift))
		part.Made = []pause.Pause{plan.Pause}
	}
	item.Intent = intent.WithPauses{Intent: item.Intent, Pauses: part}
	return item
}

// liftCommand has no context, since a colleague's may have another name.
func liftCommand(ref object.Ref) string {
	command := "kamend unpause " + text.Shell(strings.ToLower(ref.Type())+"/"+ref.Name)
	if cluster.BuiltIn(ref.GVK().Group) {
		command = "kamend unpause " + text.Shell(ref.String())
	}
	if ref.Namespace != "" {
		command += " -n " + text.Shell(ref.Namespace)
	}
	return command
}

// addStep adds one object's part of a pause to the batch: to its item if it has one, or else as a new item.
func addStep(batch push.Batch, hotfix push.Item, ref object.Ref, p pause.Pause, step int) push.Batch {
	at := slices.IndexFunc(batch, func(item push.Item) bool {
		subject := item.Intent.Subject()
		subject.Ref.Namespace = cmp.Or(subject.Ref.Namespace, ref.Namespace)
		return item.Cluster == hotfix.Cluster && subject.Subresource == "" && subject.Ref.Same(ref)
	})
	if at < 0 {
		at, batch = len(batch), append(batch, push.Item{Cluster: hotfix.Cluster, Intent: intent.Pauses{Ref: ref}, Options: hotfix.Options})
	}
	item := &batch[at]
	if part, isPause := item.Intent.(intent.Pauses); isPause {
		part.Made = append(slices.Clip(part.Made), p)
		item.Intent = part
	} else {
		item.Intent = intent.WithPauses{Intent: item.Intent, Pauses: intent.Pauses{Ref: ref, Made: []pause.Pause{p}}}
	}
	item.Stage = push.Pausing + push.Stage(step)
	if step == 0 {
		item.Ready = func(ctx context.Context, say func(string)) error {
			_, err := gitops.AwaitQuiet(ctx, hotfix.Cluster.Client, p, say)
			return err
		}
	}
	return batch
}
