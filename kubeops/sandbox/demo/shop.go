// Package demo fills a sandbox with the sample shop and its incident.
package demo

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kamend/kamend/kubeops/sandbox"
	"github.com/kamend/kamend/kubeops/sandbox/flux"
	"github.com/kamend/kamend/kubeops/sandbox/nodes"
	"github.com/kamend/kamend/testdata/shop"
)

// Open returns once the shop looks alive.
func Open(ctx context.Context, cluster *sandbox.Cluster) error {
	for _, namespace := range []string{shop.Namespace, shop.Staging, flux.Namespace} {
		if err := cluster.CreateNamespace(ctx, namespace); err != nil {
			return err
		}
	}
	var both errgroup.Group
	both.Go(func() error { return startIncident(ctx, cluster) })
	both.Go(func() error { return loadShop(ctx, cluster) })
	if err := both.Wait(); err != nil || cluster.Programs.ControllerManager == "" {
		return err
	}
	return sandbox.Await(ctx, "the shop's Deployments", func(ctx context.Context) error {
		list, err := cluster.Client.AppsV1().Deployments(shop.Namespace).List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		for _, d := range list.Items {
			if d.Status.Replicas < *d.Spec.Replicas || d.Status.AvailableReplicas < *d.Spec.Replicas && d.Name != shop.Crashing {
				return fmt.Errorf("%s is not ready", d.Name)
			}
		}
		return nil
	})
}

// loadShop loads the sample objects, each the way that its manager would.
func loadShop(ctx context.Context, cluster *sandbox.Cluster) error {
	if err := applyServerSide(ctx, cluster, shop.Namespace, "platform", shop.Platform); err != nil {
		return err
	}
	standIn, err := nodes.Start(ctx, cluster)
	if err != nil {
		return err
	}
	standIn.Serve(context.WithoutCancel(ctx), metav1.NamespaceAll, "") // the command may well survive an interrupt
	if err := applyServerSide(ctx, cluster, shop.Namespace, "helm", shop.Helm); err != nil {
		return err
	}
	// This is the autoscaler's own first move, made now so that it is not awaited.
	_, err = cluster.Client.AppsV1().Deployments(shop.Namespace).Patch(ctx, "web", types.MergePatchType,
		[]byte(`{"spec":{"replicas":3}}`), metav1.PatchOptions{FieldManager: "kube-controller-manager"}, "scale")
	if err != nil {
		return err
	}
	if err := applyServerSide(ctx, cluster, shop.Namespace, "argocd-controller", shop.GitOps); err != nil {
		return err
	}
	kubectl := exec.CommandContext(ctx, cluster.Programs.Kubectl, "apply", "--validate=false", "--namespace", shop.Namespace, "--filename", "-")
	kubectl.Env = append(sandbox.Environ(cluster.Kubeconfig, cluster.Dir), "HOME="+cluster.Dir)
	kubectl.Stdin = bytes.NewReader(shop.Kubectl)
	if out, err := kubectl.CombinedOutput(); err != nil {
		return fmt.Errorf("kubectl apply: %w: %s", err, out)
	}
	return nil
}

func applyServerSide(ctx context.Context, cluster *sandbox.Cluster, namespace, manager string, manifests []byte) error {
	objects, err := sandbox.Parse(manifests)
	if err != nil {
		return err
	}
	for _, obj := range objects {
		if _, err := cluster.Apply(ctx, namespace, manager, obj); err != nil {
			return err
		}
	}
	return nil
}
