package manifest

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Stdin is the name of the source that "-" stands for.
const Stdin = "stdin"

// Source is the content of one file.
type Source struct {
	Name string
	Data []byte
}

var urlScheme = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]+://`)

// Load reads files, standard input for "-", and the .yaml, .yml and .json files
// of folders in order of name. A file named twice is read once. Its errors are
// of type [*Error].
func Load(paths []string, recursive bool, stdin io.Reader) ([]Source, error) {
	files, err := filesAtEach(paths, recursive)
	if err != nil {
		return nil, err
	}
	var sources []Source
	seen := map[string]bool{}
	for _, file := range files {
		if clean := filepath.Clean(file); !seen[clean] {
			seen[clean] = true
			source, err := load(file, stdin)
			if err != nil {
				return nil, err
			}
			if isKustomization(source) {
				return nil, fault(0, "this is kustomize's file, not a manifest; use %s in place of -f", kustomizeFlag(file)).in(file)
			}
			sources = append(sources, source)
		}
	}
	return sources, nil
}

func filesAt(path string, recursive bool) ([]string, error) {
	if path == "-" {
		return []string{path}, nil
	}
	if urlScheme.MatchString(path) {
		return nil, fault(0, "kamend does not fetch URLs; download the file, or pipe it to -f -").in(path)
	}
	info, err := os.Stat(path)
	if err != nil {
		if several := expand(path); len(several) > 0 {
			return filesAtEach(several, recursive)
		}
		return nil, unreadable(path, err)
	}
	if !info.IsDir() {
		return []string{path}, nil
	}
	files, err := filesIn(path, recursive)
	switch {
	case err != nil || len(files) > 0:
		return files, err
	case recursive:
		return nil, fault(0, "the folder has no .yaml, .yml or .json file").in(path)
	}
	return nil, fault(0, "the folder has no .yaml, .yml or .json file; -R looks in its subfolders").in(path)
}

// expand reads a path that does not exist as kubectl does: as a list with commas, or as a pattern.
func expand(path string) []string {
	if strings.Contains(path, ",") {
		return strings.FieldsFunc(path, func(r rune) bool { return r == ',' })
	}
	matches, _ := filepath.Glob(path) // a malformed pattern matches nothing
	if slices.Contains(matches, path) {
		return nil // a broken link matches itself
	}
	return matches
}

func filesAtEach(paths []string, recursive bool) (all []string, err error) {
	for _, path := range paths {
		files, err := filesAt(path, recursive)
		if err != nil {
			return nil, err
		}
		all = append(all, files...)
	}
	return all, nil
}

// filesIn does not follow links to folders, which may form a loop.
func filesIn(dir string, recursive bool) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, unreadable(dir, err)
	}
	var files []string
	for _, e := range entries {
		path := filepath.Join(dir, e.Name())
		switch {
		case e.IsDir() && recursive:
			below, err := filesIn(path, true)
			if err != nil {
				return nil, err
			}
			files = append(files, below...)
		case slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))):
			// A broken link is kept, so that reading it reports the fault.
			if info, err := os.Stat(path); err != nil || info.Mode().IsRegular() {
				files = append(files, path)
			}
		}
	}
	return files, nil
}

func load(path string, stdin io.Reader) (Source, error) {
	if path == "-" {
		return read(Stdin, stdin)
	}
	f, err := os.Open(path)
	if err != nil {
		return Source{}, unreadable(path, err)
	}
	defer func() { _ = f.Close() }()
	return read(path, f)
}

func read(name string, r io.Reader) (Source, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if err != nil {
		return Source{}, unreadable(name, err)
	}
	if len(data) > MaxBytes {
		return Source{}, tooLarge().in(name)
	}
	return Source{name, data}, nil
}

func unreadable(name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fault(0, "%v", err).in(name)
}
