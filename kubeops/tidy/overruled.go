package tidy

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kamend/kamend/kubeops/object"
)

// Overruling is a value that every server accepts and then sets aside, since
// another field of the object makes it meaningless.
type Overruling struct {
	Path object.Path
	// Stored is what the server has there instead, or nil.
	Stored any
	// Why is a clause that starts in lower case.
	Why string
}

// Overruled lists the values of o that the server sets aside. Live, which may be
// nil, has the fields that o leaves out.
func Overruled(live, o object.Object) (all []Overruling) {
	overrule := func(path object.Path, stored any, why string) {
		if value, _ := path.Get(o); !object.IsBlank(value) && !object.Equal(value, stored) {
			all = append(all, Overruling{path, stored, why})
		}
	}
	inSpec := func(field string) string {
		return cmp.Or(object.String(o, "spec", field), object.String(live, "spec", field))
	}
	switch kind := object.RefOf(o).Type(); kind {
	case "Service":
		if inSpec("sessionAffinity") != "ClientIP" {
			overrule(object.Fields("spec", "sessionAffinityConfig"), nil, "it counts only with sessionAffinity: ClientIP")
		}
		if inSpec("type") == "ExternalName" {
			overrule(object.Fields("spec", "internalTrafficPolicy"), nil, "an ExternalName Service has no traffic policy")
		}
	case "ServiceAccount":
		for i, item := range object.List(o, "secrets") {
			fields, _ := item.(object.Object)
			for _, field := range slices.Sorted(maps.Keys(fields)) {
				if field != "name" {
					overrule(object.Fields("secrets").Item(i).Field(field), nil, "only a Secret's name counts here")
				}
			}
		}
	default:
		if at, hasPods := podSpecs[kind]; hasPods {
			if name := object.String(object.Map(o, at...), "serviceAccountName"); name != "" {
				overrule(object.Fields(at...).Field("serviceAccount"), name, "serviceAccountName takes its place")
			}
		}
	}
	return all
}

var podSpecs = map[string][]string{
	"Pod":                   {"spec"},
	"PodTemplate":           {"template", "spec"},
	"ReplicationController": {"spec", "template", "spec"},
	"ReplicaSet.apps":       {"spec", "template", "spec"},
	"DaemonSet.apps":        {"spec", "template", "spec"},
	"Deployment.apps":       {"spec", "template", "spec"},
	"StatefulSet.apps":      {"spec", "template", "spec"},
	"Job.batch":             {"spec", "template", "spec"},
	"CronJob.batch":         {"spec", "jobTemplate", "spec", "template", "spec"},
}
