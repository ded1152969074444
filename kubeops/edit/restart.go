package edit

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/impact"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/refs"
	"github.com/kamend/kamend/kubeops/text"
)

// NothingToRestart is the error for config that no workload with Pods uses.
type NothingToRestart string

func (n NothingToRestart) Error() string { return string(n) }

// CheckRestart refuses an object that Workspace.Restart does not take.
func CheckRestart(ref object.Ref) error {
	if refs.IsConfig(ref) {
		return nil
	}
	return intent.CheckRestart(ref)
}

// Restart starts a session that restarts the targets: workloads, and for a
// ConfigMap or Secret the workloads that use it. Each is restarted once.
func (w Workspace) Restart(ctx context.Context, targets []cluster.Target) (*Session, error) {
	s := w.Run()
	users, err := s.usersOf(ctx, targets)
	if err != nil {
		return nil, err
	}
	now, seen := time.Now(), map[object.Ref]bool{}
	var configs, passed []object.Ref
	for i, t := range targets {
		if refs.IsConfig(t.Ref()) {
			configs = append(configs, t.Ref())
		}
		for _, u := range users[i] {
			if u.Restartable && !seen[u.Ref] {
				seen[u.Ref], s.intents = true, append(s.intents, intent.Restart{Ref: u.Ref, At: now})
			} else if !u.Restartable && !slices.Contains(passed, u.Ref) {
				passed = append(passed, u.Ref)
			}
		}
	}
	passed = slices.DeleteFunc(passed, func(ref object.Ref) bool { return seen[ref] })
	if len(passed) > 0 {
		s.notices = append(s.notices, fmt.Sprintf("Left out, for having no Pods or no way to restart them: %s.", text.ListOf(passed)))
	}
	if s.intents == nil {
		said := fmt.Sprintf("Nothing to restart: no running Deployment, StatefulSet or DaemonSet uses %s.", text.ListOf(configs))
		return nil, NothingToRestart(strings.Join(append([]string{said}, s.notices...), " "))
	}
	return s, nil
}

// usersOf returns the users of each target. A workload stands for itself.
func (s *Session) usersOf(ctx context.Context, targets []cluster.Target) ([][]impact.User, error) {
	for _, t := range targets {
		if err := CheckRestart(t.Ref()); err != nil {
			return nil, err
		}
	}
	users, workloads := make([][]impact.User, len(targets)), make([]impact.Workloads, len(targets))
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(cluster.MaxInFlight)
	for i, t := range targets {
		if !refs.IsConfig(t.Ref()) {
			users[i] = []impact.User{{Ref: t.Ref(), Restartable: true}}
			continue
		}
		g.Go(func() error {
			// A misspelled name must not pass for one that nothing uses. A restart needs no right to read it.
			_, err := s.cluster.Get(ctx, t)
			if apierrors.IsNotFound(err) {
				return err
			}
			return nil
		})
		g.Go(func() error {
			workloads[i] = s.cluster.Workloads(ctx, t.Namespace)
			users[i] = workloads[i].Using(t.Ref())
			return workloads[i].Err
		})
	}
	if err := g.Wait(); err != nil {
		return nil, err
	}
	for i, t := range targets {
		hidden, all := workloads[i].Hidden()
		if all {
			return nil, Refusal(fmt.Sprintf("cannot tell what uses %s: you may not list workloads in %s; name them instead", t.Ref(), t.Namespace))
		}
		notice := fmt.Sprintf("You may not list %s in %s, so none was looked at.", text.List(hidden), t.Namespace)
		if len(hidden) > 0 && !slices.Contains(s.notices, notice) {
			s.notices = append(s.notices, notice)
		}
	}
	return users, nil
}
