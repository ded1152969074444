package overlay

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/source"
)

// layer is one kustomization, with what it refers to.
type layer struct {
	dir, file string
	// content is nil if the file cannot be read, which kustomize will say better.
	content object.Object
	// resources are the files among its resources, and inputs all files that it names.
	resources, inputs []string
	below             []*layer
	// links are the names that lead somewhere else, and where.
	links map[string]string
	// opaque is set if it has objects that are in no file here, such as those of a remote base.
	opaque bool
}

// layers loads each kustomization once.
type layers struct {
	files source.Files
	byDir map[string]*layer
}

func newLayers(files source.Files) layers { return layers{files, map[string]*layer{}} }

// load returns nil for a folder with no kustomization.
func (all layers) load(dir string) *layer {
	if l, known := all.byDir[dir]; known {
		return l
	}
	file := manifest.KustomizationIn(dir)
	if file == "" {
		return nil
	}
	l := &layer{dir: dir, file: file, links: map[string]string{}}
	all.byDir[dir] = l // before what it names, which may lead back to it
	if documents, err := all.files.Documents(file); err == nil {
		l.content, _ = documents[0].Content.(object.Object)
	}
	l.opaque = l.content == nil || l.content["helmCharts"] != nil || l.content["generators"] != nil
	for field, value := range l.content {
		for _, name := range names(field, value) {
			all.follow(l, field, name)
		}
	}
	slices.Sort(l.resources)
	slices.SortFunc(l.below, func(a, b *layer) int { return strings.Compare(a.dir, b.dir) })
	return l
}

var (
	resourceFields = []string{"resources", "bases", "components"}
	pluginFields   = []string{"generators", "transformers", "validators"}
	// fileFields are the others that name files, at any depth.
	fileFields = []string{
		"crds", "configurations", "patchesStrategicMerge", "path", "paths", "files", "envs", "env", "targetFilePath",
	}
)

// names returns the texts in a field that may name files.
func names(field string, value any) (found []string) {
	switch value := value.(type) {
	case object.Object:
		for inner, v := range value {
			found = append(found, names(inner, v)...)
		}
	case []any:
		for _, item := range value {
			found = append(found, names(field, item)...)
		}
	case string:
		if field == "files" {
			_, value = keyAndFile(value)
		}
		if slices.Contains(resourceFields, field) || slices.Contains(pluginFields, field) || slices.Contains(fileFields, field) {
			found = []string{value}
		}
	}
	return found
}

// keyAndFile reads an item of a generator's files, which is FILE or KEY=FILE.
func keyAndFile(item string) (key, file string) {
	key, file, hasKey := strings.Cut(item, "=")
	if !hasKey {
		return filepath.Base(item), item
	}
	return key, file
}

func (all layers) follow(l *layer, field, name string) {
	named := filepath.Join(l.dir, name)
	path := source.Resolve(named)
	isResource := slices.Contains(resourceFields, field)
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		if below := all.load(path); below != nil {
			l.below = append(l.below, below)
			l.link(named, path)
		}
		return
	}
	if _, err := all.files.Read(path); err != nil {
		l.opaque = l.opaque || isResource
		return
	}
	if slices.Contains(l.inputs, path) {
		return
	}
	l.link(named, path)
	l.inputs = append(l.inputs, path)
	if isResource {
		l.resources = append(l.resources, path)
	}
	if slices.Contains(pluginFields, field) {
		documents, _ := all.files.Documents(path)
		for _, d := range documents {
			for _, name := range names("", d.Content) {
				all.follow(l, "path", name)
			}
		}
	}
}

func (l *layer) link(named, path string) {
	if named != path {
		l.links[named] = path
	}
}

// closure returns the layer and all below it, each once and the upper ones first.
func (l *layer) closure() []*layer {
	all := []*layer{l}
	for i := 0; i < len(all); i++ {
		for _, below := range all[i].below {
			if !slices.Contains(all, below) {
				all = append(all, below)
			}
		}
	}
	return all
}

func (l *layer) isComponent() bool { return object.String(l.content, "kind") == "Component" }

// items returns the maps in one of the kustomization's lists, by position.
func (l *layer) items(field string) []object.Object {
	list := object.List(l.content, field)
	items := make([]object.Object, len(list))
	for i, item := range list {
		items[i], _ = item.(object.Object)
	}
	return items
}

// with returns the files with another value in the kustomization. Nil removes it.
func (l *layer) with(files source.Files, p object.Path, value any) (source.Files, error) {
	return files.Rewrite(l.file, 0, replaced(l.content, p, value), nil)
}

// adding returns the files with one more item in a list of the kustomization.
func (l *layer) adding(files source.Files, p object.Path, item any) (source.Files, error) {
	list, _ := p.Get(l.content)
	items, _ := list.([]any)
	return l.with(files, p, append(slices.Clip(items), item))
}

// replaced is object.Put that takes a list item's place, and removes for nil.
func replaced(o object.Object, p object.Path, value any) object.Object {
	if p[len(p)-1].Item || value == nil {
		o = object.Remove(o, p)
	}
	if value == nil {
		return o
	}
	return object.Put(o, p, value)
}
