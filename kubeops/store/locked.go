package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/gofrs/flock"
)

var errNotLocked = errors.New("it is no longer locked")

// LockedDraft is a draft that no other kamend can resume or discard until it is
// released, or this process ends. It is for one goroutine at a time.
type LockedDraft struct {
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
func (ld *LockedDraft) Path() string { return ld.folder.path(ld.record.File) }

// Read returns the buffer as it was last saved.
func (ld *LockedDraft) Read() ([]byte, error) { return os.ReadFile(ld.Path()) }

// Write replaces the buffer. If the disk refuses, the draft moves elsewhere;
// if that fails too, the old text stays.
func (ld *LockedDraft) Write(buffer []byte) error {
	if ld.lock == nil {
		return draftError(ld.ID, errNotLocked)
	}
	if err := writeFile(ld.Path(), buffer); err != nil {
		return ld.move(ld.next(), buffer, err)
	}
	return nil
}

// Update replaces the description and the buffer, both or neither. The ID
// stays, as does the time if d has none, and a Secret draft stays one.
func (ld *LockedDraft) Update(d Draft, buffer []byte) error {
	if ld.lock == nil {
		return draftError(ld.ID, errNotLocked)
	}
	r := ld.next()
	d.ID, d.Secret = r.ID, r.Secret || d.holdsSecret()
	if d.Time.IsZero() {
		d.Time = r.Time
	}
	r.Draft = d
	if d.Secret && ld.folder.medium == stateFolder {
		return ld.move(r, buffer, nil)
	}
	if err := ld.folder.save(r, buffer); err != nil {
		return ld.move(r, buffer, err)
	}
	ld.adopt(ld.folder, r, nil)
	return nil
}

// Describe replaces only the description, so that it cannot undo a save that an
// editor makes meanwhile. It is Update where the draft has to move.
func (ld *LockedDraft) Describe(d Draft) error {
	r := ld.next()
	r.Draft = d
	data, err := encode(r)
	staysPut := ld.lock != nil && d.ID == ld.ID && (d.Secret || d.holdsSecret()) == ld.Secret
	if staysPut && err == nil && writeFile(ld.folder.path(recordFile), data) == nil {
		ld.record, ld.Draft = r, d
		return nil
	}
	buffer, err := ld.Read()
	if err != nil {
		return err
	}
	return ld.Update(d, buffer)
}

// Release keeps the draft for later, unless it is Volatile. After Release or
// Discard, both do nothing.
func (ld *LockedDraft) Release() error {
	if ld.Volatile || ld.lock == nil {
		return ld.Discard()
	}
	lock := ld.lock
	ld.lock = nil
	return lock.Unlock()
}

// Park releases a draft whose text is no longer needed, but which an editor may
// still save to. It is listed again if that happens. Buffer is that text.
func (ld *LockedDraft) Park(buffer []byte) error {
	if ld.lock == nil || ld.Volatile {
		return ld.Release()
	}
	r := ld.record
	r.Parked, r.FirstSum = time.Now(), sum(buffer)
	data, err := encode(r)
	if err == nil {
		err = writeFile(ld.folder.path(recordFile), data)
	}
	return cmp.Or(err, ld.Release())
}

// Leftovers returns the files that an editor has left beside the buffer and that
// may hold unsaved work, such as a swap file.
func (ld *LockedDraft) Leftovers() []string { return ld.folder.leftovers(ld.record) }

// Discard deletes the draft.
func (ld *LockedDraft) Discard() error {
	if ld.lock == nil {
		return nil
	}
	lock := ld.lock
	ld.lock = nil
	var err error
	for _, f := range ld.store.folders(ld.record.ID) {
		if f != ld.folder {
			err = cmp.Or(err, f.discard())
		}
	}
	return cmp.Or(ld.folder.remove(lock), err)
}

func (ld *LockedDraft) next() draftRecord {
	r := ld.record
	r.Generation++
	return r
}

// resume reads the draft in f, which is locked, and makes sure that an editor
// can save there.
func (ld *LockedDraft) resume(f folder) error {
	r, err := f.readRecord()
	if err != nil {
		return err
	}
	ld.adopt(f, r, nil)
	buffer, err := f.readBuffer(r)
	if err != nil {
		return draftError(r.ID, err)
	}
	probe := f.path(tempPrefix + "probe")
	err = cmp.Or(f.unstage(r), os.WriteFile(probe, buffer, 0o600))
	_ = os.Remove(probe)
	if err != nil && ld.move(ld.next(), buffer, err) != nil {
		// With nowhere to write, the draft can still be read and pushed.
		return f.unstage(r)
	}
	return nil
}

// move saves the draft in the best other place that takes it, and only then
// removes the old copy. cause is why the present place will not do, if it failed.
func (ld *LockedDraft) move(r draftRecord, buffer []byte, cause error) error {
	if ld.store.state == "" && !r.Secret {
		cause = cmp.Or(cause, errNoHome)
	}
	for _, p := range ld.store.places() {
		if p == ld.folder.place || r.Secret && p.medium == stateFolder {
			continue
		}
		f, lock, err := create(p, r, buffer)
		if err != nil {
			cause = cmp.Or(cause, err)
			continue
		}
		if ld.lock != nil {
			// A copy that stays behind is outranked by its generation.
			_ = ld.folder.remove(ld.lock)
		}
		ld.lock = lock
		ld.adopt(f, r, cause)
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

func (ld *LockedDraft) adopt(f folder, r draftRecord, cause error) {
	ld.folder, ld.record, ld.Draft = f, r, r.Draft
	ld.Volatile = r.Secret && f.medium == tempFolder
	if pathErr, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = pathErr.Err
	}
	why := ""
	if cause != nil {
		why = fmt.Sprintf(" (%v)", cause)
	}
	switch {
	case ld.Volatile:
		ld.Notice = fmt.Sprintf("There is no memory-backed folder for Secrets%s, so this draft is in %s and is removed when kamend exits.", why, f.dir)
	case r.Secret || f.medium == stateFolder:
		ld.Notice = ""
	default:
		ld.Notice = fmt.Sprintf("The state folder could not be written%s, so this draft is in %s, where a logout or restart may remove it.", why, f.dir)
	}
}
