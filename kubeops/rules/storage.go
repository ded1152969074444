package rules

import (
	"github.com/kamend/kamend/kubeops/object"
)

const (
	classAnnotation = "volume.beta.kubernetes.io/storage-class"
	claimSize       = "spec.resources.requests.storage"
)

var (
	claim  = []string{"PersistentVolumeClaim"}
	volume = []string{"PersistentVolume"}
)

var storageRules = []rule{
	{
		kinds: claim, fields: []string{"spec"},
		except:  []string{claimSize, "spec.volumeName", "spec.storageClassName", "spec.volumeAttributesClassName"},
		message: "A claim's {field} cannot change. Make a new claim and copy the data.",
	},
	{
		kinds: claim, fields: []string{"spec.volumeName", "spec.storageClassName"}, onceSet: true, condition: "once set",
		message: "A claim's {field} cannot change once set. Make a new claim and copy the data.",
	},
	{
		kinds: claim, fields: []string{"spec.storageClassName"},
		when:      func(e *edit) bool { return annotatedClass(e.before) != nil },
		allow:     func(e *edit, _, to any) bool { return object.Equal(to, annotatedClass(e.before)) },
		condition: "with the storage-class annotation, unless it is set to the same class",
		message:   "This claim has its class in an annotation. storageClassName can only repeat it.",
	},
	{
		kinds: claim, fields: []string{`metadata.annotations["` + classAnnotation + `"]`}, marked: true,
		allow: func(e *edit, from, to any) bool {
			return to == nil && e.changed("spec", "storageClassName") && object.Equal(object.At(e.after, "spec", "storageClassName"), from)
		},
		condition: "unless the class moves to `storageClassName`",
		message:   "A claim's class cannot change. Make a new claim and copy the data.",
	},
	{
		kinds: claim, fields: []string{claimSize, "spec.volumeAttributesClassName"}, when: not(bound),
		condition: "until the claim is bound",
		message:   "A claim's {field} cannot change until it is bound. Wait, or recreate it.",
	},
	{
		kinds: claim, fields: []string{claimSize}, when: bound,
		allow: func(e *edit, from, to any) bool {
			// A growth that failed can be taken back, down to what the volume holds.
			return !object.Exceeds(from, to) || !e.olderThan(32) && object.Exceeds(to, capacity(e.before))
		},
		condition: "a bound claim can grow; from 1.32 it can shrink while above `status.capacity`",
		message:   "A claim cannot shrink. Make a smaller claim and copy the data.",
	},
	{
		kinds: claim, fields: []string{claimSize}, when: func(e *edit) bool { return bound(e) && !mayExpand(e) },
		allow:     func(_ *edit, from, to any) bool { return !object.Exceeds(to, from) },
		condition: "a claim grows only if its StorageClass has `allowVolumeExpansion`",
		message:   "This claim cannot grow: it needs a StorageClass with allowVolumeExpansion: true.",
	},
	{
		kinds: claim, fields: []string{"spec.volumeAttributesClassName"}, onceSet: true,
		when: func(e *edit) bool {
			return bound(e) && (e.olderThan(34) || object.At(e.before, "status", "currentVolumeAttributesClassName") != nil)
		},
		allow:     named,
		condition: "on removal; from 1.34 only once the class has been applied",
		message:   "A claim's attributes class cannot be removed. Name another instead.",
	},
	{
		kinds: volume, fields: []string{"spec"},
		except: []string{
			"spec.accessModes", "spec.capacity", "spec.claimRef", "spec.mountOptions", "spec.persistentVolumeReclaimPolicy",
			"spec.storageClassName", "spec.volumeAttributesClassName", "spec.nodeAffinity", "spec.csi.controllerExpandSecretRef",
		},
		message: "A volume's {field} cannot change. Set its reclaim policy to Retain, then recreate it.",
	},
	{kinds: volume, fields: []string{"spec.csi.controllerExpandSecretRef"}, onceSet: true, condition: "once set"},
	{
		kinds: volume, fields: []string{"spec.nodeAffinity"}, onceSet: true, allow: betaLabelsReplaced, marked: true,
		condition: "once set; a beta node label can give way to its stable name",
		message:   "A volume's nodeAffinity cannot change. Set its reclaim policy to Retain, then recreate it.",
	},
	{
		kinds: volume, fields: []string{"spec.volumeAttributesClassName"}, onceSet: true, allow: named,
		condition: "on removal",
		message:   "A volume's attributes class cannot be removed. Name another instead.",
	},
	{
		kinds:   []string{"StorageClass.storage.k8s.io"},
		fields:  []string{"provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"},
		message: "A StorageClass's {field} cannot change. {recreate}; its volumes stay as they are.",
	},
	{
		kinds: []string{"VolumeAttributesClass.storage.k8s.io"}, fields: []string{"driverName", "parameters"},
		message: "This class's {field} cannot change. Rename it to make a copy, and move claims to that.",
	},
	{kinds: []string{"CSIDriver.storage.k8s.io"}, fields: []string{"spec.attachRequired", "spec.volumeLifecycleModes"}},
	{kinds: []string{"CSIStorageCapacity.storage.k8s.io"}, fields: []string{"nodeTopology", "storageClassName"}},
	{kinds: []string{"VolumeAttachment.storage.k8s.io"}, fields: []string{"spec"}},
	{
		kinds: []string{"CSINode.storage.k8s.io"}, fields: []string{"spec.drivers[*]"}, find: changedDrivers,
		condition: "drivers can be added and removed; from 1.35 `allocatable` can change",
		message:   "A CSINode's driver cannot change. Remove it, push, then add it again.",
	},
}

func bound(e *edit) bool { return object.At(e.before, "status", "phase") == "Bound" }

func named(_ *edit, _, to any) bool { return !object.IsEmpty(to) }

func annotatedClass(claim object.Object) any {
	return object.At(claim, "metadata", "annotations", classAnnotation)
}

func mayExpand(e *edit) bool {
	if e.Expandable != nil {
		return *e.Expandable
	}
	return annotatedClass(e.before) != nil || object.String(e.before, "spec", "storageClassName") != ""
}

func capacity(claim object.Object) any {
	if size := object.At(claim, "status", "capacity", "storage"); size != nil {
		return size
	}
	return "0"
}

var stableLabels = map[string]string{
	"failure-domain.beta.kubernetes.io/zone":   "topology.kubernetes.io/zone",
	"failure-domain.beta.kubernetes.io/region": "topology.kubernetes.io/region",
	"beta.kubernetes.io/instance-type":         "node.kubernetes.io/instance-type",
	"beta.kubernetes.io/arch":                  "kubernetes.io/arch",
	"beta.kubernetes.io/os":                    "kubernetes.io/os",
}

func betaLabelsReplaced(_ *edit, from, to any) bool {
	old, now := object.Copy(asMap(from)), asMap(to)
	for _, p := range parsePatterns([]string{"required.nodeSelectorTerms[*].matchExpressions[*]"})[0].expand(old, nil) {
		was, _ := p.Get(old)
		key, _ := p.Field("key").Get(now)
		if stable, ok := stableLabels[object.String(asMap(was), "key")]; ok && key == stable {
			asMap(was)["key"] = stable
		}
	}
	return object.Equal(old, now)
}

func changedDrivers(e *edit) (paths []object.Path) {
	for i, item := range object.List(e.after, "spec", "drivers") {
		now := asMap(item)
		old := itemWith(object.List(e.before, "spec", "drivers"), "name", now["name"])
		if old != nil && !e.olderThan(35) {
			old, now = object.Without(old, "allocatable"), object.Without(now, "allocatable")
		}
		if old != nil && !object.Equal(old, now) {
			p := object.Fields("spec", "drivers").Item(i, object.Key{Name: "name", Value: object.String(now, "name")})
			paths = append(paths, e.edited(p, old, now)...)
		}
	}
	return paths
}
