package assign

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/secret"
)

// entry is a field that people often change. A path that ends in [*] stands for each key of a map.
type entry struct{ label, path string }

// variable is the label of an entry whose fields go by their own names, and are offered only if they are set.
const variable = "env"

var (
	replicas  = []entry{{"replicas", "spec.replicas"}}
	suspend   = []entry{{"suspend", "spec.suspend"}}
	paused    = []entry{{"paused", "spec.paused"}}
	podFields = containers("spec.template.spec")
)

func containers(pod string) []entry {
	each := pod + ".containers[*]."
	return []entry{
		{"image", each + "image"}, {"init image", pod + ".initContainers[*].image"},
		{"cpu request", each + "resources.requests.cpu"}, {"cpu limit", each + "resources.limits.cpu"},
		{"memory request", each + "resources.requests.memory"}, {"memory limit", each + "resources.limits.memory"},
		{variable, each + "env[*].value"},
	}
}

// common has what people change most in each kind, the likeliest first.
var common = map[string][]entry{
	"Deployment.apps":       slices.Concat(replicas, podFields, paused),
	"StatefulSet.apps":      slices.Concat(replicas, podFields),
	"ReplicaSet.apps":       slices.Concat(replicas, podFields),
	"ReplicationController": slices.Concat(replicas, podFields),
	"DaemonSet.apps":        podFields,
	"CronJob.batch":         slices.Concat(suspend, []entry{{"schedule", "spec.schedule"}}, containers("spec.jobTemplate.spec.template.spec")),
	"Job.batch":             slices.Concat(suspend, []entry{{"parallelism", "spec.parallelism"}}),
	"Pod":                   {{"image", "spec.containers[*].image"}},
	"Node":                  {{"cordoned", "spec.unschedulable"}},
	"Service":               {{"type", "spec.type"}, {"port", "spec.ports[*].port"}, {"target port", "spec.ports[*].targetPort"}},
	"ConfigMap":             {{"", "data[*]"}},
	"Secret":                {{"", "stringData[*]"}},
	"ResourceQuota":         {{"", "spec.hard[*]"}},
	"PersistentVolumeClaim": {{"size", "spec.resources.requests.storage"}},
	"PersistentVolume":      {{"reclaim policy", "spec.persistentVolumeReclaimPolicy"}},

	"HorizontalPodAutoscaler.autoscaling": {{"min replicas", "spec.minReplicas"}, {"max replicas", "spec.maxReplicas"}},
	"PodDisruptionBudget.policy":          {{"min available", "spec.minAvailable"}, {"max unavailable", "spec.maxUnavailable"}},
	"Ingress.networking.k8s.io":           {{"host", "spec.rules[*].host"}, {"class", "spec.ingressClassName"}},
	"StorageClass.storage.k8s.io":         {{"allow expansion", "allowVolumeExpansion"}},
}

// entriesFor falls back, for a kind that is not in the table, on the single values in its spec.
func entriesFor(ref object.Ref, s *schema.Schema) []entry {
	if entries, ok := common[ref.Type()]; ok {
		return entries
	}
	usual := slices.DeleteFunc(slices.Concat(replicas, suspend, paused), func(e entry) bool { return s.Field("spec").Field(e.label) == nil })
	return append(usual, entry{"", "spec[*]"})
}

// Common returns the fields that people change most in objects, which are of one kind.
func Common(objects []object.Object, s *schema.Schema) (fields []Field) {
	places := map[string]int{}
	for _, e := range entriesFor(object.RefOf(objects[0]), s) {
		pattern, _ := ParsePath(e.path) // the table's are sound
		start := len(fields)
		for _, o := range objects {
			for _, path := range expand(secret.Decode(o), pattern, nil) {
				f, err := FieldAt(o, s, path)
				if err != nil || e.label == variable && !object.Has(o, path) {
					continue
				}
				i, listed := places[f.Path.String()]
				if !listed {
					f.Label = cmp.Or(e.label, f.Label)
					places[f.Path.String()], fields = len(fields), append(fields, f)
				} else if !f.Masked && !slices.Contains(fields[i].Values, f.Values[0]) {
					fields[i].Values = append(fields[i].Values, f.Values...)
				}
			}
		}
		tellApart(fields[start:], e)
	}
	return fields
}

// tellApart adds to the labels of one entry's fields the names of the items that they are in.
func tellApart(fields []Field, e entry) {
	inSeveral := slices.ContainsFunc(fields, func(f Field) bool {
		return e.label != "" && len(fields) > 1 && itemName(f.Path) != itemName(fields[0].Path)
	})
	for i, f := range fields {
		if e.label == variable {
			fields[i].Label += " " + itemName(f.Path[len(f.Path)-2:])
		}
		if inSeveral {
			fields[i].Label += " of " + itemName(f.Path)
		}
	}
}

// expand returns the paths in v that the rest of a pattern stands for.
func expand(v any, pattern, at object.Path) (paths []object.Path) {
	if len(at) == len(pattern) {
		return []object.Path{at}
	}
	step := pattern[len(at)]
	m, _ := v.(object.Object)
	if !isEvery(step) {
		return expand(m[step.Field], pattern, at.Field(step.Field))
	}
	for _, key := range slices.Sorted(maps.Keys(m)) {
		paths = append(paths, expand(m[key], pattern, at.Field(key))...)
	}
	list, _ := v.([]any)
	for i, item := range list {
		paths = append(paths, expand(item, pattern, at.Item(i))...)
	}
	return paths
}

func itemName(path object.Path) string {
	step := path[slices.IndexFunc(path, func(s object.Step) bool { return s.Item })]
	if len(step.Keys) == 0 {
		return fmt.Sprintf("item %d", step.Index)
	}
	return step.Keys[0].Value
}
