package gitops

import (
	"cmp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/pause"
)

var applications = kind{"argoproj.io", "applications"}

// usualHomes are where Argo CD is installed, for a user who may not list across namespaces.
var usualHomes = []string{"argocd", "openshift-gitops"}

func findArgo(r reader, live object.Object) keeper {
	// An Application is written by Argo CD's controller whoever manages it.
	written := writtenBy(live, argoManagers[0]) || writtenBy(live, argoManagers[1]) && object.RefOf(live).Type() != "Application.argoproj.io"
	name := cmp.Or(trackedBy(live), object.Label(live, "argocd.argoproj.io/instance"))
	sure := written || name != "" && !isDerived(live)
	// Before 3.0 the mark is a label that charts set too, so it counts only if an application confirms it.
	name = cmp.Or(name, object.Label(live, "app.kubernetes.io/instance"))
	if !sure && (name == "" || isDerived(live) || len(r.finder.served(applications)) == 0) {
		return nil
	}
	r.expect(applications)
	app, err := r.applicationOf(live, name, sure)
	if app == nil && !sure {
		return nil
	}
	a := argo{name: name, app: app, unread: elsewhere}
	if err != nil {
		a.unread = whyUnread(err)
	}
	if app == nil {
		return a
	}
	ref := object.RefOf(app)
	home := cmp.Or(object.String(app, "status", "controllerNamespace"), ref.Namespace)
	project := r.startGet(kind{"argoproj.io", "appprojects"}, home, object.String(app, "spec", "project"))
	locked := r.startLocked(applications, ref)
	a.settings, _ = r.get(kind{resource: "configmaps"}, home, "argocd-cm")
	a.project, _ = project()
	a.locked = locked()
	a.name, a.hasSwitch = ref.Name, func() bool {
		fields, _ := r.finder.client.Schema(r.ctx, ref.GVK())
		automated := fields.At(pause.ArgoAutomated)
		return automated == nil || len(automated.Properties) == 0 || automated.Properties["enabled"] != nil
	}
	return a
}

// trackedBy returns the application in the tracking annotation, which is
// APP:GROUP/KIND:NAMESPACE/NAME, unless that was copied from another object.
func trackedBy(o object.Object) string {
	ref := object.RefOf(o)
	app, rest, _ := strings.Cut(object.Annotation(o, "argocd.argoproj.io/tracking-id"), ":")
	place, sameKind := strings.CutPrefix(rest, ref.GVK().Group+"/"+ref.Kind+":")
	// An object with no namespace carries its application's destination.
	if !sameKind || !strings.HasSuffix(place, "/"+ref.Name) || ref.Namespace != "" && place != ref.Namespace+"/"+ref.Name {
		return ""
	}
	return app
}

// applicationOf looks by the name that the object gives, and if it is sure to have an application, then among all.
func (r reader) applicationOf(live object.Object, name string, sure bool) (object.Object, error) {
	named, err := r.applicationsNamed(name, object.RefOf(live).Namespace)
	here := func(app object.Object) bool { return r.deploysHere(app) }
	named = slices.DeleteFunc(named, func(app object.Object) bool { return !here(app) })
	if at := slices.IndexFunc(named, func(app object.Object) bool { return listsResource(app, live) }); at >= 0 {
		return named[at], nil
	}
	switch {
	case !sure, err != nil:
		return nil, err
	case len(named) == 1 && trackedBy(live) != "":
		return named[0], nil // its status lags
	case trackedBy(live) != "":
		return nil, nil
	}
	// It is tracked by a label of the installation's own choosing.
	all, err := r.list(applications, cluster.Query{})
	if at := slices.IndexFunc(all, func(app object.Object) bool { return here(app) && listsResource(app, live) }); at >= 0 {
		return all[at], nil
	}
	return nil, err
}

// applicationsNamed takes NAME, or NAMESPACE_NAME for one outside Argo CD's own namespace.
func (r reader) applicationsNamed(name, near string) ([]object.Object, error) {
	homes := append(slices.Clone(usualHomes), near)
	namespace, bare, qualified := strings.Cut(name, "_")
	switch {
	case name == "":
		return nil, nil
	case qualified:
		homes, name = []string{namespace}, bare
	default:
		all, err := r.list(applications, cluster.Query{Fields: "metadata.name=" + name})
		if !apierrors.IsForbidden(err) {
			return all, err
		}
	}
	var waits []func() (object.Object, error)
	for _, home := range homes {
		waits = append(waits, r.startGet(applications, home, name))
	}
	var refusal error
	for _, wait := range waits {
		app, err := wait()
		if err == nil {
			return []object.Object{app}, nil
		}
		if refusal == nil || apierrors.IsForbidden(err) {
			refusal = err
		}
	}
	return nil, refusal
}

// deploysHere tells an application of this cluster from a namesake that deploys to another.
func (r reader) deploysHere(app object.Object) bool {
	to := object.Map(app, "spec", "destination")
	server := strings.TrimSuffix(object.String(to, "server"), "/")
	return to["name"] == "in-cluster" || strings.HasPrefix(server, "https://kubernetes.default.svc") || server == r.finder.client.Info.Server
}

func listsResource(app, live object.Object) bool { return resourceIn(app, live) != nil }

// resourceIn returns an application's entry for an object, or nil.
func resourceIn(app, live object.Object) object.Object {
	ref := object.RefOf(live)
	for _, r := range object.Maps(app, "status", "resources") {
		if r["kind"] == ref.Kind && r["name"] == ref.Name && object.String(r, "group") == ref.GVK().Group && object.String(r, "namespace") == ref.Namespace {
			return r
		}
	}
	return nil
}
