package rules

import (
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
)

var pod = []string{"Pod"}

// podExceptions are free to change, or have a rule of their own.
var podExceptions = []string{
	"spec.containers[*].image", "spec.initContainers[*].image",
	"spec.containers[*].resources", "spec.initContainers[*].resources", "spec.ephemeralContainers",
	"spec.activeDeadlineSeconds", "spec.tolerations", "spec.schedulingGates",
	"spec.nodeSelector", "spec.affinity.nodeAffinity", "spec.priority", "spec.preemptionPolicy",
}

var podRules = []rule{
	{kinds: pod, fields: []string{"spec"}, except: podExceptions},
	{
		kinds: pod, fields: []string{"spec.containers[*].resources", "spec.initContainers[*].resources"},
		find: resized, marked: true, before: ResizeSince, condition: "up to 1.32",
		message: "A Pod's resources cannot change on this version. {recreate}.",
	},
	{
		kinds: pod, fields: []string{"spec.containers[*].resources", "spec.initContainers[*].resources"},
		find: resized, since: ResizeSince, condition: "from 1.33, unless through `resize`",
		message: "A Pod's resources change only with --subresource resize.",
	},
	{
		kinds: pod, subresource: Resize, fields: []string{"*"}, ignored: true, except: slices.Concat(resizable, objectIdentity),
		message: "A resize changes only a Pod's resources, and would ignore {field}. Edit that without --subresource.",
	},
	{
		kinds: pod, fields: []string{"spec.ephemeralContainers"},
		message: "Ephemeral containers cannot be edited. Add one with kubectl debug.",
	},
	// Admission puts these two back when they are removed.
	{kinds: pod, fields: []string{"spec.priority", "spec.preemptionPolicy"}, allow: removed, marked: true},
	{
		kinds: pod, fields: []string{"spec.activeDeadlineSeconds"}, onceSet: true, allow: lowered,
		condition: "once set; it can be lowered",
		message:   "A Pod's deadline can only be lowered. {recreate} for a longer one.",
	},
	{
		kinds: pod, fields: []string{"spec.tolerations"}, allow: tolerationsKept,
		condition: "tolerations can be added, and `tolerationSeconds` can change",
		message:   "A Pod's tolerations cannot be changed or removed. Add another instead.",
	},
	{
		kinds: pod, fields: []string{"spec.schedulingGates"}, allow: onlyRemovals,
		condition: "gates can be removed",
		message:   "A Pod's scheduling gates can only be removed. {recreate} to add one.",
	},
	{
		kinds: pod, fields: []string{"spec.nodeSelector", "spec.affinity.nodeAffinity"}, when: not(gated),
		condition: "without scheduling gates",
	},
	{
		kinds: pod, fields: []string{"spec.nodeSelector[*]"}, when: gated, onceSet: true,
		condition: "with scheduling gates; keys can be added",
		message:   "A gated Pod's nodeSelector can only gain keys. {recreate}.",
	},
	{
		kinds: pod, fields: []string{"spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms"},
		when: gated, onceSet: true, allow: termsNarrowed,
		condition: "with scheduling gates, once set; each term can gain requirements at its end",
		message:   "A gated Pod's node affinity terms can only gain requirements. {recreate}.",
	},
	{
		kinds: pod,
		fields: []string{
			`metadata.annotations["container.apparmor.security.beta.kubernetes.io/*"]`,
			`metadata.annotations["kubernetes.io/config.mirror"]`,
		},
		message: "A Pod cannot gain, lose or change this annotation. {recreate}.",
	},
}

const (
	// Resize is the subresource through which a running Pod's resources change.
	Resize = "resize"
	// ResizeSince is the first minor version that serves it unasked.
	ResizeSince = 33
)

var (
	resizable = []string{
		"spec.containers[*].resources", "spec.containers[*].resizePolicy",
		"spec.initContainers[*].resources", "spec.initContainers[*].resizePolicy", "spec.resources",
	}
	objectIdentity = []string{"apiVersion", "kind", "metadata.resourceVersion", "metadata.managedFields"}
)

// Resizes reports whether a change at p in an object of a kind is one for Resize.
func Resizes(kind object.Ref, p object.Path) bool {
	return kind.Type() == "Pod" && parsePatterns(resizable).cover(p)
}

func gated(e *edit) bool { return object.At(e.before, "spec", "schedulingGates") != nil }

func lowered(_ *edit, from, to any) bool {
	old, _ := from.(int64)
	n, ok := to.(int64)
	return ok && n <= old
}

// resized finds the containers that keep their name and change their resources.
func resized(e *edit) (paths []object.Path) {
	for _, list := range []string{"containers", "initContainers"} {
		for i, item := range object.List(e.after, "spec", list) {
			now := asMap(item)
			old := itemWith(object.List(e.before, "spec", list), "name", now["name"])
			if old != nil && !object.Equal(old["resources"], now["resources"]) {
				p := object.Fields("spec", list).Item(i, object.Key{Name: "name", Value: object.String(now, "name")})
				paths = append(paths, e.edited(p.Field("resources"), old["resources"], now["resources"])...)
			}
		}
	}
	return paths
}

func tolerationsKept(_ *edit, from, to any) bool {
	timeless := func(list []any) (out []any) {
		for _, t := range list {
			out = append(out, object.Without(asMap(t), "tolerationSeconds"))
		}
		return out
	}
	now := timeless(asList(to))
	// Admission adds a toleration for each of these taints, unless one covers it.
	for _, key := range []string{"node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"} {
		covers := func(item any) bool {
			t := asMap(item)
			return (t["key"] == nil || t["key"] == key) && (t["effect"] == nil || t["effect"] == "NoExecute")
		}
		if !slices.ContainsFunc(now, covers) {
			now = append(now, object.Object{"key": key, "operator": "Exists", "effect": "NoExecute"})
		}
	}
	return change.Subset(timeless(asList(from)), now)
}

func termsNarrowed(_ *edit, from, to any) bool {
	return slices.EqualFunc(asList(from), asList(to), func(old, now any) bool {
		kept := func(field string) bool { return startsWith(asList(asMap(now)[field]), asList(asMap(old)[field])) }
		return kept("matchExpressions") && kept("matchFields")
	})
}
