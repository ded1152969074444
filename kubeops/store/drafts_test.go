package store

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/kamend/kamend/kubeops/object"
)

func newDraft(t *testing.T, s *Store, d Draft, text string) *LockedDraft {
	t.Helper()
	h, err := s.NewDraft(d, []byte(text))
	check(t, err)
	t.Cleanup(func() { _ = h.Release() })
	return h
}

func lockDraft(t *testing.T, s *Store, id string) *LockedDraft {
	t.Helper()
	h, err := s.LockDraft(id)
	check(t, err)
	t.Cleanup(func() { _ = h.Release() })
	return h
}

func list(t *testing.T, s *Store) []Listed {
	t.Helper()
	drafts, errs := s.Drafts()
	check(t, errors.Join(errs...))
	return drafts
}

func buffer(t *testing.T, h *LockedDraft) string {
	t.Helper()
	data, err := h.Read()
	check(t, err)
	return string(data)
}

func is(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

func TestLifeOfADraft(t *testing.T) {
	s := newStore(t)
	h := newDraft(t, s, sampleDraft, "first")
	want := sampleDraft
	want.ID = h.ID
	equal(t, "file and notice", filepath.Base(h.Path())+h.Notice, "deployment-web.yaml")
	equal(t, "while held", list(t, s), []Listed{{Draft: want, InUse: true}})
	_, err := s.LockDraft(h.ID)
	is(t, err, ErrInUse)
	is(t, s.Discard(h.ID), ErrInUse)

	check(t, os.WriteFile(h.Path(), []byte("edited"), 0o600))
	check(t, h.Release())
	check(t, h.Discard())
	is(t, h.Write(nil), errNotLocked)
	equal(t, "once released", list(t, s), []Listed{{Draft: want, Edited: true}})

	h = lockDraft(t, s, h.ID)
	equal(t, "buffer", buffer(t, h), "edited")
	check(t, h.Write([]byte("written")))
	equal(t, "buffer", buffer(t, h), "written")
	want.Bases = []object.Object{deployment(5), nil}
	check(t, h.Update(want, []byte("rebased")))
	equal(t, "buffer", buffer(t, h), "rebased")
	equal(t, "once updated", list(t, s), []Listed{{Draft: want, InUse: true, Edited: true}})
	equal(t, "in the state folder", strings.Contains(contents(t, s.state), "rebased"), true)

	check(t, h.Discard())
	equal(t, "left behind", contents(t, s.state), "")
	_, err = s.LockDraft(h.ID)
	is(t, err, ErrNotFound)
}

func TestNamesAreNotPaths(t *testing.T) {
	s := newStore(t)
	for name, want := range map[string]string{
		"../../x":                "role-..-..-x.yaml",
		"system:A $(b)\x1b":      "role-system-a-b.yaml",
		strings.Repeat("n", 300): "role-" + strings.Repeat("n", 75) + ".yaml",
	} {
		h := newDraft(t, s, Draft{Objects: []object.Ref{{Kind: "Role", Name: name}}}, "")
		equal(t, "path", h.Path(), filepath.Join(s.state, "drafts", h.ID, want))
	}
	equal(t, "no object", bufferName(Draft{}), "draft.yaml")
	equal(t, "two objects", bufferName(Draft{Objects: []object.Ref{web, web}}), "deployment-web-and-1-more.yaml")
	for _, id := range []string{"", ".", "..", "../drafts", "././.."} {
		is(t, s.Discard(id), ErrNotFound)
	}
	equal(t, "drafts", len(list(t, s)), 3)
}

func TestDraftSurvivesAKill(t *testing.T) {
	const variable = "KAMEND_TEST_STATE"
	if state := os.Getenv(variable); state != "" {
		fmt.Println(newDraft(t, &Store{state: state}, sampleDraft, "typed").ID)
		_, _ = io.ReadAll(os.Stdin)
		return
	}
	s := newStore(t)
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"="+s.state)
	in, err := child.StdinPipe()
	check(t, err)
	defer func() { _ = in.Close() }()
	out, err := child.StdoutPipe()
	check(t, err)
	check(t, child.Start())
	id, err := bufio.NewReader(out).ReadString('\n')
	check(t, err)
	equal(t, "in use", list(t, s)[0].InUse, true)
	check(t, child.Process.Kill())
	_ = child.Wait()
	equal(t, "buffer", buffer(t, lockDraft(t, s, strings.TrimSpace(id))), "typed")
}

func TestUpdateCutShortIsAllOrNothing(t *testing.T) {
	for committed, want := range map[bool]string{false: "old", true: "new"} {
		s := newStore(t)
		h := newDraft(t, s, Draft{View: "old"}, "old")
		r := h.next()
		r.View = "new"
		check(t, writeFile(h.folder.staged(r), []byte("new")))
		if committed {
			data, err := encode(r)
			check(t, errors.Join(err, writeFile(h.folder.path(recordFile), data)))
		}
		check(t, h.Release())
		h = lockDraft(t, s, h.ID)
		equal(t, "record and buffer", h.View+" "+buffer(t, h), want+" "+want)
	}
}

func TestBadDraftsHideNoOthers(t *testing.T) {
	s := newStore(t)
	older, newer := newDraft(t, s, Draft{Time: noon}, ""), newDraft(t, s, Draft{Time: noon.Add(time.Hour)}, "")
	for record, says := range map[string]string{
		`{"version":1,"bases":[hunter2`: "damaged", `{"version":1,"file":"../x.yaml"}`: "damaged",
		`{"version":99,"time":7}`: "newer kamend", "": "no such file",
	} {
		h := newDraft(t, s, Draft{}, "text")
		check(t, errors.Join(h.Release(), os.Remove(h.folder.path(recordFile))))
		if record != "" {
			check(t, os.WriteFile(h.folder.path(recordFile), []byte(record), 0o600))
		}
		drafts, errs := s.Drafts()
		equal(t, "drafts", []string{drafts[0].ID, drafts[1].ID}, []string{newer.ID, older.ID})
		if said := fmt.Sprint(errs); len(errs) != 1 || !strings.Contains(said, says) || !strings.Contains(said, h.folder.path("")) {
			t.Errorf("%q: got %s", record, said)
		}
		check(t, s.Discard(h.ID))
	}
}

func TestSecretWithoutMemoryIsVolatile(t *testing.T) {
	s := newStore(t)
	h := newDraft(t, s, Draft{Objects: []object.Ref{dbSecret}}, "hunter2")
	equal(t, "volatile, and said so", h.Volatile && strings.Contains(h.Notice, "removed when kamend exits"), true)
	equal(t, "state folder", contents(t, s.state), "")
	check(t, h.Release())
	left, _ := os.ReadDir(s.temp)
	equal(t, "left behind", len(left), 0)
}

func TestUnwritableHome(t *testing.T) {
	blocked, homeless := newStore(t), newStore(t)
	check(t, os.WriteFile(blocked.state, nil, 0o600))
	homeless.state = ""
	for _, s := range []*Store{blocked, homeless} {
		h := newDraft(t, s, sampleDraft, "typed")
		equal(t, "kept, and said where", !h.Volatile && strings.Contains(h.Notice, s.temp), true)
		check(t, h.Release())
		equal(t, "buffer", buffer(t, lockDraft(t, s, list(t, s)[0].ID)), "typed")
		if _, err := s.NewPush([]Record{sampleRecord}); err == nil {
			t.Error("a push was recorded nowhere")
		}
	}
}

func TestFailedUpdateMovesTheDraft(t *testing.T) {
	s := newStore(t)
	h := newDraft(t, s, sampleDraft, "old")
	check(t, os.Mkdir(h.folder.staged(h.next()), 0o700))
	check(t, h.Update(h.Draft, []byte("new")))
	equal(t, "moved, and said where", strings.HasPrefix(h.Path(), s.temp) && strings.Contains(h.Notice, s.temp), true)
	equal(t, "buffer", buffer(t, h), "new")
	equal(t, "state folder", contents(t, s.state), "")
}

func TestLatestCopyWins(t *testing.T) {
	s := newStore(t)
	h := newDraft(t, s, sampleDraft, "old")
	_, lock, err := create(s.places()[1], h.next(), []byte("new"))
	check(t, err)
	check(t, errors.Join(lock.Unlock(), h.Release()))
	equal(t, "drafts", len(list(t, s)), 1)
	h = lockDraft(t, s, h.ID)
	equal(t, "buffer", buffer(t, h), "new")
	check(t, h.Discard())
	equal(t, "drafts", len(list(t, s)), 0)
}

func TestSharedFolderMustBePrivate(t *testing.T) {
	for name, prepare := range map[string]func(dir string) error{
		"open to others": func(dir string) error { return errors.Join(os.Mkdir(dir, 0o700), os.Chmod(dir, 0o755)) },
		"a link":         func(dir string) error { return os.Symlink(t.TempDir(), dir) },
	} {
		s := newStore(t)
		check(t, prepare(s.places()[1].dir))
		if _, err := s.NewDraft(Draft{Secret: true}, nil); err == nil || !strings.Contains(err.Error(), "only you") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestSeveralAtOnce(t *testing.T) {
	s := newStore(t)
	var all sync.WaitGroup
	for i := range 4 {
		all.Go(func() {
			for range 15 {
				h, err := s.NewDraft(Draft{Secret: i%2 == 0}, nil)
				if err != nil {
					t.Error(err)
					return
				}
				_, errs := s.Drafts()
				if err := errors.Join(append(errs, h.Discard())...); err != nil {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()
	equal(t, "drafts", len(list(t, s)), 0)
}
