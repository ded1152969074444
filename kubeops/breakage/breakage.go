// Package breakage tells what a change will break although the API server accepts
// it: it points at what is not there, takes away what others need, or leaves
// Pods or traffic with nowhere to go.
//
// Each check is a row of a table, and sees the cluster as it will be after the
// whole batch. It warns only of what the change causes, and says nothing where
// it may not look.
package breakage

import (
	"context"
	"fmt"
	"slices"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/parallel"
	"github.com/kamend/kamend/kubeops/refs"
	"github.com/kamend/kamend/kubeops/text"
)

// Change is what a push does to one object.
type Change struct {
	// Before is nil for a create, and After for a deletion.
	Before, After object.Object
}

// Ref names the object.
func (c Change) Ref() object.Ref {
	if c.After == nil {
		return object.RefOf(c.Before)
	}
	return object.RefOf(c.After)
}

func (c Change) changes(keys ...string) bool {
	return !object.Equal(object.At(c.Before, keys...), object.At(c.After, keys...))
}

var checks = []struct {
	kind finding.Kind
	// fits picks the changes to look at, with no request.
	fits func(Change) bool
	find func(world, Change) []finding.Finding
}{
	{finding.Reference, stays, missingTargets},
	{finding.Reference, hasPods, missingProbePorts},
	{finding.Reference, staysAs("Service"), missingTargetPorts},
	{finding.Reference, updates("Service"), undeclaredTargetPorts},

	{finding.InUse, takesFromUsers, brokenUsers},
	{finding.InUse, updates("ConfigMap", "Secret"), lostVariables},
	{finding.InUse, existedWithPods, lostPodLabels},
	{finding.InUse, existedWithPods, lostContainerPorts},
	{finding.InUse, updates("Namespace"), lostNamespaceLabels},

	{finding.Outage, stays, strayingSelector},
	{finding.Outage, updates("NetworkPolicy.networking.k8s.io"), strayingPeers},
	{finding.Outage, updates(), scaledToZero},
	{finding.Outage, updates(), allPodsAtOnce},
	{finding.Outage, updates("Node"), evictingTaints},
	{finding.Outage, hasPods, noNodeFits},
	{finding.Outage, hasPods, noNodeHolds},
	{finding.Outage, hasPods, refusedPods},
	{finding.Outage, updates("ResourceQuota"), quotaBelowUse},
}

func stays(c Change) bool { return c.After != nil }

func staysAs(kind string) func(Change) bool {
	return func(c Change) bool { return stays(c) && c.Ref().Type() == kind }
}

// updates picks a change to an object of one of the types, or with none given of any.
func updates(types ...string) func(Change) bool {
	return func(c Change) bool {
		return c.Before != nil && c.After != nil && (types == nil || slices.Contains(types, c.Ref().Type()))
	}
}

func hasPods(c Change) bool {
	_, _, ok := refs.PodTemplate(c.After)
	return ok
}

func existedWithPods(c Change) bool {
	_, _, ok := refs.PodTemplate(c.Before)
	return ok
}

// Batch is the changes that are pushed together to one cluster.
type Batch struct {
	Changes []Change
	// MayDryRun allows a dry run of the Pods that a template makes.
	MayDryRun bool
}

// Check returns the warnings for each change of a batch, in its order.
func (s *Survey) Check(ctx context.Context, b Batch) [][]finding.Finding {
	w := newWorld(ctx, s, b)
	return parallel.Map(b.Changes, func(c Change) (findings []finding.Finding) {
		var running []func() []finding.Finding
		for _, check := range checks {
			if !check.fits(c) {
				continue
			}
			running = append(running, parallel.Start(func() []finding.Finding {
				found := check.find(w, c)
				for i := range found {
					found[i].Kind = check.kind
				}
				return found
			}))
		}
		for _, wait := range running {
			findings = append(findings, wait()...)
		}
		return findings
	})
}

// warning returns a finding that lacks only its kind, which is its check's.
func warning(at object.Path, related []object.Ref, format string, args ...any) finding.Finding {
	f := finding.NewWarning("", finding.Rule, at, text.Safe(fmt.Sprintf(format, args...)))
	f.Related = related
	return f
}

// didYouMean is a sentence, with a leading space, that offers a near name or else lists those that there are.
func didYouMean(typed string, names []string, otherwise string) string {
	switch near := text.Nearest(typed, names); {
	case near != "":
		return " Did you mean " + near + "?"
	case len(names) > 0 && otherwise != "":
		return " " + otherwise + " " + text.List(names) + "."
	}
	return ""
}

func refsOf(objects []object.Object) (all []object.Ref) {
	for _, o := range objects {
		all = append(all, object.RefOf(o))
	}
	return all
}

// verb picks the form that agrees with a list of subjects.
func verb[T any](subjects []T, one, several string) string {
	if len(subjects) == 1 {
		return one
	}
	return several
}
