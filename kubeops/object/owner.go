package object

import "strings"

// PastReplicaSet returns owner, the controller of o. For a Pod of a Deployment it
// returns that Deployment, whose ReplicaSets are named after it.
func PastReplicaSet(o Object, owner Ref) Ref {
	name, ok := strings.CutSuffix(owner.Name, "-"+String(o, "metadata", "labels", "pod-template-hash"))
	if ok && owner.Type() == "ReplicaSet.apps" {
		owner.Kind, owner.Name = "Deployment", name
	}
	return owner
}
