package store

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/secret"
)

// LockedPush is a push in the history that no other kamend can change until it is
// closed, or this process ends. It is for one goroutine at a time.
type LockedPush struct {
	// Records have their objects. The caller may change or remove them before Close.
	Records []Record

	file pushFile
	lock *flock.Flock
}

// NewPush adds a push to the history, and locks it. It chooses the records' IDs
// and batch, and their time if that is zero.
func (s *Store) NewPush(records []Record) (*LockedPush, error) {
	p, err := s.newPush(slices.Clone(records))
	if err != nil {
		return nil, fmt.Errorf("record the push in the history: %w", err)
	}
	return p, nil
}

func (s *Store) newPush(records []Record) (*LockedPush, error) {
	if s.state == "" {
		return nil, errNoHome
	}
	if err := checkRedacted(records); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(s.historyDir(), 0o700); err != nil {
		return nil, err
	}
	older, temps, err := s.pushFiles()
	if err != nil {
		return nil, err
	}
	identify(records, older)
	first := records[0]
	name := fmt.Sprintf("%s-%s.jsonl", first.Time.UTC().Format(stampLayout), first.ID)
	p := &LockedPush{Records: records, file: pushFile{path: filepath.Join(s.historyDir(), name), id: first.ID}}
	if err := p.tryLock(); err != nil {
		return nil, err
	}
	size, err := p.save()
	if err != nil {
		return nil, cmp.Or(err, p.Unlock())
	}
	prune(older, size, temps)
	return p, nil
}

func identify(records []Record, older []pushFile) {
	taken, now := map[string]bool{}, time.Now()
	for _, f := range older {
		for _, id := range f.ids() {
			taken[id] = true
		}
	}
	for i := range records {
		r := &records[i]
		for r.ID = newID(); taken[r.ID]; {
			r.ID = newID()
		}
		taken[r.ID] = true
		if r.Time.IsZero() {
			r.Time = now
		}
		if len(records) > 1 {
			r.Batch = records[0].ID
		}
	}
}

func checkRedacted(records []Record) error {
	for _, r := range records {
		if !r.Redacted && slices.ContainsFunc([]object.Ref{r.Object, object.RefOf(r.Before), object.RefOf(r.After)}, secret.IsRef) {
			return errors.New("a Secret's values must be taken out first")
		}
	}
	return nil
}

// LockPush locks the push that holds a record. It fails with ErrNotFound, or
// with ErrInUse while that push is under way.
func (s *Store) LockPush(id string) (*LockedPush, error) {
	f, err := s.fileOf(id)
	if err != nil {
		return nil, err
	}
	if f.format1 {
		return nil, pushError(id, errors.New("a record of format 1 is never rewritten"))
	}
	p := &LockedPush{file: f}
	if err := p.tryLock(); err != nil {
		return nil, err
	}
	p.Records, err = f.read(everything)
	if err != nil {
		return nil, cmp.Or(err, p.Unlock())
	}
	return p, nil
}

// tryLock locks a file beside the push's own, which each save replaces.
func (p *LockedPush) tryLock() error {
	p.lock = flock.New(filepath.Join(filepath.Dir(p.file.path), tempPrefix+p.file.id+".lock"), flock.SetPermissions(0o600))
	locked, err := p.lock.TryLock()
	if err == nil && !locked {
		return pushError(p.file.id, ErrInUse)
	}
	return err
}

func (p *LockedPush) save() (size int64, err error) {
	data, err := encodePush(p.Records)
	if err != nil {
		return 0, err
	}
	return int64(len(data)), writeFile(p.file.path, data)
}

// Close saves the records and unlocks the push. One with no records left is removed.
func (p *LockedPush) Close() error {
	err := checkRedacted(p.Records)
	if err == nil && len(p.Records) == 0 {
		err = os.Remove(p.file.path)
	} else if err == nil {
		_, err = p.save()
	}
	return cmp.Or(err, p.Unlock())
}

// Unlock leaves the push as it was last saved.
func (p *LockedPush) Unlock() error {
	err := p.lock.Unlock()
	_ = os.Remove(p.lock.Path()) // at worst, pruning removes it
	return err
}
