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
	"github.com/kamend/kamend/kubeops/text"
)

// Listing is the pauses that a user can see.
type Listing struct {
	// Pauses has the oldest first.
	Pauses []pause.Pause
	// Problems are the records that are damaged, and the lists that failed other than for want of the right.
	Problems []error
	// hidden are the tools' kinds that the user may not list, and confined is set if they may list only some namespaces.
	hidden   []string
	confined bool
}

// Gap says why a pause may be missing, or is "".
func (l Listing) Gap() string {
	switch {
	case l.confined:
		return "Some pauses may be missing: you may not list across namespaces."
	case l.hidden != nil:
		return "Some pauses may be missing: you may not list " + text.List(l.hidden) + "."
	}
	return ""
}

// ListPauses finds the pauses for the objects of a namespace, or with "" for all.
// A Flux pause can be on an object of any type, so each type is asked, by label.
func ListPauses(ctx context.Context, c *cluster.Client, namespace string) (Listing, error) {
	return listAmong(ctx, c, namespace, func(cluster.Type) bool { return true })
}

// GlanceAtPauses is ListPauses for the tools that the cluster is known to have. If it has none, that takes no request.
func GlanceAtPauses(ctx context.Context, c *cluster.Client, namespace string) []pause.Pause {
	has := func(k kind) bool { return len(NewFinder(c).served(k)) > 0 }
	anyType := has(kind{kustomizeGroup, "kustomizations"})
	if !anyType && !slices.ContainsFunc([]kind{applications, {helmGroup, "helmreleases"}, {"keda.sh", "scaledobjects"}}, has) {
		return nil
	}
	listing, _ := listAmong(ctx, c, namespace, func(t cluster.Type) bool { return anyType || isTool(t) }) // ListPauses says what went wrong
	return listing.Pauses
}

func isTool(t cluster.Type) bool { return pause.IsTool(cluster.Target{Type: t}.Ref()) }

func listAmong(ctx context.Context, c *cluster.Client, namespace string, asks func(cluster.Type) bool) (Listing, error) {
	types, err := c.Types(ctx)
	if err != nil {
		return Listing{}, err
	}
	types = slices.DeleteFunc(slices.Clone(types), func(t cluster.Type) bool {
		return !slices.Contains(t.Verbs, "list") || !slices.Contains(t.Verbs, "patch") || t.Kind == "Event" || !asks(t)
	})
	var all Listing
	for _, l := range parallel.Map(types, func(t cluster.Type) Listing { return listPauses(ctx, c, t, namespace) }) {
		all.Pauses, all.Problems = append(all.Pauses, l.Pauses...), append(all.Problems, l.Problems...)
		all.hidden, all.confined = append(all.hidden, l.hidden...), all.confined || l.confined
	}
	slices.Sort(all.hidden)
	all.Pauses = slices.DeleteFunc(all.Pauses, func(p pause.Pause) bool {
		return namespace != "" && p.For.Namespace != "" && p.For.Namespace != namespace
	})
	slices.SortStableFunc(all.Pauses, func(a, b pause.Pause) int { return a.At.Compare(b.At) })
	for i, lapse := range lapses(ctx, c, all.Pauses...) {
		all.Pauses[i].Lapsed = lapse
	}
	return all, ctx.Err()
}

// lapses says of each pause why it no longer holds, or has "". What cannot be read is taken to hold.
func lapses(ctx context.Context, c *cluster.Client, pauses ...pause.Pause) []string {
	steps := pause.Steps(pauses)
	objects := parallel.Map(steps, func(s pause.Step) object.Object {
		o, _ := c.GetRef(ctx, s.Ref)
		return o
	})
	found := make([]string, len(pauses))
	for i, p := range pauses {
		for _, o := range objects {
			found[i] = cmp.Or(found[i], p.LapseIn(o))
		}
	}
	return found
}

// listPauses looks in the widest place first, and only if that is forbidden in the others.
func listPauses(ctx context.Context, c *cluster.Client, t cluster.Type, namespace string) (l Listing) {
	widest, others := namespace, []string(nil)
	switch own := cmp.Or(namespace, c.Info.Namespace); {
	case isTool(t):
		widest, others = "", slices.Concat([]string{own, "flux-system"}, usualHomes)
	case namespace == "" && t.Namespaced:
		others = []string{own}
	}
	if l.add(ctx, c, t, widest) {
		return l
	}
	allowed := false
	for _, place := range slices.Compact(slices.Sorted(slices.Values(others))) {
		allowed = l.add(ctx, c, t, place) || allowed
	}
	if isTool(t) && !allowed {
		l.hidden = []string{t.Resource}
	}
	l.confined = allowed && namespace == ""
	return l
}

func (l *Listing) add(ctx context.Context, c *cluster.Client, t cluster.Type, namespace string) (allowed bool) {
	holders, err := c.ListMetadata(ctx, t, cluster.Query{Namespace: namespace, Labels: pause.Label})
	if err != nil && !apierrors.IsForbidden(err) {
		l.Problems = append(l.Problems, fmt.Errorf("cannot list %s: %s", t, c.Explain(err)))
	}
	for _, holder := range holders {
		found, damaged := pause.In(holder)
		l.Pauses, l.Problems = append(l.Pauses, found...), append(l.Problems, damaged...)
	}
	return !apierrors.IsForbidden(err)
}
