// Package plain is the source that is a file of manifests, applied as it stands.
package plain

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/source"
)

// File is a source. It need not exist yet.
type File struct{ Path, Name string }

func (f File) String() string { return f.Name }

// Render implements source.Source.
func (f File) Render(_ context.Context, files source.Files) ([]object.Object, error) {
	entries, err := files.Entries(f.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	objects := make([]object.Object, len(entries))
	for i, e := range entries {
		objects[i] = e.Object
	}
	return objects, err
}

// Place implements source.Source.
func (f File) Place(_ context.Context, files source.Files, goal source.Goal) (source.Placed, error) {
	for _, w := range goal.Wants {
		var err error
		if files, err = f.place(files, w); err != nil {
			return source.Placed{}, err
		}
	}
	return source.Placed{Files: files}, nil
}

func (f File) place(files source.Files, w source.Want) (source.Files, error) {
	if w.Have == nil {
		return files.Append(f.Path, w.Want)
	}
	entries, err := files.Entries(f.Path)
	if err != nil {
		return files, err
	}
	at := slices.IndexFunc(entries, func(e source.Entry) bool { return object.RefOf(e.Object) == w.Ref() })
	if at < 0 {
		return files, fmt.Errorf("%s no longer has %s.", f.Name, w.Ref())
	}
	return files.Replace(entries[at], w.Want)
}
