package gitops

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/parallel"
	"github.com/kamend/kamend/kubeops/pause"
)

// SyncPatience is how long a push waits for a running sync to end.
const SyncPatience = 30 * time.Second

// isSyncing reports whether a tool is at work, which a pause does not stop.
func isSyncing(o object.Object) bool {
	switch object.RefOf(o).Type() {
	case "Application.argoproj.io":
		return o["operation"] != nil || slices.Contains([]any{"Running", "Terminating"}, object.At(o, "status", "operationState", "phase"))
	case "HelmRelease." + helmGroup, "Kustomization." + kustomizeGroup:
		return slices.ContainsFunc(maps(object.List(o, "status", "conditions")), func(c object.Object) bool {
			return c["type"] == "Reconciling" && c["status"] == "True" && c["reason"] == "Progressing"
		})
	}
	return false
}

// managing returns the objects of a pause other than the hotfix's own.
func managing(p pause.Pause) []object.Ref { return slices.DeleteFunc(p.Objects(), p.For.Same) }

// AwaitQuiet waits until no tool of a pause is syncing, and returns its objects as they then are.
func AwaitQuiet(ctx context.Context, c *cluster.Client, p pause.Pause, say func(string)) ([]object.Object, error) {
	type read struct {
		object object.Object
		err    error
	}
	for deadline, told := time.Now().Add(SyncPatience), false; ; {
		var objects []object.Object
		for _, r := range parallel.Map(managing(p), func(ref object.Ref) (r read) {
			r.object, r.err = c.GetRef(ctx, ref)
			return r
		}) {
			if r.err != nil {
				return nil, r.err
			}
			objects = append(objects, r.object)
		}
		at := slices.IndexFunc(objects, isSyncing)
		switch {
		case at < 0:
			return objects, nil
		case time.Now().After(deadline):
			return nil, fmt.Errorf("a sync of %s is still running after %s, and would revert this in spite of a pause. Wait for it, or stop it", object.RefOf(objects[at]), SyncPatience)
		case !told:
			say(fmt.Sprintf("Waiting up to %s for a sync of %s to end.", SyncPatience, object.RefOf(objects[at])))
			told = true
		}
		if err := cluster.Sleep(ctx, time.Second/2); err != nil {
			return nil, err
		}
	}
}

// CheckStands returns an error unless a pause that has just been made is still there, with nothing syncing.
func CheckStands(ctx context.Context, c *cluster.Client, p pause.Pause, say func(string)) error {
	if len(managing(p)) == 0 {
		return nil
	}
	// An ApplicationSet takes about a second to undo what it does not allow.
	say("Checking that the pause stands.")
	if err := cluster.Sleep(ctx, 2*time.Second); err != nil {
		return err
	}
	objects, err := AwaitQuiet(ctx, c, p, say)
	for _, o := range objects {
		if !p.StandsIn(o) {
			return fmt.Errorf("the pause did not stand: something has already undone it in %s", object.RefOf(o))
		}
	}
	return err
}
