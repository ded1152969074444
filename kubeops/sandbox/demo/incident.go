package demo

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

// Checkout is the throwaway folder that Flux deploys.
func Checkout(cluster *sandbox.Cluster) string { return filepath.Join(cluster.Dir, "payments") }

// startIncident returns once Flux has deployed the checkout.
func startIncident(ctx context.Context, cluster *sandbox.Cluster) error {
	files, err := fs.Sub(shop.Checkout, "checkout")
	if err != nil {
		return err
	}
	if err := os.CopyFS(Checkout(cluster), files); err != nil {
		return err
	}
	if err := flux.Install(ctx, cluster); err != nil {
		return err
	}
	setUp := strings.ReplaceAll(shop.Flux, "$CHECKOUT", Checkout(cluster))
	if err := applyServerSide(ctx, cluster, flux.Namespace, "flux", []byte(setUp)); err != nil {
		return err
	}
	return flux.Start(ctx, cluster)
}
