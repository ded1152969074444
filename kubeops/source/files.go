package source

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/kamend/kamend/kubeops/manifest"
)

// Files is a checkout, with edits that are not yet written. It is a value: an edit
// returns a copy, so trying one costs nothing. Its paths are absolute.
type Files struct {
	// dir has its links resolved, and typedDir is as the user gave it.
	dir, typedDir string
	// only is the one file in dir that the user has named, or "".
	only string
	// outside has the files beyond dir that may be written, with their names as typed.
	outside map[string]string
	// disk has the content of each file as it was first read, so that all steps see the same.
	disk *sync.Map
	// edited has nil for a file that goes.
	edited map[string][]byte
}

// Open returns the files under dir, which may also be one file. They and the named others are all that may be written.
func Open(dir string, others ...string) (Files, error) {
	f := Files{dir: Resolve(dir), typedDir: dir, outside: map[string]string{}, disk: &sync.Map{}}
	info, err := os.Stat(f.dir)
	switch {
	case err != nil:
		return Files{}, fmt.Errorf("%s: %w", dir, errors.Unwrap(err))
	case !info.IsDir():
		path := f.dir
		f.dir, f.typedDir = filepath.Dir(path), filepath.Dir(dir)
		// These two stand for their folder.
		if filepath.Base(path) != "Chart.yaml" && manifest.KustomizationIn(f.dir) != path {
			f.only, f.outside[path] = path, dir
		}
	}
	for _, other := range others {
		if _, err := os.Stat(other); err != nil {
			return Files{}, fmt.Errorf("%s: %w", other, errors.Unwrap(err))
		}
		f.outside[Resolve(other)] = other
	}
	return f, nil
}

// Resolve returns the absolute path that a name leads to, through any links. The file need not exist.
func Resolve(name string) string {
	path, _ := filepath.Abs(name)
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Resolve(parent), filepath.Base(path))
	}
	return path
}

// Within reports whether path is dir or lies below it.
func Within(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// Dir returns the folder that the user named.
func (f Files) Dir() string { return f.dir }

// Only returns the file that the user named in place of a folder, or "".
func (f Files) Only() string { return f.only }

// String names the folder or the file within a sentence.
func (f Files) String() string {
	if name := f.Name(cmp.Or(f.only, f.dir)); name != "." {
		return name
	}
	return "this folder"
}

// Name spells a path as the user would type it.
func (f Files) Name(path string) string {
	if typed, named := f.outside[path]; named {
		return typed
	}
	relative, err := filepath.Rel(f.dir, path)
	if err != nil {
		return path
	}
	return filepath.Join(f.typedDir, relative)
}

// MayWrite reports whether a file is one of those that the user has offered.
func (f Files) MayWrite(path string) bool {
	path = Resolve(path)
	return f.only == "" && Within(f.dir, path) || f.outside[path] != ""
}

// Read returns a file with its pending edits. One that is missing is an fs.ErrNotExist.
func (f Files) Read(path string) ([]byte, error) {
	path = Resolve(path)
	data, isEdited := f.edited[path]
	switch {
	case !isEdited:
		return f.onDisk(path)
	case data == nil:
		return nil, fmt.Errorf("%s: %w", f.Name(path), fs.ErrNotExist)
	}
	return data, nil
}

func (f Files) onDisk(path string) ([]byte, error) {
	if known, ok := f.disk.Load(path); ok {
		return known.([]byte), nil
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", f.Name(path), errors.Unwrap(err))
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file", f.Name(path))
	case info.Size() > manifest.MaxBytes:
		return nil, fmt.Errorf("%s is larger than %d MiB", f.Name(path), manifest.MaxBytes>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name(path), errors.Unwrap(err))
	}
	f.disk.Store(path, data)
	return data, nil
}

// With returns the files with new content in one. Nil removes it.
func (f Files) With(path string, data []byte) (Files, error) {
	if !f.MayWrite(path) {
		return f, fmt.Errorf("%s would have to change, and it is outside %s.", f.Name(Resolve(path)), f)
	}
	edited := map[string][]byte{}
	maps.Copy(edited, f.edited)
	edited[Resolve(path)] = data
	f.edited = edited
	return f, nil
}

// Edit is the change of one file.
type Edit struct {
	Path, Name string
	// Before is nil for a new file, and After for one that goes.
	Before, After []byte
}

// Edits returns those that are pending, in order of path.
func (f Files) Edits() (edits []Edit) {
	for _, path := range slices.Sorted(maps.Keys(f.edited)) {
		before, _ := f.onDisk(path)
		if after := f.edited[path]; !bytes.Equal(before, after) || (before == nil) != (after == nil) {
			edits = append(edits, Edit{path, f.Name(path), before, after})
		}
	}
	return edits
}
