// Package chart writes a change into the values of a Helm release: one that the user
// installs, or one that a Flux HelmRelease or an Argo CD Application describes.
//
// It does not interpret templates. It puts markers into many values at once and sees
// where the user's own helm prints them (probe.go), guesses new values from that
// (propose.go), and keeps a guess only if it renders nearer to the goal (search.go).
package chart

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/parallel"
	"github.com/kamend/kamend/kubeops/source"
	"github.com/kamend/kamend/kubeops/text"
)

// Options say where to look, and for what.
type Options struct {
	// Charts are the folders of the checkout that have a Chart.yaml, less those of subcharts.
	Charts []string
	// Chart is a folder or an archive that the user has named.
	Chart string
	// Values are files, in helm's order.
	Values []string
	// Release and Namespace may be empty.
	Release, Namespace string
	// Objects are those that are sought.
	Objects []object.Ref
}

// Releases returns those that deploy any of the objects: the ones that HelmReleases and
// Applications among outer's objects describe, or else the charts themselves with Values.
// Skipped has a sentence for each that might, and cannot be rendered.
func Releases(ctx context.Context, files source.Files, outer []source.Rendered, o Options) (found []source.Rendered, skipped []error) {
	if len(o.Objects) == 0 {
		return nil, nil
	}
	s := newShelf(o)
	found, skipped = gather(parallel.Map(s.described(files, outer), func(d *described) finding { return d.find(ctx, files) }))
	// Whoever names values files means a release that uses them.
	found = slices.DeleteFunc(found, func(r source.Rendered) bool { return !r.Source.(*described).uses(o.Values) })
	if len(found) > 0 {
		return found, skipped
	}
	charts := o.Charts
	if o.Chart != "" {
		charts = []string{o.Chart}
	}
	found, more := gather(parallel.Map(charts, func(path string) finding { return s.findInstalled(ctx, files, source.Resolve(path)) }))
	return found, append(skipped, more...)
}

// finding is what came of one possible release. It is zero for one that does not have the objects.
type finding struct {
	rendered source.Rendered
	err      error
	// isLikely is set if a name suggests that the release which failed is the one.
	isLikely bool
}

func gather(findings []finding) (found []source.Rendered, skipped []error) {
	anyLikely := slices.ContainsFunc(findings, func(f finding) bool { return f.err != nil && f.isLikely })
	for _, f := range findings {
		switch {
		case f.rendered.Source != nil:
			found = append(found, f.rendered)
		case f.err != nil && (f.isLikely || !anyLikely):
			skipped = append(skipped, f.err)
		}
	}
	return found, skipped
}

func cannotRender(what fmt.Stringer, err error) error {
	return fmt.Errorf("Cannot render %s: %s.", what, strings.TrimSuffix(err.Error(), "."))
}

// shelf has the charts that are at hand, each read once.
type shelf struct {
	Options
	charts sync.Map
}

func newShelf(o Options) *shelf {
	o.Values = slices.Clone(o.Values)
	for i, path := range o.Values {
		o.Values[i] = source.Resolve(path)
	}
	return &shelf{Options: o}
}

func (s *shelf) load(path string) (chart, error) {
	read, _ := s.charts.LoadOrStore(path, sync.OnceValues(func() (chart, error) { return load(source.Resolve(path)) }))
	return read.(func() (chart, error))()
}

// namespace is that of a release whose description names none.
func (s *shelf) namespace() string {
	namespace := s.Namespace
	for _, ref := range s.Objects {
		namespace = cmp.Or(namespace, ref.Namespace)
	}
	return cmp.Or(namespace, "default")
}

// isIn reports whether a rendering has any of the objects that are sought.
func (s *shelf) isIn(documents []document, namespace string) bool {
	return slices.ContainsFunc(documents, func(d document) bool {
		ref := object.RefOf(d.object)
		return slices.ContainsFunc(s.Objects, func(sought object.Ref) bool {
			return sought.Type() == ref.Type() && sought.Name == ref.Name && (sought.Namespace == "" || sought.Namespace == cmp.Or(ref.Namespace, namespace))
		})
	})
}

// suggests reports whether any of the names is part of a sought object's.
func (s *shelf) suggests(names ...string) bool {
	return slices.ContainsFunc(s.Objects, func(ref object.Ref) bool {
		return slices.ContainsFunc(names, func(name string) bool { return name != "" && strings.Contains(ref.Name, name) })
	})
}

// fileLayer reads a values file, with its pending edits.
func fileLayer(files source.Files, path string) (layer, error) {
	path = source.Resolve(path)
	name := text.Safe(files.Name(path))
	data, err := files.Read(path)
	if err != nil {
		return layer{}, err
	}
	l, err := layerOf(name, data)
	if source.IsEncrypted(l.values) {
		return l, source.Encrypted(name)
	}
	l.path = path
	return l, err
}

// writeLayers edits the files of those layers whose values have changed.
func writeLayers(files source.Files, before, after release) (source.Files, error) {
	for i, l := range after.layers {
		if l.path == "" || object.Equal(l.values, before.layers[i].values) {
			continue
		}
		documents, err := files.Documents(l.path)
		if err == nil && len(documents) > 1 {
			err = fmt.Errorf("%s has several documents, which versions of Helm read in different ways. Make it one.", l.name)
		}
		if err == nil {
			files, err = files.Rewrite(l.path, 0, l.values, nil)
		}
		if err != nil {
			return files, err
		}
	}
	return files, nil
}
