package tidy

import (
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/object"
)

// WithSideEffects returns desired, which is live plus a change made to the view shown,
// with what follows from that change. Aliases are kept in step, and a hidden
// value that the change makes illegal is removed. A value that the user saw and
// left in stays for the server to refuse, unless the server would drop it.
func WithSideEffects(live, shown, desired object.Object) object.Object {
	return WithSideEffectsOfFile(live, shown, nil, desired)
}

// WithSideEffectsOfFile is WithSideEffects for the change that a manifest makes.
// A value with two spellings stays as long as the file has one of them.
func WithSideEffectsOfFile(live, shown, file, desired object.Object) object.Object {
	adjust, ok := sideEffects[object.RefOf(desired).Type()]
	if !ok || live == nil {
		return desired
	}
	e := edit{live, shown, object.Copy(desired), file}
	adjust(e)
	return e.desired
}

var sideEffects = map[string]func(edit){
	"Pod":                   adjustPod,
	"PodTemplate":           adjustTemplate,
	"ReplicationController": func(e edit) { adjustTemplate(e.at("spec")) },
	"ReplicaSet.apps":       func(e edit) { adjustTemplate(e.at("spec")) },
	"DaemonSet.apps":        func(e edit) { adjustTemplate(e.at("spec")) },
	"Deployment.apps":       adjustStrategy("strategy", "Recreate"),
	"StatefulSet.apps":      adjustStrategy("updateStrategy", "OnDelete"),
	"Job.batch":             adjustJob,
	"CronJob.batch":         func(e edit) { adjustTemplate(e.at("spec", "jobTemplate", "spec")) },
	"Service":               adjustService,
	"Node":                  func(e edit) { e.at("spec").aliasFirst("podCIDR", "podCIDRs") },
	"PersistentVolumeClaim": adjustClaim,
	"LimitRange":            adjustLimitRange,

	"RoleBinding." + rbacGroup:              adjustSubjects,
	"ClusterRoleBinding." + rbacGroup:       adjustSubjects,
	"ResourceClaim.resource.k8s.io":         adjustDeviceClaim,
	"ResourceClaimTemplate.resource.k8s.io": func(e edit) { adjustDeviceClaim(e.at("spec")) },
}

func adjustTemplate(parent edit) {
	parent.at("template", "spec").alias("serviceAccountName", "serviceAccount")
}

func adjustStrategy(field, notRolling string) func(edit) {
	return func(e edit) {
		adjustTemplate(e.at("spec"))
		if strategy := e.at("spec", field); strategy.desired["type"] == notRolling {
			strategy.shed("rollingUpdate")
		}
	}
}

func adjustJob(e edit) {
	spec := e.at("spec")
	adjustTemplate(spec)
	if spec.desired["podFailurePolicy"] != nil && spec.desired["podReplacementPolicy"] == "TerminatingOrFailed" {
		spec.shed("podReplacementPolicy")
	}
}

func adjustPod(e edit) {
	spec := e.at("spec")
	spec.alias("serviceAccountName", "serviceAccount")
	if spec.changed("priorityClassName") {
		spec.shed("priority", "preemptionPolicy")
	}
	if spec.changed("runtimeClassName") {
		spec.shed("overhead")
	}
	adjustRequests(spec.at("resources"))
	for _, c := range slices.Concat(spec.each("initContainers"), spec.each("containers")) {
		adjustRequests(c.at("resources"))
		for _, port := range c.each("ports") {
			if spec.desired["hostNetwork"] == true && port.changed("containerPort") {
				port.shed("hostPort")
			}
		}
	}
}

func adjustRequests(resources edit) {
	requests, limits := resources.at("requests"), resources.at("limits")
	for name, request := range requests.desired {
		if limits.changed(name) && !fits(name, request, limits.desired[name]) {
			requests.shed(name)
		}
	}
	dropEmptied(resources, "requests")
}

// dropEmptied removes a map that has lost all its entries.
func dropEmptied(parent edit, key string) {
	if m := parent.at(key); len(m.desired) == 0 && len(m.live) > 0 {
		delete(parent.desired, key)
	}
}

// fits reports whether a request is legal under a limit, which may be absent.
// Huge pages and extended resources cannot be overcommitted.
func fits(name string, request, limit any) bool {
	exact := strings.HasPrefix(name, "hugepages-") || strings.Contains(name, "/") && !strings.Contains(name, "kubernetes.io/")
	if exact && (limit == nil || object.Exceeds(limit, request)) {
		return false
	}
	return !object.Exceeds(request, limit)
}

func adjustLimitRange(e edit) {
	for _, item := range e.at("spec").each("limits") {
		if item.changed("type") {
			item.shed("default", "defaultRequest")
		}
		least, most := item.at("min").desired, item.at("max").desired
		limits, requests := item.at("default"), item.at("defaultRequest")
		for name, limit := range limits.desired {
			if object.Exceeds(limit, most[name]) || object.Exceeds(least[name], limit) || object.Exceeds(requests.desired[name], limit) {
				limits.shed(name)
			}
		}
		for name, request := range requests.desired {
			limit := limits.desired[name]
			if limit == nil {
				limit = most[name]
			}
			if limit != nil && !fits(name, request, limit) || object.Exceeds(least[name], request) {
				requests.shed(name)
			}
		}
		dropEmptied(item, "default")
		dropEmptied(item, "defaultRequest")
	}
}

func adjustClaim(e edit) {
	// Only dataSourceRef can name another namespace, and then it stands alone.
	if spec := e.at("spec"); spec.at("dataSourceRef").desired["namespace"] != nil {
		spec.shed("dataSource")
	} else {
		spec.alias("dataSource", "dataSourceRef")
	}
}

func adjustSubjects(e edit) {
	for _, subject := range e.each("subjects") {
		if subject.desired["kind"] == "ServiceAccount" {
			subject.shed("apiGroup")
		}
	}
}

func adjustDeviceClaim(e edit) {
	for _, request := range e.at("spec", "devices").each("requests") {
		for _, way := range append(request.each("firstAvailable"), request.at("exactly")) {
			if way.desired["allocationMode"] == "All" {
				way.shed("count")
			}
		}
	}
}
