package intent

import (
	"fmt"
	"slices"
	"time"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/text"
)

// Restart is the intent that a workload replaces its Pods. As kubectl rollout
// restart does, it writes a time into their template.
type Restart struct {
	Ref object.Ref
	At  time.Time
}

// CheckRestart refuses an object whose Pods a new template does not replace.
func CheckRestart(ref object.Ref) error {
	if slices.Contains([]string{"Deployment.apps", "StatefulSet.apps", "DaemonSet.apps"}, ref.Type()) {
		return nil
	}
	return fmt.Errorf("%s cannot be restarted: only a Deployment, StatefulSet or DaemonSet can", ref)
}

// Subject implements Intent.
func (r Restart) Subject() Subject { return Subject{Ref: r.Ref} }

// Goal implements Intent.
func (r Restart) Goal(now State) Goal {
	g := newGoal(now, Updating)
	g.PatchOnly = true
	err := CheckRestart(r.Ref)
	if err != nil {
		g.CannotCheck = true
		g.add(finding.NewError(finding.Invalid, finding.Rule, nil, text.Sentence(err.Error())))
		return g
	}
	if !g.refuseIfAbsent() {
		g.Desired = restarted(now.Live, r.At)
	}
	return g
}

// AndRestart is another intent for a workload, with its restart in the same write.
type AndRestart struct {
	Intent
	At time.Time
}

// Goal implements Intent.
func (r AndRestart) Goal(now State) Goal {
	g := r.Intent.Goal(now)
	if g.Desired == nil {
		return g
	}
	g.Desired = restarted(g.Desired, r.At)
	if g.Manifest != nil {
		// Last-applied stays as the file has it, or the next apply would restart again.
		m := *g.Manifest
		m.Content = restarted(m.Content, r.At)
		g.Manifest = &m
	}
	return g
}

// restarted writes milliseconds, so that a second restart within a second is one too.
func restarted(workload object.Object, at time.Time) object.Object {
	return object.Put(workload, object.RestartedAtPath, at.UTC().Format("2006-01-02T15:04:05.000Z07:00"))
}
