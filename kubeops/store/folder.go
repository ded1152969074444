package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	recordFile = "draft.json"
	lockFile   = "lock"
)

var bufferFile = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]*\.yaml$`)

// draftRecord is the content of a draft's record file.
type draftRecord struct {
	Version int `json:"version"`
	Draft
	// File is the name of the buffer.
	File string `json:"file"`
	// FirstSum is the SHA-256 of the buffer as it was first written.
	FirstSum string `json:"firstSum"`
	// Generation rises with each update or move.
	Generation int `json:"generation"`
}

// folder holds one draft: its record, its buffer and its lock.
type folder struct {
	place
	id string
}

func (f folder) path(name string) string { return filepath.Join(f.dir, f.id, name) }

// staged is where the buffer of r waits until r is on disk.
func (f folder) staged(r draftRecord) string { return f.path(fmt.Sprintf(".staged-%d", r.Generation)) }

// save writes a record and its buffer as one: writing the record commits both,
// and whoever finds the buffer still staged after a crash moves it into place.
func (f folder) save(r draftRecord, buffer []byte) error {
	data, err := encode(r)
	if err != nil {
		return err
	}
	if err := writeFile(f.staged(r), buffer); err != nil {
		return err
	}
	if err := writeFile(f.path(recordFile), data); err != nil {
		_ = os.Remove(f.staged(r))
		return err
	}
	return f.unstage(r)
}

func (f folder) unstage(r draftRecord) error {
	if _, err := os.Lstat(f.staged(r)); isAbsent(err) {
		return nil
	}
	return os.Rename(f.staged(r), f.path(r.File))
}

func (f folder) readBuffer(r draftRecord) ([]byte, error) {
	if buffer, err := os.ReadFile(f.staged(r)); !isAbsent(err) {
		return buffer, err
	}
	return os.ReadFile(f.path(r.File))
}

// readRecord returns ErrNotFound for a folder that is being made or removed.
func (f folder) readRecord() (draftRecord, error) {
	var r draftRecord
	data, err := os.ReadFile(f.path(recordFile))
	switch {
	case err == nil:
		if err = decode(data, &r); err == nil && !bufferFile.MatchString(r.File) {
			err = errDamaged
		}
	case isAbsent(err) && !f.isOrphan():
		return r, draftError(f.id, ErrNotFound)
	}
	if err != nil {
		return draftRecord{}, draftError(f.id, fmt.Errorf("%w; its text is in %s", err, f.path("")))
	}
	r.ID = f.id
	return r, nil
}

// isOrphan reports whether the folder has a buffer that lost its record.
func (f folder) isOrphan() bool {
	busy, done := f.peek()
	defer done()
	entries, _ := os.ReadDir(f.path(""))
	has := func(match func(string) bool) bool {
		return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return match(e.Name()) })
	}
	return !busy && has(bufferFile.MatchString) && !has(func(name string) bool { return name == recordFile })
}

// notWork matches kamend's own files, and an editor's locks, backups and undo
// files, none of which holds anything newer than the buffer.
var notWork = regexp.MustCompile(`^(draft\.json|lock|\.tmp-.*|\.staged-.*|\.#.*|.*(~|\.bak|\.orig))$`)

func (f folder) leftovers(r draftRecord) (paths []string) {
	entries, _ := os.ReadDir(f.path(""))
	for _, e := range entries {
		if e.Name() != r.File && !notWork.MatchString(e.Name()) {
			paths = append(paths, f.path(e.Name()))
		}
	}
	return paths
}

func (f folder) lock() (*flock.Flock, error) {
	// Listing takes the lock for an instant, which must not look like use.
	const patience, pause = 300 * time.Millisecond, 5 * time.Millisecond
	lock := flock.New(f.path(lockFile), flock.SetPermissions(0o600))
	locked, err := lock.TryLock()
	if !locked && err == nil {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		_, err = lock.TryLockContext(ctx, pause)
	}
	switch {
	case err == nil:
		return lock, nil
	case errors.Is(err, context.DeadlineExceeded):
		err = ErrInUse
	case isAbsent(err):
		err = ErrNotFound
	}
	return nil, draftError(f.id, err)
}

// peek reports whether the draft is locked. If not, it stays so until done is called.
func (f folder) peek() (busy bool, done func()) {
	lock := flock.New(f.path(lockFile), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	return err == nil && !free, func() { _ = lock.Unlock() }
}

// remove deletes the folder, an editor's swap files included, and frees its lock.
func (f folder) remove(lock *flock.Flock) error {
	err := os.RemoveAll(f.path(recordFile))
	entries, _ := os.ReadDir(f.path(""))
	for _, e := range entries {
		if e.Name() != lockFile {
			err = cmp.Or(err, os.RemoveAll(f.path(e.Name())))
		}
	}
	// Windows cannot delete a file that is locked.
	err = cmp.Or(err, lock.Unlock(), os.RemoveAll(f.path("")))
	if f.medium != stateFolder {
		_ = os.Remove(f.dir) // Fails while other drafts are there.
	}
	return err
}

// discard is remove for a folder that is not yet locked.
func (f folder) discard() error {
	lock, err := f.lock()
	if err != nil {
		return err
	}
	return f.remove(lock)
}

func draftError(id string, err error) error { return fmt.Errorf("draft %s: %w", id, err) }

var unsafeInName = regexp.MustCompile(`[^a-z0-9.]+`)

// bufferName returns the file name that the editor shows.
func bufferName(d Draft) string {
	const longest = 80
	var name string
	if len(d.Objects) > 0 {
		name = d.Objects[0].String()
	}
	name = unsafeInName.ReplaceAllString(strings.ToLower(name), "-")
	name = cmp.Or(strings.Trim(name[:min(len(name), longest)], "-."), "draft")
	if len(d.Objects) > 1 {
		name += fmt.Sprintf("-and-%d-more", len(d.Objects)-1)
	}
	return name + ".yaml"
}
