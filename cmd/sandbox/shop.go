package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kamend/kamend/kubeops/sandbox"
	"github.com/kamend/kamend/kubeops/sandbox/nodes"
	"github.com/kamend/kamend/testdata/shop"
)

// openShop loads the sample objects, each the way that its manager would, and
// returns once they look alive.
func openShop(ctx context.Context, cluster *sandbox.Cluster) error {
	fmt.Fprintln(os.Stderr, "sandbox: loading the shop")
	if err := cluster.CreateNamespace(ctx, shop.Namespace); err != nil {
		return err
	}
	if err := applyServerSide(ctx, cluster, "platform", shop.Platform); err != nil {
		return err
	}
	standIn, err := nodes.Start(ctx, cluster)
	if err != nil {
		return err
	}
	standIn.Serve(context.WithoutCancel(ctx), metav1.NamespaceAll, "") // the command may well survive an interrupt
	if err := applyServerSide(ctx, cluster, "helm", shop.Helm); err != nil {
		return err
	}
	// This is the autoscaler's own first move, made now so that it is not awaited.
	_, err = cluster.Client.AppsV1().Deployments(shop.Namespace).Patch(ctx, "web", types.MergePatchType,
		[]byte(`{"spec":{"replicas":3}}`), metav1.PatchOptions{FieldManager: "kube-controller-manager"}, "scale")
	if err != nil {
		return err
	}
	if err := applyServerSide(ctx, cluster, "argocd-controller", shop.GitOps); err != nil {
		return err
	}
	kubectl := exec.CommandContext(ctx, cluster.Programs.Kubectl, "apply", "--validate=false", "--namespace", shop.Namespace, "--filename", "-")
	kubectl.Env = append(sandbox.Environ(cluster.Kubeconfig, cluster.Dir), "HOME="+cluster.Dir)
	kubectl.Stdin = bytes.NewReader(shop.Kubectl)
	if out, err := kubectl.CombinedOutput(); err != nil {
		return fmt.Errorf("kubectl apply: %w: %s", err, out)
	}
	if cluster.Programs.ControllerManager == "" {
		return nil
	}
	return sandbox.Await(ctx, "the shop's Deployments", func(ctx context.Context) error {
		list, err := cluster.Client.AppsV1().Deployments(shop.Namespace).List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		for _, d := range list.Items {
			if d.Status.AvailableReplicas < *d.Spec.Replicas {
				return fmt.Errorf("%s is not ready", d.Name)
			}
		}
		return nil
	})
}

func applyServerSide(ctx context.Context, cluster *sandbox.Cluster, manager string, manifests []byte) error {
	objects, err := sandbox.Parse(manifests)
	if err != nil {
		return err
	}
	for _, obj := range objects {
		if _, err := cluster.Apply(ctx, shop.Namespace, manager, obj); err != nil {
			return err
		}
	}
	return nil
}
