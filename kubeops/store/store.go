// Package store keeps drafts and the history of pushes on this machine.
//
// Folders are 0700 and files 0600, every write is atomic, and every record
// carries a format version. Several processes may share one store. The values
// of Secrets never reach the state folder.
package store

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	// ErrNotFound means that no draft or record has the ID.
	ErrNotFound = errors.New("not found")
	// ErrInUse means that another kamend holds the draft.
	ErrInUse = errors.New("in use by another kamend")

	errNoHome = errors.New("neither XDG_STATE_HOME nor HOME is set")
)

// Store is one user's drafts and history.
type Store struct {
	// state is empty if the user has no home.
	state string
	// memory are the folders that may be memory-backed, best first.
	memory []string
	temp   string
}

// Open returns the store under XDG_STATE_HOME or ~/.local/state. It touches no file.
func Open() *Store {
	s := &Store{temp: os.TempDir()}
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		s.state = filepath.Join(dir, "kamend")
	} else if home, err := os.UserHomeDir(); err == nil {
		s.state = filepath.Join(home, ".local", "state", "kamend")
	}
	if dir := os.Getenv("XDG_RUNTIME_DIR"); filepath.IsAbs(dir) {
		s.memory = append(s.memory, dir)
	}
	s.memory = append(s.memory, "/dev/shm")
	return s
}

// At returns a store that keeps everything under one folder, and has no
// memory-backed one.
func At(dir string) *Store { return &Store{state: filepath.Join(dir, "kamend"), temp: dir} }

// Origin is the cluster that a draft or a push belongs to, and who acted there.
type Origin struct {
	Context string `json:"context"`
	Server  string `json:"server"`
	// CA is a fingerprint of the cluster's certificate authority.
	CA   string `json:"ca,omitempty"`
	User string `json:"user,omitempty"`
	// ServerName is the TLS server name, or "" for none. It is nil in format 1,
	// which did not record it.
	ServerName *string `json:"serverName,omitempty"`
}

// Same reports whether o and other are one cluster. An address may change, as
// a tunnel's does, so the same authority and context will do instead.
func (o Origin) Same(other Origin) bool {
	if o.ServerName != nil && other.ServerName != nil && *o.ServerName != *other.ServerName {
		return false // one gateway can stand before many clusters
	}
	return o.CA == other.CA && (o.Server == other.Server || o.CA != "" && o.Context == other.Context)
}

const idPattern = `[a-z0-9]{6}`

var validID = regexp.MustCompile(`^` + idPattern + `$`)

// newID leaves out the characters that are mistaken for one another.
func newID() string {
	return strings.NewReplacer("l", "8", "o", "9").Replace(strings.ToLower(rand.Text()[:6]))
}
