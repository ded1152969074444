package impact

import (
	"cmp"
	"context"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/gitops"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/parallel"
)

// Facts are what other objects say about the one being edited. The zero value
// means that nothing is known.
type Facts struct {
	Keepers     gitops.Keepers
	Autoscalers []Autoscaler
	// Expandable says whether a claim's StorageClass lets it grow.
	Expandable *bool
	// CronJob is what made the Job of a Pod, or nil.
	CronJob *object.Ref
}

// Autoscaler is a HorizontalPodAutoscaler that targets the object.
type Autoscaler struct {
	// Ref is the autoscaler, or the object that controls it, such as KEDA's
	// ScaledObject: the one to edit.
	Ref      object.Ref
	Min, Max int
}

const (
	scaleType      = "Scale.autoscaling"
	autoscalerKind = "HorizontalPodAutoscaler"
)

// Every server has these types, so no round trip goes on discovery.
var (
	autoscalers    = cluster.Type{Group: "autoscaling", Version: "v1", Resource: "horizontalpodautoscalers", Kind: autoscalerKind, Namespaced: true}
	storageClasses = cluster.Type{Group: "storage.k8s.io", Version: "v1", Resource: "storageclasses", Kind: "StorageClass"}
)

// Lookups gathers facts for the objects of one review. It makes each request
// once, however many objects need its answer. It is safe for concurrent use.
type Lookups struct {
	Tools   *gitops.Finder
	client  *cluster.Client
	fetched parallel.Once[lookup, answer]
	// inventories are by namespace and set of types.
	inventories parallel.Once[string, Belongings]

	mu sync.Mutex
	// surveys are by namespace.
	surveys map[string]*survey
}

// lookup is a list of a type in a namespace, or one object by name.
type lookup struct{ resource, namespace, name string }

type answer struct {
	objects []object.Object
	// more is set if a list stopped short.
	more bool
	err  error
}

// NewLookups returns Lookups that have asked nothing yet.
func NewLookups(c *cluster.Client) *Lookups {
	return &Lookups{Tools: gitops.NewFinder(c), client: c, surveys: map[string]*survey{}}
}

// Look gathers the facts about live. A look-up that
// fails, as it does without the right to make it, leaves its fact unknown.
func (l *Lookups) Look(ctx context.Context, live object.Object) Facts {
	keepers := parallel.Start(func() gitops.Keepers { return l.Tools.Keepers(ctx, live) })
	facts := l.lookByKind(ctx, live)
	facts.Keepers = keepers()
	return facts
}

func (l *Lookups) lookByKind(ctx context.Context, live object.Object) Facts {
	switch ref := object.RefOf(live); {
	case ref.Type() == "PersistentVolumeClaim":
		return Facts{Expandable: l.expandable(ctx, live)}
	case ref.Type() == "Pod":
		return Facts{CronJob: l.cronJobOf(ctx, live)}
	case ref.Namespace != "" && (ref.Type() == scaleType || object.At(live, "spec", "replicas") != nil):
		return Facts{Autoscalers: l.autoscalersOf(ctx, ref)}
	}
	return Facts{}
}

// fetch returns the objects at t, which are all of its type if it has no name.
func (l *Lookups) fetch(ctx context.Context, t cluster.Target) ([]object.Object, error) {
	wait := l.fetched.Start(ctx, lookup{t.Type.String(), t.Namespace, t.Name}, func(ctx context.Context) answer {
		if t.Name == "" {
			objects, err := l.client.List(ctx, t.Type, cluster.Query{Namespace: t.Namespace})
			return answer{objects: objects, err: err}
		}
		o, err := l.client.Get(ctx, t)
		return answer{objects: []object.Object{o}, err: err}
	})
	a, err := wait()
	return a.objects, cmp.Or(err, a.err)
}

func (l *Lookups) expandable(ctx context.Context, claim object.Object) *bool {
	name := cmp.Or(object.Annotation(claim, "volume.beta.kubernetes.io/storage-class"), object.String(claim, "spec", "storageClassName"))
	if name == "" {
		return new(false)
	}
	classes, err := l.fetch(ctx, cluster.Target{Type: storageClasses, Name: name})
	if err != nil && !apierrors.IsNotFound(err) {
		return nil
	}
	return new(classes[0]["allowVolumeExpansion"] == true)
}

func (l *Lookups) cronJobOf(ctx context.Context, pod object.Object) *object.Ref {
	job, _ := object.Controller(pod)
	if job.Type() != "Job.batch" {
		return nil
	}
	found, err := l.fetch(ctx, cluster.Target{Type: cluster.Jobs, Namespace: job.Namespace, Name: job.Name})
	if err != nil {
		return nil
	}
	owner, _ := object.Controller(found[0])
	if owner.Type() != "CronJob.batch" {
		return nil
	}
	return &owner
}

func (l *Lookups) autoscalersOf(ctx context.Context, ref object.Ref) []Autoscaler {
	list, err := l.fetch(ctx, cluster.Target{Type: autoscalers, Namespace: ref.Namespace})
	if err != nil {
		return nil
	}
	var found []Autoscaler
	for _, hpa := range list {
		t := object.Map(hpa, "spec", "scaleTargetRef")
		target := object.Ref{APIVersion: object.String(t, "apiVersion"), Kind: object.String(t, "kind"), Namespace: ref.Namespace, Name: object.String(t, "name")}
		// A Scale does not say what kind it belongs to.
		if !target.Same(ref) && (ref.Type() != scaleType || target.Name != ref.Name) {
			continue
		}
		owner, ok := object.Controller(hpa)
		if !ok {
			owner = object.Ref{APIVersion: "autoscaling/v1", Kind: autoscalerKind, Namespace: ref.Namespace, Name: object.RefOf(hpa).Name}
		}
		found = append(found, Autoscaler{Ref: owner, Min: number(hpa, 1, "spec", "minReplicas"), Max: number(hpa, 0, "spec", "maxReplicas")})
	}
	return found
}
