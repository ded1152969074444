package tidy

// diskDefaults are those of the volume sources that Pods and volumes share.
var diskDefaults = map[string]values{
	"hostPath":  {"type": ""},
	"iscsi":     {"iscsiInterface": "default"},
	"rbd":       {"pool": "rbd", "user": "admin", "keyring": "/etc/ceph/keyring"},
	"azureDisk": {"cachingMode": "ReadWrite", "fsType": "ext4", "kind": "Shared", "readOnly": false},
	"scaleIO":   {"storageMode": "ThinProvisioned", "fsType": "xfs"},
}

func markDisk(n *node) {
	for source, table := range diskDefaults {
		if disk := n.at(source); disk != nil {
			disk.defaults(table)
		}
	}
}

func markVolume(n *node) {
	spec := n.at("spec")
	spec.defaults(values{"persistentVolumeReclaimPolicy": "Retain", "volumeMode": "Filesystem"})
	markDisk(spec)
	markBinding(n, spec.at("claimRef"))
	for _, key := range []string{"apiVersion", "kind", "uid", "resourceVersion"} {
		spec.at("claimRef", key).mark(allocated)
	}
}

func markClaim(n *node) {
	spec := n.at("spec")
	spec.defaults(values{"volumeMode": "Filesystem"})
	spec.at("storageClassName").markChosen()
	markBinding(n, spec.at("volumeName"))

	// The server copies either to the other, but dataSource alone is dropped
	// unless it names a claim or a snapshot.
	source, ref := spec.at("dataSource"), spec.at("dataSourceRef")
	if source == nil || !ref.is(source.value) {
		return
	}
	if kind := source.text("kind"); !source.unowned && (kind == "PersistentVolumeClaim" || kind == "VolumeSnapshot") {
		ref.mark(defaulted)
	} else {
		source.mark(defaulted)
	}
}

// markBinding marks one side's reference to the other if the binder set it.
func markBinding(root, ref *node) {
	switch {
	case root.get("metadata", "annotations", boundByController) != nil:
		ref.mark(defaulted)
	case ref.owned():
		ref.mark(allocated)
	}
}

func markClaimTemplate(template *node) {
	markEmbeddedMetadata(template)
	template.at("spec", "volumeMode").markIf("Filesystem", defaulted)
	template.at("status").mark(state)
}

func markCSIDriver(n *node) {
	n.at("spec").defaults(values{
		"attachRequired": true, "podInfoOnMount": false, "storageCapacity": false, "requiresRepublish": false,
		"seLinuxMount": false, "fsGroupPolicy": "ReadWriteOnceWithFSType", "volumeLifecycleModes": []any{"Persistent"},
		"preventPodSchedulingIfMissing": false,
	})
}
