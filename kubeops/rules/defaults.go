package rules

import (
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/tidy"
)

var (
	containerDefaults = object.Object{"terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File"}
	fileModeDefault   = object.Object{"defaultMode": int64(0o644)}
	iscsiDefaults     = object.Object{"iscsiInterface": "default"}
	rbdDefaults       = object.Object{"pool": "rbd", "user": "admin", "keyring": "/etc/ceph/keyring"}
	scaleIODefaults   = object.Object{"storageMode": "ThinProvisioned", "fsType": "xfs"}
)

// defaults holds, by Go type, the defaults that lie under some rule. To remove
// such a value is no change, since the server puts it back before it compares.
var defaults = map[string]object.Object{
	"AzureDiskVolumeSource":                  {"cachingMode": "ReadWrite", "kind": "Shared", "fsType": "ext4", "readOnly": false},
	"CSIDriverSpec":                          {"attachRequired": true, "volumeLifecycleModes": []any{"Persistent"}},
	"ConfigMapVolumeSource":                  fileModeDefault,
	"Container":                              containerDefaults,
	"ContainerPort":                          {"protocol": "TCP"},
	"DeviceToleration":                       {"operator": "Equal"},
	"DownwardAPIVolumeSource":                fileModeDefault,
	"EphemeralContainerCommon":               containerDefaults,
	"FileKeySelector":                        {"optional": false},
	"GRPCAction":                             {"service": ""},
	"HTTPGetAction":                          {"path": "/", "scheme": "HTTP"},
	"HostPathVolumeSource":                   {"type": ""},
	"ISCSIPersistentVolumeSource":            iscsiDefaults,
	"ISCSIVolumeSource":                      iscsiDefaults,
	"JobSpec":                                {"completionMode": "NonIndexed"},
	"ObjectFieldSelector":                    {"apiVersion": "v1"},
	"PersistentVolumeClaimSpec":              {"volumeMode": "Filesystem"},
	"PersistentVolumeClaimStatus":            {"phase": "Pending"},
	"PersistentVolumeSpec":                   {"volumeMode": "Filesystem"},
	"PodFailurePolicyOnPodConditionsPattern": {"status": "True"},
	"PodSpec": {
		"dnsPolicy": "ClusterFirst", "restartPolicy": "Always", "schedulerName": "default-scheduler",
		"securityContext": object.Object{}, "terminationGracePeriodSeconds": int64(30),
	},
	"PriorityClass":                 {"preemptionPolicy": "PreemptLowerPriority"},
	"Probe":                         {"timeoutSeconds": int64(1), "periodSeconds": int64(10), "successThreshold": int64(1), "failureThreshold": int64(3)},
	"ProjectedVolumeSource":         fileModeDefault,
	"RBDPersistentVolumeSource":     rbdDefaults,
	"RBDVolumeSource":               rbdDefaults,
	"RoleRef":                       {"apiGroup": "rbac.authorization.k8s.io"},
	"ScaleIOPersistentVolumeSource": scaleIODefaults,
	"ScaleIOVolumeSource":           scaleIODefaults,
	"Secret":                        {"type": "Opaque"},
	"SecretVolumeSource":            fileModeDefault,
	"ServiceAccountTokenProjection": {"expirationSeconds": int64(3600)},
	"ServiceSpec":                   {"type": "ClusterIP"},
	"StatefulSetSpec":               {"podManagementPolicy": "OrderedReady", "revisionHistoryLimit": int64(10)},
	"StorageClass":                  {"reclaimPolicy": "Delete", "volumeBindingMode": "Immediate"},
}

// fillDefaults completes o, a fresh copy of a value of the named Go type.
func fillDefaults(o object.Object, typeName string) {
	for name, v := range defaults[typeName] {
		fill(o, name, v)
	}
	switch typeName {
	case "Container", "EphemeralContainerCommon":
		fill(o, "imagePullPolicy", tidy.PullPolicy(object.String(o, "image")))
	case "ImageVolumeSource":
		fill(o, "pullPolicy", tidy.PullPolicy(object.String(o, "reference")))
	case "VolumeSource":
		if len(o) == 1 { // Only the name.
			o["emptyDir"] = object.Object{}
		}
	case "PodSpec":
		fill(o, "serviceAccountName", o["serviceAccount"])
		delete(o, "serviceAccount")
	case "Pod":
		fillPod(object.Map(o, "spec"))
	case "JobSpec":
		if o["parallelism"] == nil {
			fill(o, "completions", int64(1))
		}
		fill(o, "parallelism", int64(1))
	case "PersistentVolumeClaim":
		fillDataSource(object.Map(o, "spec"))
	case "NodeSpec":
		// The single field wins where the two disagree.
		if cidrs := object.List(o, "podCIDRs"); o["podCIDR"] != nil && !startsWith(cidrs, []any{o["podCIDR"]}) {
			o["podCIDRs"] = []any{o["podCIDR"]}
		}
	case "ExactDeviceRequest", "DeviceSubRequest":
		if fill(o, "allocationMode", "ExactCount"); o["allocationMode"] == "ExactCount" {
			fill(o, "count", int64(1))
		}
	}
}

func fill(o object.Object, name string, v any) {
	if o != nil && o[name] == nil && v != nil {
		o[name] = v
	}
}

// fillPod adds the defaults that a Pod has and a pod template does not.
func fillPod(spec object.Object) {
	fill(spec, "enableServiceLinks", true)
	for _, list := range []string{"containers", "initContainers"} {
		for _, item := range object.List(spec, list) {
			container := asMap(item)
			resources := object.Map(container, "resources")
			for name, limit := range object.Map(resources, "limits") {
				fill(resources, "requests", object.Object{})
				fill(object.Map(resources, "requests"), name, limit)
			}
			for _, port := range object.List(container, "ports") {
				if spec["hostNetwork"] == true {
					fill(asMap(port), "hostPort", asMap(port)["containerPort"])
				}
			}
		}
	}
}

// fillDataSource fills each of a claim's two spellings of its source from the other.
func fillDataSource(spec object.Object) {
	fill(spec, "dataSourceRef", spec["dataSource"])
	if object.At(spec, "dataSourceRef", "namespace") == nil {
		fill(spec, "dataSource", spec["dataSourceRef"])
	}
}
