package gitops

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/pause"
	"github.com/kamend/kamend/kubeops/refs"
)

// flux is what a Kustomization and a HelmRelease have in common.
type flux struct {
	ref object.Ref
	// object is nil if it could not be read, and unread then says why.
	object object.Object
	unread unread
	// dropped is set if it no longer has the object, whose fields are still in its name.
	dropped bool
	// locked is set if the user may not patch it.
	locked bool
}

// findFlux goes by the labels GROUP/name and GROUP/namespace.
func findFlux(r reader, live object.Object, k kind, ref object.Ref, manager string) (f flux, found bool) {
	ref.Name, ref.Namespace = object.Label(live, k.group+"/name"), object.Label(live, k.group+"/namespace")
	// A HelmRelease is written by its own controller whoever manages it.
	written := writtenBy(live, manager) && object.RefOf(live).Type() != ref.Type()
	if !written && (ref.Name == "" || isDerived(live)) {
		return flux{}, false
	}
	r.expect(k)
	locked := r.startLocked(k, ref)
	o, err := r.get(k, ref.Namespace, ref.Name)
	switch {
	case err != nil:
		return flux{ref: ref, unread: whyUnread(err)}, true
	case object.At(o, "spec", "kubeConfig") != nil:
		return flux{ref: ref, unread: elsewhere}, true // this one deploys to another cluster
	}
	listed := isInInventory(o, live)
	return flux{ref: object.RefOf(o), object: o, dropped: !listed, locked: locked()}, listed || written
}

// isInInventory is false for an object that its source has dropped, or that only bears a copy of the labels.
func isInInventory(manager, live object.Object) bool {
	ref, entries := object.RefOf(live), object.Maps(manager, "status", "inventory", "entries")
	id := strings.Join([]string{ref.Namespace, strings.ReplaceAll(ref.Name, ":", "__"), ref.GVK().Group, ref.Kind}, "_")
	return entries == nil || slices.ContainsFunc(entries, func(entry object.Object) bool { return entry["id"] == id })
}

func (f flux) title() string { return strings.TrimSpace("Flux " + f.ref.Kind + " " + f.ref.Name) }

func (f flux) suspended() bool { return object.At(f.object, "spec", "suspend") == true }

func (f flux) withinInterval() string {
	return "at its next run, within " + cmp.Or(object.String(f.object, "spec", "interval"), "its interval")
}

func (f flux) suspension(stops string) option {
	return option{of: f.title(), how: ", with suspend: true", on: f.object, edits: []pause.Edit{pause.Set(f.object, pause.FluxSuspend, true)}, stops: stops}
}

// ignored returns the paths of the rules whose target is the object.
func ignored(rules []object.Object, live object.Object) (b blindSpot) {
	ref := object.RefOf(live)
	for _, rule := range rules {
		target, fits := object.Map(rule, "target"), true
		for field, value := range map[string]string{"group": ref.GVK().Group, "version": ref.GVK().Version, "kind": ref.Kind, "name": ref.Name, "namespace": ref.Namespace} {
			matches, _ := regexp.MatchString("^(?:"+cmp.Or(object.String(target, field), ".*")+")$", value)
			fits = fits && matches
		}
		annotations := refs.LabelsOf(object.Object{"metadata": object.Object{"labels": object.At(live, "metadata", "annotations")}})
		for field, set := range map[string]labels.Set{"labelSelector": refs.LabelsOf(live), "annotationSelector": annotations} {
			selector, err := labels.Parse(object.String(target, field))
			fits = fits && err == nil && selector.Matches(set)
		}
		if fits {
			b.pointers = append(b.pointers, texts(object.List(rule, "paths"))...)
		}
	}
	return b
}

type kustomization struct{ flux }

const (
	kustomizeGroup   = "kustomize.toolkit.fluxcd.io"
	kustomizeManager = "kustomize-controller"
)

func findKustomization(r reader, live object.Object) keeper {
	f, found := findFlux(r, live, kind{kustomizeGroup, "kustomizations"}, object.Ref{APIVersion: kustomizeGroup + "/v1", Kind: "Kustomization"}, kustomizeManager)
	if !found {
		return nil
	}
	return kustomization{f}
}

func (kustomization) writesAs() []string { return []string{kustomizeManager} }

// skips reports whether Flux leaves the object alone. It looks for IfNotPresent in its source, and never on the live object.
func (k kustomization) skips(e Edit) bool {
	const ssa = kustomizeGroup + "/ssa"
	inSource := slices.ContainsFunc(
		slices.Concat(e.index.Owning(object.Fields("metadata", "annotations", ssa)), e.index.Owning(object.Fields("metadata", "labels", ssa))),
		func(m owners.Manager) bool { return m.Name == kustomizeManager })
	told := marked(e.Desired, kustomizeGroup+"/reconcile", "disabled") || marked(e.Desired, ssa, "Ignore") || inSource && marked(e.Live, ssa, "IfNotPresent")
	return k.dropped || told && !e.deletes()
}

func (k kustomization) judge(e Edit) []Verdict {
	declared, hides := e.declaredBy(k.writesAs(), nil), ignored(object.Maps(k.object, "spec", "ignore"), e.Live).hides(e)
	// Flux takes over what these managers wrote, and then prunes it.
	takesOver := !e.Scales && !marked(e.Desired, kustomizeGroup+"/ssa", "Merge") &&
		(strings.HasPrefix(e.Manager, "kubectl") || e.Manager == "before-first-apply" || e.Manager == kustomizeManager)
	skips := k.skips(e)
	return e.each(func(op change.Op) Verdict {
		sure := declared(op)
		if takesOver && !op.Removed {
			sure = yes
		}
		switch {
		case skips, hides(op):
			return Verdict{}
		case k.object == nil:
			// Its pause is on this object, so it holds wherever the Kustomization is.
			v := unknown(sure, k.title(), k.ref, k.unread)
			v.Pausable = v.Fate != "" && !e.deletes()
			return v
		case k.suspended():
			return reverts(sure, k.title(), k.ref, finding.NextSync, "once it is resumed").pausable()
		}
		return reverts(sure, k.title(), k.ref, finding.OnInterval, k.withinInterval()).pausable()
	})
}

// isLocked is false for an edit, whose pause is on the object itself.
func (k kustomization) isLocked(e Edit) bool { return k.locked && e.deletes() }

func (k kustomization) pauses(e Edit, _ []change.Op) []option {
	if e.deletes() {
		return []option{k.suspension("None of its objects is updated or healed until you lift the pause.")}
	}
	return []option{{
		of: k.title() + " for " + object.RefOf(e.Live).String(), on: e.Live, edits: []pause.Edit{pause.Set(e.Live, pause.FluxSwitch, "disabled")},
		stops: "Until you lift the pause, Flux neither updates nor deletes it.",
	}}
}

type helmRelease struct {
	flux
	release release
}

const (
	helmGroup             = "helm.toolkit.fluxcd.io"
	helmControllerManager = "helm-controller"
)

func findHelmRelease(r reader, live object.Object) keeper {
	f, found := findFlux(r, live, kind{helmGroup, "helmreleases"}, object.Ref{APIVersion: helmGroup + "/v2", Kind: "HelmRelease"}, helmControllerManager)
	if !found {
		return nil
	}
	return helmRelease{f, r.releaseOf(live, object.String(f.object, "status", "storageNamespace"))}
}

func (helmRelease) writesAs() []string { return []string{helmControllerManager} }

func (h helmRelease) judge(e Edit) []Verdict {
	drift := object.Map(h.object, "spec", "driftDetection")
	declared, hides := e.declaredBy(h.writesAs(), h.release.manifest), ignored(object.Maps(drift, "ignore"), e.Live).hides(e)
	corrects := drift["mode"] == "enabled" && !marked(e.Desired, helmGroup+"/driftDetection", "disabled")
	upgradeReverts := h.release.upgradeReverts(e, helmControllerManager)
	return e.each(func(op change.Op) Verdict {
		switch corrected := corrects && !hides(op); {
		case h.object == nil:
			return unknown(declared(op), h.title(), h.ref, h.unread)
		case h.dropped, !corrected && !upgradeReverts:
			return Verdict{}
		case h.suspended() && heldForAnother(h.object, pause.FluxSuspend):
			return reverts(declared(op), h.title(), h.ref, finding.NextSync, "after another hotfix's pause is lifted").pausable()
		case h.suspended() && corrected:
			return reverts(declared(op), h.title(), h.ref, finding.NextSync, "once it is resumed").onlyByHand()
		case h.suspended():
			return reverts(declared(op), h.title(), h.ref, finding.NextSync, "at its first upgrade after it is resumed").onlyByHand()
		case corrected:
			return reverts(declared(op), h.title(), h.ref, finding.OnInterval, h.withinInterval()).pausable()
		}
		return reverts(declared(op), h.title(), h.ref, finding.NextSync, "at its next upgrade").pausable()
	})
}

func (h helmRelease) isLocked(Edit) bool { return h.locked }

func (h helmRelease) pauses(Edit, []change.Op) []option {
	if h.object == nil || h.suspended() {
		return nil
	}
	return []option{h.suspension("The whole release gets no upgrade, and its drift is not corrected.")}
}
