package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/gofrs/flock"
)

var errNotHeld = errors.New("it is no longer held")

// Held is a draft that no other kamend can resume or discard until it is
// released, or this process ends. It is for one goroutine at a time.
type Held struct {
	Draft
	// Notice is what to tell the user if the draft is not in its usual place.
	Notice string
	// Volatile is set when Release deletes the draft: it holds a Secret, and
	// there is no memory-backed folder for it.
	Volatile bool

	store  *Store
	folder folder
	record draftRecord
	// lock is nil once the draft is released or discarded.
	lock *flock.Flock
}

// Path returns the buffer's file, for the editor. Write and Update may change it.
func (h *Held) Path() string { return h.folder.path(h.record.File) }

// Read returns the buffer as it was last saved.
func (h *Held) Read() ([]byte, error) { return os.ReadFile(h.Path()) }

// Write replaces the buffer. If the disk refuses, the draft moves elsewhere;
// if that fails too, the old text stays.
func (h *Held) Write(buffer []byte) error {
	if h.lock == nil {
		return draftError(h.ID, errNotHeld)
	}
	if err := writeFile(h.Path(), buffer); err != nil {
		return h.move(h.next(), buffer, err)
	}
	return nil
}

// Update replaces the description and the buffer, both or neither. The ID
// stays, as does the time if d has none, and a Secret draft stays one.
func (h *Held) Update(d Draft, buffer []byte) error {
	if h.lock == nil {
		return draftError(h.ID, errNotHeld)
	}
	r := h.next()
	d.ID, d.Secret = r.ID, r.Secret || d.holdsSecret()
	if d.Time.IsZero() {
		d.Time = r.Time
	}
	r.Draft = d
	if d.Secret && h.folder.medium == stateFolder {
		return h.move(r, buffer, nil)
	}
	if err := h.folder.save(r, buffer); err != nil {
		return h.move(r, buffer, err)
	}
	h.adopt(h.folder, r, nil)
	return nil
}

// Release keeps the draft for later, unless it is Volatile. After Release or
// Discard, both do nothing.
func (h *Held) Release() error {
	if h.Volatile || h.lock == nil {
		return h.Discard()
	}
	lock := h.lock
	h.lock = nil
	return lock.Unlock()
}

// Discard deletes the draft.
func (h *Held) Discard() error {
	if h.lock == nil {
		return nil
	}
	lock := h.lock
	h.lock = nil
	var err error
	for _, f := range h.store.folders(h.record.ID) {
		if f != h.folder {
			err = cmp.Or(err, f.discard())
		}
	}
	return cmp.Or(h.folder.remove(lock), err)
}

func (h *Held) next() draftRecord {
	r := h.record
	r.Generation++
	return r
}

// resume reads the draft in f, which is locked, and makes sure that an editor
// can save there.
func (h *Held) resume(f folder) error {
	r, err := f.readRecord()
	if err != nil {
		return err
	}
	h.adopt(f, r, nil)
	buffer, err := f.readBuffer(r)
	if err != nil {
		return draftError(r.ID, err)
	}
	probe := f.path(tempPrefix + "probe")
	err = cmp.Or(f.settle(r), os.WriteFile(probe, buffer, 0o600))
	_ = os.Remove(probe)
	if err != nil && h.move(h.next(), buffer, err) != nil {
		// With nowhere to write, the draft can still be read and pushed.
		return f.settle(r)
	}
	return nil
}

// move saves the draft in the best other place that takes it, and only then
// removes the old copy. cause is why the present place will not do, if it failed.
func (h *Held) move(r draftRecord, buffer []byte, cause error) error {
	if h.store.state == "" && !r.Secret {
		cause = cmp.Or(cause, errNoHome)
	}
	for _, p := range h.store.places() {
		if p == h.folder.place || r.Secret && p.medium == stateFolder {
			continue
		}
		f, lock, err := create(p, r, buffer)
		if err != nil {
			cause = cmp.Or(cause, err)
			continue
		}
		if h.lock != nil {
			// A copy that stays behind is outranked by its generation.
			_ = h.folder.remove(h.lock)
		}
		h.lock = lock
		h.adopt(f, r, cause)
		return nil
	}
	return fmt.Errorf("the draft cannot be saved: %w", cause)
}

func create(p place, r draftRecord, buffer []byte) (folder, *flock.Flock, error) {
	f, err := p.makeFolder(r.ID)
	if err != nil {
		return f, nil, err
	}
	lock, err := f.lock()
	if err != nil {
		_ = os.RemoveAll(f.path(""))
		return f, nil, err
	}
	if err := f.save(r, buffer); err != nil {
		_ = f.remove(lock)
		return f, nil, err
	}
	return f, lock, nil
}

func (h *Held) adopt(f folder, r draftRecord, cause error) {
	h.folder, h.record, h.Draft = f, r, r.Draft
	h.Volatile = r.Secret && f.medium == tempFolder
	if pathErr, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = pathErr.Err
	}
	why := ""
	if cause != nil {
		why = fmt.Sprintf(" (%v)", cause)
	}
	switch {
	case h.Volatile:
		h.Notice = fmt.Sprintf("There is no memory-backed folder for Secrets%s, so this draft is in %s and is removed when kamend exits.", why, f.dir)
	case r.Secret || f.medium == stateFolder:
		h.Notice = ""
	default:
		h.Notice = fmt.Sprintf("The state folder could not be written%s, so this draft is in %s, where a logout or restart may remove it.", why, f.dir)
	}
}
