package store

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// medium is what a place is kept on.
type medium int

const (
	stateFolder medium = iota
	memoryFolder
	tempFolder
)

// place is a folder that holds a folder for each draft.
type place struct {
	dir    string
	medium medium
}

// places returns where drafts may be, best first.
func (s *Store) places() []place {
	var places []place
	if s.state != "" {
		places = append(places, place{filepath.Join(s.state, "drafts"), stateFolder})
	}
	sum := sha256.Sum256([]byte(s.state))
	name := fmt.Sprintf("kamend-%d-%x", os.Getuid(), sum[:6])
	for _, dir := range s.memory {
		if isMemoryBacked(dir) {
			places = append(places, place{filepath.Join(dir, name), memoryFolder})
		}
	}
	return append(places, place{filepath.Join(s.temp, name), tempFolder})
}

// check refuses a folder in a shared place that someone else could have
// prepared, whether to read a draft or to plant one.
func (p place) check() error {
	if p.medium == stateFolder {
		return nil
	}
	info, err := os.Lstat(p.dir)
	if err != nil {
		return err
	}
	if !info.IsDir() || !isPrivate(info) {
		return fmt.Errorf("%s is not a folder that only you can use", p.dir)
	}
	return nil
}

// makeFolder makes the empty folder of a new draft.
func (p place) makeFolder(id string) (f folder, err error) {
	f = folder{p, id}
	// Another kamend removes the place along with its last draft.
	for range 5 {
		if err = os.MkdirAll(p.dir, 0o700); err == nil {
			err = p.check()
		}
		if err == nil {
			err = os.Mkdir(f.path(""), 0o700)
		}
		if err == nil {
			return f, p.check()
		}
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrExist) {
			break
		}
	}
	return f, err
}

// isAbsent reports whether err means that there is no such file.
func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
