package rules

import "github.com/kamend/kamend/kubeops/object"

var metadataRules = []rule{
	{
		fields: []string{"metadata.uid"}, allow: removed, marked: true,
		message: "The uid is the object's identity and cannot change. Leave it as it is.",
	},
	{
		fields: []string{"metadata.creationTimestamp", "metadata.generation"}, ignored: true,
		// Generated manifests say "creationTimestamp: null", and mean nothing by it.
		allow: func(e *edit, _, to any) bool {
			v, present := object.Map(e.Desired, "metadata")["creationTimestamp"]
			return to == nil && present && v == nil
		},
		message: "The server keeps {field} itself and would ignore this. Leave it as it is.",
	},
	{
		fields: []string{"metadata.deletionTimestamp", "metadata.deletionGracePeriodSeconds"}, when: not(deleted),
		condition: "unless the object is being deleted",
		message:   "Only a delete sets {field}. Delete the object instead.",
	},
	{
		fields: []string{"metadata.deletionTimestamp"}, when: deleted, ignored: true,
		condition: "while the object is being deleted",
		message:   "A delete cannot be put off or undone. Let it finish, then create the object again.",
	},
	{
		fields: []string{"metadata.deletionGracePeriodSeconds"}, when: deleted, allow: removed,
		condition: "while the object is being deleted",
		message:   "Only a delete sets {field}. Delete again with a shorter grace period.",
	},
	{
		fields: []string{"metadata.finalizers"}, when: deleted, allow: onlyRemovals,
		condition: "while the object is being deleted; they can be removed",
		message:   "This {kind} is being deleted, so finalizers can only be removed.",
	},
}

func deleted(e *edit) bool { return object.Terminating(e.before) }

const notThroughStatus = "The status subresource would ignore {field}. Edit it without --subresource."

var subresourceRules = []rule{
	{
		fields: []string{"status"}, ignored: true, when: func(e *edit) bool { return e.HasStatus },
		condition: "if the type has a status subresource",
		message:   "The server would ignore status here. Edit it with --subresource status.",
	},
	{
		subresource: "status", fields: []string{"*"}, except: []string{"apiVersion", "kind", "metadata", "status"},
		ignored: true, message: notThroughStatus,
	},
	{
		subresource: "status", ignored: true, message: notThroughStatus,
		fields:    []string{"metadata.labels", "metadata.annotations", "metadata.finalizers", "metadata.ownerReferences"},
		when:      statusResetsMetadata,
		condition: "for custom resources, and the built-in kinds whose status keeps all metadata",
	},
	{
		kinds: []string{"Deployment.apps"}, subresource: "status", fields: []string{"metadata.labels"},
		ignored: true, message: notThroughStatus,
	},
	{
		kinds: []string{"Pod"}, subresource: "status", fields: []string{"metadata.ownerReferences"},
		ignored: true, message: notThroughStatus,
	},
	{
		subresource: "scale", fields: []string{"status", "metadata.labels", "metadata.annotations"}, ignored: true,
		message: "The scale subresource changes only spec.replicas. Edit the object itself.",
	},
}

func statusResetsMetadata(e *edit) bool {
	switch e.ref.Type() {
	case "APIService.apiregistration.k8s.io",
		"FlowSchema.flowcontrol.apiserver.k8s.io", "PriorityLevelConfiguration.flowcontrol.apiserver.k8s.io",
		"ResourceClaim.resource.k8s.io", "ValidatingAdmissionPolicy.admissionregistration.k8s.io",
		"ServiceCIDR.networking.k8s.io", "VolumeAttachment.storage.k8s.io":
		return true
	}
	return e.Schema != nil && e.Schema.Custom
}
