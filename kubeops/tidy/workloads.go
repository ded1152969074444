package tidy

import (
	"math"

	"github.com/kamend/kamend/kubeops/object"
)

func markReplicated(n *node) {
	n.at("spec", "replicas").markIf(1, handy)
	markPodTemplate(n.at("spec", "template"))
}

func markReplicationController(n *node) {
	markReplicated(n)
	markCopiedLabels(n, n.at("metadata", "labels"))
	markCopiedLabels(n, n.at("spec", "selector"))
}

// markCopiedLabels marks a map that is the pod template's labels when left out.
func markCopiedLabels(root, labels *node) {
	labels.markIf(root.get("spec", "template", "metadata", "labels"), defaulted)
}

func markDeployment(n *node) {
	markReplicated(n)
	n.at("spec").defaults(values{"revisionHistoryLimit": 10, "progressDeadlineSeconds": 600})
	markRollingUpdate(n.shellAt("spec", "strategy"), values{"maxSurge": "25%", "maxUnavailable": "25%"})
}

func markDaemonSet(n *node) {
	markPodTemplate(n.at("spec", "template"))
	n.at("spec").defaults(values{"revisionHistoryLimit": 10})
	markRollingUpdate(n.shellAt("spec", "updateStrategy"), values{"maxSurge": 0, "maxUnavailable": 1})
}

func markRollingUpdate(strategy *node, table values) {
	if kind := strategy.text("type"); kind == "RollingUpdate" || kind == "" {
		strategy.at("type").mark(defaulted)
		strategy.shellAt("rollingUpdate").defaults(table)
	}
}

func markStatefulSet(n *node) {
	markReplicated(n)
	spec := n.at("spec")
	spec.defaults(values{"revisionHistoryLimit": 10, "podManagementPolicy": "OrderedReady", "serviceName": ""})
	spec.shellAt("persistentVolumeClaimRetentionPolicy").defaults(values{"whenDeleted": "Retain", "whenScaled": "Retain"})
	spec.at("ordinals").defaults(values{"start": 0})
	// The server adds rollingUpdate only along with the type, so a type that
	// stands alone was written.
	if strategy := spec.shellAt("updateStrategy"); strategy.get("rollingUpdate") != nil {
		markRollingUpdate(strategy, values{"partition": 0, "maxUnavailable": 1})
	}
	for _, template := range spec.each("volumeClaimTemplates") {
		template.defaults(values{"apiVersion": "v1", "kind": "PersistentVolumeClaim"})
		markClaimTemplate(template)
	}
}

// jobLabels tie a Job to its Pods.
var jobLabels = []string{"batch.kubernetes.io/controller-uid", "batch.kubernetes.io/job-name", "controller-uid", "job-name"}

func markJob(n *node) {
	spec := n.at("spec")
	markJobSpec(spec)
	table := values{
		"backoffLimit": 6, "completionMode": "NonIndexed", "suspend": false, "manualSelector": false,
		"podReplacementPolicy": "TerminatingOrFailed",
	}
	if spec.get("backoffLimitPerIndex") != nil {
		table["backoffLimit"] = math.MaxInt32
	}
	if spec.get("podFailurePolicy") != nil {
		table["podReplacementPolicy"] = "Failed"
	}
	// Parallelism without completions is a work queue, not a default.
	if parallelism := spec.at("parallelism"); parallelism.is(1) && spec.get("completions") != nil {
		table["parallelism"] = 1
		if !parallelism.declared() {
			table["completions"] = 1
		}
	}
	spec.defaults(table)

	markCopiedLabels(n, n.at("metadata", "labels"))
	if spec.get("manualSelector") == true {
		return
	}
	selector := spec.at("selector")
	selector.markVoid()
	for _, labels := range []*node{n.at("metadata", "labels"), spec.at("template", "metadata", "labels"), selector.at("matchLabels")} {
		labels.markVoid()
		for _, key := range jobLabels {
			labels.at(key).mark(derived)
		}
	}
}

// markJobSpec marks what a Job shares with a CronJob's template, which gets
// none of a Job's own defaults.
func markJobSpec(spec *node) {
	markPodTemplate(spec.at("template"))
	for _, rule := range spec.each("podFailurePolicy", "rules") {
		for _, pattern := range rule.each("onPodConditions") {
			pattern.defaults(values{"status": "True"})
		}
	}
}

func markCronJob(n *node) {
	spec := n.at("spec")
	spec.defaults(values{
		"concurrencyPolicy": "Allow", "suspend": false, "successfulJobsHistoryLimit": 3, "failedJobsHistoryLimit": 1,
	})
	markEmbeddedMetadata(spec.at("jobTemplate"))
	markJobSpec(spec.at("jobTemplate", "spec"))
}

func markAutoscaler(n *node) {
	policy := func(kind string, value int64) any {
		return object.Object{"type": kind, "value": value, "periodSeconds": int64(15)}
	}
	cpu := object.Object{"name": "cpu", "target": object.Object{"type": "Utilization", "averageUtilization": int64(80)}}
	spec := n.at("spec")
	spec.defaults(values{"minReplicas": 1, "metrics": []any{object.Object{"type": "Resource", "resource": cpu}}})
	spec.defaults(values{"targetCPUUtilizationPercentage": 80}) // the same, in autoscaling/v1
	behavior := spec.at("behavior")
	behavior.shellAt("scaleUp").defaults(values{
		"selectPolicy": "Max", "stabilizationWindowSeconds": 0, "policies": []any{policy("Pods", 4), policy("Percent", 100)},
	})
	behavior.shellAt("scaleDown").defaults(values{"selectPolicy": "Max", "policies": []any{policy("Percent", 100)}})
}
