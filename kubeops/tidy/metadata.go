package tidy

import (
	"slices"

	"github.com/kamend/kamend/kubeops/object"
)

// identityFields are the metadata that belongs to one stored object.
var identityFields = []string{
	"uid", "resourceVersion", "generation", "creationTimestamp", "selfLink",
	"deletionTimestamp", "deletionGracePeriodSeconds",
}

const (
	boundByController = "pv.kubernetes.io/bound-by-controller"
	limitRanger       = "kubernetes.io/limit-ranger"
)

var bookkeepingAnnotations = []string{
	"autoscaling.alpha.kubernetes.io/conditions",
	"autoscaling.alpha.kubernetes.io/current-metrics",
	"batch.kubernetes.io/cronjob-scheduled-timestamp",
	"batch.kubernetes.io/job-tracking",
	"deployment.kubernetes.io/desired-replicas",
	"deployment.kubernetes.io/max-replicas",
	"deployment.kubernetes.io/revision",
	"deployment.kubernetes.io/revision-history",
	"deprecated.daemonset.template.generation",
	"endpoints.kubernetes.io/last-change-trigger-time",
	"endpoints.kubernetes.io/over-capacity",
	"node.alpha.kubernetes.io/ttl",
	"pv.kubernetes.io/bind-completed",
	"pv.kubernetes.io/migrated-to",
	"volume.beta.kubernetes.io/storage-provisioner",
	"volume.kubernetes.io/selected-node",
	"volume.kubernetes.io/storage-provisioner",
	"volume.kubernetes.io/storage-resizer",
	boundByController,
	limitRanger,
}

// IsServerMetadata reports whether a path is to metadata that the server or a controller keeps, and no manifest has.
func IsServerMetadata(p object.Path) bool {
	isUnder := func(keys ...string) bool { return p.Under(object.Fields(append([]string{"metadata"}, keys...)...)) }
	return isUnder("managedFields") || isUnder("annotations", object.LastApplied) ||
		slices.ContainsFunc(identityFields, func(key string) bool { return isUnder(key) }) ||
		slices.ContainsFunc(bookkeepingAnnotations, func(key string) bool { return isUnder("annotations", key) })
}

// injectedFinalizers are put on by admission or by Kubernetes' controllers.
var injectedFinalizers = []string{
	"batch.kubernetes.io/job-tracking",
	"external-provisioner.volume.kubernetes.io/finalizer",
	"kubernetes.io/pv-controller",
	"kubernetes.io/pv-protection",
	"kubernetes.io/pvc-protection",
	"kubernetes.io/vac-protection",
	"networking.k8s.io/service-cidr-finalizer",
	"resource.kubernetes.io/delete-protection",
	"service.kubernetes.io/load-balancer-cleanup",
}

// deletionFinalizers are put on by a delete.
var deletionFinalizers = []string{"foregroundDeletion", "orphan", "customresourcecleanup.apiextensions.k8s.io"}

func markMetadata(meta *node) {
	for _, key := range identityFields {
		meta.at(key).mark(state)
	}
	meta.at("managedFields").mark(state)
	for _, key := range []string{"labels", "annotations", "finalizers"} {
		meta.at(key).markVoid()
	}
	meta.at("annotations", object.LastApplied).mark(state)
	for _, key := range bookkeepingAnnotations {
		meta.at("annotations", key).mark(bookkeeping)
	}
	for _, f := range meta.each("finalizers") {
		switch {
		case slices.Contains(injectedFinalizers, f.text()):
			f.mark(generated)
		case slices.Contains(deletionFinalizers, f.text()):
			f.mark(derived)
		}
		// Whoever opens an object that will not go has come for its finalizers.
		f.urgent = meta.get("deletionTimestamp") != nil
	}
}

// markEmbeddedMetadata marks the metadata of a template.
func markEmbeddedMetadata(template *node) {
	meta := template.at("metadata")
	meta.markVoid()
	meta.at("creationTimestamp").markIf(nil, state)
}
