package rules

import (
	"encoding/base64"
	"maps"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
)

var (
	crd       = []string{"CustomResourceDefinition.apiextensions.k8s.io"}
	csr       = []string{"CertificateSigningRequest.certificates.k8s.io"}
	namespace = []string{"Namespace"}
	node      = []string{"Node"}
)

const frozenMessage = "This {kind} is marked immutable. {recreate}, or rename it to make a copy."

var otherRules = []rule{
	{
		kinds: []string{"ConfigMap"}, fields: []string{"data", "binaryData", "immutable"}, when: frozen,
		condition: "with `immutable: true`", message: frozenMessage,
	},
	{
		kinds: []string{"Secret"}, fields: []string{"data", "stringData", "immutable"}, when: frozen, marked: true,
		allow: func(e *edit, _, _ any) bool {
			return !e.changed("immutable") && maps.Equal(secretValues(e.before), secretValues(e.after))
		},
		condition: "with `immutable: true`", message: frozenMessage,
	},
	{kinds: []string{"Secret"}, fields: []string{"type"}},
	{
		kinds: namespace, fields: []string{"spec.finalizers"}, ignored: true,
		message: "The server would ignore spec.finalizers. Use kubectl replace --raw on the Namespace's /finalize.",
	},
	{
		kinds: namespace, fields: []string{`metadata.labels["kubernetes.io/metadata.name"]`}, ignored: true,
		message: "The server keeps this label equal to the name. Use a label of your own.",
	},
	{kinds: node, fields: []string{"spec.providerID"}, onceSet: true, condition: "once set"},
	{
		kinds: node, fields: []string{"spec.podCIDR", "spec.podCIDRs"}, marked: true, condition: "once set",
		find: func(e *edit) []object.Path {
			switch {
			case object.At(e.before, "spec", "podCIDRs") == nil || !e.changed("spec", "podCIDRs"):
				return nil
			case e.changed("spec", "podCIDR"):
				return []object.Path{object.Fields("spec", "podCIDR")}
			}
			return []object.Path{object.Fields("spec", "podCIDRs")}
		},
	},
	{kinds: node, fields: []string{"spec.externalID"}},
	{
		kinds: []string{"ResourceQuota"}, fields: []string{"spec.scopes"}, marked: true,
		allow: func(_ *edit, from, to any) bool {
			return change.Subset(asList(from), asList(to)) && change.Subset(asList(to), asList(from))
		},
		condition: "their order can change",
	},
	{
		kinds:   []string{"RoleBinding.rbac.authorization.k8s.io", "ClusterRoleBinding.rbac.authorization.k8s.io"},
		fields:  []string{"roleRef"},
		message: "A {kind}'s roleRef cannot change. {recreate}, or rename it to make a copy.",
	},
	{kinds: []string{"PriorityClass.scheduling.k8s.io"}, fields: []string{"value", "preemptionPolicy"}},
	{kinds: []string{"RuntimeClass.node.k8s.io"}, fields: []string{"handler"}},
	{
		kinds: []string{"Event.events.k8s.io"},
		fields: []string{
			"action", "eventTime", "note", "reason", "regarding", "related", "reportingController", "reportingInstance", "type",
			"deprecatedCount", "deprecatedFirstTimestamp", "deprecatedLastTimestamp", "deprecatedSource",
		},
		message: "An Event's {field} cannot change. Rename it to record another.",
	},
	{
		kinds: csr, fields: []string{"spec"}, ignored: true,
		message: "The server would ignore a change to a request's spec. Make a new request.",
	},
	{
		kinds: csr, subresource: "status", fields: []string{"status.certificate"}, onceSet: true, condition: "once set",
		message: "An issued certificate cannot change. Make a new request.",
	},
	{
		kinds: []string{"ClusterTrustBundle.certificates.k8s.io"}, fields: []string{"spec.signerName"},
		message: "A ClusterTrustBundle's signer is part of its name and cannot change. Rename it to make a copy.",
	},
	{
		kinds: []string{"PodCertificateRequest.certificates.k8s.io"}, fields: []string{"spec"},
		message: "A PodCertificateRequest's {field} cannot change. The kubelet makes a new one from the Pod.",
	},
	{kinds: []string{"ResourceClaim.resource.k8s.io", "ResourceClaimTemplate.resource.k8s.io"}, fields: []string{"spec"}},
	{kinds: []string{"ResourceSlice.resource.k8s.io"}, fields: []string{"spec.driver", "spec.nodeName", "spec.pool.name"}},
	{
		kinds: crd, fields: []string{"spec.group", "spec.names.plural"},
		message: "A CRD's {field} is part of its name and cannot change. Create another CRD.",
	},
	{
		kinds: crd, fields: []string{"spec.scope", "spec.names.kind"}, when: established, condition: "once established",
		message: "A CRD's {field} cannot change. Recreating it deletes all of its objects.",
	},
	{
		kinds: crd, fields: []string{"spec.versions"}, find: droppedVersions,
		condition: "a version in `status.storedVersions` must stay",
		message:   "Objects may be stored in this version. Migrate them and edit status.storedVersions first.",
	},
}

func frozen(e *edit) bool { return e.before["immutable"] == true }

// secretValues returns a Secret's values, whichever way each is spelled.
func secretValues(secret object.Object) map[string]string {
	values := map[string]string{}
	for key := range object.Map(secret, "data") {
		encoded := object.String(secret, "data", key)
		values[key] = encoded
		if decoded, err := base64.StdEncoding.DecodeString(encoded); err == nil {
			values[key] = string(decoded)
		}
	}
	for key := range object.Map(secret, "stringData") {
		values[key] = object.String(secret, "stringData", key)
	}
	return values
}

func established(e *edit) bool {
	return itemWith(object.List(e.before, "status", "conditions"), "type", "Established")["status"] == "True"
}

func droppedVersions(e *edit) (paths []object.Path) {
	before, after := object.List(e.before, "spec", "versions"), object.List(e.after, "spec", "versions")
	for i, item := range before {
		name := asMap(item)["name"]
		if !holds(object.List(e.before, "status", "storedVersions"), name) || itemWith(after, "name", name) != nil {
			continue
		}
		p := object.Fields("spec", "versions")
		if renamed := i < len(after) && itemWith(before, "name", asMap(after[i])["name"]) == nil; renamed {
			p = p.Item(i).Field("name")
		}
		paths = append(paths, p)
	}
	return paths
}
