package chart

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/source"
	"github.com/kamend/kamend/kubeops/text"
)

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

// servedAPIs tells helm of the sought objects' types, as a chart may leave out what the cluster does not serve.
func (s *shelf) servedAPIs() (options []string) {
	for _, ref := range s.Objects {
		options = append(options, "--api-versions="+ref.APIVersion, "--api-versions="+ref.APIVersion+"/"+ref.Kind)
	}
	return options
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

// inRepository finds a file or folder by its path from the top of the repository,
// which may be the user's folder or any above it. Top is "" if it is in none.
func inRepository(files source.Files, relative string) (top string) {
	relative = filepath.Clean(strings.TrimPrefix(relative, "/"))
	for dir := files.Dir(); filepath.IsLocal(relative); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, relative)); err == nil {
			return dir
		}
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil || dir == filepath.Dir(dir) {
			break
		}
	}
	return ""
}

// chartAt finds a chart by its path in a repository, and returns the top of that too.
func (s *shelf) chartAt(files source.Files, relative string) (dir, top string) {
	relative = path.Clean("/" + relative)
	if top := inRepository(files, path.Join(relative, "Chart.yaml")); top != "" {
		return filepath.Join(top, relative), top
	}
	// The user's folder may hold several repositories.
	for _, dir := range slices.Concat([]string{s.Chart}, s.Charts) {
		if top, found := strings.CutSuffix(dir, relative); found {
			return dir, top
		}
	}
	return "", ""
}

// wantedChart is how a description names its chart.
type wantedChart struct {
	name, version string
	// isPath is set if name is a path in a repository, and isGuess if the chart's own name may be another.
	isPath, isGuess bool
}

// open returns a release that has only the chart, and the top of the repository if the chart is in one.
func (s *shelf) open(files source.Files, w wantedChart) (r release, top string, err error) {
	dir := ""
	if w.isPath {
		dir, top = s.chartAt(files, w.name)
	}
	isNamed := func(at string) bool {
		c, err := s.load(at)
		return err == nil && c.metadata("").Name == path.Base(w.name)
	}
	if s.Chart != "" && dir == "" {
		if _, err := s.load(s.Chart); err != nil {
			return r, "", fmt.Errorf("%s: %w", text.Safe(s.Chart), err)
		}
	}
	named := slices.IndexFunc(s.Charts, func(at string) bool { return dir == "" && isNamed(at) })
	switch {
	case s.Chart != "" && (isNamed(s.Chart) || w.isGuess):
		dir = s.Chart
	case dir != "":
	case named >= 0:
		dir = s.Charts[named]
	case w.isPath:
		return r, "", fmt.Errorf("its chart %s is not here. Check it out, and pass it with --chart", text.Safe(w.name))
	default:
		return r, "", fmt.Errorf("its chart %s is not here. Get it with helm pull, and pass it with --chart", text.Safe(strings.TrimSpace(w.name+" "+w.version)))
	}
	r.chart, err = s.load(dir)
	version := r.chart.metadata("").Version
	isExact := w.version != "" && !strings.ContainsAny(w.version, "*xX^~<>=|, ")
	if !w.isPath && isExact && strings.TrimPrefix(version, "v") != strings.TrimPrefix(w.version, "v") {
		r.notes = append(r.notes, text.Safe(fmt.Sprintf("This was checked with version %s of the chart, but the release uses %s.", version, w.version)))
	}
	return r, top, err
}
