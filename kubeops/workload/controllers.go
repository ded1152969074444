// Package workload knows what lies around a workload: its Pods, the objects
// that control it, and the revisions that the cluster keeps of its template.
package workload

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/object"
)

const (
	deployment  = "Deployment.apps"
	statefulSet = "StatefulSet.apps"
	daemonSet   = "DaemonSet.apps"
	replicaSet  = "ReplicaSet.apps"
	job         = "Job.batch"
	cronJob     = "CronJob.batch"
)

// Controller is an object that controls another.
type Controller struct {
	Target cluster.Target
	// Live is nil if the user may not read it.
	Live object.Object
}

// Chain is the controller of an object, then that one's controller, and so on. It is never empty.
type Chain []Controller

// Top returns the object that nothing controls, which is the one that a person edits.
func (c Chain) Top() Controller { return c[len(c)-1] }

// Maker returns the nearest controller whose edit lasts. It goes past a
// ReplicaSet, and past the Job of a CronJob, which only hold copies of a template.
func (c Chain) Maker() Controller {
	if len(c) > 1 {
		first, second := c[0].Target.Ref().Type(), c[1].Target.Ref().Type()
		if first == replicaSet || first == job && second == cronJob {
			return c[1]
		}
	}
	return c[0]
}

// UsuallyControlled reports whether objects of a type are mostly made by another object.
func UsuallyControlled(ref object.Ref) bool {
	return slices.Contains([]string{"Pod", replicaSet, job}, ref.Type())
}

// ControllerOf is object.Controller, less a Node, which only mirrors its static Pods.
func ControllerOf(o object.Object) (object.Ref, bool) {
	owner, ok := object.Controller(o)
	return owner, ok && owner.Type() != "Node"
}

// Controllers reads the chain above o. It ends early at an object that may not be read.
func Controllers(ctx context.Context, c *cluster.Client, o object.Object) (Chain, error) {
	var chain Chain
	below := o
	owner, controlled := ControllerOf(o)
	for controlled {
		kind, err := c.TypeOf(ctx, owner.GVK())
		if err != nil {
			return nil, err
		}
		target := cluster.Target{Type: kind, Name: owner.Name}
		if kind.Namespaced {
			target.Namespace = owner.Namespace
		}
		if slices.ContainsFunc(chain, func(seen Controller) bool { return seen.Target.Ref().Same(target.Ref()) }) {
			break // the references run in a circle
		}
		live, err := c.Get(ctx, target)
		switch above := object.PastReplicaSet(below, owner); {
		case apierrors.IsForbidden(err) && above != owner:
			owner = above // a right to Deployments often comes without one to ReplicaSets
			continue
		case apierrors.IsForbidden(err):
			live = nil
		case apierrors.IsNotFound(err):
			return nil, fmt.Errorf("%s was made by %s, which is gone", object.RefOf(below), owner)
		case err != nil:
			return nil, err
		}
		chain, below = append(chain, Controller{target, live}), live
		owner, controlled = ControllerOf(live)
	}
	if chain == nil {
		return nil, uncontrolled(o)
	}
	return chain, nil
}

func uncontrolled(o object.Object) error {
	node, mirrors := object.Controller(o)
	if mirrors {
		return fmt.Errorf("%s comes from %s itself, and has no workload", object.RefOf(o), node)
	}
	return fmt.Errorf("no other object controls %s", object.RefOf(o))
}
