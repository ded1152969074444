package overlay

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/source"
	"github.com/kamend/kamend/kubeops/source/splice"
)

// Render implements source.Source. A generated name has a mark in place of its hash, so
// that it stays the same name whatever its object holds.
func (o *Overlay) Render(ctx context.Context, files source.Files) ([]object.Object, error) {
	dir, root := o.Dir, ""
	if slices.ContainsFunc(files.Edits(), func(e source.Edit) bool { return o.Reads(e.Path) }) {
		var err error
		if root, err = os.MkdirTemp("", "kamend-overlay-"); err != nil {
			return nil, err
		}
		defer os.RemoveAll(root)
		root = source.Resolve(root)
		if err := mirror(files, newLayers(files).load(o.Dir), root); err != nil {
			return nil, err
		}
		dir = under(root, o.Dir)
	}
	output, _, err := manifest.Kustomize(ctx, dir)
	if fault, ok := errors.AsType[*manifest.Error](err); ok {
		return nil, &renderError{o.String(), cause(files, strings.ReplaceAll(fault.Message, root, ""))}
	}
	if err != nil {
		return nil, err
	}
	documents, err := splice.Read(o.name+" (rendered)", output.Data)
	var objects []object.Object
	for _, d := range documents {
		if content, ok := d.Content.(object.Object); ok {
			objects = append(objects, content)
		}
	}
	return withoutHashes(objects), err
}

var missingFile = regexp.MustCompile(`lstat ([^\n']+?): no such file or directory`)

// cause shortens kustomize's commonest complaint, which names a missing file five times.
func cause(files source.Files, complaint string) string {
	if found := missingFile.FindAllStringSubmatch(complaint, -1); found != nil {
		return files.Name(found[len(found)-1][1]) + " is missing."
	}
	return complaint
}

type renderError struct{ of, why string }

func (e *renderError) Error() string { return "Cannot render " + e.of + ": " + e.why }

// mirror copies all that a layer reads to the same paths under root, with the pending edits.
func mirror(files source.Files, top *layer, root string) error {
	var failed []error
	for _, l := range top.closure() {
		for _, path := range append(slices.Clip(l.inputs), l.file) {
			data, err := files.Read(path)
			failed = append(failed, err, os.MkdirAll(filepath.Dir(under(root, path)), 0o700), os.WriteFile(under(root, path), data, 0o600))
		}
	}
	for _, l := range top.closure() {
		for named, path := range l.links {
			// Another name may have made the same link. One that is missing fails the rendering.
			_ = os.MkdirAll(filepath.Dir(under(root, named)), 0o700)
			_ = os.Symlink(under(root, path), under(root, named))
		}
	}
	return errors.Join(failed...)
}

func under(root, path string) string {
	return filepath.Join(root, strings.TrimPrefix(path, filepath.VolumeName(path)))
}
