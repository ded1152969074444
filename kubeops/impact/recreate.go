package impact

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/kamend/kamend/kubeops/crd"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/text"
)

const claimType = "PersistentVolumeClaim"

// LosesData reports whether deleting live can destroy stored data.
func LosesData(live object.Object) bool {
	switch object.RefOf(live).Type() {
	case "Namespace", crd.Type, claimType, "PersistentVolume":
		return true
	case "StatefulSet.apps":
		return object.String(live, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete" &&
			len(object.List(live, "spec", "volumeClaimTemplates")) > 0
	}
	return false
}

// Recreate says what goes with live when it is deleted and made again as
// desired. cascade is background, foreground or orphan.
func Recreate(live, desired object.Object, cascade string) []finding.Finding {
	var out []finding.Finding
	for _, v := range slices.Concat(losses(live, desired, cascade == "orphan"), holdUps(live, cascade)) {
		out = append(out, remark(finding.Deletes, v.severity, nil, v.message)...)
	}
	finding.Sort(out)
	return out
}

func losses(live, desired object.Object, orphan bool) []verdict {
	switch ref := object.RefOf(live); ref.Type() {
	case "Deployment.apps", "ReplicaSet.apps", "ReplicationController":
		return workloadLosses(live, desired, replicas(live), orphan)
	case "DaemonSet.apps":
		return workloadLosses(live, desired, number(live, -1, "status", "currentNumberScheduled"), orphan)
	case "StatefulSet.apps":
		return slices.Concat(workloadLosses(live, desired, replicas(live), orphan), claimLosses(live, desired, orphan))
	case "Job.batch":
		again := warn("The Job runs again from the start.")
		if object.At(desired, "spec", "suspend") == true {
			again = note("The Job runs again from the start once it is resumed.")
		}
		if orphan {
			return append(again, note("Its old Pods stay, and any that are running go on beside the new ones.")...)
		}
		return append(again, warn("Its Pods are deleted, with their logs.")...)
	case "CronJob.batch":
		if orphan {
			return note("Its Jobs stay, but the new CronJob does not track them or clean them up.")
		}
		return warn("Its Jobs are deleted, running ones included, with their Pods and logs.")
	case "Pod":
		return warn("Its containers stop. Their logs, their files and any emptyDir data are lost, and the new Pod gets another IP.")
	case "Service":
		return serviceLosses(live, desired)
	case "Namespace":
		return warn("Everything in namespace %s is deleted, data included, whatever --cascade says. None of it is made again.", ref.Name)
	case crd.Type:
		return warn("Every %s in the cluster is deleted, whatever --cascade says. None is made again.", cmp.Or(object.String(live, "spec", "names", "kind"), "object of this type"))
	case claimType:
		if volume := object.String(live, "spec", "volumeName"); volume != "" {
			return warn("The data in volume %s is lost, unless its reclaim policy is Retain. The new claim does not get it back.", volume)
		}
		return note("The claim is not bound, so it holds no data yet.")
	case "PersistentVolume":
		if object.String(live, "spec", "persistentVolumeReclaimPolicy") == "Delete" {
			return warn("Its reclaim policy is Delete, so the storage behind it may be deleted, with its data.")
		}
		return note("Its reclaim policy keeps the storage behind it.")
	case "Node":
		return warn("Its Pods may be deleted while the Node is gone.")
	case "ServiceAccount":
		return warn("Every token issued for it stops working, those in running Pods included.")
	case "Secret", "ConfigMap":
		if object.String(live, "type") == "kubernetes.io/service-account-token" {
			return warn("Its token stops working, and a new one is issued.")
		}
		return note("Running Pods may keep the old values until they restart. A Pod that needs it cannot start while it is gone.")
	case "RoleBinding.rbac.authorization.k8s.io", "ClusterRoleBinding.rbac.authorization.k8s.io":
		return warn("Its subjects lose these rights until it is back. If your own come from it, you may be unable to create it again.")
	case "StorageClass.storage.k8s.io":
		return note("Existing volumes stay as they are; only new ones get the new settings.")
	}
	if orphan {
		return note("Objects that it controls stay, with no controller.")
	}
	return warn("Any object that it controls is deleted with it; --cascade orphan keeps them.")
}

// workloadLosses judges a controller of n Pods, where -1 is an unknown number.
func workloadLosses(live, desired object.Object, n int, orphan bool) []verdict {
	stateful := object.RefOf(live).Kind == "StatefulSet"
	switch {
	case n == 0:
		return note("It runs no Pods, so none are lost.")
	case orphan && selects(desired, live):
		if !object.Equal(object.At(live, "spec", "template"), object.At(desired, "spec", "template")) {
			return note("It keeps %s running; the new object adopts them, then updates them as usual.", its(n))
		}
		return note("It keeps %s running, and the new object adopts them.", its(n))
	case orphan && stateful:
		return warn("It leaves %s running, but the new selector misses them. They block the new Pods' names until you relabel or delete them.", its(n))
	case orphan:
		return warn("It leaves %s running, but the new selector misses them. They stay beside the new ones until you delete them.", its(n))
	}
	return warn("This deletes %s, with downtime until new ones are ready; --cascade orphan keeps them running.", its(n))
}

// selects reports whether the selector of desired matches the Pods of live.
func selects(desired, live object.Object) bool {
	labels := object.Map(live, "spec", "template", "metadata", "labels")
	wanted := object.Map(desired, "spec", "selector", "matchLabels")
	if object.RefOf(desired).Kind == "ReplicationController" {
		wanted = object.Map(desired, "spec", "selector")
	}
	for k, v := range wanted {
		if !object.Equal(labels[k], v) {
			return false
		}
	}
	for _, item := range object.List(desired, "spec", "selector", "matchExpressions") {
		e, _ := item.(object.Object)
		value, has := labels[object.String(e, "key")]
		in := has && slices.ContainsFunc(object.List(e, "values"), func(v any) bool { return object.Equal(v, value) })
		if !map[string]bool{"In": in, "NotIn": !in, "Exists": has, "DoesNotExist": !has}[object.String(e, "operator")] {
			return false
		}
	}
	return true
}

func claimLosses(live, desired object.Object, orphan bool) []verdict {
	if LosesData(live) && !orphan {
		return warn("Its retention policy deletes its claims too, with their data; --cascade orphan keeps them.")
	}
	var out []verdict
	for _, item := range object.List(live, "spec", "volumeClaimTemplates") {
		old, _ := item.(object.Object)
		name := object.String(old, "metadata", "name")
		templates := object.List(desired, "spec", "volumeClaimTemplates")
		i := slices.IndexFunc(templates, func(t any) bool {
			m, _ := t.(object.Object)
			return object.String(m, "metadata", "name") == name
		})
		claims := name + "-" + object.RefOf(live).Name + "-*"
		if i < 0 {
			out = append(out, warn("The claims %s stay with their data, but no new Pod mounts them.", claims)...)
			continue
		}
		now, _ := templates[i].(object.Object)
		size := []string{"spec", "resources", "requests", "storage"}
		if !object.Equal(object.At(old, size...), object.At(now, size...)) {
			out = append(out, warn("Existing claims do not grow or shrink with the template: resize each of %s yourself.", claims)...)
		} else if !object.Equal(old["spec"], now["spec"]) {
			out = append(out, note("The existing claims %s stay as they are; only new ones follow the template.", claims)...)
		}
	}
	return out
}

func serviceLosses(live, desired object.Object) []verdict {
	out := warn("Its name does not resolve, and it takes no traffic, until it is back.")
	if ip := object.String(live, "spec", "clusterIP"); ip != "" && ip != "None" && ip != object.String(desired, "spec", "clusterIP") {
		out = warn("It gives up cluster IP %s, and takes no traffic until it is back. Clients that cached the address fail.", ip)
	}
	if object.String(live, "spec", "type") == "LoadBalancer" {
		out = append(out, warn("Its load balancer is deleted. A new one takes time, and may have another external address.")...)
	}
	var lost []string
	for _, port := range nodePorts(live) {
		if !slices.Contains(nodePorts(desired), port) {
			lost = append(lost, port)
		}
	}
	if len(lost) > 0 {
		out = append(out, warn("It gives up node port %s.", text.List(lost))...)
	}
	return out
}

func nodePorts(service object.Object) []string {
	var out []string
	for _, item := range object.List(service, "spec", "ports") {
		port, _ := item.(object.Object)
		if n := number(port, 0, "nodePort"); n != 0 {
			out = append(out, strconv.Itoa(n))
		}
	}
	return slices.Compact(out)
}

// holdUps names what can keep the old object from going.
func holdUps(live object.Object, cascade string) []verdict {
	var out []verdict
	var others []string
	for _, f := range object.List(live, "metadata", "finalizers") {
		switch name, _ := f.(string); {
		case name == "kubernetes.io/pvc-protection":
			out = append(out, warn("It is not deleted while a Pod uses it, and a deletion cannot be called off: stop those Pods first.")...)
		case name == "kubernetes.io/pv-protection":
			if object.String(live, "status", "phase") == "Bound" {
				out = append(out, warn("It is not deleted while claim %s is bound to it, and a deletion cannot be called off.", object.String(live, "spec", "claimRef", "name"))...)
			}
		case name != "":
			others = append(others, name)
		}
	}
	if len(others) > 0 {
		out = append(out, warn("Finalizers may hold up the deletion, which cannot be called off: %s.", text.List(others))...)
	}
	if cascade == "foreground" {
		out = append(out, note("The new object is made only once all that the old one controls has gone.")...)
	}
	return out
}
