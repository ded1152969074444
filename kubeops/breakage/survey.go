package breakage

import (
	"context"
	"encoding/json"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/impact"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/parallel"
	"github.com/kamend/kamend/kubeops/refs"
)

// Survey reads what the checks need of one cluster. It makes each request once,
// however many checks and strategies ask, and so lasts for one review. It is safe
// for concurrent use.
//
// Each look-up starts its request and returns a function that waits for the
// answer, so that a check can have several under way in one round trip.
type Survey struct {
	client  *cluster.Client
	lookups *impact.Lookups
	asked   parallel.Once[string, answer]
}

// NewSurvey returns a Survey that has asked nothing yet. Workloads come from lookups.
func NewSurvey(c *cluster.Client, lookups *impact.Lookups) *Survey {
	return &Survey{client: c, lookups: lookups}
}

type answer struct {
	objects []object.Object
	names   []string
	// whole is set if there is nothing more: the user may read it, and it was not cut short.
	whole bool
	err   error
}

func (s *Survey) once(ctx context.Context, key string, ask func(context.Context) answer) func() answer {
	wait := s.asked.Start(ctx, key, ask)
	return func() answer {
		a, err := wait()
		if err != nil {
			return answer{err: err}
		}
		return a
	}
}

// get has no object, and is whole, if there is no such object.
func (s *Survey) get(ctx context.Context, ref object.Ref) func() answer {
	return s.once(ctx, fmt.Sprintf("get %#v", ref), func(ctx context.Context) answer {
		kind, err := s.client.TypeOf(ctx, ref.GVK())
		if err != nil {
			return answer{err: err}
		}
		o, err := s.client.Get(ctx, cluster.Target{Type: kind, Namespace: ref.Namespace, Name: ref.Name})
		if err != nil {
			return answer{whole: apierrors.IsNotFound(err), err: err}
		}
		return answer{objects: []object.Object{o}, whole: true}
	})
}

// names lists those of the objects beside ref, without their content.
func (s *Survey) names(ctx context.Context, ref object.Ref) func() answer {
	return s.once(ctx, fmt.Sprint("names ", ref.GVK(), ref.Namespace), func(ctx context.Context) answer {
		kind, err := s.client.TypeOf(ctx, ref.GVK())
		if err != nil {
			return answer{err: err}
		}
		names, err := s.client.FirstNames(ctx, kind, cluster.Query{Namespace: ref.Namespace}, mostListed)
		return answer{names: names, err: err}
	})
}

// mostListed is how much of a list is read, so that it takes one round trip.
const mostListed = 500

func (s *Survey) list(ctx context.Context, of refs.Source, q cluster.Query, limit int) func() answer {
	return s.once(ctx, fmt.Sprintf("list %v %#v %d", of, q, limit), func(ctx context.Context) answer {
		kind := typeOf(of)
		// Asking for a type that is not there would have the client forget all that it knows of types.
		if !cluster.BuiltIn(kind.Group) {
			served := s.client.Versions(kind)
			if len(served) == 0 {
				return answer{whole: true}
			}
			kind = served[0]
		}
		objects, more, err := s.client.ListFirst(ctx, kind, q, limit)
		return answer{objects: objects, whole: err == nil && !more, err: err}
	})
}

func typeOf(s refs.Source) cluster.Type {
	return cluster.Type{Group: s.Group, Version: s.Version, Resource: s.Resource, Kind: s.Kind, Namespaced: !s.ClusterWide}
}

func (s *Survey) workloads(ctx context.Context, namespace string) func() answer {
	return s.once(ctx, "workloads "+namespace, func(ctx context.Context) answer {
		return answer{objects: s.lookups.Workloads(ctx, namespace).All()}
	})
}

// tryPod sends a dry run of a Pod's creation.
func (s *Survey) tryPod(ctx context.Context, pod object.Object) func() answer {
	body, _ := json.Marshal(pod) // content is JSON by construction
	return s.once(ctx, "try "+string(body), func(ctx context.Context) answer {
		target := cluster.Target{Type: cluster.Pods, Namespace: object.RefOf(pod).Namespace}
		_, err := s.client.Write(ctx, target, cluster.Write{Method: cluster.Create, Body: pod, Manager: "kamend", DryRun: true})
		return answer{err: err}
	})
}

var (
	pods        = refs.Source{Version: "v1", Resource: "pods", Kind: "Pod"}
	nodes       = refs.Source{Version: "v1", Resource: "nodes", Kind: "Node", ClusterWide: true}
	volumes     = refs.Source{Version: "v1", Resource: "persistentvolumes", Kind: "PersistentVolume", ClusterWide: true}
	quotas      = refs.Source{Version: "v1", Resource: "resourcequotas", Kind: "ResourceQuota"}
	limitRanges = refs.Source{Version: "v1", Resource: "limitranges", Kind: "LimitRange"}
)
