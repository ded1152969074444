// Package flux stands in for Flux's kustomize-controller. It renders a folder with
// kubectl, and applies the result with Flux's own library. A GitRepository's URL
// is file://FOLDER, where a saved file counts as a merged commit. It never prunes.
package flux

import (
	"context"
	_ "embed"
	"errors"
	"time"

	"github.com/fluxcd/pkg/ssa"
	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kamend/kamend/kubeops/sandbox"
)

// Namespace is where Flux's own objects usually are.
const Namespace = "flux-system"

const (
	group   = "kustomize.toolkit.fluxcd.io"
	manager = "kustomize-controller"
	// requestedAt asks for a run now, as "flux reconcile" does.
	requestedAt = "reconcile.fluxcd.io/requestedAt"
	// glance is the time between two looks for a Kustomization that is due.
	glance = 500 * time.Millisecond
)

var (
	kustomizations = schema.GroupVersionResource{Group: group, Version: "v1", Resource: "kustomizations"}
	repositories   = schema.GroupVersionResource{Group: "source.toolkit.fluxcd.io", Version: "v1", Resource: "gitrepositories"}

	//go:embed install.yaml
	installation []byte
)

// Install returns once the cluster serves Flux's kinds.
func Install(ctx context.Context, cluster *sandbox.Cluster) error {
	objects, err := sandbox.Parse(installation)
	if err != nil {
		return err
	}
	var all errgroup.Group
	for _, o := range objects {
		all.Go(func() error {
			_, err := cluster.Apply(ctx, "", "flux", o)
			return err
		})
	}
	return all.Wait()
}

type controller struct {
	cluster *sandbox.Cluster
	applier *ssa.ResourceManager
	lastRun map[types.UID]time.Time
}

// Start runs each Kustomization once, and from then on whenever it is due, until the cluster stops.
func Start(ctx context.Context, cluster *sandbox.Cluster) error {
	kube, err := client.New(cluster.Config, client.Options{})
	if err != nil {
		return err
	}
	c := controller{cluster, ssa.NewResourceManager(kube, nil, ssa.Owner{Field: manager, Group: group}), map[types.UID]time.Time{}}
	if err := c.runDue(ctx); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		// From now on, a failure is told in the Kustomization's status.
		wait.UntilWithContext(ctx, func(ctx context.Context) { _ = c.runDue(ctx) }, glance)
	}()
	cluster.OnStop(func() {
		stop()
		<-stopped
	})
	return nil
}

func (c controller) runDue(ctx context.Context) error {
	list, err := c.cluster.Dynamic.Resource(kustomizations).List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	var failures []error
	for _, item := range list.Items {
		var k kustomization
		err := runtime.DefaultUnstructuredConverter.FromUnstructured(item.Object, &k)
		if err == nil && c.isDue(k) {
			c.lastRun[k.UID] = time.Now()
			err = c.run(ctx, k)
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

func (c controller) isDue(k kustomization) bool {
	asked := k.Generation != k.Status.ObservedGeneration || k.Annotations[requestedAt] != k.Status.LastHandledReconcileAt
	return !k.Spec.Suspend && (asked || time.Since(c.lastRun[k.UID]) >= k.Spec.Interval.Duration)
}
