package chart

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/kamend/kamend/kubeops/object"
)

const (
	// maxBytes is Helm's own limit on an unpacked chart.
	maxBytes = 100 << 20
	// maxDepth ends a loop of links, or of archives within archives.
	maxDepth = 24

	schemaFile = "values.schema.json"
)

// chart is a chart in memory, with its subcharts unpacked.
type chart struct {
	// path is the folder or archive that helm is given. It is empty once files differ from it.
	path  string
	files map[string][]byte
}

// metadata is the part of a Chart.yaml that matters here.
type metadata struct {
	Name, Version, Type string
	Dependencies        []struct{ Name, Alias, Condition string }
}

var remoteSchema = regexp.MustCompile(`(?i)"\$(ref|dynamicRef)"\s*:\s*"https?:`)

// load reads a chart's folder or archive.
func load(at string) (chart, error) {
	l := loader{files: map[string][]byte{}}
	info, err := os.Stat(at)
	switch {
	case err != nil:
		return chart{}, errors.Unwrap(err)
	case info.IsDir():
		err = l.folder(at, "")
	default:
		err = l.file(at, "", l.archive)
	}
	if err != nil {
		return chart{}, err
	}
	c := chart{at, l.files}
	if c.metadata("").Name == "" {
		return chart{}, errors.New("it has no Chart.yaml with a name")
	}
	// Helm would download what such a schema refers to.
	return c.without(func(name string) bool { return path.Base(name) == schemaFile && remoteSchema.Match(c.files[name]) }), nil
}

type loader struct {
	files map[string][]byte
	size  int
}

func (l *loader) folder(dir, prefix string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		at, name := filepath.Join(dir, entry.Name()), path.Join(prefix, entry.Name())
		info, err := os.Stat(at)
		switch {
		case err != nil, entry.Name() == ".git", strings.Count(name, "/") > maxDepth:
			continue
		case info.IsDir():
			err = l.folder(at, name)
		default:
			err = l.file(at, name, l.add)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) file(at, name string, read func(string, io.Reader) error) error {
	info, err := os.Stat(at)
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	file, err := os.Open(at)
	if err != nil {
		return err
	}
	defer file.Close()
	return read(name, file)
}

func (l *loader) add(name string, r io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(r, int64(maxBytes-l.size+1)))
	l.size += len(data)
	switch {
	case err != nil:
		return err
	case l.size > maxBytes:
		return fmt.Errorf("it is larger than %d MiB", maxBytes>>20)
	case path.Base(path.Dir(name)) == "charts" && path.Ext(name) == ".tgz" && strings.Count(name, "/") <= maxDepth:
		return l.archive(strings.TrimSuffix(name, ".tgz"), bytes.NewReader(data))
	}
	l.files[name] = data
	return nil
}

func (l *loader) archive(prefix string, r io.Reader) error {
	unzipped, err := gzip.NewReader(r)
	if err != nil {
		return fmt.Errorf("%s is not a packed chart", cmp.Or(prefix, "it"))
	}
	for entries := tar.NewReader(unzipped); ; {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		_, name, _ := strings.Cut(header.Name, "/")
		if header.Typeflag != tar.TypeReg || !filepath.IsLocal(name) {
			continue
		}
		if err := l.add(path.Join(prefix, name), entries); err != nil {
			return err
		}
	}
}

// metadata returns that of the chart itself for "", and of a subchart for a folder such as "charts/db/".
func (c chart) metadata(folder string) (m metadata) {
	_ = yaml.Unmarshal(c.files[folder+"Chart.yaml"], &m) // helm says what is wrong with it
	var old metadata
	_ = yaml.Unmarshal(c.files[folder+"requirements.yaml"], &old)
	m.Dependencies = append(m.Dependencies, old.Dependencies...)
	return m
}

// part is the chart or one use of a subchart, with the keys under which its values lie.
type part struct {
	folder string
	keys   []string
}

// parts returns p and all below it, each subchart before its parent.
func (c chart) parts(p part) (all []part) {
	dependencies := c.metadata(p.folder).Dependencies
	for _, name := range slices.Sorted(maps.Keys(c.files)) {
		folder, file := path.Split(name)
		if file != "Chart.yaml" || path.Dir(path.Dir(name)) != p.folder+"charts" {
			continue
		}
		sub := c.metadata(folder)
		var keys []string
		for _, d := range dependencies {
			if d.Name == sub.Name {
				keys = append(keys, cmp.Or(d.Alias, d.Name))
			}
		}
		if keys == nil {
			keys = []string{sub.Name}
		}
		for _, key := range keys {
			under := slices.Concat(p.keys, []string{key})
			if sub.Type == "library" {
				under = p.keys // its templates are called with their user's values
			}
			all = append(all, c.parts(part{folder, under})...)
		}
	}
	return append(all, p)
}

// defaults returns the values of the chart and its subcharts.
func (c chart) defaults() object.Object {
	all := object.Object{}
	for _, p := range c.parts(part{}) {
		values, _ := readValues("", c.files[p.folder+"values.yaml"])
		if len(p.keys) > 0 {
			values = object.With(object.Object{}, values, p.keys...)
		}
		all = merge(all, values)
	}
	return all
}

func (c chart) without(drop func(name string) bool) chart {
	files := maps.Clone(c.files)
	maps.DeleteFunc(files, func(name string, _ []byte) bool { return drop(name) })
	if len(files) == len(c.files) {
		return c
	}
	return chart{files: files}
}

func (c chart) withFile(name string, data []byte) chart {
	files := maps.Clone(c.files)
	files[name] = data
	return chart{files: files}
}

// templateName returns what follows the last templates/ of a path, or "".
func templateName(file string) string {
	const folder = "/templates/"
	i := strings.LastIndex("/"+file, folder)
	if i < 0 {
		return ""
	}
	return file[i+len(folder)-1:]
}

var definition = regexp.MustCompile(`\{\{-?\s*define\s`)

// only cuts the chart down to what one template needs, or all if it is "". That renders
// sooner, and has no schema, notes or other templates that could refuse a marker.
func (c chart) only(template string) chart {
	var kept []byte
	isNeeded := func(file string) bool {
		name := templateName(file)
		return template == "" || name == templateName(template) || strings.HasPrefix(path.Base(name), "_") || definition.Match(c.files[file])
	}
	for file, data := range c.files {
		if templateName(file) != "" && isNeeded(file) {
			kept = append(kept, data...)
		}
	}
	return c.without(func(file string) bool {
		base := path.Base(file)
		isIncluded := func() bool { return bytes.Contains(kept, []byte(base+`"`)) }
		return base == schemaFile || templateName(file) != "" && (base == "NOTES.txt" || !isNeeded(file) && !isIncluded())
	})
}

// writeTo returns a path to give to helm, and makes it under dir if need be.
func (c chart) writeTo(dir string) (string, error) {
	if c.path != "" {
		return c.path, nil
	}
	root := filepath.Join(dir, "chart")
	for name, data := range c.files {
		at := filepath.Join(root, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(at), 0o700), os.WriteFile(at, data, 0o600)); err != nil {
			return "", err
		}
	}
	return root, nil
}
