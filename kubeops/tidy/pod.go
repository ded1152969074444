package tidy

import (
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/object"
)

// markPod marks what a Pod gets beyond what its template does.
func markPod(n *node) {
	spec := n.at("spec")
	markPodSpec(spec)
	spec.defaults(values{"enableServiceLinks": true, "serviceAccountName": "default"})
	spec.at("nodeName").mark(allocated)
	for _, key := range []string{"priority", "preemptionPolicy", "overhead"} {
		spec.at(key).mark(derived)
	}
	spec.at("priorityClassName").markChosen()
	spec.at("imagePullSecrets").markChosen()
	spec.at("nodeSelector").markChosen()
	markTopologyLabels(n)

	for _, c := range containersOf(spec) {
		if spec.get("hostNetwork") == true {
			for _, port := range c.each("ports") {
				port.at("hostPort").markIf(port.get("containerPort"), defaulted)
			}
		}
		markAppArmor(n, c)
	}
	markResources(spec, n.text("metadata", "annotations", limitRanger))
	markToken(spec)
	markTolerations(spec.shellAt("tolerations").each())
	for _, term := range labelledTerms(spec) {
		markMergedLabelKeys(term)
	}
}

// markTopologyLabels marks the labels that admission copies from a Pod's node.
func markTopologyLabels(n *node) {
	for _, key := range []string{"topology.kubernetes.io/zone", "topology.kubernetes.io/region"} {
		label := n.at("metadata", "labels", key)
		if n.text("spec", "nodeName") != "" && label != nil && !label.owned() {
			label.mark(allocated)
		}
	}
}

// markResources marks requests that follow limits, and what a LimitRange set,
// of which note is the record.
func markResources(spec *node, note string) {
	ranged := limitRanged(note)
	requested := map[string]bool{}
	for _, c := range containersOf(spec) {
		for _, side := range []string{"requests", "limits"} {
			for name := range c.shellAt("resources", side).content() {
				requested[name] = true
				amount := c.at("resources", side, name)
				follows := side == "requests" && amount.is(c.get("resources", "limits", name))
				if follows || ranged[rangedAmount{c.text("name"), side, name}] && !amount.owned() {
					amount.mark(defaulted)
				}
			}
		}
	}
	whole := spec.at("resources")
	for name := range whole.shellAt("requests").content() {
		if !requested[name] {
			whole.at("requests", name).markIf(whole.get("limits", name), defaulted)
		}
	}
}

type rangedAmount struct{ container, side, resource string }

// limitRanged reads a note such as "LimitRanger plugin set: cpu, memory request
// for container app; cpu limit for init container setup".
func limitRanged(note string) map[rangedAmount]bool {
	set := map[rangedAmount]bool{}
	_, note, _ = strings.Cut(note, ": ")
	for clause := range strings.SplitSeq(note, "; ") {
		what, where, _ := strings.Cut(clause, " for ")
		words := strings.Fields(strings.ReplaceAll(what, ",", " "))
		container := where[strings.LastIndex(where, " ")+1:]
		for i := range len(words) - 1 {
			set[rangedAmount{container, words[len(words)-1] + "s", words[i]}] = true
		}
	}
	return set
}

// markToken marks the service account's token volume and its mounts.
func markToken(spec *node) {
	tokens := map[string]bool{}
	for _, volume := range spec.shellAt("volumes").each() {
		sources := volume.each("projected", "sources")
		// Admission asks for this odd lifetime so that its tokens can be told apart.
		if name := volume.text("name"); strings.HasPrefix(name, "kube-api-access-") &&
			len(sources) > 0 && sources[0].at("serviceAccountToken", "expirationSeconds").is(3607) {
			tokens[name] = true
		}
	}
	var mounts []*node
	for _, c := range containersOf(spec) {
		for _, mount := range c.shellAt("volumeMounts").each() {
			if mount.text("mountPath") == "/var/run/secrets/kubernetes.io/serviceaccount" {
				mounts = append(mounts, mount)
			} else {
				// A volume that is also mounted elsewhere cannot be left out.
				delete(tokens, mount.text("name"))
			}
		}
	}
	for _, n := range append(mounts, spec.each("volumes")...) {
		if tokens[n.text("name")] {
			n.mark(generated)
		}
	}
}

// markTolerations marks the two that admission gives a Pod which does not
// tolerate those taints in some other way.
func markTolerations(tolerations []*node) {
	for _, key := range []string{"node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"} {
		var covering []*node
		for _, t := range tolerations {
			if k, effect := t.text("key"), t.text("effect"); (k == key || k == "") && (effect == "NoExecute" || effect == "") {
				covering = append(covering, t)
			}
		}
		if len(covering) == 1 {
			injected := object.Object{"key": key, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": int64(300)}
			covering[0].markIf(injected, defaulted)
		}
	}
}

// labelledTerms returns the scheduling terms that may have matchLabelKeys.
func labelledTerms(spec *node) []*node {
	terms := slices.Clone(spec.each("topologySpreadConstraints"))
	for _, kind := range []string{"podAffinity", "podAntiAffinity"} {
		terms = append(terms, spec.each("affinity", kind, "requiredDuringSchedulingIgnoredDuringExecution")...)
		for _, weighted := range spec.each("affinity", kind, "preferredDuringSchedulingIgnoredDuringExecution") {
			terms = append(terms, weighted.at("podAffinityTerm"))
		}
	}
	return terms
}

// markMergedLabelKeys marks the expressions that the server appends to a term's
// selector, one for each of its label keys.
func markMergedLabelKeys(term *node) {
	pending := map[string]bool{}
	for list, operator := range map[string]string{"mismatchLabelKeys": "NotIn", "matchLabelKeys": "In"} {
		for _, key := range term.each(list) {
			pending[operator+" "+key.text()] = true
		}
	}
	expressions := term.at("labelSelector").shellAt("matchExpressions").each()
	for _, e := range slices.Backward(expressions) {
		id := e.text("operator") + " " + e.text("key")
		if pending[id] && len(e.each("values")) == 1 {
			e.mark(derived)
			delete(pending, id)
		}
	}
}

// markAppArmor marks whichever of the annotation and the field the server
// copied from the other.
func markAppArmor(pod, c *node) {
	annotation := pod.at("metadata", "annotations", "container.apparmor.security.beta.kubernetes.io/"+c.text("name"))
	if annotation == nil {
		return
	}
	field := c.at("securityContext", "appArmorProfile")
	switch {
	case annotation.owned() && !field.owned():
		c.at("securityContext").markShell()
		field.mark(generated)
	case !annotation.owned() && (field != nil || pod.at("spec", "securityContext", "appArmorProfile") != nil):
		annotation.mark(generated)
	}
}
