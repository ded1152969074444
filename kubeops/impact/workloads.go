package impact

import (
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/parallel"
	"github.com/kamend/kamend/kubeops/refs"
)

// Workloads is what runs Pods in one namespace, by the objects that it names.
type Workloads struct {
	all    []object.Object
	naming map[object.Ref][]object.Object
	// unlisted are the kinds that could not be listed, and capped those that have
	// more objects than were read.
	unlisted, capped []string
	// Err is set if a kind that can be restarted could not be listed, and not for want of the right.
	Err error
}

var restartableKinds = []string{"Deployments", "StatefulSets", "DaemonSets"}

// mostOfMany is how many objects are read of a type that may have thousands.
const mostOfMany = 100

// workloadLists leave out, on the server, what has ended or is covered by its owner.
var workloadLists = []struct {
	cluster.Type
	query cluster.Query
	many  bool
}{
	{Type: namespaced("apps", "deployments", "Deployment")},
	{Type: namespaced("apps", "statefulsets", "StatefulSet")},
	{Type: namespaced("apps", "daemonsets", "DaemonSet")},
	{Type: namespaced("batch", "cronjobs", "CronJob")},
	{namespaced("batch", "jobs", "Job"), cluster.Query{Fields: "status.successful=0"}, true},
	{namespaced("apps", "replicasets", "ReplicaSet"), cluster.Query{Labels: "!pod-template-hash"}, true},
	{namespaced("", "replicationcontrollers", "ReplicationController"), cluster.Query{}, true},
	{namespaced("", "pods", "Pod"), cluster.Query{Labels: "!pod-template-hash,!controller-revision-hash", Fields: "status.phase!=Succeeded,status.phase!=Failed"}, true},
}

func namespaced(group, resource, kind string) cluster.Type {
	return cluster.Type{Group: group, Version: "v1", Resource: resource, Kind: kind, Namespaced: true}
}

// survey is the look-up of a namespace's workloads.
type survey struct {
	started time.Time
	// outdated is set once the next caller is to start another.
	outdated bool
	// lists wait for the answer to each of workloadLists.
	lists []func() answer
	done  chan struct{}
	found Workloads
}

// Workloads returns those of a namespace, from lists that are all sent at once.
func (l *Lookups) Workloads(ctx context.Context, namespace string) Workloads {
	l.mu.Lock()
	s := l.surveys[namespace]
	if s == nil || s.outdated {
		s = l.startSurvey(context.WithoutCancel(ctx), namespace, s)
		l.surveys[namespace] = s
	}
	l.mu.Unlock()
	select {
	case <-s.done:
		return s.found
	case <-ctx.Done():
		return Workloads{Err: ctx.Err()}
	}
}

// ForgetWorkloads has them listed again, if that failed or began before a time.
func (l *Lookups) ForgetWorkloads(namespace string, before time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.surveys[namespace]
	if s != nil && (s.started.Before(before) || s.failed()) {
		s.outdated = true
	}
}

func (s *survey) failed() bool {
	select {
	case <-s.done:
		return s.found.Err != nil
	default:
		return false
	}
}

// startSurvey keeps what an earlier one has of the types with many objects. None of
// those can be restarted, and the server may take a second to sift them.
func (l *Lookups) startSurvey(ctx context.Context, namespace string, earlier *survey) *survey {
	s := &survey{started: time.Now(), done: make(chan struct{})}
	for i, list := range workloadLists {
		if list.many && earlier != nil && !earlier.failed() {
			s.lists = append(s.lists, earlier.lists[i])
			continue
		}
		q := list.query
		q.Namespace = namespace
		s.lists = append(s.lists, parallel.Start(func() (a answer) {
			if list.many {
				a.objects, a.more, a.err = l.client.ListFirst(ctx, list.Type, q, mostOfMany)
			} else {
				a.objects, a.err = l.client.List(ctx, list.Type, q)
			}
			return a
		}))
	}
	go s.collect()
	return s
}

func (s *survey) collect() {
	defer utilruntime.HandleCrash()
	defer close(s.done)
	for i, wait := range s.lists {
		a := wait()
		switch kinds := workloadLists[i].Kind + "s"; {
		case apierrors.IsNotFound(a.err): // a server without the type runs none
		case a.err != nil && !apierrors.IsForbidden(a.err) && slices.Contains(restartableKinds, kinds):
			s.found.Err = a.err
		case a.err != nil:
			s.found.unlisted = append(s.found.unlisted, kinds)
		case a.more:
			s.found.capped = append(s.found.capped, kinds)
		}
		s.found.add(a.objects...)
	}
}

func (w *Workloads) add(objects ...object.Object) {
	if w.naming == nil {
		w.naming = map[object.Ref][]object.Object{}
	}
	for _, o := range objects {
		if hasEnded(o) || isCoveredByOwner(o) {
			continue
		}
		w.all = append(w.all, o)
		seen := map[object.Ref]bool{}
		for _, r := range refs.Of(o) {
			if !seen[r.Target] {
				seen[r.Target], w.naming[r.Target] = true, append(w.naming[r.Target], o)
			}
		}
	}
}

func hasEnded(o object.Object) bool {
	ended := func(v any) bool {
		c, _ := v.(object.Object)
		return c["status"] == "True" && (c["type"] == "Complete" || c["type"] == "Failed")
	}
	return object.Terminating(o) || o["kind"] == "Job" && slices.ContainsFunc(object.List(o, "status", "conditions"), ended)
}

func isCoveredByOwner(o object.Object) bool {
	owner, _ := object.Controller(o)
	return slices.Contains([]string{"Deployment.apps", "StatefulSet.apps", "DaemonSet.apps", "ReplicaSet.apps", "ReplicationController"}, owner.Type())
}

// All returns those that were read.
func (w Workloads) All() []object.Object { return w.all }

// Hidden returns those of the kinds that can be restarted, in the plural, which the
// user may not list, and whether that is all of them.
func (w Workloads) Hidden() (kinds []string, all bool) {
	kinds = slices.DeleteFunc(slices.Clone(restartableKinds), func(k string) bool { return !slices.Contains(w.unlisted, k) })
	return kinds, len(kinds) == len(restartableKinds)
}
