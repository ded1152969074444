package breakage

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/refs"
)

// world is the cluster as it will be once a batch is pushed.
type world struct {
	ctx       context.Context
	survey    *Survey
	mayDryRun bool
	changed   map[identity]Change
	// pushed has the objects that the batch leaves, by their type and namespace. Workloads are also under the type "".
	pushed map[identity][]object.Object
	// promised are the Secrets that an operator will make for an object of the batch.
	promised map[identity]bool
}

// identity is an object.Ref without its version.
type identity struct{ kind, namespace, name string }

func identify(ref object.Ref) identity { return identity{ref.Type(), ref.Namespace, ref.Name} }

func newWorld(ctx context.Context, s *Survey, b Batch) world {
	w := world{ctx, s, b.MayDryRun, map[identity]Change{}, map[identity][]object.Object{}, map[identity]bool{}}
	for _, c := range b.Changes {
		ref := c.Ref()
		w.changed[identify(ref)] = c
		if c.After == nil {
			continue
		}
		groups := []identity{{kind: ref.Type(), namespace: ref.Namespace}}
		if hasPods(c) {
			groups = append(groups, identity{namespace: ref.Namespace})
		}
		for _, group := range groups {
			w.pushed[group] = append(w.pushed[group], c.After)
		}
		if secret, ok := refs.Makes(c.After); ok {
			w.promised[identify(secret)] = true
		}
	}
	return w
}

func (w world) get(ref object.Ref) func() answer {
	switch c, inBatch := w.changed[identify(ref)]; {
	case inBatch && c.After == nil:
		return func() answer { return answer{whole: true} }
	case inBatch:
		return func() answer { return answer{objects: []object.Object{c.After}, whole: true} }
	}
	return w.survey.get(w.ctx, ref)
}

// names returns those of the objects beside ref.
func (w world) names(ref object.Ref) func() []string {
	wait := w.survey.names(w.ctx, ref)
	return func() []string {
		names := slices.Clone(wait().names)
		for _, o := range w.pushed[identity{kind: ref.Type(), namespace: ref.Namespace}] {
			names = append(names, object.RefOf(o).Name)
		}
		return slices.DeleteFunc(names, func(name string) bool { return name == ref.Name })
	}
}

// list returns the objects of a type in a namespace, or with "" in all.
func (w world) list(of refs.Source, namespace string) func() answer {
	if of.ClusterWide {
		namespace = ""
	}
	return w.withBatch(w.survey.list(w.ctx, of, cluster.Query{Namespace: namespace}, mostListed), identity{kind: of.Type(), namespace: namespace})
}

// workloads returns what makes Pods in a namespace, and the Pods that nothing makes.
func (w world) workloads(namespace string) func() answer {
	return w.withBatch(w.survey.workloads(w.ctx, namespace), identity{namespace: namespace})
}

func (w world) withBatch(wait func() answer, group identity) func() answer {
	return func() answer {
		a := wait()
		objects := make([]object.Object, 0, len(a.objects))
		for _, o := range a.objects {
			c, inBatch := w.changed[identify(object.RefOf(o))]
			switch {
			case !inBatch:
				objects = append(objects, o)
			case c.After != nil && c.Ref().Namespace != group.namespace:
				objects = append(objects, c.After) // the list is of all namespaces
			}
		}
		a.objects = append(objects, w.pushed[group]...)
		return a
	}
}

// selected returns who has Pods that a selector picks: workloads by their templates, and
// else the Pods themselves, as an operator's are known by no template. It is whole if
// that there are none is sure.
func (w world) selected(namespace string, selector labels.Selector) func() answer {
	workloads, running := w.workloads(namespace), w.somePods(namespace, selector)
	return func() answer {
		all, live := workloads(), running()
		picked := slices.DeleteFunc(all.objects, func(o object.Object) bool { return !selector.Matches(refs.PodLabels(o)) })
		if len(picked) == 0 {
			picked = slices.DeleteFunc(slices.Clone(live.objects), w.isGoing)
		}
		return answer{objects: picked, whole: live.whole}
	}
}

// somePods returns a sample of the Pods that a selector picks now. There may be thousands.
func (w world) somePods(namespace string, selector labels.Selector) func() answer {
	const sample = 20
	return w.survey.list(w.ctx, pods, cluster.Query{Namespace: namespace, Labels: selector.String(), Fields: unfinished}, sample)
}

const unfinished = "status.phase!=Succeeded,status.phase!=Failed"

// isGoing reports whether a Pod is no witness for its labels, since the batch speaks for it or for its workload.
func (w world) isGoing(pod object.Object) bool {
	_, inBatch := w.changed[identify(object.RefOf(pod))]
	_, byWorkload := w.changed[identify(workloadOf(pod))]
	return inBatch || byWorkload || object.Terminating(pod)
}

// workloadOf names what a person would call a Pod by: its Deployment, its other controller, or itself.
func workloadOf(pod object.Object) object.Ref {
	owner, controlled := object.Controller(pod)
	if !controlled || object.RefOf(pod).Kind != "Pod" {
		return object.RefOf(pod)
	}
	return object.PastReplicaSet(pod, owner)
}

// workloadsOf names each of the objects' workloads once.
func workloadsOf(objects []object.Object) (all []object.Ref) {
	seen := map[identity]bool{}
	for _, o := range objects {
		if ref := workloadOf(o); !seen[identify(ref)] {
			seen[identify(ref)], all = true, append(all, ref)
		}
	}
	return all
}
