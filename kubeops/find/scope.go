package find

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/object"
)

// unedited are the types that are searched only if they are named. Programs
// write them, but for Secrets, and for definitions, which are mostly prose.
var unedited = []string{
	"secrets", "customresourcedefinitions.apiextensions.k8s.io",
	"events", "events.events.k8s.io", "leases.coordination.k8s.io", "leasecandidates.coordination.k8s.io",
	"endpointslices.discovery.k8s.io", "controllerrevisions.apps", "ipaddresses.networking.k8s.io",
	"certificatesigningrequests.certificates.k8s.io", "podcertificaterequests.certificates.k8s.io",
	"csinodes.storage.k8s.io", "csistoragecapacities.storage.k8s.io", "volumeattachments.storage.k8s.io",
	"resourceslices.resource.k8s.io", "storageversions.internal.apiserver.k8s.io",
	"ciliumendpoints.cilium.io", "ciliumendpointslices.cilium.io", "ciliumidentities.cilium.io", "ciliumnodes.cilium.io",
}

// reportGroups hold only measurements and the reports of scanners.
var reportGroups = []string{"metrics.k8s.io", "wgpolicyk8s.io", "openreports.io", "reports.kyverno.io", "aquasecurity.github.io"}

func isReportGroup(group string) bool {
	return slices.ContainsFunc(reportGroups, func(g string) bool { return group == g || strings.HasSuffix(group, "."+g) })
}

// peopleEdit reports whether a type is searched without being named.
func peopleEdit(t cluster.Type) bool {
	canChange := slices.Contains(t.Verbs, "patch") || slices.Contains(t.Verbs, "update")
	return canChange && !slices.Contains(unedited, t.String()) && !isReportGroup(t.Group)
}

// isControlled reports whether an object's JSON names a controller among its
// owners. It reads no further than that, as most Pods end here.
func isControlled(item []byte) bool {
	if !bytes.Contains(item, []byte(`"ownerReferences"`)) {
		return false
	}
	var owners []struct{ Controller bool }
	d := json.NewDecoder(bytes.NewReader(item))
	if !seek(d, "metadata") || !seek(d, "ownerReferences") || d.Decode(&owners) != nil {
		return false
	}
	return slices.ContainsFunc(owners, func(o struct{ Controller bool }) bool { return o.Controller })
}

// seek enters a map, and moves on to the value of one of its keys.
func seek(d *json.Decoder, key string) bool {
	first, _ := d.Token()
	for first == json.Delim('{') && d.More() {
		name, err := d.Token()
		if name == key {
			return true
		}
		if err != nil || d.Decode(new(json.RawMessage)) != nil {
			break
		}
	}
	return false
}

// isKeptByKubernetes reports whether the control plane writes an object that has
// no owner. Other objects of the same types are written by hand.
func isKeptByKubernetes(o object.Object) bool {
	labels, annotations := object.Map(o, "metadata", "labels"), object.Map(o, "metadata", "annotations")
	switch ref := object.RefOf(o); ref.Type() {
	case "ConfigMap":
		return ref.Name == "kube-root-ca.crt"
	case "Endpoints":
		return labels["endpoints.kubernetes.io/managed-by"] != nil || annotations["endpoints.kubernetes.io/last-change-trigger-time"] != nil
	}
	return labels["kubernetes.io/bootstrapping"] == "rbac-defaults" || labels["kube-aggregator.kubernetes.io/automanaged"] != nil ||
		annotations["apf.kubernetes.io/autoupdate-spec"] == "true"
}

// isHelmRecord reports whether Helm keeps a past release in an object. That is
// compressed, so a match would be chance, and a replacement would ruin it.
func isHelmRecord(o object.Object) bool {
	kind := object.RefOf(o).Type()
	return (kind == "Secret" || kind == "ConfigMap") && object.Label(o, "owner") == "helm" && object.String(o, "data", "release") != ""
}
