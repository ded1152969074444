package main

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/kamend/kamend/kubeops/sandbox"
	"github.com/kamend/kamend/kubeops/sandbox/flux"
	"github.com/kamend/kamend/testdata/shop"
)

const (
	introduction = `
payments is crashing in shop and in staging, and Flux reverts what is not in its
source. You start in that source, where a saved file counts as merged:
%s

`
	farewell = "sandbox: the cluster and the checkout are thrown away. Each run starts afresh.\n"
)

// checkout is the throwaway folder that Flux deploys.
func checkout(cluster *sandbox.Cluster) string { return filepath.Join(cluster.Dir, "payments") }

// startIncident returns once Flux has deployed the checkout.
func startIncident(ctx context.Context, cluster *sandbox.Cluster) error {
	files, err := fs.Sub(shop.Checkout, "checkout")
	if err != nil {
		return err
	}
	if err := os.CopyFS(checkout(cluster), files); err != nil {
		return err
	}
	if err := flux.Install(ctx, cluster); err != nil {
		return err
	}
	setUp := strings.ReplaceAll(shop.Flux, "$CHECKOUT", checkout(cluster))
	if err := applyServerSide(ctx, cluster, flux.Namespace, "flux", []byte(setUp)); err != nil {
		return err
	}
	return flux.Start(ctx, cluster)
}
