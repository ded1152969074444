package store

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/kamend/kamend/kubeops/object"
)

var (
	noon   = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	prod   = Origin{Context: "prod", Server: "https://prod.example:6443", CA: "5d1f", User: "alice"}
	web    = object.Ref{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "shop", Name: "web"}
	secret = object.Ref{APIVersion: "v1", Kind: "Secret", Namespace: "shop", Name: "db"}
)

func deployment(replicas int64) object.Object {
	return object.Object{
		"apiVersion": "apps/v1", "kind": "Deployment",
		"metadata": object.Object{"name": "web", "namespace": "shop", "generation": int64(9007199254740993)},
		"spec":     object.Object{"replicas": replicas},
	}
}

// The records in testdata/store/v1, with every field set that the state folder can hold.
var (
	sampleDraft = Draft{
		ID: "k3m9qa", Time: noon, Origin: prod, View: "clean", Subresource: "status", Namespace: "shop", FromFile: true,
		Objects: []object.Ref{web}, Bases: []object.Object{deployment(2)}, Shown: []object.Object{deployment(2)}, Backup: true,
	}
	sampleRecord = Record{
		ID: "p7x2cd", Time: noon, Origin: prod, Object: web, UID: "u-1", Subresource: "scale",
		Action: "update", Strategy: "patch", FieldManager: "kamend", Result: "pushed",
		Changes: []Change{
			{Path: "spec.replicas", From: json.RawMessage("2"), To: json.RawMessage("3")},
			{Path: "spec.paused", To: json.RawMessage("null")},
		},
		Before: deployment(2), After: deployment(3), Redacted: true, Undoes: "a2b3c4",
	}
)

// newStore returns a store with no memory-backed folder.
func newStore(t testing.TB) *Store {
	return &Store{state: filepath.Join(t.TempDir(), "kamend"), temp: t.TempDir()}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: got %+v, want %+v", what, got, want)
	}
}

// contents returns the text of every file under dir, and checks that all is private.
func contents(t *testing.T, dir string) string {
	t.Helper()
	var all strings.Builder
	check(t, filepath.WalkDir(dir, func(path string, e fs.DirEntry, err error) error {
		if isAbsent(err) {
			return nil
		}
		check(t, err)
		info, err := e.Info()
		check(t, err)
		want := fs.ModeDir | 0o700
		if !e.IsDir() {
			data, err := os.ReadFile(path)
			check(t, err)
			all.Write(data)
			want = 0o600
		}
		equal(t, "mode of "+path, info.Mode(), want)
		return nil
	}))
	return all.String()
}

func TestOpen(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_STATE_HOME", "relative")
	equal(t, "default", Open().state, filepath.Join(home, ".local/state/kamend"))
	t.Setenv("XDG_STATE_HOME", home)
	s := Open()
	equal(t, "XDG", s.state, filepath.Join(home, "kamend"))
	drafts, draftErrs := s.Drafts()
	records, recordErrs := s.History()
	made, _ := os.ReadDir(home)
	equal(t, "things found or made", len(drafts)+len(draftErrs)+len(records)+len(recordErrs)+len(made), 0)
}

func TestSameOrigin(t *testing.T) {
	for _, c := range []struct {
		a, b Origin
		want bool
	}{
		{Origin{"a", "s", "ca", "u"}, Origin{"b", "s", "ca", "v"}, true},
		{Origin{"a", "s", "ca", ""}, Origin{"a", "t", "ca", ""}, true},
		{Origin{"a", "s", "ca", ""}, Origin{"b", "t", "ca", ""}, false},
		{Origin{"a", "s", "ca", ""}, Origin{"a", "s", "other", ""}, false},
		{Origin{"a", "s", "", ""}, Origin{"a", "t", "", ""}, false},
	} {
		if c.a.Same(c.b) != c.want {
			t.Errorf("%v and %v: want %t", c.a, c.b, c.want)
		}
	}
}

func TestVersion1Opens(t *testing.T) {
	s := newStore(t)
	check(t, os.CopyFS(s.state, os.DirFS("../../testdata/store/v1/kamend")))
	equal(t, "drafts", list(t, s), []Listed{{Draft: sampleDraft, Edited: true}})
	h, err := s.LockDraft(sampleDraft.ID)
	check(t, err)
	equal(t, "the edit is there", strings.HasSuffix(buffer(t, h), "replicas: 3\n"), true)
	check(t, h.Release())
	r, err := s.Lookup(sampleRecord.ID)
	check(t, err)
	equal(t, "record", r, sampleRecord)
}
