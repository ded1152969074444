package refs

import (
	"path"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/object"
)

// row is one way of naming another object.
type row struct {
	// at is a pattern, as for place.find, and name the field there that holds the name.
	at, name string
	// target has the version and kind of what is named.
	target object.Ref
	use    Use
	// refine says which keys are used, and how. It is nil if all are, in the row's way.
	refine refinement
}

// A refinement is also given the place that the row's pattern starts from.
type refinement func(r Reference, at, start place) []Reference

var (
	configMap = object.Ref{APIVersion: "v1", Kind: "ConfigMap"}
	secret    = object.Ref{APIVersion: "v1", Kind: "Secret"}
)

// podSpecs says where each type keeps the spec of its Pods.
var podSpecs = map[string][]string{
	"Pod":                   {"spec"},
	"Deployment.apps":       {"spec", "template", "spec"},
	"StatefulSet.apps":      {"spec", "template", "spec"},
	"DaemonSet.apps":        {"spec", "template", "spec"},
	"ReplicaSet.apps":       {"spec", "template", "spec"},
	"ReplicationController": {"spec", "template", "spec"},
	"Job.batch":             {"spec", "template", "spec"},
	"CronJob.batch":         {"spec", "jobTemplate", "spec", "template", "spec"},
}

const containers = "initContainers|containers|ephemeralContainers"

// podTable has its patterns from a Pod's spec.
var podTable = []row{
	{containers + ".env.valueFrom.configMapKeyRef", "name", configMap, Variable, oneKey},
	{containers + ".env.valueFrom.secretKeyRef", "name", secret, Variable, oneKey},
	{containers + ".envFrom.configMapRef", "name", configMap, EnvFrom, lessOverridden},
	{containers + ".envFrom.secretRef", "name", secret, EnvFrom, lessOverridden},
	{"volumes.configMap", "name", configMap, Volume, byMount},
	{"volumes.secret", "secretName", secret, Volume, byMount},
	{"volumes.projected.sources.configMap", "name", configMap, Projected, byMount},
	{"volumes.projected.sources.secret", "name", secret, Projected, byMount},
	{"volumes.csi.nodePublishSecretRef", "name", secret, Driver, ifMounted},
	{"volumes.cephfs|cinder|flexVolume|iscsi|rbd|scaleIO|storageos.secretRef", "name", secret, Driver, ifMounted},
	{"volumes.azureFile", "secretName", secret, Driver, ifMounted},
	{"imagePullSecrets", "name", secret, ImagePull, nil},
	{"volumes.persistentVolumeClaim", "claimName", claim, Claim, unlessTemplated},
	{"volumes.ephemeral.volumeClaimTemplate.spec", "storageClassName", storageClass, Storage, nil},
	{"", "serviceAccountName", serviceAccount, Identity, nil},
	{"", "priorityClassName", priorityClass, Class, nil},
	{"", "runtimeClassName", runtimeClass, Class, nil},
}

func oneKey(r Reference, at, _ place) []Reference {
	r.Key, r.PartPath = object.String(at.content, "key"), at.path.Field("key")
	return []Reference{r}
}

// lessOverridden leaves out the keys whose variables the container's env sets
// anew, unless a value there is built from one, as in PATH: $(PATH):/opt.
func lessOverridden(r Reference, at, _ place) []Reference {
	container := place{content: at.item}
	source := container.under("envFrom")[at.path[len(at.path)-2].Index]
	env := container.under("env")
	for _, variable := range env {
		name := object.String(variable.content, "name")
		key, fits := strings.CutPrefix(name, object.String(source.content, "prefix"))
		expanded := slices.ContainsFunc(env, func(v place) bool { return strings.Contains(object.String(v.content, "value"), "$("+name+")") })
		// An optional source that is missing sets nothing.
		maySkip := slices.ContainsFunc(variable.find("valueFrom.configMapKeyRef|secretKeyRef|fileKeyRef"), func(p place) bool { return p.content["optional"] == true })
		if fits && !expanded && !maySkip {
			r.Except = append(r.Except, key)
		}
	}
	return []Reference{r}
}

// mountsOf returns each mount of a volume. Its item is the container.
func mountsOf(volume object.Object, spec place) []place {
	return slices.DeleteFunc(spec.find(containers+".volumeMounts|volumeDevices"), func(m place) bool {
		return object.String(m.content, "name") != object.String(volume, "name")
	})
}

func ifMounted(r Reference, at, spec place) []Reference {
	if len(mountsOf(at.item, spec)) == 0 {
		r.Use = Unmounted
	}
	return []Reference{r}
}

// byMount gives a reference for each key and way in which a volume is mounted.
func byMount(r Reference, at, spec place) (all []Reference) {
	add := func(key string, use Use, part object.Path) {
		if !slices.ContainsFunc(all, func(seen Reference) bool { return seen.Key == key && seen.Use == use }) {
			next := r
			next.Key, next.Use, next.PartPath = key, use, part
			next.Guessed = key != "" && r.Use == Projected && len(at.under("items")) == 0
			all = append(all, next)
		}
	}
	items := at.under("items")
	for _, mount := range mountsOf(at.item, spec) {
		// What a subPathExpr comes to is known only in the Pod, so it may be any file.
		use, part := r.Use, path.Clean(object.String(mount.content, "subPath"))
		if part != "." || object.String(mount.content, "subPathExpr") != "" {
			use = SubPath
		} else if isInit(mount, spec) {
			use = InitMount
		}
		for _, key := range keysUnder(part, items) {
			var named object.Path
			if use == SubPath && len(items) == 0 {
				named = mount.path.Field("subPath")
			}
			add(key, use, named)
		}
	}
	// The volume still names the keys that no mount shows.
	for _, key := range keysUnder(".", items) {
		if !slices.ContainsFunc(all, func(seen Reference) bool { return seen.Key == key || key == "" }) {
			add(key, Unmounted, nil)
		}
	}
	return all
}

// isInit is false for a sidecar, which is an init container that goes on running.
func isInit(mount, spec place) bool {
	return mount.path[len(spec.path)].Field == "initContainers" && object.String(mount.item, "restartPolicy") != "Always"
}

// keysUnder returns the keys whose files lie at or under a part of a volume, which
// is "." for all of it. The key "" stands for every key.
func keysUnder(part string, items []place) (keys []string) {
	switch {
	case len(items) == 0 && part == ".":
		return []string{""}
	case len(items) == 0:
		return []string{part}
	}
	for _, item := range items {
		file := path.Clean(object.String(item.content, "path"))
		if part == "." || file == part || strings.HasPrefix(file, part+"/") {
			keys = append(keys, object.String(item.content, "key"))
		}
	}
	return keys
}
