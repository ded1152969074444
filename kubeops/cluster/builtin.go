package cluster

// Every server has these types, so no round trip goes on their discovery.
var (
	Pods                = Type{Version: "v1", Resource: "pods", Kind: "Pod", Namespaced: true}
	ReplicaSets         = Type{Group: "apps", Version: "v1", Resource: "replicasets", Kind: "ReplicaSet", Namespaced: true}
	ControllerRevisions = Type{Group: "apps", Version: "v1", Resource: "controllerrevisions", Kind: "ControllerRevision", Namespaced: true}
	Jobs                = Type{Group: "batch", Version: "v1", Resource: "jobs", Kind: "Job", Namespaced: true}
)
