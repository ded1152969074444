// Package overlay is the source that is a kustomization.
//
// It does not model kustomize. It knows where people set values, tries an edit in
// each such place, and keeps the one that the user's own kustomize renders as wanted.
package overlay

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/source"
)

// Overlay is a kustomization that may be deployed.
type Overlay struct {
	Dir string
	// IsBase is set if another kustomization builds on it, and it does not seem to be deployed itself.
	IsBase bool

	name string
	top  *layer
	// own are the folders of the layers that no other overlay can be thought to share, the upper ones first.
	own []string
}

// Find returns the overlays in some folders, each of which has a kustomization.
// Reads are all the files that those read, components included.
func Find(files source.Files, dirs []string) (overlays []*Overlay, reads map[string]bool) {
	all := newLayers(files)
	for _, dir := range dirs {
		all.load(dir)
	}
	users, reads := map[*layer]int{}, map[string]bool{}
	hasVariant := map[*layer]bool{}
	for _, l := range all.byDir {
		for _, below := range l.below {
			users[below]++
			hasVariant[below] = hasVariant[below] || l.isVariantOf(below)
		}
		for _, path := range append(slices.Clip(l.inputs), l.file) {
			reads[path] = true
		}
	}
	for _, dir := range dirs {
		l := all.byDir[dir]
		if l != nil && !l.isComponent() {
			overlays = append(overlays, &Overlay{Dir: dir, IsBase: users[l] > 0 && !hasVariant[l], name: files.Name(dir), top: l, own: ownLayers(files, l, users)})
		}
	}
	return overlays, reads
}

// ownLayers goes down from an overlay through the layers that only it uses, and that are no base:
// one in its own folder, or one that is itself an overlay, as under a folder that only gathers them.
func ownLayers(files source.Files, top *layer, users map[*layer]int) []string {
	own, dirs := []*layer{top}, []string{top.dir}
	for i := 0; i < len(own); i++ {
		for _, l := range own[i].below {
			relative, _ := filepath.Rel(own[i].dir, l.dir)
			isBase := slices.ContainsFunc(strings.Split(filepath.ToSlash(relative), "/"), isBaseName) || !source.Within(own[i].dir, l.dir) && (len(l.below) == 0 || !own[i].onlyGathers())
			if users[l] == 1 && !isBase && files.MayWrite(l.file) && !slices.Contains(own, l) {
				own, dirs = append(own, l), append(dirs, l.dir)
			}
		}
	}
	return dirs
}

// isVariantOf reports whether a layer changes an overlay beside it, as prod-eu does prod. Either may be deployed.
func (l *layer) isVariantOf(below *layer) bool {
	name := filepath.Base(below.dir)
	isOverlay := slices.ContainsFunc(below.below, func(l *layer) bool { return !l.isComponent() })
	isShared := isBaseName(name) || name == "common" || name == "shared"
	return filepath.Dir(l.dir) == filepath.Dir(below.dir) && isOverlay && !isShared && !l.onlyGathers() && !l.isComponent()
}

func isBaseName(folder string) bool { return folder == "base" || folder == "bases" }

func (l *layer) onlyGathers() bool {
	for field := range l.content {
		if !slices.Contains([]string{"apiVersion", "kind", "metadata", "resources", "bases"}, field) {
			return false
		}
	}
	return true
}

func (o *Overlay) String() string { return source.Title("overlay", o.name) }

// Reads reports whether a file goes into what the overlay renders.
func (o *Overlay) Reads(path string) bool {
	return slices.ContainsFunc(o.top.closure(), func(l *layer) bool { return l.file == path || slices.Contains(l.inputs, path) })
}

// MayDeploy reports, without rendering, whether the overlay may have an object. With no name, any of that kind counts.
func (o *Overlay) MayDeploy(files source.Files, ref object.Ref) bool {
	return slices.ContainsFunc(o.top.closure(), func(l *layer) bool { return l.opaque || len(l.originals(files, ref)) > 0 })
}

// originals returns the objects in a layer's resources and generators that may come out as ref,
// once their names have a prefix and a suffix. Those of a generator have no Path.
func (l *layer) originals(files source.Files, ref object.Ref) (found []source.Entry) {
	for _, path := range l.resources {
		data, _ := files.Read(path)
		if !source.MayMention(data, ref.Kind) {
			continue
		}
		entries, _ := files.Entries(path) // rendering reports a broken file
		for _, e := range entries {
			if mayBecome(object.RefOf(e.Object), ref) {
				found = append(found, e)
			}
		}
	}
	for _, generator := range l.items(generatorFields[ref.Type()]) {
		o := object.Object{"apiVersion": "v1", "kind": ref.Kind, "metadata": object.Object{"name": generator["name"], "namespace": generator["namespace"]}}
		if mayBecome(object.RefOf(o), ref) {
			found = append(found, source.Entry{Object: o})
		}
	}
	return found
}

var generatorFields = map[string]string{"ConfigMap": "configMapGenerator", "Secret": "secretGenerator"}

func mayBecome(original, ref object.Ref) bool {
	return original.Kind == ref.Kind && (ref.Name == "" || strings.Contains(ref.Name, original.Name))
}
