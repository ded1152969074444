package gitops

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/parallel"
	"github.com/kamend/kamend/kubeops/pause"
)

// Listing is the pauses that a user can see.
type Listing struct {
	// Pauses has the oldest first.
	Pauses []pause.Pause
	// Problems are the records that are damaged, and the lists that failed other than for want of the right.
	Problems []error
	// Hidden are the tools' types that the user may not list, so that a pause may be missing.
	Hidden []string
}

// ListPauses finds the pauses for the objects of a namespace, or with "" for all.
// A Flux pause can be on an object of any type, so each type is asked, by label.
func ListPauses(ctx context.Context, c *cluster.Client, namespace string) (Listing, error) {
	types, err := c.Types(ctx)
	if err != nil {
		return Listing{}, err
	}
	types = slices.DeleteFunc(types, func(t cluster.Type) bool {
		return !slices.Contains(t.Verbs, "list") || !slices.Contains(t.Verbs, "patch") || t.Kind == "Event" || t.Kind == "Pod"
	})
	var all Listing
	for _, l := range parallel.Map(types, func(t cluster.Type) Listing { return listPauses(ctx, c, t, namespace) }) {
		all.Pauses, all.Problems, all.Hidden = append(all.Pauses, l.Pauses...), append(all.Problems, l.Problems...), append(all.Hidden, l.Hidden...)
	}
	all.Pauses = slices.DeleteFunc(all.Pauses, func(p pause.Pause) bool {
		return namespace != "" && p.For.Namespace != "" && p.For.Namespace != namespace
	})
	slices.SortStableFunc(all.Pauses, func(a, b pause.Pause) int { return a.At.Compare(b.At) })
	return all, ctx.Err()
}

func listPauses(ctx context.Context, c *cluster.Client, t cluster.Type, namespace string) (l Listing) {
	places := []string{namespace}
	isTools := CanPause(object.Ref{APIVersion: t.Group + "/" + t.Version, Kind: t.Kind})
	if isTools {
		places = slices.Concat([]string{"", cmp.Or(namespace, c.Info.Namespace), "flux-system"}, usualHomes)
	}
	read := false
	for _, place := range slices.Compact(slices.Sorted(slices.Values(places))) {
		holders, err := c.ListMetadata(ctx, t, cluster.Query{Namespace: place, Labels: pause.Label})
		if err != nil && !apierrors.IsForbidden(err) {
			l.Problems = append(l.Problems, fmt.Errorf("cannot list %s: %s", t, c.Explain(err)))
			return l
		}
		for _, holder := range holders {
			found, damaged := pause.In(holder)
			l.Pauses, l.Problems = append(l.Pauses, found...), append(l.Problems, damaged...)
		}
		if read = read || err == nil; err == nil && place == "" {
			break
		}
	}
	if !read && isTools {
		l.Hidden = []string{t.String()}
	}
	return l
}

// HasTools reports whether the cluster is known to have a tool that kamend can pause. It sends no request.
func HasTools(c *cluster.Client) bool {
	return slices.ContainsFunc([]kind{applications, {kustomizeGroup, "kustomizations"}, {helmGroup, "helmreleases"}, {"keda.sh", "scaledobjects"}}, func(k kind) bool {
		return len(NewFinder(c).served(k)) > 0
	})
}
