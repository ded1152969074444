package chart

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/source"
	"github.com/kamend/kamend/kubeops/text"
)

// described is a release that an object of another source describes.
type described struct {
	steady
	shelf *shelf
	tool  tool
	outer source.Rendered
	owner object.Object
}

// tool reads and edits one kind of description.
type tool interface {
	// identity returns the release's name, and its namespace if the description has one.
	identity(owner object.Object) (name, namespace string)
	// read returns the release, less its identity. Beside are the objects that are deployed with owner.
	read(files source.Files, owner object.Object, beside []object.Object) (release, error)
	// write returns owner with the values of after that are its own.
	write(owner object.Object, before, after release) (object.Object, error)
	// check refuses a goal that the tool would not deploy as helm renders it.
	check(owner object.Object, goal source.Goal) error
}

func (s *shelf) described(files source.Files, outer []source.Rendered) (all []*described) {
	users := map[string]int{}
	for _, rendered := range outer {
		for _, o := range rendered.Objects {
			var tools []tool
			switch object.RefOf(o).Type() {
			case "HelmRelease.helm.toolkit.fluxcd.io":
				tools = []tool{flux{s}}
			case "Application.argoproj.io":
				tools = s.argoSources(files, o, users)
			}
			for _, t := range tools {
				all = append(all, &described{shelf: s, tool: t, outer: rendered, owner: o})
			}
		}
	}
	return all
}

func (d *described) find(ctx context.Context, files source.Files) finding {
	s := d.shelf
	name, namespace := d.tool.identity(d.owner)
	if s.Release != "" && s.Release != name {
		return finding{}
	}
	var err error
	d.original, err = d.read(files, d.owner, d.outer.Objects)
	if err == nil {
		d.first, err = d.original.render(ctx)
	}
	isLikely := s.suggests(name)
	isElsewhere := namespace != "" && s.Objects[0].Namespace != "" && namespace != s.namespace()
	switch {
	case err != nil && (isLikely || !isElsewhere):
		return finding{err: cannotRender(d, err), isLikely: isLikely && !isElsewhere, hasChart: d.original.chart.files != nil}
	case err != nil, !s.isIn(d.first, d.original.namespace):
		return finding{}
	}
	return finding{rendered: source.Rendered{Source: d, Objects: objectsOf(d.first)}}
}

func (d *described) read(files source.Files, owner object.Object, beside []object.Object) (release, error) {
	r, err := d.tool.read(files, owner, beside)
	r.name, r.namespace = d.tool.identity(owner)
	r.namespace, r.defaults = cmp.Or(r.namespace, d.shelf.namespace()), r.chart.defaults()
	r.options = append(r.options, d.shelf.servedAPIs()...)
	return r, err
}

// uses reports whether each of the files is among the release's layers.
func (d *described) uses(paths []string) bool {
	return !slices.ContainsFunc(paths, func(path string) bool {
		return !slices.ContainsFunc(d.original.layers, func(l layer) bool { return l.path == path })
	})
}

func (d *described) String() string {
	ref := object.RefOf(d.owner)
	return fmt.Sprintf("the %s %s in %s", ref.Kind, text.Safe(ref.Name), d.outer.Source)
}

// Outer returns the object that describes the release, and its source. That object changes with the values.
func (d *described) Outer() (source.Source, object.Ref) { return d.outer.Source, object.RefOf(d.owner) }

// current reads the release from the files as they are now.
func (d *described) current(ctx context.Context, files source.Files) (r release, owner object.Object, beside []object.Object, err error) {
	beside, err = d.outer.Render(ctx, files)
	if err != nil {
		return r, nil, nil, err
	}
	i := slices.IndexFunc(beside, func(o object.Object) bool { return object.RefOf(o) == object.RefOf(d.owner) })
	if i < 0 {
		return r, nil, nil, fmt.Errorf("The change would remove %s.", d)
	}
	r, err = d.read(files, beside[i], beside)
	return r, beside[i], beside, err
}

func (d *described) Render(ctx context.Context, files source.Files) ([]object.Object, error) {
	r, _, _, err := d.current(ctx, files)
	if err != nil {
		return nil, err
	}
	documents, err := d.render(ctx, r)
	return objectsOf(documents), err
}

func (d *described) Place(ctx context.Context, files source.Files, goal source.Goal) (placed source.Placed, err error) {
	before, owner, beside, err := d.current(ctx, files)
	if err == nil {
		err = d.tool.check(owner, goal)
	}
	if err != nil {
		return placed, err
	}
	best, err := reach(ctx, &d.steady, before, goal)
	if err != nil {
		return placed, err
	}
	placed.Files, err = writeLayers(files, before, best.release)
	if err != nil {
		return placed, err
	}
	want, err := d.tool.write(owner, before, best.release)
	if err == nil && !object.Equal(owner, want) {
		placed, err = d.outer.Place(ctx, placed.Files, source.Goal{Before: beside, Wants: []source.Want{{Have: owner, Want: want}}})
	}
	placed.Secrets = secretsAmong(before, slices.Concat(d.first, best.documents))
	placed.Notes = slices.Concat(placed.Notes, overridden(before, best.release), before.notes)
	return placed, err
}

// overridden says which values stay as they were in a layer that may not change.
func overridden(before, after release) (notes []string) {
	for _, e := range editsBetween(before.values(), after.values(), nil) {
		if i := before.decider(e.path); i >= 0 && before.layers[i].isFixed && before.layers[i].name != "" {
			notes = append(notes, fmt.Sprintf("The new %s overrides the one in %s, which stays as it is.", text.Safe(flagName(e.path)), before.layers[i].name))
		}
	}
	return notes
}
