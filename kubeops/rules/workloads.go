package rules

import (
	"slices"

	"github.com/kamend/kamend/kubeops/object"
)

var (
	statefulSet = []string{"StatefulSet.apps"}
	job         = []string{"Job.batch"}
)

// placement is what says where a Job's Pods run.
var placement = []string{
	"spec.template.metadata.labels", "spec.template.metadata.annotations", "spec.template.spec.nodeSelector",
	"spec.template.spec.affinity.nodeAffinity", "spec.template.spec.tolerations", "spec.template.spec.schedulingGates",
}

var workloadRules = []rule{
	{
		kinds:   []string{"Deployment.apps", "ReplicaSet.apps", "DaemonSet.apps", "StatefulSet.apps"},
		fields:  []string{"spec.selector"},
		message: "A {kind}'s selector cannot change. {recreate}, or rename it to make a copy.",
	},
	{
		kinds: []string{"DaemonSet.apps"}, ignored: true,
		fields:  []string{`metadata.annotations["deprecated.daemonset.template.generation"]`},
		message: "The server keeps this annotation itself. Change the template to raise it.",
	},
	{
		kinds: statefulSet, fields: []string{"spec.serviceName", "spec.podManagementPolicy"},
		message: "A StatefulSet's {field} cannot change. {recreate}; --cascade orphan keeps its Pods.",
	},
	{
		kinds: statefulSet, fields: []string{"spec.volumeClaimTemplates"},
		message: "A StatefulSet's volumeClaimTemplates cannot change. {recreate}; --cascade orphan keeps its Pods.",
	},
	{
		kinds: statefulSet, fields: []string{"spec.revisionHistoryLimit"},
		before: 33, condition: "up to 1.32",
		message: "A StatefulSet's {field} cannot change on this version. {recreate}.",
	},
	{
		kinds: []string{"ControllerRevision.apps"}, fields: []string{"data"},
		message: "A ControllerRevision's data cannot change. {recreate}.",
	},
	{
		kinds: job,
		fields: []string{
			"spec.selector", "spec.completionMode", "spec.podFailurePolicy",
			"spec.backoffLimitPerIndex", "spec.managedBy", "spec.successPolicy",
		},
	},
	{kinds: job, fields: []string{"spec.completions"}, when: not(indexed), condition: "unless the Job is Indexed"},
	{
		kinds: job, fields: []string{"spec.completions"}, when: indexed,
		allow:     func(e *edit, _, to any) bool { return object.Equal(to, object.At(e.after, "spec", "parallelism")) },
		condition: "if the Job is Indexed, unless it comes to equal `parallelism`",
		message:   "An Indexed Job's completions change only with parallelism. Set both to one value.",
	},
	{
		kinds: job, fields: []string{"spec.template"}, when: not(waiting),
		condition: "unless the Job waits: it is suspended and has not started or, from 1.36, its Pods have stopped",
		message:   "A Job's template cannot change. {recreate}, or rename it to run a copy.",
	},
	{
		kinds: job, fields: []string{"spec.template"}, except: placement,
		when: waiting, before: 36,
		condition: "if the Job waits, up to 1.35",
		message:   "A suspended Job can change where it runs, but not its {field}. {recreate}.",
	},
	{
		kinds: job, fields: []string{"spec.template"},
		except: slices.Concat(placement, []string{"spec.template.spec.containers[*].resources", "spec.template.spec.initContainers[*].resources"}),
		when:   waiting, since: 36,
		condition: "if the Job waits, from 1.36",
		message:   "A suspended Job can change its resources and where it runs, but not its {field}. {recreate}.",
	},
	{
		kinds: job, onceSet: true,
		fields: []string{
			"spec.template.metadata.labels.job-name", "spec.template.metadata.labels.controller-uid",
			`spec.template.metadata.labels["batch.kubernetes.io/job-name"]`,
			`spec.template.metadata.labels["batch.kubernetes.io/controller-uid"]`,
		},
		when:      func(e *edit) bool { return waiting(e) && object.At(e.before, "spec", "manualSelector") != true },
		allow:     func(e *edit, _, _ any) bool { return object.At(e.after, "spec", "manualSelector") == true },
		marked:    true,
		condition: "if the Job waits, without `manualSelector`",
		message:   "The server made this label for the Job's selector. Leave it as it is.",
	},
}

func indexed(e *edit) bool { return object.At(e.before, "spec", "completionMode") == "Indexed" }

// waiting reports whether a Job is suspended in a way that frees part of its template.
func waiting(e *edit) bool {
	status := object.Map(e.before, "status")
	idle := status["startTime"] == nil
	if !e.olderThan(36) {
		stopped := itemWith(asList(status["conditions"]), "type", "Suspended")["status"] == "True"
		idle = (idle || stopped) && object.IsEmpty(status["active"])
	}
	return object.At(e.before, "spec", "suspend") == true && idle
}
