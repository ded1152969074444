package breakage

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/refs"
)

// without says what follows from a reference that leads nowhere.
var without = map[refs.Use]string{
	refs.ImagePull:  "Images are pulled without that login.",
	refs.Claim:      "New Pods wait for it.",
	refs.OwnClaim:   "Its Pod is next started on an empty volume.",
	refs.Storage:    "The claim gets no volume.",
	refs.Identity:   "New Pods are refused.",
	refs.Class:      "New Pods are refused.",
	refs.Controller: "It may be that no controller serves this.",
	refs.Backend:    "Requests for it fail.",
	refs.Parent:     "The route gets no traffic.",
	refs.TLS:        "Clients get a wrong certificate, or none.",
	refs.Scaled:     "Nothing is scaled.",
	refs.Grant:      "The binding grants nothing.",
	refs.Subject:    "The binding gives it nothing.",
	refs.Webhook:    "Each call of the webhook fails.",
}

func consequence(r refs.Reference, keyIsMissing bool) string {
	switch {
	case without[r.Use] != "":
		return without[r.Use]
	case r.Use == refs.SubPath && keyIsMissing:
		return "New Pods do not get that file."
	}
	return "New Pods cannot start."
}

// isNeeded reports whether anything breaks without the target.
func isNeeded(r refs.Reference) bool { return !r.Optional && r.Use != refs.Unmounted }

// isEverywhere reports whether Kubernetes makes the object in each namespace.
func isEverywhere(ref object.Ref) bool {
	return ref.Kind == "ServiceAccount" && ref.Name == "default" || ref.Kind == "ConfigMap" && ref.Name == "kube-root-ca.crt"
}

// parts returns the keys or ports of a target, of the sort that a reference names.
func parts(target object.Object, r refs.Reference) (names []string) {
	if r.Port == "" {
		fields := []string{"data", "stringData", "binaryData"}
		if r.Use == refs.Variable {
			fields = fields[:2] // the kubelet takes no variable from binaryData
		}
		for _, field := range fields {
			names = append(names, slices.Sorted(maps.Keys(object.Map(target, field)))...)
		}
		return names
	}
	for _, item := range object.List(target, "spec", "ports") {
		port, _ := item.(object.Object)
		names = append(names, fmt.Sprint(port["port"]))
		if name := object.String(port, "name"); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// missingPart returns the key or port that a reference names and its target lacks: "key A", "port 80", or "".
func missingPart(target object.Object, r refs.Reference) string {
	switch {
	case r.Key != "" && !r.Guessed && !slices.Contains(parts(target, r), r.Key):
		return "key " + r.Key
	case r.Port != "" && object.At(target, "spec", "type") != "ExternalName" && !slices.Contains(parts(target, r), r.Port):
		return "port " + r.Port
	}
	return ""
}

// missingTargets checks the references that the change adds or alters.
func missingTargets(w world, c Change) (findings []finding.Finding) {
	type named struct {
		target    identity
		key, port string
	}
	known := map[named]bool{}
	for _, r := range refs.Of(c.Before) {
		known[named{identify(r.Target), r.Key, r.Port}] = isNeeded(r) || known[named{identify(r.Target), r.Key, r.Port}]
	}
	var pending []func() []finding.Finding
	for _, r := range refs.Of(c.After) {
		id := named{identify(r.Target), r.Key, r.Port}
		if isNeeded(r) && !known[id] && !w.promised[id.target] && !isEverywhere(r.Target) {
			known[id], pending = true, append(pending, w.checkReference(r, c.Ref().Namespace))
		}
	}
	for _, wait := range pending {
		for _, f := range wait() {
			// Ten keys of one Secret that is not there are one fault.
			if !slices.ContainsFunc(findings, func(earlier finding.Finding) bool { return earlier.Message == f.Message }) {
				findings = append(findings, f)
			}
		}
	}
	return findings
}

func (w world) checkReference(r refs.Reference, from string) func() []finding.Finding {
	get, names := w.get(r.Target), func() []string { return nil }
	if _, inBatch := w.changed[identify(r.Target)]; !inBatch {
		names = w.names(r.Target) // asking only after a miss would take another round trip
	}
	return func() []finding.Finding {
		found, where := get(), ""
		if r.Target.Namespace != "" && r.Target.Namespace != from {
			where = " in " + r.Target.Namespace
		}
		_, unknownType := errors.AsType[*cluster.UnknownTypeError](found.err)
		switch {
		case unknownType && r.Target.APIVersion == "apps/v1":
			return []finding.Finding{warning(r.Path, nil, "There is no kind %s in apps/v1. %s", r.Target.Kind, consequence(r, false))}
		case !found.whole, len(found.objects) == 0 && r.Use == refs.Storage && w.hasVolumeOf(r.Target.Name):
			return nil
		case len(found.objects) == 0:
			return []finding.Finding{warning(r.Path, nil, "There is no %s %s%s. %s%s",
				r.Target.Kind, r.Target.Name, where, consequence(r, false), didYouMean(r.Target.Name, names(), ""))}
		}
		part := missingPart(found.objects[0], r)
		if part == "" {
			return nil
		}
		at := r.PartPath
		if at == nil {
			at = r.Path
		}
		_, typed, _ := strings.Cut(part, " ")
		hint := didYouMean(typed, parts(found.objects[0], r), "It has")
		return []finding.Finding{warning(at, []object.Ref{r.Target}, "%s %s%s has no %s. %s%s", r.Target.Kind, r.Target.Name, where, part, consequence(r, true), hint)}
	}
}

// hasVolumeOf reports whether a claim may bind to a volume that was made by hand, whose class need not exist.
func (w world) hasVolumeOf(class string) bool {
	return slices.ContainsFunc(w.list(volumes, "")().objects, func(v object.Object) bool { return object.String(v, "spec", "storageClassName") == class })
}
