package workload

import (
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/object"
)

// HasPods reports whether PodsOf knows the type of ref.
func HasPods(ref object.Ref) bool {
	return slices.Contains([]string{deployment, statefulSet, daemonSet, replicaSet, "ReplicationController", job, cronJob, "Service", "Node"}, ref.Type())
}

// PodsOf returns the query for the Pods that an object selects, or that run on a Node.
func PodsOf(ctx context.Context, c *cluster.Client, t cluster.Target) (cluster.Query, error) {
	if t.Ref().Type() == "Node" {
		return cluster.Query{Fields: fields.OneTermEqualSelector("spec.nodeName", t.Name).String()}, nil
	}
	t.Subresource = ""
	live, err := c.Get(ctx, t)
	if err != nil {
		return cluster.Query{}, err
	}
	q := cluster.Query{Namespace: t.Namespace}
	if t.Ref().Type() == cronJob {
		q.Labels, err = selectorOfJobs(ctx, c, live)
	} else {
		q.Labels, err = selectorOf(live)
	}
	return q, err
}

// selectorOf spells an object's selector. An empty one is an error, since as a query it would pick every Pod.
func selectorOf(o object.Object) (string, error) {
	ref, written := object.RefOf(o), object.Map(o, "spec", "selector")
	if ref.Type() == "Service" || ref.Type() == "ReplicationController" {
		written = object.Object{"matchLabels": written}
	}
	var typed metav1.LabelSelector
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(written, &typed); err != nil {
		return "", fmt.Errorf("cannot read the selector of %s: %w", ref, err)
	}
	selector, err := metav1.LabelSelectorAsSelector(&typed)
	switch {
	case err != nil:
		return "", fmt.Errorf("cannot read the selector of %s: %w", ref, err)
	case selector.Empty():
		return "", fmt.Errorf("%s has no selector, so it picks no Pods", ref)
	}
	return selector.String(), nil
}

// selectorOfJobs picks the Pods of the Jobs that a CronJob has now. It has no selector of its own.
func selectorOfJobs(ctx context.Context, c *cluster.Client, cron object.Object) (string, error) {
	ref := object.RefOf(cron)
	all, err := c.List(ctx, cluster.Jobs, cluster.Query{Namespace: ref.Namespace})
	if err != nil {
		return "", err
	}
	var names []string
	for _, j := range controlledBy(cron, all) {
		names = append(names, object.RefOf(j).Name)
	}
	if names == nil {
		return "", fmt.Errorf("%s has no Jobs now, so it has no Pods", ref)
	}
	return "job-name in (" + strings.Join(names, ",") + ")", nil
}

// controlledBy goes by uid, since an earlier object of the same name may have left some behind.
func controlledBy(owner object.Object, objects []object.Object) []object.Object {
	isOwner := func(item any) bool {
		ref, _ := item.(object.Object)
		return ref["controller"] == true && object.String(ref, "uid") == object.UID(owner)
	}
	return slices.DeleteFunc(slices.Clone(objects), func(o object.Object) bool {
		return !slices.ContainsFunc(object.List(o, "metadata", "ownerReferences"), isOwner)
	})
}
