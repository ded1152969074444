package listing

import (
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/cluster"
)

var everywhere = []struct {
	group, kind, short string
	namespaced         bool
}{
	{"", "Pod", "po", true}, {"", "Service", "svc", true}, {"", "ConfigMap", "cm", true}, {"", "Secret", "", true},
	{"", "Node", "no", false}, {"", "Namespace", "ns", false}, {"", "PersistentVolumeClaim", "pvc", true},
	{"apps", "Deployment", "deploy", true}, {"apps", "StatefulSet", "sts", true}, {"apps", "DaemonSet", "ds", true},
	{"apps", "ReplicaSet", "rs", true}, {"batch", "Job", "", true}, {"batch", "CronJob", "cj", true},
}

// Known returns enough of a type that every cluster has to list it without
// discovery, which costs two round trips when its cache is cold.
func Known(name string) (cluster.Type, bool) {
	for _, e := range everywhere {
		singular := strings.ToLower(e.kind)
		t := cluster.Type{Group: e.group, Version: "v1", Resource: singular + "s", Singular: singular, Kind: e.kind, Namespaced: e.namespaced}
		if name != "" && slices.Contains([]string{singular, t.Resource, t.String(), e.short}, strings.ToLower(name)) {
			return t, true
		}
	}
	return cluster.Type{}, false
}
