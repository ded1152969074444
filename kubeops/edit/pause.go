package edit

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/gitops"
	"github.com/kamend/kamend/kubeops/history"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/parallel"
	"github.com/kamend/kamend/kubeops/pause"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/kubeops/text"
)

// heldItem is an item of a batch, and beside it its pauses.
type heldItem struct {
	// Item has no Intent if it is only a step of the pauses.
	push.Item
	part intent.Pauses
	// whole is set if it writes its whole object, so that a pause can ride along.
	whole bool
}

// withPauses returns the plans with the pause that each needs. The objects that the
// pauses change follow the plans' own, and are pushed before them.
func withPauses(ctx context.Context, plans push.Plans) push.Plans {
	if len(plans) == 0 {
		return plans
	}
	first := plans[0].Item
	user := sync.OnceValue(parallel.Start(func() string { return first.Cluster.WhoAmI(ctx) }))
	trials := plans.Preview(ctx).Trials
	// A command that changes nothing can only mean what was pushed before.
	var records []store.Record
	if !slices.ContainsFunc(trials, func(t *push.Trial) bool { return !t.Unchanged || t.Plan.HotfixFields != nil }) {
		records, _ = NewWorkspace(first.Cluster.Client).History().Records(nil)
	}
	items := parallel.Map(trials, func(t *push.Trial) heldItem { return hold(ctx, t, records, user) })
	gate := &gitops.Gate{Client: first.Cluster.Client, Patience: gitops.SyncPatience}
	for i := range items {
		gate.Pauses, items[i].Ready = pause.Join(gate.Pauses, items[i].part.Made), gate.Stands
	}
	for _, step := range slices.Backward(pause.Steps(gate.Pauses)) { // the nearest manager is shown first
		at := slices.IndexFunc(items, func(h heldItem) bool { return h.whole && h.part.Ref.Same(step.Ref) })
		if at < 0 {
			part := intent.Pauses{Ref: step.Ref}
			at, items = len(items), append(items, heldItem{Item: first.Cluster.Batch(first.Options, part)[0], part: part})
			items[at].Intent = nil
		}
		items[at].join(step, gate)
	}
	return push.Batch(parallel.Map(items, heldItem.item)).Prepare(ctx)
}

// PausePush starts a session whose pause, once asked for, holds what a past push changed.
func (w Workspace) PausePush(ctx context.Context, id string) (*Session, error) {
	r, err := w.Store.Lookup(id)
	if err != nil {
		return nil, err
	}
	live, err := w.Client.GetRef(ctx, r.Object)
	if err != nil {
		return nil, err
	}
	fields := history.StandingFields([]store.Record{r}, live)
	if fields == nil {
		return nil, Refusal(fmt.Sprintf("%s has no value of that push, so there is nothing to hold", r.Object))
	}
	return w.Run(intent.Hotfix{Intent: intent.Pauses{Ref: r.Object}, Fields: fields}), nil
}

// hasPauses is true of the rest of a push with pauses that stopped halfway.
func hasPauses(p *push.Plan) bool { return p.Paused != nil && p.Undoes == "" }

// hold returns a trial's item, with its pause or with why it has none.
func hold(ctx context.Context, t *push.Trial, records []store.Record, user func() string) heldItem {
	h := heldItem{Item: t.Plan.Item, part: intent.Pauses{Ref: t.Plan.Ref}, whole: t.Plan.Subresource == "" && t.Action != intent.Deleting}
	switch in := h.Intent.(type) {
	case intent.Pauses:
		h.Intent, h.part = nil, in
	case intent.WithPauses:
		h.Intent, h.part = in.Intent, in.Pauses
	default:
		if t.Plan.Live == nil || t.Plan.Paused != nil {
			break
		}
		pushed := append(t.AlreadySet(), history.StandingFields(records, t.Plan.Live)...)
		if !t.Unchanged || pushed != nil {
			h.part.Made, h.part.Findings = pauseFor(ctx, t, pushed, user)
		}
		if pushed != nil && h.part.Made != nil {
			h.Intent = intent.Hotfix{Intent: in, Fields: pushed, Seen: t.Plan.Live}
		}
	}
	return h
}

func pauseFor(ctx context.Context, t *push.Trial, pushed []object.Path, user func() string) (made []pause.Pause, findings []finding.Finding) {
	note := func(message string) {
		findings = append(findings, finding.NewNote(finding.Pause, finding.Rule, nil, text.Safe(message)))
	}
	plan, err := t.Pause(ctx, pushed)
	_, needless := errors.AsType[gitops.NeedlessError](err)
	switch {
	case needless:
		note(text.Sentence(err.Error()))
		return nil, findings
	case err != nil:
		return nil, []finding.Finding{finding.NewError(finding.Pause, finding.Rule, nil, text.Safe(text.Sentence(err.Error())))}
	}
	plan.ID, plan.By, plan.At = strings.ToLower(rand.Text()[:6]), user(), time.Now().UTC().Truncate(time.Second)
	for _, stops := range plan.Stops {
		note(stops)
	}
	return []pause.Pause{plan.Pause}, findings
}

// join gives the item its object's part in all the pauses. It then goes before the
// hotfixes, unless that is only the part that rides in its own.
func (h *heldItem) join(step pause.Step, gate *gitops.Gate) {
	for _, p := range gate.Pauses {
		if !p.Changes(step.Ref) {
			continue
		}
		h.part.Made = pause.Join(h.part.Made, []pause.Pause{p})
		if h.Intent == nil || !p.For.Same(step.Ref) {
			h.Stage, h.Ready = push.Pausing+push.Stage(step.Rank), gate.Quiet
		}
	}
}

func (h heldItem) item() push.Item {
	if h.Intent == nil {
		h.Intent = h.part
	} else {
		h.Intent = intent.WithPauses{Intent: h.Intent, Pauses: h.part}
	}
	return h.Item
}
