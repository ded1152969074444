package impact

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
)

const helm = "helm"

// tool is a deployment tool that has left its mark on an object.
type tool struct {
	// name is what the user would look for, such as "Argo CD application shop".
	name     string
	managers []string
	// reverts says when a reconciling tool undoes a change; "" for Helm.
	reverts string
	// paused is true if the object is marked for the tool to leave alone.
	paused bool
}

// toolsOf recognises tools by their marks and their managers' names.
func toolsOf(o object.Object, managers []owners.Manager) []tool {
	// Controllers copy marks to what they make, which no tool then manages.
	_, copied := Controller(o)
	copied = copied || object.RefOf(o).Type() == "Endpoints"
	var found []tool
	add := func(t tool, instance string, marked bool) {
		if marked && !copied || slices.ContainsFunc(managers, t.writesAs) {
			t.name = strings.TrimSpace(t.name + " " + instance)
			found = append(found, t)
		}
	}

	app := cmp.Or(trackedBy(o), label(o, "argocd.argoproj.io/instance"))
	add(tool{
		name: "Argo CD application", managers: []string{"argocd-controller", "argocd-application-controller"},
		reverts: "reverts this at its next sync, or at once if it self-heals",
	}, cmp.Or(app, label(o, "app.kubernetes.io/instance")), app != "")

	const kustomize, helmRelease = "kustomize.toolkit.fluxcd.io/", "helm.toolkit.fluxcd.io/"
	add(tool{
		name: "Flux Kustomization", managers: []string{"kustomize-controller"},
		reverts: "reverts this when it next reconciles, unless you suspend it",
		paused:  marked(o, kustomize+"reconcile", "disabled") || marked(o, kustomize+"ssa", "IfNotPresent", "Ignore"),
	}, label(o, kustomize+"name"), label(o, kustomize+"name") != "")

	release := tool{
		name: "Flux HelmRelease", managers: []string{"helm-controller"},
		reverts: "reverts this at its next upgrade, or sooner if it corrects drift",
	}
	if marked(o, helmRelease+"driftDetection", "disabled") {
		release.reverts = "reverts this at its next upgrade"
	}
	add(release, label(o, helmRelease+"name"), label(o, helmRelease+"name") != "")

	name := annotation(o, "meta.helm.sh/release-name")
	add(tool{name: "Helm release", managers: []string{helm}}, name, name != "" && label(o, helmRelease+"name") == "")
	return found
}

// trackedBy returns the application in Argo CD's tracking annotation, which is
// APP:GROUP/KIND:NAMESPACE/NAME, unless it was copied from another object.
func trackedBy(o object.Object) string {
	ref := object.RefOf(o)
	app, rest, _ := strings.Cut(annotation(o, "argocd.argoproj.io/tracking-id"), ":")
	if !strings.Contains(rest, "/"+ref.Kind+":") || !strings.HasSuffix(rest, "/"+ref.Name) {
		return ""
	}
	return app
}

// marked reports whether a label or an annotation has one of the values.
func marked(o object.Object, key string, values ...string) bool {
	return slices.ContainsFunc(values, func(v string) bool {
		return strings.EqualFold(label(o, key), v) || strings.EqualFold(annotation(o, key), v)
	})
}

func (t tool) writesAs(m owners.Manager) bool { return slices.Contains(t.managers, m.Name) }

// toolOf returns the tool that writes as a manager, or the zero tool.
func (r review) toolOf(manager string) tool {
	for _, t := range r.tools {
		if slices.Contains(t.managers, manager) {
			return t
		}
	}
	return tool{}
}

func (r review) toolVerdict(op change.Op) []verdict {
	for _, t := range r.tools {
		switch {
		case t.paused || !r.manages(t, op):
		case t.reverts == "":
			return warn("%s puts this back at its next upgrade or rollback, if its chart sets it.", t.name)
		default:
			return warn("%s %s. Change its source too.", t.name, t.reverts)
		}
	}
	return nil
}

// manages reports whether t declares the field of op, by the best evidence:
// what it applies, its last-applied manifest, what it wrote, or its mark alone.
func (r review) manages(t tool, op change.Op) bool {
	entries := slices.DeleteFunc(r.index.Touching(nil), func(m owners.Manager) bool { return !t.writesAs(m) })
	switch {
	case slices.ContainsFunc(entries, func(m owners.Manager) bool { return m.Applies }):
		conflicting, silent := r.index.Appliers(op.Path)
		// Whatever is applied under its name, it prunes.
		return slices.ContainsFunc(slices.Concat(conflicting, silent), t.writesAs) || r.Applying && slices.Contains(t.managers, r.Manager)
	case r.manifest != nil && (len(entries) == 0 || slices.ContainsFunc(r.index.Owning(object.Fields("metadata", "annotations", object.LastApplied)), t.writesAs)):
		return r.inManifest(op)
	case len(entries) > 0:
		return slices.ContainsFunc(r.index.Touching(op.Path), t.writesAs)
	}
	return !op.Added && !isRestart(op)
}
