package compare

import (
	"slices"

	"github.com/kamend/kamend/kubeops/object"
)

// everywhere are the objects that a cluster puts in each namespace, with content of its own.
var everywhere = []string{"configmap/kube-root-ca.crt", "configmap/openshift-service-ca.crt", "configmap/istio-ca-root-cert"}

// builtInControllers are the kinds whose objects Kubernetes makes others for.
var builtInControllers = []string{
	"Deployment.apps", "ReplicaSet.apps", "StatefulSet.apps", "DaemonSet.apps", "Job.batch", "CronJob.batch",
	"ReplicationController", "Service", "Endpoints", "Node", "Pod",
}

// isAutomatic reports whether a cluster or a tool made o by itself, so that no
// two places have it alike.
func isAutomatic(o object.Object) bool {
	ref := object.RefOf(o)
	for _, item := range object.List(o, "metadata", "ownerReferences") {
		owner, _ := item.(object.Object)
		if slices.Contains(builtInControllers, object.RefOf(owner).Type()) && owner["controller"] == true {
			return true
		}
	}
	switch ref.Type() {
	case "Event", "Event.events.k8s.io", "Lease.coordination.k8s.io", "IPAddress.networking.k8s.io":
		return true
	case "PersistentVolume":
		return object.At(o, "metadata", "annotations", "pv.kubernetes.io/provisioned-by") != nil
	case "ConfigMap":
		return slices.Contains(everywhere, ref.String())
	case "Secret":
		return o["type"] == "helm.sh/release.v1" || isGenerated(o)
	case "Endpoints":
		return object.At(o, "metadata", "labels", "endpoints.kubernetes.io/managed-by") != nil || isOnlyWrittenByKubernetes(o)
	case "Service", "EndpointSlice.discovery.k8s.io":
		return ref.Namespace == "default" && ref.Name == "kubernetes"
	}
	return isGenerated(o)
}

func isOnlyWrittenByKubernetes(o object.Object) bool {
	entries := object.ManagedFields(o)
	return len(entries) > 0 && !slices.ContainsFunc(entries, func(item any) bool {
		entry, _ := item.(object.Object)
		return entry["manager"] != "kube-controller-manager" && entry["manager"] != "kube-apiserver"
	})
}

// isPlainDefault reports whether p is the service account that each namespace
// gets, on one side only, and with nothing set in it.
func (p Pair) isPlainDefault() bool {
	only := p.here
	if only == nil {
		only = p.there
	}
	return p.Result != Same && p.Result != Different && object.Equal(only,
		object.Object{"apiVersion": "v1", "kind": "ServiceAccount", "metadata": object.Object{"name": "default"}})
}

// isGenerated reports whether the server made up the name of o.
func isGenerated(o object.Object) bool { return object.String(o, "metadata", "generateName") != "" }
