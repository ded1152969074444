package tidy

import (
	"strings"

	"github.com/kamend/kamend/kubeops/object"
)

const rbacGroup = "rbac.authorization.k8s.io"

// builtIn has the rules of each built-in kind that the server adds anything to
// besides metadata and status.
var builtIn = map[string]func(root *node){
	"Pod":                   markPod,
	"PodTemplate":           func(n *node) { markPodTemplate(n.at("template")) },
	"ReplicationController": markReplicationController,
	"ReplicaSet.apps":       markReplicated,
	"Deployment.apps":       markDeployment,
	"DaemonSet.apps":        markDaemonSet,
	"StatefulSet.apps":      markStatefulSet,
	"Job.batch":             markJob,
	"CronJob.batch":         markCronJob,

	"HorizontalPodAutoscaler.autoscaling": markAutoscaler,
	"PodDisruptionBudget.policy":          nothingMore,

	"Service":                         markService,
	"Endpoints":                       markEndpoints,
	"EndpointSlice.discovery.k8s.io":  markEndpointSlice,
	"Ingress.networking.k8s.io":       func(n *node) { n.at("spec", "ingressClassName").markChosen() },
	"IngressClass.networking.k8s.io":  func(n *node) { n.at("spec", "parameters").defaults(values{"scope": "Cluster"}) },
	"NetworkPolicy.networking.k8s.io": markNetworkPolicy,

	"PersistentVolume":                markVolume,
	"PersistentVolumeClaim":           markClaim,
	"StorageClass.storage.k8s.io":     has(values{"reclaimPolicy": "Delete", "volumeBindingMode": "Immediate"}),
	"CSIDriver.storage.k8s.io":        markCSIDriver,
	"CSINode.storage.k8s.io":          nothingMore,
	"VolumeAttachment.storage.k8s.io": func(n *node) { markDisk(n.at("spec", "source", "inlineVolumeSpec")) },

	"Namespace":                       markNamespace,
	"Node":                            markNode,
	"LimitRange":                      markLimitRange,
	"ResourceQuota":                   nothingMore,
	"Secret":                          markSecret,
	"Lease.coordination.k8s.io":       nothingMore,
	"PriorityClass.scheduling.k8s.io": has(values{"preemptionPolicy": "PreemptLowerPriority"}),
	"Event": has(values{
		"source": object.Object{}, "involvedObject": object.Object{}, "reportingComponent": "", "reportingInstance": "",
	}),
	"Event.events.k8s.io": has(values{"deprecatedSource": object.Object{}, "regarding": object.Object{}}),

	"Role." + rbacGroup:                             nothingMore,
	"ClusterRole." + rbacGroup:                      markClusterRole,
	"RoleBinding." + rbacGroup:                      markRoleBinding,
	"ClusterRoleBinding." + rbacGroup:               markRoleBinding,
	"CertificateSigningRequest.certificates.k8s.io": markSigningRequest,

	"MutatingWebhookConfiguration.admissionregistration.k8s.io":     markWebhooks,
	"ValidatingWebhookConfiguration.admissionregistration.k8s.io":   markWebhooks,
	"MutatingAdmissionPolicy.admissionregistration.k8s.io":          markPolicy,
	"ValidatingAdmissionPolicy.admissionregistration.k8s.io":        markPolicy,
	"MutatingAdmissionPolicyBinding.admissionregistration.k8s.io":   markPolicyBinding,
	"ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io": markPolicyBinding,
	"CustomResourceDefinition.apiextensions.k8s.io":                 markDefinition,
	"APIService.apiregistration.k8s.io":                             func(n *node) { markServiceReference(n.at("spec")) },
	"FlowSchema.flowcontrol.apiserver.k8s.io":                       func(n *node) { n.at("spec").defaults(values{"matchingPrecedence": 1000}) },
	"PriorityLevelConfiguration.flowcontrol.apiserver.k8s.io":       markPriorityLevel,

	"DeviceClass.resource.k8s.io":           nothingMore,
	"ResourceSlice.resource.k8s.io":         nothingMore,
	"ResourceClaim.resource.k8s.io":         markDeviceClaim,
	"ResourceClaimTemplate.resource.k8s.io": markDeviceClaimTemplate,
}

// markNulls marks the nulls that the server writes for fields that are unset.
// It reaches for a node only where it finds one.
func markNulls(v any, reach func() *node) {
	switch v := v.(type) {
	case nil:
		reach().mark(defaulted)
	case object.Object:
		for key, field := range v {
			// In a schema or a driver's own settings, a null is the author's.
			if key != "openAPIV3Schema" && key != "opaque" && key != "managedFields" {
				markNulls(field, func() *node { return reach().at(key) })
			}
		}
	case []any:
		for i, item := range v {
			if item != nil {
				markNulls(item, func() *node { return reach().each()[i] })
			}
		}
	}
}

// nothingMore is for a kind that only gains nulls or an empty spec.
func nothingMore(*node) {}

func has(table values) func(*node) {
	return func(n *node) { n.defaults(table) }
}

func markNamespace(n *node) {
	n.at("metadata", "labels", "kubernetes.io/metadata.name").mark(generated)
	for _, f := range n.shellAt("spec", "finalizers").each() {
		f.markIf("kubernetes", defaulted)
	}
}

func markNode(n *node) {
	spec := n.at("spec")
	markFirstOf(spec, "podCIDR", "podCIDRs")
	for _, taint := range spec.shellAt("taints").each() {
		taint.markIf(object.Object{"key": "node.kubernetes.io/not-ready", "effect": "NoSchedule"}, generated)
	}
	n.at("metadata", "annotations", "volumes.kubernetes.io/controller-managed-attach-detach").mark(allocated)
}

// markFirstOf marks an allocated value and the list that starts with it.
func markFirstOf(spec *node, one, many string) {
	spec.at(one).mark(allocated)
	spec.at(many).mark(allocated)
	if spec.at(one).claimedBy(person) {
		spec.at(many).markIf([]any{spec.get(one)}, defaulted)
	}
}

func markSecret(n *node) {
	n.defaults(values{"type": "Opaque"})
	if n.text("type") == tokenSecret {
		n.at("metadata", "annotations", "kubernetes.io/service-account.uid").mark(generated)
		n.at("metadata", "labels", "kubernetes.io/legacy-token-last-used").mark(generated)
	}
}

func markLimitRange(n *node) {
	for _, limit := range n.each("spec", "limits") {
		if limit.text("type") != "Container" {
			continue
		}
		for name := range limit.shellAt("default").content() {
			limit.at("default", name).markIf(limit.get("max", name), defaulted)
		}
		for name := range limit.shellAt("defaultRequest").content() {
			from := limit.get("default", name)
			if from == nil {
				from = limit.get("min", name)
			}
			limit.at("defaultRequest", name).markIf(from, defaulted)
		}
	}
}

func markClusterRole(n *node) {
	if n.get("aggregationRule") != nil {
		n.at("rules").mark(generated)
	}
}

func markRoleBinding(n *node) {
	// The published schema requires it, so every manifest spells it.
	n.at("roleRef", "apiGroup").markIf(rbacGroup, handy)
	for _, subject := range n.each("subjects") {
		if kind := subject.text("kind"); kind == "User" || kind == "Group" {
			subject.defaults(values{"apiGroup": rbacGroup})
		}
	}
}

func markSigningRequest(n *node) {
	for _, key := range []string{"username", "uid", "groups", "extra"} {
		n.at("spec", key).mark(generated)
	}
}

func markWebhooks(n *node) {
	for _, hook := range n.each("webhooks") {
		hook.defaults(values{"failurePolicy": "Fail", "timeoutSeconds": 10, "reinvocationPolicy": "Never"})
		markMatch(hook)
		markServiceReference(hook.at("clientConfig"))
	}
}

func markPolicy(n *node) {
	n.at("spec").defaults(values{"failurePolicy": "Fail"})
	markMatch(n.at("spec", "matchConstraints"))
}

func markPolicyBinding(n *node) { markMatch(n.at("spec", "matchResources")) }

func markMatch(n *node) {
	n.defaults(values{"matchPolicy": "Equivalent", "namespaceSelector": object.Object{}, "objectSelector": object.Object{}})
	for _, list := range []string{"rules", "resourceRules", "excludeResourceRules"} {
		for _, rule := range n.each(list) {
			rule.defaults(values{"scope": "*"})
		}
	}
}

func markServiceReference(n *node) { n.at("service").defaults(values{"port": 443}) }

func markDefinition(n *node) {
	names := n.at("spec", "names")
	kind := names.text("kind")
	names.defaults(values{"singular": strings.ToLower(kind), "listKind": kind + "List"})
	conversion := n.shellAt("spec", "conversion")
	conversion.defaults(values{"strategy": "None"})
	markServiceReference(conversion.at("webhook", "clientConfig"))
}

func markPriorityLevel(n *node) {
	n.at("spec", "exempt").defaults(values{"nominalConcurrencyShares": 0, "lendablePercent": 0})
	limited := n.at("spec", "limited")
	limited.defaults(values{"nominalConcurrencyShares": 30, "lendablePercent": 0})
	limited.at("limitResponse", "queuing").defaults(values{"queues": 64, "handSize": 8, "queueLengthLimit": 50})
}

func markDeviceClaimTemplate(n *node) {
	markEmbeddedMetadata(n.at("spec"))
	markDeviceClaim(n.at("spec"))
}

func markDeviceClaim(n *node) {
	for _, request := range n.shellAt("spec", "devices").each("requests") {
		for _, way := range append([]*node{request.at("exactly")}, request.each("firstAvailable")...) {
			way.defaults(values{"allocationMode": "ExactCount", "count": 1})
			for _, toleration := range way.each("tolerations") {
				toleration.defaults(values{"operator": "Equal"})
			}
		}
	}
}
