package chart

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/source"
	"github.com/kamend/kamend/kubeops/text"
)

// flux reads a HelmRelease. Changes go into its spec.values.
type flux struct{ shelf *shelf }

func (flux) identity(owner object.Object) (name, namespace string) {
	const longest, kept, hashBytes = 53, 40, 6
	ref, target := object.RefOf(owner), object.String(owner, "spec", "targetNamespace")
	name = cmp.Or(object.String(owner, "spec", "releaseName"), strings.TrimPrefix(target+"-"+ref.Name, "-"))
	if len(name) > longest {
		sum := sha256.Sum256([]byte(name))
		name = fmt.Sprintf("%s-%x", name[:kept], sum[:hashBytes])
	}
	return name, cmp.Or(target, ref.Namespace)
}

func (f flux) read(files source.Files, owner object.Object, beside []object.Object) (release, error) {
	spec, wanted := chartOf(owner, beside)
	r, top, err := f.shelf.open(files, wanted)
	if err == nil {
		r.chart, err = withValuesFiles(files, r.chart, top, spec)
	}
	for _, from := range mapsIn(owner, "spec", "valuesFrom") {
		err = cmp.Or(err, addValuesFrom(&r, from, owner, beside))
	}
	r.layers = append(r.layers, layer{values: object.Map(owner, "spec", "values")})
	r.home = len(r.layers) - 1
	if len(object.List(owner, "spec", "postRenderers")) > 0 {
		r.notes = append(r.notes, "This was checked without the HelmRelease's postRenderers.")
	}
	return r, err
}

// referent returns the object that a reference of owner's names, or nil.
func referent(reference, owner object.Object, beside []object.Object) object.Object {
	namespace := cmp.Or(object.String(reference, "namespace"), object.RefOf(owner).Namespace)
	for _, o := range beside {
		if ref := object.RefOf(o); ref.Kind == reference["kind"] && ref.Name == reference["name"] && ref.Namespace == namespace {
			return o
		}
	}
	return nil
}

// chartOf returns the spec of a HelmRelease's chart, and how that names it.
func chartOf(owner object.Object, beside []object.Object) (spec object.Object, w wantedChart) {
	spec = object.Map(owner, "spec", "chart", "spec")
	if reference := object.Map(owner, "spec", "chartRef"); reference != nil {
		spec = object.Map(referent(reference, owner, beside), "spec")
		if url := object.String(spec, "url"); url != "" {
			return nil, wantedChart{name: url, version: object.String(spec, "ref", "tag")}
		}
		if spec["chart"] == nil {
			return nil, wantedChart{name: object.String(reference, "name"), isGuess: true}
		}
	}
	isPath := object.String(spec, "sourceRef", "kind") != "HelmRepository"
	return spec, wantedChart{name: object.String(spec, "chart"), version: spell(spec["version"]), isPath: isPath}
}

// withValuesFiles returns the chart as Flux packs it: with these files in the place of its values.yaml.
func withValuesFiles(files source.Files, c chart, top string, spec object.Object) (chart, error) {
	names := object.List(spec, "valuesFiles")
	if len(names) == 0 {
		return c, nil
	}
	merged := object.Object{}
	for _, item := range names {
		name := path.Clean("/" + spell(item))[1:]
		data, found := c.files[name]
		if top != "" {
			var err error
			data, err = files.Read(filepath.Join(top, name))
			found = err == nil
		}
		if !found && spec["ignoreMissingValuesFiles"] != true {
			return c, fmt.Errorf("its values file %s is not here", text.Safe(name))
		}
		values, err := readValues(text.Safe(name), data)
		if err != nil {
			return c, err
		}
		merged = merge(merged, values)
	}
	return c.withFile("values.yaml", manifest.Print(merged)), nil
}

// addValuesFrom reads a ConfigMap that is deployed with owner. A Secret is never read.
func addValuesFrom(r *release, from, owner object.Object, beside []object.Object) error {
	name := text.Safe(fmt.Sprintf("the %s %s", object.String(from, "kind"), object.String(from, "name")))
	key := cmp.Or(object.String(from, "valuesKey"), "values.yaml")
	content, isKnown := object.At(referent(from, owner, beside), "data", key).(string)
	if from["kind"] != "ConfigMap" || !isKnown {
		r.notes = append(r.notes, fmt.Sprintf("This was checked without the values in %s.", name))
		content, isKnown = "unknown", false
	}
	if at := flagPath(object.String(from, "targetPath")); at != nil {
		unquoted := strings.Trim(content, `"'`)
		r.parameters = append(r.parameters, parameter{path: at, value: flagValue(unquoted, unquoted != content), fixedBy: name})
		return nil
	}
	if !isKnown {
		return nil
	}
	l, err := layerOf(name, []byte(content))
	l.isFixed = true
	r.layers = append(r.layers, l)
	return err
}

func (flux) write(owner object.Object, before, after release) (object.Object, error) {
	values := after.layers[after.home].values
	if object.Equal(values, before.layers[before.home].values) {
		return owner, nil
	}
	return object.With(owner, values, "spec", "values"), nil
}

// check refuses to change a field that a post-renderer seems to set.
func (flux) check(owner object.Object, goal source.Goal) error {
	for _, d := range goal.Fit(goal.Before).Missing {
		for _, renderer := range mapsIn(owner, "spec", "postRenderers") {
			if d.Path != nil && overrides(object.Map(renderer, "kustomize"), d) {
				return fmt.Errorf("The HelmRelease's postRenderers seem to set %s of %s, and would override a value. Change it there.", text.Safe(d.Path.String()), text.Safe(d.Object.String()))
			}
		}
	}
	return nil
}

func overrides(kustomize object.Object, d source.Difference) bool {
	last := d.Path[len(d.Path)-1]
	name := last.Field
	if last.Item {
		name = cmp.Or(nameOf(d.From), spell(d.From))
	}
	setsImage := func(image object.Object) bool {
		return name == "image" && strings.HasPrefix(spell(d.From), object.String(image, "name"))
	}
	setsField := func(patch object.Object) bool {
		aims := func(key, value string) bool {
			matches, err := regexp.MatchString("^(?:"+cmp.Or(object.String(patch, "target", key), ".*")+")$", value)
			return matches || err != nil
		}
		mentions := regexp.MustCompile(`(?m)(^|\W)` + regexp.QuoteMeta(name) + `(\W|$)`)
		return name != "" && aims("kind", d.Object.Kind) && aims("name", d.Object.Name) &&
			mentions.MatchString(strings.ReplaceAll(object.String(patch, "patch"), "~1", "/"))
	}
	return slices.ContainsFunc(mapsIn(kustomize, "images"), setsImage) || slices.ContainsFunc(mapsIn(kustomize, "patches"), setsField)
}
