package gitops

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/parallel"
	"github.com/kamend/kamend/kubeops/pause"
)

// SyncPatience is how long a push waits for a running sync to end.
const SyncPatience = 30 * time.Second

// Gate holds one push back until its pauses can be relied on. It makes each of its
// checks once, however many of the push's objects ask.
type Gate struct {
	Client   *cluster.Client
	Pauses   []pause.Pause
	Patience time.Duration

	quiet, stands       sync.Once
	notQuiet, notStands error
}

// Quiet waits until none of the tools is syncing, which a pause would not stop.
func (g *Gate) Quiet(ctx context.Context, say func(string)) error {
	g.quiet.Do(func() { _, g.notQuiet = g.awaitQuiet(ctx, say) })
	return g.notQuiet
}

// Stands returns an error unless the pauses, which have just been made, are still there with nothing syncing.
func (g *Gate) Stands(ctx context.Context, say func(string)) error {
	g.stands.Do(func() { g.notStands = g.checkStands(ctx, say) })
	return g.notStands
}

func (g *Gate) checkStands(ctx context.Context, say func(string)) error {
	if len(g.managing()) == 0 {
		return nil
	}
	// An ApplicationSet takes about a second to undo what it does not allow.
	say("Checking that the pause stands.")
	if err := cluster.Sleep(ctx, 2*time.Second); err != nil {
		return err
	}
	objects, err := g.awaitQuiet(ctx, say)
	for _, o := range objects {
		if slices.ContainsFunc(g.Pauses, func(p pause.Pause) bool { return !p.For.Same(object.RefOf(o)) && !p.StandsIn(o) }) {
			return fmt.Errorf("the pause did not stand: something has already undone it in %s", object.RefOf(o))
		}
	}
	return err
}

// managing returns the objects of the pauses, but for each hotfix's own.
func (g *Gate) managing() (refs []object.Ref) {
	for _, p := range g.Pauses {
		for _, ref := range p.Objects() {
			if !ref.Same(p.For) && !slices.ContainsFunc(refs, ref.Same) {
				refs = append(refs, ref)
			}
		}
	}
	return refs
}

// awaitQuiet returns the managing objects as they are once none is syncing.
func (g *Gate) awaitQuiet(ctx context.Context, say func(string)) ([]object.Object, error) {
	refs := g.managing()
	for deadline, told := time.Now().Add(g.Patience), false; ; {
		objects, errs := make([]object.Object, len(refs)), make([]error, len(refs))
		parallel.Each(len(refs), func(i int) { objects[i], errs[i] = g.Client.GetRef(ctx, refs[i]) })
		for _, err := range errs {
			if err != nil {
				return nil, err
			}
		}
		at := slices.IndexFunc(objects, isSyncing)
		switch {
		case at < 0:
			return objects, nil
		case time.Now().After(deadline):
			return nil, fmt.Errorf("a sync of %s is still running after %s, and would revert this in spite of a pause. Wait for it, or stop it", refs[at], g.Patience)
		case !told:
			say(fmt.Sprintf("Waiting up to %s for a sync of %s to end.", g.Patience, refs[at]))
			told = true
		}
		if err := cluster.Sleep(ctx, time.Second/2); err != nil {
			return nil, err
		}
	}
}

func isSyncing(o object.Object) bool {
	switch object.RefOf(o).Type() {
	case "Application.argoproj.io":
		return o["operation"] != nil || slices.Contains([]any{"Running", "Terminating"}, object.At(o, "status", "operationState", "phase"))
	case "HelmRelease." + helmGroup, "Kustomization." + kustomizeGroup:
		return slices.ContainsFunc(object.Maps(o, "status", "conditions"), func(c object.Object) bool {
			return c["type"] == "Reconciling" && c["status"] == "True" && c["reason"] == "Progressing"
		})
	}
	return false
}
