package backport

import (
	"context"
	"errors"
	"slices"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/gitops"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/parallel"
)

// Origins returns where objects come from, as far as the cluster knows.
func Origins(ctx context.Context, client *cluster.Client, refs []object.Ref) ([]gitops.Origin, error) {
	finder := gitops.NewFinder(client)
	found, errs := make([][]gitops.Origin, len(refs)), make([]error, len(refs))
	parallel.Each(len(refs), func(i int) {
		live, err := client.GetRef(ctx, refs[i])
		errs[i] = err
		if err == nil {
			found[i] = finder.Origins(ctx, live)
		}
	})
	if all := slices.Concat(found...); len(all) > 0 {
		return all, nil
	}
	return nil, errors.Join(errs...)
}
