package source

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Write makes the pending edits. Each file is replaced whole or not at all, and none
// is touched until all are ready and found as they were read.
func (f Files) Write() error {
	edits := f.Edits()
	ready := make([]string, len(edits))
	defer func() {
		for _, temp := range ready {
			_ = os.Remove(temp)
		}
	}()
	for i, e := range edits {
		var err error
		if ready[i], err = e.prepare(); err != nil {
			return fmt.Errorf("%s: %w; no file was changed", e.Name, withoutPath(err))
		}
	}
	for i, e := range edits {
		var err error
		if e.After == nil {
			err = os.Remove(e.Path)
		} else {
			err = os.Rename(ready[i], e.Path)
		}
		if err != nil {
			return fmt.Errorf("%s: %w; %d of %d files were changed before it", e.Name, withoutPath(err), i, len(edits))
		}
	}
	return nil
}

// prepare returns a file beside the edited one, with its new content and its old permissions.
func (e Edit) prepare() (temp string, err error) {
	now, err := os.ReadFile(e.Path)
	isNew := errors.Is(err, fs.ErrNotExist)
	switch {
	case err != nil && !isNew:
		return "", err
	case isNew != (e.Before == nil), !bytes.Equal(now, e.Before), Resolve(e.Path) != e.Path:
		return "", errors.New("it has changed since the diff was made")
	case e.After == nil:
		return "", nil
	}
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(e.Path); err == nil {
		mode = info.Mode().Perm()
	}
	file, err := os.CreateTemp(filepath.Dir(e.Path), ".kamend-")
	if err != nil {
		return "", err
	}
	_, err = file.Write(e.After)
	return file.Name(), cmp.Or(err, file.Chmod(mode), file.Sync(), file.Close())
}

// withoutPath drops the name of a temporary file, which means nothing to the user.
func withoutPath(err error) error { return cmp.Or(errors.Unwrap(err), err) }
