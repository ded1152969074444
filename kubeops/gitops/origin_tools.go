package gitops

import (
	"cmp"
	"path"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/kamend/kamend/kubeops/object"
)

const (
	argoTool = "Argo CD"
	fluxTool = "Flux"
	helmTool = "Helm"
)

func (a argo) origins(r reader, _ object.Object) (found []Origin, settings object.Object) {
	if a.app == nil {
		by := object.Ref{APIVersion: "argoproj.io/v1alpha1", Kind: "Application", Name: a.name}
		return []Origin{{Tool: argoTool, By: by, Unread: a.unread.of("the Application")}}, nil
	}
	set, madeBySet := findApplicationSet(r, a.app).(applicationSet)
	sources, applied := a.sources()
	for i, source := range sources {
		o := a.originOf(source)
		o.MadeBy = set.ref
		if len(applied) == len(sources) {
			o.Applied = applied[i]
		}
		found = append(found, o)
		if o.Release != "" || source["kustomize"] != nil {
			settings = a.app
		}
	}
	if madeBySet && settings != nil {
		settings = set.set
	}
	return found, settings
}

// sources returns those that people edit, and the revision of each that was last deployed.
func (a argo) sources() (sources []object.Object, applied []string) {
	spec, last := object.Map(a.app, "spec"), object.Map(a.app, "status", "operationState", "syncResult")
	if history := object.Maps(a.app, "status", "history"); history != nil {
		last = history[len(history)-1]
	} else if object.At(a.app, "status", "operationState", "phase") != "Succeeded" {
		last = nil
	}
	if dry := object.Map(spec, "sourceHydrator", "drySource"); dry != nil {
		return []object.Object{dry}, []string{object.String(a.app, "status", "sourceHydrator", "lastSuccessfulOperation", "drySHA")}
	}
	if several := object.Maps(spec, "sources"); several != nil {
		return several, texts(object.List(last, "revisions"))
	}
	return []object.Object{object.Map(spec, "source")}, []string{object.String(last, "revision")}
}

func (a argo) originOf(source object.Object) Origin {
	o := Origin{
		Tool: argoTool, By: object.RefOf(a.app), Repository: object.String(source, "repoURL"), Path: object.String(source, "path"),
		Chart: object.String(source, "chart"), Revision: cmp.Or(object.String(source, "targetRevision"), "HEAD"),
	}
	if o.Chart != "" {
		o.ChartVersion, o.Revision = object.String(source, "targetRevision"), ""
	}
	options := object.Map(source, "helm")
	if options == nil && o.Chart == "" && object.At(a.app, "status", "sourceType") != "Helm" {
		return o
	}
	o.Release = cmp.Or(object.String(options, "releaseName"), o.By.Name)
	o.ReleaseNamespace = cmp.Or(object.String(options, "namespace"), object.String(a.app, "spec", "destination", "namespace"))
	for _, file := range texts(object.List(options, "valueFiles")) {
		if strings.Contains(file, "://") {
			file = withoutCredentials(file)
		}
		o.ValuesFiles = append(o.ValuesFiles, file)
	}
	if options["values"] != nil || options["valuesObject"] != nil || options["parameters"] != nil {
		o.ValuesIn = []object.Ref{o.By}
	}
	return o
}

// An Application that a set makes has no file of its own.
func (s applicationSet) origins(reader, object.Object) ([]Origin, object.Object) {
	o := Origin{Tool: argoTool, By: s.ref}
	if s.set == nil {
		o.Unread = s.unread.of("the ApplicationSet")
	}
	return []Origin{o}, s.set
}

func (f flux) origin() Origin {
	o := Origin{Tool: fluxTool, By: f.ref}
	if f.object == nil {
		o.Unread = f.unread.of("the " + f.ref.Kind)
	}
	return o
}

func (k kustomization) origins(r reader, live object.Object) ([]Origin, object.Object) {
	o := k.origin()
	if k.object == nil {
		return []Origin{o}, nil
	}
	r.readSource(&o, object.Map(k.object, "spec", "sourceRef"), k.ref.Namespace)
	o.Path, o.Applied = path.Clean(object.String(k.object, "spec", "path")), object.String(k.object, "status", "lastAppliedRevision")
	if commit := object.String(k.object, "status", "lastAppliedOriginRevision"); commit != "" && commit != o.Applied {
		o.Applied += ", built from " + commit
	}
	// Kustomize notes the file from the folder that it builds. A generated object has that of its generator.
	var noted struct{ Path, ConfiguredIn, Repo string }
	err := yaml.Unmarshal([]byte(object.Annotation(live, "config.kubernetes.io/origin")), &noted)
	if file := cmp.Or(noted.Path, noted.ConfiguredIn); err == nil && file != "" && noted.Repo == "" {
		o.File = path.Join(o.Path, file)
	}
	return []Origin{o}, nil
}

var fluxSources = map[string]string{
	"GitRepository": "gitrepositories", "OCIRepository": "ocirepositories", "HelmRepository": "helmrepositories",
	"Bucket": "buckets", "HelmChart": "helmcharts", "ExternalArtifact": "externalartifacts",
}

// readSource fills in what a reference to one of Flux's sources leads to.
func (r reader) readSource(o *Origin, reference object.Object, near string) {
	ref := object.Ref{Kind: object.String(reference, "kind"), Namespace: cmp.Or(object.String(reference, "namespace"), near), Name: object.String(reference, "name")}
	k := kind{"source.toolkit.fluxcd.io", cmp.Or(fluxSources[ref.Kind], strings.ToLower(ref.Kind)+"s")}
	r.expect(k)
	source, err := r.get(k, ref.Namespace, ref.Name)
	if err != nil {
		o.Unread = whyUnread(err).of(kindAndName(ref))
		return
	}
	spec := object.Map(source, "spec")
	asked := func(field string) string { return object.String(spec, "ref", field) }
	o.Repository = object.String(spec, "url")
	switch ref.Kind {
	case "GitRepository":
		o.Revision = cmp.Or(asked("commit"), asked("name"), asked("semver"), asked("tag"), asked("branch"), "master")
	case "OCIRepository":
		o.Revision = cmp.Or(asked("digest"), asked("semver"), asked("tag"), "latest")
	case "Bucket":
		o.Repository = strings.TrimSuffix(object.String(spec, "endpoint"), "/") + "/" + object.String(spec, "bucketName")
	case "HelmChart":
		r.readChart(o, spec, ref.Namespace)
	case "ExternalArtifact":
		o.Unread = "Another controller builds " + kindAndName(ref) + ", from sources of its own."
	}
}

// readChart takes the spec of a HelmChart, whose chart is a path unless it is in a Helm repository.
func (r reader) readChart(o *Origin, spec object.Object, near string) {
	from := object.Map(spec, "sourceRef")
	if from["kind"] == "HelmChart" {
		return // Flux allows none, and it could lead in a ring
	}
	r.readSource(o, from, near)
	o.ValuesFiles = texts(object.List(spec, "valuesFiles"))
	if from["kind"] == "HelmRepository" {
		o.Chart, o.Revision = object.String(spec, "chart"), object.String(spec, "version")
	} else {
		o.Path = path.Clean(object.String(spec, "chart"))
	}
}

func (h helmRelease) origins(r reader, live object.Object) ([]Origin, object.Object) {
	o := h.origin()
	if reference := object.Map(h.object, "spec", "chartRef"); reference != nil {
		r.readSource(&o, reference, h.ref.Namespace)
	} else if h.object != nil {
		r.readChart(&o, object.Map(h.object, "spec", "chart", "spec"), h.ref.Namespace)
	}
	// The newest is first, and may have failed.
	for _, past := range object.Maps(h.object, "status", "history") {
		if past["status"] == "deployed" {
			o.Chart, o.ChartVersion = object.String(past, "chartName"), object.String(past, "chartVersion")
			break
		}
	}
	for _, from := range object.Maps(h.object, "spec", "valuesFrom") {
		o.ValuesIn = append(o.ValuesIn, object.Ref{APIVersion: "v1", Kind: object.String(from, "kind"), Namespace: h.ref.Namespace, Name: object.String(from, "name")})
	}
	if object.At(h.object, "spec", "values") != nil {
		o.ValuesIn = append(o.ValuesIn, h.ref)
	}
	return []Origin{h.release.describe(o, live)}, h.object
}

func (h helm) origins(_ reader, live object.Object) ([]Origin, object.Object) {
	o := Origin{Tool: helmTool, By: h.secret}
	if h.unread != "" {
		o.Unread = h.unread.of("the release's Secret")
	}
	return []Origin{h.describe(o, live)}, nil
}

// describe adds what Helm has on record, which has no repository or revision.
func (r release) describe(o Origin, live object.Object) Origin {
	o.Release, o.ReleaseNamespace = object.Annotation(live, "meta.helm.sh/release-name"), object.Annotation(live, "meta.helm.sh/release-namespace")
	o.Chart, o.ChartVersion, o.Template = cmp.Or(r.chart.Name, o.Chart), cmp.Or(r.chart.Version, o.ChartVersion), r.template
	return o
}
