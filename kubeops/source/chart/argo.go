package chart

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/source"
	"github.com/kamend/kamend/kubeops/source/splice"
	"github.com/kamend/kamend/kubeops/text"
)

// argo reads one source of an Application. Parameters win over inline values, and those
// over valueFiles. If there is a valuesObject, the text in values is not read at all.
type argo struct {
	shelf *shelf
	// at leads to the source within the Application.
	at object.Path
	// users counts the Applications that read each values file.
	users map[string]int
}

// argoSources returns those of an Application that are charts, and counts their files among users.
func (s *shelf) argoSources(files source.Files, application object.Object, users map[string]int) (tools []tool) {
	paths := []object.Path{object.Fields("spec", "source")}
	if sources := object.List(application, "spec", "sources"); len(sources) > 0 {
		paths = nil
		for i := range sources {
			paths = append(paths, object.Fields("spec", "sources").Item(i))
		}
	}
	for _, at := range paths {
		a := argo{s, at, users}
		spec := a.source(application)
		dir, top := "", ""
		if relative := object.String(spec, "path"); relative != "" {
			dir, top = s.chartAt(files, relative)
		}
		if spec["chart"] == nil && spec["helm"] == nil && dir == "" {
			continue
		}
		tools = append(tools, a)
		for _, name := range object.List(spec, "helm", "valueFiles") {
			for _, path := range valuesPaths(files, spell(name), dir, top) {
				users[path]++
			}
		}
	}
	return tools
}

func (a argo) source(owner object.Object) object.Object { return asA[object.Object](get(owner, a.at)) }

func (a argo) identity(owner object.Object) (name, namespace string) {
	helm := object.Map(a.source(owner), "helm")
	return cmp.Or(object.String(helm, "releaseName"), object.RefOf(owner).Name),
		cmp.Or(object.String(helm, "namespace"), object.String(owner, "spec", "destination", "namespace"))
}

func (a argo) read(files source.Files, owner object.Object, _ []object.Object) (release, error) {
	spec := a.source(owner)
	helm := object.Map(spec, "helm")
	wanted := wantedChart{name: object.String(spec, "chart"), version: spell(spec["targetRevision"])}
	if wanted.name == "" {
		wanted = wantedChart{name: object.String(spec, "path"), isPath: true}
	}
	if url := object.String(spec, "repoURL"); wanted.isPath && strings.HasPrefix(url, "oci://") {
		wanted = wantedChart{name: url, version: spell(spec["targetRevision"])}
	}
	r, top, err := a.shelf.open(files, wanted)
	if err != nil {
		return r, err
	}
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + object.RefOf(owner).Name + ".yaml"} {
		if r.chart.files[name] != nil {
			return r, fmt.Errorf("%s overrides its values, and kamend does not read such files", text.Safe(name))
		}
	}
	dir := ""
	if top != "" {
		dir = filepath.Join(top, path.Clean("/"+wanted.name))
	}
	for _, name := range object.List(helm, "valueFiles") {
		layers, err := a.valuesFile(files, r.chart, spell(name), dir, top)
		if errors.Is(err, fs.ErrNotExist) && helm["ignoreMissingValueFiles"] == true {
			continue
		}
		if err != nil {
			return r, err
		}
		r.layers = append(r.layers, layers...)
	}
	inline := layer{values: object.Map(helm, "valuesObject")}
	if inline.values == nil {
		inline, err = layerOf("helm.values", []byte(object.String(helm, "values")))
	}
	r.home = len(r.layers)
	for i, l := range r.layers {
		if !l.isFixed && len(inline.values) == 0 {
			r.home = i
		}
	}
	r.layers, r.parameters, r.options = append(r.layers, inline), a.parameters(owner, r.chart), argoOptions(helm)
	if helm["skipSchemaValidation"] == true {
		r.chart = r.chart.without(func(name string) bool { return path.Base(name) == schemaFile })
	}
	return r, err
}

// valuesPaths returns the files that an item of valueFiles names. Dir is the chart's folder
// in the repository at top. Both are empty for a chart from elsewhere.
func valuesPaths(files source.Files, name, dir, top string) []string {
	at := filepath.Join(dir, name)
	switch {
	case strings.HasPrefix(name, "$"):
		_, relative, _ := strings.Cut(name, "/")
		fixed, _, _ := strings.Cut(relative, "*")
		top = cmp.Or(inRepository(files, relative), inRepository(files, path.Dir(fixed)))
		at = filepath.Join(top, relative)
	case path.IsAbs(name):
		at = filepath.Join(top, name)
	}
	if top == "" || !source.Within(top, at) {
		return nil
	}
	paths, _ := filepath.Glob(at) // what is no pattern names no file
	for i, path := range paths {
		paths[i] = source.Resolve(path)
	}
	return paths
}

func (a argo) valuesFile(files source.Files, c chart, name, dir, top string) (layers []layer, err error) {
	if strings.Contains(name, "://") {
		return nil, errors.New("one of its valueFiles is a URL, and kamend fetches nothing")
	}
	if data, found := c.files[path.Clean("/" + name)[1:]]; found && dir == "" {
		l, err := layerOf("", data)
		l.isFixed = true
		return []layer{l}, err
	}
	for _, path := range valuesPaths(files, name, dir, top) {
		l, err := fileLayer(files, path)
		if err != nil {
			return nil, err
		}
		isDefaults := path == source.Resolve(filepath.Join(dir, "values.yaml"))
		l.isFixed = !slices.Contains(a.shelf.Values, path) && (isDefaults || a.users[path] > 1 || !files.MayWrite(path))
		layers = append(layers, l)
	}
	if layers == nil {
		return nil, fmt.Errorf("%s: %w", text.Safe(name), fs.ErrNotExist)
	}
	return layers, nil
}

func (a argo) parameters(owner object.Object, c chart) (all []parameter) {
	helm := object.Map(a.source(owner), "helm")
	name, namespace := object.RefOf(owner).Name, object.String(owner, "spec", "destination", "namespace")
	expand := strings.NewReplacer("$$", "$",
		"$ARGOCD_APP_NAMESPACE", namespace, "${ARGOCD_APP_NAMESPACE}", namespace, "$ARGOCD_APP_NAME", name, "${ARGOCD_APP_NAME}", name)
	for i, p := range mapsIn(helm, "parameters") {
		value := flagValue(expand.Replace(spell(p["value"])), p["forceString"] == true)
		all = append(all, parameter{path: flagPath(object.String(p, "name")), value: value, index: i})
	}
	for _, p := range mapsIn(helm, "fileParameters") {
		name := path.Clean(object.String(p, "path"))
		all = append(all, parameter{path: flagPath(object.String(p, "name")), value: string(c.files[name]), fixedBy: "the file " + text.Safe(name)})
	}
	return slices.DeleteFunc(all, func(p parameter) bool { return p.path == nil })
}

func argoOptions(helm object.Object) (options []string) {
	if version := spell(helm["kubeVersion"]); version != "" {
		options = append(options, "--kube-version="+version)
	}
	for _, version := range object.List(helm, "apiVersions") {
		options = append(options, "--api-versions="+spell(version))
	}
	return options
}

func (a argo) write(owner object.Object, before, after release) (object.Object, error) {
	at := a.at.Field("helm")
	for _, old := range slices.Backward(before.parameters) {
		i := slices.IndexFunc(after.parameters, func(p parameter) bool { return p.index == old.index && p.fixedBy == "" })
		item := at.Field("parameters").Item(old.index)
		switch {
		case old.fixedBy != "":
		case i < 0:
			owner = object.Remove(owner, item)
		case !object.Equal(old.value, after.parameters[i].value):
			owner = set(owner, item, withValue(asA[object.Object](get(owner, item)), after.parameters[i].value))
		}
	}
	last := len(after.layers) - 1
	values, block := after.layers[last].values, before.layers[last].data
	switch {
	case object.Equal(values, before.layers[last].values):
		return owner, nil
	case len(block) == 0:
		return set(owner, at.Field("valuesObject"), values), nil
	}
	block, err := splice.Rewrite("helm.values", block, 0, values, nil)
	return set(owner, at.Field("values"), string(block)), err
}

// withValue returns a parameter that Argo CD passes to helm as v. It escapes commas itself, and expands variables.
func withValue(parameter object.Object, v any) object.Object {
	parameter = object.With(parameter, strings.NewReplacer(`\`, `\\`, "{", `\{`, "$", "$$").Replace(spell(v)), "value")
	s, isText := v.(string)
	switch {
	case !isText:
		return object.Without(parameter, "forceString")
	case typed(s) != s:
		return object.With(parameter, true, "forceString")
	}
	return parameter
}

func (argo) check(object.Object, source.Goal) error { return nil }
