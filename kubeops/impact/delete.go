package impact

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/crd"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/gitops"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/pause"
	"github.com/kamend/kamend/kubeops/text"
)

// Deletion is the deletion of an object for good.
type Deletion struct {
	Keepers gitops.Keepers
	Live    object.Object
	// Cascade is background, foreground or orphan.
	Cascade string
	Belongings
}

// Findings say what goes with the object, who makes it again, what may hold it up,
// and how much of it an undo brings back.
func (d Deletion) Findings() (out []finding.Finding) {
	add := func(kind finding.Kind, verdicts []verdict) {
		for _, v := range verdicts {
			f := remark(kind, v.severity, nil, v.message)[0]
			f.Fate, f.By, f.Pausable = v.fate, v.by, v.pausable
			out = append(out, f)
		}
	}
	add(finding.Deletes, d.losses())
	if len(out) > 0 {
		out[0].Detail = d.listing()
	}
	add(finding.Deletes, slices.Concat(d.ownLosses(), d.waits()))
	remade := d.remade()
	add(finding.Managed, remade)
	add(finding.Undo, d.undo(remade != nil))
	finding.Sort(out)
	return out
}

// LosesData reports whether stored data can go with the object.
func (d Deletion) LosesData() bool { return LosesData(d.Live) || d.Cascade != "orphan" && d.holdData() }

// losses are the other objects that go with it, or that it leaves behind.
func (d Deletion) losses() []verdict {
	ref, all := object.RefOf(d.Live), countByKind(d.Objects)
	more := ""
	if d.Unread != nil {
		more = " Not counted, since they could not be listed in full: " + text.List(d.Unread) + "."
	}
	unknown := d.Unsought || d.Unread != nil
	switch kind := ref.Type(); {
	case kind == "Namespace" && all == "":
		return warn("Everything in namespace %s is deleted, data included, whatever --cascade says.%s", ref.Name, more)
	case kind == "Namespace":
		return warn("Everything in namespace %s is deleted, data included, whatever --cascade says: %s.%s", ref.Name, all, more)
	case kind == crd.Type && all == "" && !unknown:
		return note("There is no %s in the cluster, so none is lost.", object.String(d.Live, "spec", "names", "kind"))
	case kind == crd.Type && unknown:
		return warn("Every %s in the cluster is deleted, whatever --cascade says. They could not be counted.", object.String(d.Live, "spec", "names", "kind"))
	case kind == crd.Type:
		return warn("Every %s in the cluster is deleted, whatever --cascade says: %s.", object.String(d.Live, "spec", "names", "kind"), all)
	case all != "" && d.Cascade == "orphan":
		return note("What it owns stays, and nothing looks after it any more: %s.%s", all, more)
	case all != "" && d.holdData():
		return warn("What it owns is deleted too, with the data in its claims: %s. --cascade orphan keeps that.%s", all, more)
	case all != "" && kind == "Service" && !slices.ContainsFunc(d.Objects, func(o object.Object) bool { return o["kind"] != "EndpointSlice" }):
		return nil // these are a part of the Service, to its user
	case all != "":
		return warn("What it owns is deleted too: %s. --cascade orphan keeps that.%s", all, more)
	case unknown && d.Cascade != "orphan" && (kind != "Pod" && usuallyOwned[kind] != nil || !cluster.BuiltIn(ref.GVK().Group)):
		return warn("Any object that it owns is deleted too; --cascade orphan keeps them.%s", more)
	}
	return nil
}

// countByKind spells "1 ReplicaSet, 3 Pods", with claims first.
func countByKind(objects []object.Object) string {
	counts := map[string]int{}
	var kinds, parts []string
	for _, o := range objects {
		kind := object.RefOf(o).Kind
		if counts[kind]++; counts[kind] == 1 && kind == claimType {
			kinds = slices.Insert(kinds, 0, kind)
		} else if counts[kind] == 1 {
			kinds = append(kinds, kind)
		}
	}
	for _, kind := range kinds {
		parts = append(parts, fmt.Sprintf("%d %s", counts[kind], plural(kind, counts[kind])))
	}
	return strings.Join(parts, ", ")
}

func plural(kind string, n int) string {
	if n == 1 {
		return kind
	}
	resource, _ := meta.UnsafeGuessKindToResource(object.Ref{Kind: kind}.GVK())
	return kind[:len(kind)-1] + strings.Replace(resource.Resource[len(kind)-1:], strings.ToLower(kind[len(kind)-1:]), kind[len(kind)-1:], 1)
}

// listing names the objects, for the details of a finding.
func (d Deletion) listing() string {
	const most = 200
	var lines []string
	for _, o := range d.Objects[:min(len(d.Objects), most)] {
		ref := object.RefOf(o)
		line := ref.String()
		if object.RefOf(d.Live).Type() == crd.Type && ref.Namespace != "" {
			line += " in " + ref.Namespace
		}
		lines = append(lines, text.Safe(line))
	}
	if len(d.Objects) > most {
		lines = append(lines, fmt.Sprintf("and %d more", len(d.Objects)-most))
	}
	return strings.Join(lines, "\n")
}

// ownLosses are what ends with the object itself.
func (d Deletion) ownLosses() []verdict {
	live := d.Live
	switch ref := object.RefOf(live); ref.Type() {
	case "Pod":
		if !finished(live) {
			return warn("Its containers stop. Their logs, their files and any emptyDir data are lost.")
		}
	case "StatefulSet.apps":
		if len(object.List(live, "spec", "volumeClaimTemplates")) == 0 || d.holdData() {
			return nil
		} else if LosesData(live) && d.Cascade != "orphan" {
			return claimLosses(live, live, false)
		}
		return note("Its claims stay, with their data.")
	case "Service":
		if object.String(live, "spec", "type") == "LoadBalancer" {
			return warn("Its load balancer is deleted. A new one may get another external address.")
		}
		return note("Its name no longer resolves, and it takes no traffic.")
	case claimType:
		volume, policy := object.String(live, "spec", "volumeName"), object.String(d.Volume, "spec", "persistentVolumeReclaimPolicy")
		switch {
		case volume == "":
			return note("The claim is not bound, so it holds no data.")
		case policy == "":
			return warn("The data in volume %s is lost, unless its reclaim policy is Retain. That could not be read.", volume)
		case policy == "Retain":
			return note("Volume %s keeps the data, as its reclaim policy is Retain. No claim can use it until its claimRef is cleared.", volume)
		}
		return warn("The data in volume %s is lost, as its reclaim policy is %s.", volume, policy)
	case "PersistentVolume", "ServiceAccount":
		return losses(live, live, false)
	case "Node":
		return warn("Its Pods are deleted, without a drain. The machine itself keeps running.")
	case "RoleBinding.rbac.authorization.k8s.io", "ClusterRoleBinding.rbac.authorization.k8s.io":
		return warn("Its subjects lose these rights. If your own come from it, you may be unable to undo this.")
	}
	return nil
}

func finished(pod object.Object) bool {
	phase := object.String(pod, "status", "phase")
	return phase == "Succeeded" || phase == "Failed"
}

func (d Deletion) waits() []verdict {
	if object.Terminating(d.Live) {
		return append(note("It is being deleted already. Deleting it again does not hurry that."), holdUps(d.Live, "")...)
	}
	// Every claim has its finalizer, which holds only one that is in use.
	finalizers := slices.DeleteFunc(slices.Clone(object.List(d.Live, "metadata", "finalizers")), func(f any) bool { return f == "kubernetes.io/pvc-protection" })
	out := holdUps(object.With(d.Live, finalizers, "metadata", "finalizers"), "")
	if len(finalizers) < len(object.List(d.Live, "metadata", "finalizers")) {
		out = append(out, note("It stays for as long as a Pod uses it, and the deletion cannot be called off.")...)
	}
	return out
}

// remade says who will make the object again.
func (d Deletion) remade() []verdict {
	ref := object.RefOf(d.Live)
	owner, controlled := object.Controller(d.Live)
	switch pair := owner.Type() + ">" + ref.Type(); {
	case ref.Type() == "ServiceAccount" && ref.Name == "default", ref.Type() == "Service" && ref.Name == "kubernetes" && ref.Namespace == "default":
		return fated(finding.AtOnce, object.Ref{}, warn("Kubernetes makes this again at once."))
	case !controlled, gitops.SpeakForController(owner):
		return d.redeployed()
	case pair == "Node>Pod":
		return warn("This only mirrors a static Pod, which keeps running. Node %s makes it again.", owner.Name)
	case pair == "CronJob.batch>Job.batch", pair == "Job.batch>Pod" && finished(d.Live), pair == "ReplicaSet.apps>Pod" && finished(d.Live),
		pair == "Deployment.apps>ReplicaSet.apps" && replicas(d.Live) == 0, pair == "Pod>PersistentVolumeClaim":
		return nil
	case ref.Type() == "Pod" && cluster.BuiltIn(owner.GVK().Group):
		workload := object.PastReplicaSet(d.Live, owner)
		return note("%s %s makes a new Pod in its place.", workload.Kind, workload.Name)
	}
	return warn("%s %s controls this, and will likely make it again. To be rid of it, change or delete that.", owner.Kind, owner.Name)
}

func (d Deletion) redeployed() (out []verdict) {
	for _, v := range d.Keepers.Judge(gitops.Deletion(d.Live))[0] {
		if v.ByHelm || pause.IsTool(v.By) {
			v.Message += " To be rid of it, take it out of its source."
		}
		out = append(out, verdict{finding.Warning, v.Message, v.Fate, v.By, v.Pausable})
	}
	return out
}

// undo says beforehand what an undo cannot bring back.
func (d Deletion) undo(remade bool) []verdict {
	_, controlled := object.Controller(d.Live)
	switch kind := object.RefOf(d.Live).Type(); {
	case kind == "Secret" && len(object.Map(d.Live, "data")) > 0:
		return warn("Undo cannot make it again once kamend has exited, since the history never keeps a Secret's values.")
	case kind == "Namespace":
		return warn("Undo makes only the empty namespace again, and nothing that was in it.")
	case kind == crd.Type && (len(d.Objects) > 0 || d.Unread != nil):
		return warn("Undo makes only the definition again, and none of its resources.")
	case kind == claimType && object.String(d.Volume, "spec", "persistentVolumeReclaimPolicy") == "Retain":
		return note("Undo makes the claim again. It gets its volume back once that claimRef is cleared.")
	case kind == claimType && object.String(d.Live, "spec", "volumeName") != "",
		kind == "PersistentVolume" && object.String(d.Live, "spec", "persistentVolumeReclaimPolicy") == "Delete",
		d.Cascade != "orphan" && (d.holdData() || kind == "StatefulSet.apps" && LosesData(d.Live)):
		return warn("Undo makes the object again, but cannot bring the data back.")
	case controlled && remade:
		return note("Undo cannot take this back once its controller has replaced it.")
	case kind == "Job.batch":
		return note("Undo makes it again, and it then runs again from the start.")
	case len(d.Objects) > 0 && d.Cascade != "orphan" && object.At(d.Live, "spec", "template") != nil && usuallyOwned[kind] != nil:
		return note("Undo makes it again, with new Pods and no earlier revisions.")
	case len(d.Objects) > 0 && d.Cascade != "orphan" && kind != "Service":
		return note("Undo makes it again, but not what it owns. Only a controller can make that anew.")
	}
	return note("Undo makes it again.")
}
