package tidy

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

const tokenSecret = "kubernetes.io/service-account-token"

// Fresh returns the clean object to create in o's place or, if asCopy, beside
// it. It has no identity, status or bookkeeping, and nothing that was allocated
// or generated for o.
//
// A replacement keeps owners, last-applied, node ports, and an address or a
// binding that a person asked for. A copy keeps nothing that only one object
// can hold, or by which a controller would take it for its own.
//
// Who set an allocated value is read from o's managedFields and last-applied,
// so one that was changed in o alone is dropped like the one it replaced.
func Fresh(o object.Object, s *schema.Schema, asCopy bool) object.Object {
	root := survey(o, s, claimsOn(o))
	dropUncreatable(root)
	if asCopy {
		dropOwnership(root.at("metadata"))
		dropUnique(root)
	} else {
		root.at("metadata", "annotations", object.LastApplied).mark(written)
	}
	return root.without(func(n *node, empty bool) bool {
		switch n.origin {
		case generated, derived, bookkeeping:
			return true
		case chosen:
			return false
		}
		return hiddenInClean(n, empty)
	})
}

// Restorable returns o whole, but for its identity and what the server would
// refuse in a create, so that it can be put back after a delete.
func Restorable(o object.Object) object.Object {
	root := survey(o, nil, nil)
	dropUncreatable(root)
	// A Job whose labels were copied gets its new uid in them only by a new copy.
	if labels := root.at("metadata", "labels"); o["kind"] == "Job" && labels != nil && labels.origin == defaulted {
		labels.drop()
	}
	for _, key := range identityFields {
		root.at("metadata", key).drop()
	}
	return root.without(func(n *node, empty bool) bool {
		return n.origin == derived || empty && n.shell == void && !object.IsEmpty(n.value)
	})
}

func dropUncreatable(root *node) {
	if object.RefOf(root.content()).Type() == "Pod" {
		root.at("spec", "ephemeralContainers").drop()
	}
}

// ownershipLabels get an object adopted, served as a member of a set, or pruned.
var ownershipLabels = append([]string{
	"pod-template-hash", "pod-template-generation", "controller-revision-hash", "controller.kubernetes.io/hash",
	"statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index", "batch.kubernetes.io/job-completion-index",
	"applyset.kubernetes.io/part-of", "argocd.argoproj.io/instance",
	"kustomize.toolkit.fluxcd.io/name", "kustomize.toolkit.fluxcd.io/namespace",
	"helm.toolkit.fluxcd.io/name", "helm.toolkit.fluxcd.io/namespace",
}, jobLabels...)

// managedBy are labels that mark ownership only with these values.
var managedBy = map[string]string{
	"app.kubernetes.io/managed-by":           "Helm",
	"endpoints.kubernetes.io/managed-by":     "endpoint-controller",
	"endpointslice.kubernetes.io/managed-by": "endpointslice-controller.k8s.io",
}

var ownershipAnnotations = []string{
	"meta.helm.sh/release-name", "meta.helm.sh/release-namespace",
	"argocd.argoproj.io/tracking-id", "argocd.argoproj.io/installation-id",
	"batch.kubernetes.io/job-completion-index",
}

func dropOwnership(meta *node) {
	meta.at("ownerReferences").drop()
	for _, f := range meta.each("finalizers") {
		if !f.declared() {
			f.drop()
		}
	}
	for _, key := range ownershipAnnotations {
		meta.at("annotations", key).drop()
	}
	for _, key := range ownershipLabels {
		meta.at("labels", key).drop()
	}
	for key, value := range managedBy {
		if label := meta.at("labels", key); label.is(value) {
			label.drop()
		}
	}
	// Argo CD may track by this label, which is otherwise just a description.
	if slices.ContainsFunc(meta.each("managedFields"), func(entry *node) bool {
		return strings.HasPrefix(entry.text("manager"), "argocd-")
	}) {
		meta.at("labels", "app.kubernetes.io/instance").drop()
	}
}

// uniqueFields are the fields of a spec that no two objects can share.
var uniqueFields = map[string][]string{
	"Service":               {"clusterIP", "clusterIPs", "healthCheckNodePort"},
	"PersistentVolumeClaim": {"volumeName"},
	"PersistentVolume":      {"claimRef"},
	"Node":                  {"podCIDR", "podCIDRs", "providerID"},
}

// issuedSecret matches the names of the Secrets made for a service account.
var issuedSecret = regexp.MustCompile(`-(token|dockercfg)-[a-z0-9]{5}$`)

func dropUnique(root *node) {
	kind, spec := object.RefOf(root.content()).Type(), root.at("spec")
	for _, key := range uniqueFields[kind] {
		if field := spec.at(key); key != "clusterIP" || !field.is("None") {
			field.drop()
		}
	}
	switch {
	case kind == "Service":
		for _, port := range spec.each("ports") {
			port.at("nodePort").drop()
		}
	case kind == "Secret" && root.text("type") == tokenSecret:
		for _, field := range []string{"data", "stringData"} {
			root.at(field).markVoid()
			for _, key := range []string{"token", "ca.crt", "namespace"} {
				root.at(field, key).drop()
			}
		}
	case kind == "ServiceAccount":
		for _, field := range []string{"secrets", "imagePullSecrets"} {
			root.at(field).markVoid()
			for _, ref := range root.each(field) {
				if issuedSecret.MatchString(ref.text("name")) {
					ref.drop()
				}
			}
		}
	}
}
