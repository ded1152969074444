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

// Controller returns the object that controls o.
func Controller(o Object) (Ref, bool) {
	for _, item := range List(o, "metadata", "ownerReferences") {
		if ref, _ := item.(Object); ref["controller"] == true {
			return Ref{
				APIVersion: String(ref, "apiVersion"),
				Kind:       String(ref, "kind"),
				Namespace:  String(o, "metadata", "namespace"),
				Name:       String(ref, "name"),
			}, true
		}
	}
	return Ref{}, false
}
