package store

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/kamend/kamend/kubeops/object"
)

func withMemory(t *testing.T) *Store {
	dir, err := os.MkdirTemp("/dev/shm", "kamend-test-")
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	s := newStore(t)
	// The first is not tmpfs, and must be passed over.
	s.memory = []string{"/proc", dir}
	return s
}

func TestSecretLivesInMemory(t *testing.T) {
	s := withMemory(t)
	base := object.Object{"apiVersion": "v1", "kind": "Secret", "data": object.Object{"a": "aHVudGVyMg=="}}
	h := newDraft(t, s, Draft{Bases: []object.Object{base}}, "hunter2")
	equal(t, "in its usual place", h.Secret && !h.Volatile && h.Notice == "", true)
	check(t, h.Release())
	equal(t, "on disk", contents(t, s.state), "")
	equal(t, "in memory", strings.Contains(contents(t, s.memory[1]), "hunter2"), true)
	equal(t, "buffer", buffer(t, lockDraft(t, s, list(t, s)[0].ID)), "hunter2")

	other := newStore(t)
	other.memory, other.temp = s.memory, s.temp
	equal(t, "drafts of another state folder", len(list(t, other)), 0)
}

func TestDraftThatBecomesSecretMoves(t *testing.T) {
	s := withMemory(t)
	h := newDraft(t, s, sampleDraft, "plain")
	id := h.ID
	check(t, os.WriteFile(h.folder.path(".swp"), []byte("hunter2"), 0o600))
	check(t, h.Update(Draft{Secret: true}, []byte("hunter2")))
	check(t, h.Update(Draft{}, []byte("hunter3")))
	equal(t, "on disk", contents(t, s.state), "")
	equal(t, "buffer", buffer(t, h), "hunter3")
	equal(t, "drafts", list(t, s), []Listed{{Draft: Draft{ID: id, Time: noon, Secret: true}, InUse: true, Edited: true}})
}

func TestFullDiskKeepsTheOldText(t *testing.T) {
	s := newStore(t)
	h := newDraft(t, s, sampleDraft, "old")
	large := make([]byte, 8<<20)

	// A limit on file size fails a write half way, as a full disk does.
	var limit syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 4 << 20, Max: limit.Max}))
	writeErr, updateErr := h.Write(large), h.Update(Draft{View: "new"}, large)
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))

	is(t, writeErr, syscall.EFBIG)
	is(t, updateErr, syscall.EFBIG)
	equal(t, "record and buffer", list(t, s)[0].View+" "+buffer(t, h), "clean old")
	equal(t, "partial files", strings.Contains(contents(t, s.state), "\x00"), false)
}
