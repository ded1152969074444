package store

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/pause"
)

// Past either bound the oldest pushes go, each with all its records. The one
// just written always stays.
const (
	maxPushes       = 1000
	maxHistoryBytes = 64 << 20
)

// Record is what a push did to one object.
type Record struct {
	ID           string      `json:"id"`
	Time         time.Time   `json:"time"`
	Origin       Origin      `json:"origin"`
	Object       object.Ref  `json:"object"`
	UID          string      `json:"uid,omitempty"`
	Subresource  string      `json:"subresource,omitempty"`
	Action       string      `json:"action"`
	Strategy     string      `json:"strategy,omitempty"`
	FieldManager string      `json:"fieldManager,omitempty"`
	Result       string      `json:"result"`
	Changes      []change.Op `json:"changes"`
	// Before and After are filled in by Lookup, not by History.
	Before object.Object `json:"before,omitempty"`
	After  object.Object `json:"after,omitempty"`
	// Unsettled says that the write got no answer, and that the cluster has yet to
	// show whether it arrived. After is then what it would store.
	Unsettled bool `json:"unsettled,omitempty"`
	// NotArrived says that an unsettled write was not in the cluster at the last look.
	NotArrived bool `json:"notArrived,omitempty"`
	// Redacted says that a Secret's values were taken out.
	Redacted bool `json:"redacted,omitempty"`
	// Batch is shared by the records of objects that were pushed together.
	Batch string `json:"batch,omitempty"`
	// Paused are the pauses that this write made or is held by, and Lifted those that it lifted.
	Paused []pause.Pause `json:"paused,omitempty"`
	Lifted []pause.Pause `json:"lifted,omitempty"`
	// Undoes is the ID of the record that this one reverses.
	Undoes string `json:"undoes,omitempty"`
	// UndoneBy is the ID of the record that reverses this one, if that still
	// stands. It is not stored: package history works it out.
	UndoneBy string `json:"undoneBy,omitempty"`
}

// History returns the records, newest first and without their objects, and an
// error for each push that cannot be read.
func (s *Store) History() ([]Record, []error) {
	files, _, err := s.pushFiles()
	if err != nil {
		return nil, []error{fmt.Errorf("list the history: %w", err)}
	}
	var all []Record
	var errs []error
	for _, f := range files {
		records, err := f.read(summaries)
		if err != nil && !errors.Is(err, ErrNotFound) {
			errs = append(errs, err)
		}
		slices.Reverse(records)
		all = append(all, records...)
	}
	return all, errs
}

// Lookup returns a record with its objects, or ErrNotFound.
func (s *Store) Lookup(id string) (Record, error) {
	records, err := s.LookupAll([]string{id})
	if err != nil {
		return Record{}, err
	}
	return records[0], nil
}

// LookupAll is Lookup for several records, and reads each push once.
func (s *Store) LookupAll(ids []string) ([]Record, error) {
	found, read := make([]Record, len(ids)), map[string]Record{}
	for i, id := range ids {
		if read[id].ID == "" {
			f, err := s.fileOf(id)
			if err != nil {
				return nil, err
			}
			records, err := f.read(everything)
			for _, r := range records {
				read[r.ID] = r
			}
			if read[id].ID == "" {
				return nil, cmp.Or(err, pushError(id, ErrNotFound))
			}
		}
		found[i] = read[id]
	}
	return found, nil
}

// fileOf finds the push that holds a record.
func (s *Store) fileOf(id string) (pushFile, error) {
	files, _, err := s.pushFiles()
	if err != nil {
		return pushFile{}, fmt.Errorf("list the history: %w", err)
	}
	for _, f := range files {
		if slices.Contains(f.ids(), id) {
			return f, nil
		}
	}
	return pushFile{}, pushError(id, ErrNotFound)
}

func (s *Store) historyDir() string { return filepath.Join(s.state, "history") }

// A file's name holds the time and ID of its push. In format 1 its size follows.
const stampLayout = "20060102T150405.000000000"

var pushFileName = regexp.MustCompile(`^[0-9T.]+-(` + idPattern + `)(-[0-9]+)?\.jsonl$`)

// pushFiles returns the files of the pushes, newest first, and any that are only temporary.
func (s *Store) pushFiles() (files []pushFile, temps []string, err error) {
	if s.state == "" {
		return nil, nil, nil
	}
	entries, err := os.ReadDir(s.historyDir())
	if err != nil && !isAbsent(err) {
		return nil, nil, err
	}
	for _, e := range slices.Backward(entries) {
		path := filepath.Join(s.historyDir(), e.Name())
		if m := pushFileName.FindStringSubmatch(e.Name()); m != nil {
			files = append(files, pushFile{path: path, id: m[1], format1: m[2] != ""})
		} else if strings.HasPrefix(e.Name(), tempPrefix) {
			temps = append(temps, path)
		}
	}
	return files, temps, nil
}

// prune removes the older pushes that no longer fit beside a new one of size
// bytes, and what a crash left. What it fails to remove goes next time.
func prune(older []pushFile, size int64, temps []string) {
	for i, f := range older {
		if info, err := os.Lstat(f.path); err == nil {
			size += info.Size()
		}
		if i+1 >= maxPushes || size > maxHistoryBytes {
			_ = os.Remove(f.path)
		}
	}
	for _, path := range temps {
		if info, err := os.Lstat(path); err == nil && time.Since(info.ModTime()) > time.Hour {
			_ = os.Remove(path)
		}
	}
}

func pushError(id string, err error) error { return fmt.Errorf("push %s: %w", id, err) }
