package store

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/secret"
)

// Draft describes an edit that has not been pushed.
type Draft struct {
	ID          string       `json:"id"`
	Time        time.Time    `json:"time"`
	Origin      Origin       `json:"origin"`
	View        string       `json:"view,omitempty"`
	Subresource string       `json:"subresource,omitempty"`
	Namespace   string       `json:"namespace,omitempty"`
	FromFile    bool         `json:"fromFile,omitempty"`
	Objects     []object.Ref `json:"objects"`
	// Bases are the live objects that the buffer was made from.
	Bases []object.Object `json:"bases"`
	// Shown is each base as the buffer first had it. It is stored, not derived,
	// so that a release that tidies differently still reads the same change.
	Shown []object.Object `json:"shown,omitempty"`
	// Secret keeps the draft out of the state folder. The store also sets it
	// when one of Objects or Bases is a Secret.
	Secret bool `json:"secret,omitempty"`
	// New marks a manifest that may only create its objects, and change none.
	New bool `json:"new,omitempty"`
	// Backup marks the old object that a recreate saved.
	Backup bool `json:"backup,omitempty"`
	// DryRun marks an edit that was only made to be tried.
	DryRun bool `json:"dryRun,omitempty"`
	// Parked is when the edit ended while an editor might still have had its buffer
	// open. Such a draft is listed only once the editor has left something in it.
	Parked time.Time `json:"parked,omitzero"`
}

func (d Draft) holdsSecret() bool {
	return d.Secret || slices.ContainsFunc(d.Objects, secret.IsRef) ||
		slices.ContainsFunc(d.Bases, func(o object.Object) bool { return secret.IsRef(object.RefOf(o)) })
}

// parkedFor is how long a parked draft waits for a save.
const parkedFor = 24 * time.Hour

// Listed is a draft and its state at the time of listing.
type Listed struct {
	Draft
	InUse bool
	// Edited is set when the buffer differs from the one first written.
	Edited bool
}

// NewDraft saves and locks a draft. It chooses the ID, and the time if that is zero.
func (s *Store) NewDraft(d Draft, buffer []byte) (*LockedDraft, error) {
	for d.ID = newID(); len(s.folders(d.ID)) > 0; {
		d.ID = newID()
	}
	if d.Time.IsZero() {
		d.Time = time.Now()
	}
	d.Secret = d.holdsSecret()
	h := &LockedDraft{store: s}
	r := draftRecord{Version: version, Draft: d, File: bufferName(d), FirstSum: sum(buffer), Generation: 1}
	if err := h.move(r, buffer, nil); err != nil {
		return nil, err
	}
	return h, nil
}

// Drafts returns the drafts, newest first, and an error for each that cannot be
// read. It removes the parked ones that no editor came back to.
func (s *Store) Drafts() ([]Listed, []error) {
	var ids []string
	var errs []error
	for _, p := range s.places() {
		var entries []os.DirEntry
		err := p.check()
		if err == nil {
			entries, err = os.ReadDir(p.dir)
		}
		if err != nil && !isAbsent(err) {
			errs = append(errs, fmt.Errorf("list drafts: %w", err))
		}
		for _, e := range entries {
			ids = append(ids, e.Name())
		}
	}
	slices.Sort(ids)
	var drafts []Listed
	for _, id := range slices.Compact(ids) {
		f, r, err := s.find(id)
		switch {
		case err == nil:
			busy, done := f.peek()
			done()
			buffer, err := f.readBuffer(r)
			listed := Listed{Draft: r.Draft, InUse: busy, Edited: err == nil && sum(buffer) != r.FirstSum}
			if r.Parked.IsZero() || listed.Edited || len(f.leftovers(r)) > 0 {
				drafts = append(drafts, listed)
			} else if time.Since(r.Parked) > parkedFor {
				_ = f.discard() // or else it goes next time
			}
		case !errors.Is(err, ErrNotFound):
			errs = append(errs, err)
		}
	}
	slices.SortStableFunc(drafts, func(a, b Listed) int { return b.Time.Compare(a.Time) })
	return drafts, errs
}

// Buffer returns a draft's text as it was last saved, even while it is in use.
func (s *Store) Buffer(id string) ([]byte, error) {
	f, r, err := s.find(id)
	if err != nil {
		return nil, err
	}
	return f.readBuffer(r)
}

// LockDraft takes a draft up again. It fails with ErrNotFound or ErrInUse.
func (s *Store) LockDraft(id string) (*LockedDraft, error) {
	f, _, err := s.find(id)
	if err != nil {
		return nil, err
	}
	lock, err := f.lock()
	if err != nil {
		return nil, err
	}
	h := &LockedDraft{store: s, lock: lock}
	if err := h.resume(f); err != nil {
		_ = lock.Unlock()
		return nil, err
	}
	return h, nil
}

// Discard deletes a draft, even a damaged one. It fails with ErrNotFound or ErrInUse.
func (s *Store) Discard(id string) error {
	folders := s.folders(id)
	if len(folders) == 0 {
		return draftError(id, ErrNotFound)
	}
	var err error
	for _, f := range folders {
		err = cmp.Or(err, f.discard())
	}
	return err
}

// folders returns the copies of a draft. A move that could not remove the old
// copy leaves two.
func (s *Store) folders(id string) []folder {
	if !validID.MatchString(id) {
		return nil
	}
	var folders []folder
	for _, p := range s.places() {
		f := folder{p, id}
		if info, err := os.Lstat(f.path("")); err == nil && info.IsDir() && p.check() == nil {
			folders = append(folders, f)
		}
	}
	return folders
}

// find returns the latest copy of a draft.
func (s *Store) find(id string) (found folder, latest draftRecord, err error) {
	err = draftError(id, ErrNotFound)
	for _, f := range s.folders(id) {
		switch r, readErr := f.readRecord(); {
		case readErr == nil && (err != nil || r.Generation > latest.Generation):
			found, latest, err = f, r, nil
		case errors.Is(err, ErrNotFound):
			err = readErr
		}
	}
	return found, latest, err
}

func sum(buffer []byte) string { return fmt.Sprintf("%x", sha256.Sum256(buffer)) }
