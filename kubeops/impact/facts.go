package impact

import (
	"cmp"
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/object"
)

// Facts are what other objects say about the one being edited. The zero value
// means that nothing is known.
type Facts struct {
	Autoscalers []Autoscaler
	// Expandable says whether a claim's StorageClass lets it grow.
	Expandable *bool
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

// Look gathers the facts about live with at most one request. A look-up that
// fails, as it does without the right to make it, leaves its fact unknown.
func Look(ctx context.Context, c *cluster.Client, live object.Object) Facts {
	switch ref := object.RefOf(live); {
	case ref.Type() == "PersistentVolumeClaim":
		return Facts{Expandable: expandable(ctx, c, live)}
	case ref.Namespace != "" && (ref.Type() == scaleType || object.At(live, "spec", "replicas") != nil):
		return Facts{Autoscalers: autoscalersOf(ctx, c, ref)}
	}
	return Facts{}
}

func expandable(ctx context.Context, c *cluster.Client, claim object.Object) *bool {
	name := cmp.Or(annotation(claim, "volume.beta.kubernetes.io/storage-class"), object.String(claim, "spec", "storageClassName"))
	if name == "" {
		return new(false)
	}
	class, err := c.Get(ctx, cluster.Target{Type: storageClasses, Name: name})
	if err != nil && !apierrors.IsNotFound(err) {
		return nil
	}
	return new(class["allowVolumeExpansion"] == true)
}

func autoscalersOf(ctx context.Context, c *cluster.Client, ref object.Ref) []Autoscaler {
	list, err := c.List(ctx, autoscalers, cluster.Query{Namespace: ref.Namespace})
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
		owner, ok := Controller(hpa)
		if !ok {
			owner = object.Ref{APIVersion: "autoscaling/v1", Kind: autoscalerKind, Namespace: ref.Namespace, Name: object.RefOf(hpa).Name}
		}
		found = append(found, Autoscaler{Ref: owner, Min: number(hpa, 1, "spec", "minReplicas"), Max: number(hpa, 0, "spec", "maxReplicas")})
	}
	return found
}
