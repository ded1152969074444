package store

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
)

var (
	noon     = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	prod     = Origin{Context: "prod", Server: "https://prod.example:6443", CA: "5d1f", User: "alice"}
	web      = object.Ref{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "shop", Name: "web"}
	dbSecret = object.Ref{APIVersion: "v1", Kind: "Secret", Namespace: "shop", Name: "db"}
)

func deployment(replicas int64) object.Object {
	return object.Object{
		"apiVersion": "apps/v1", "kind": "Deployment",
		"metadata": object.Object{"name": "web", "namespace": "shop", "generation": int64(9007199254740993)},
		"spec":     object.Object{"replicas": replicas},
	}
}

// The records in testdata/store, with every field set that format 1 can hold in the state folder.
var (
	sampleDraft = Draft{
		ID: "k3m9qa", Time: noon, Origin: prod, View: "clean", Subresource: "status", Namespace: "shop", FromFile: true,
		Objects: []object.Ref{web}, Bases: []object.Object{deployment(2)}, Shown: []object.Object{deployment(2)}, Backup: true,
	}
	sampleRecord = Record{
		ID: "p7x2cd", Time: noon, Origin: prod, Object: web, UID: "u-1", Subresource: "scale",
		Action: "update", Strategy: "patch", FieldManager: "kamend", Result: "pushed",
		Changes: []change.Op{
			{Path: object.Fields("spec", "replicas"), From: int64(2), To: int64(3)},
			{Path: object.Fields("spec", "paused"), Added: true},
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
		{Origin{"a", "s", "ca", "u", nil}, Origin{"b", "s", "ca", "v", nil}, true},
		{Origin{"a", "s", "ca", "", nil}, Origin{"a", "t", "ca", "", nil}, true},
		{Origin{"a", "s", "ca", "", nil}, Origin{"b", "t", "ca", "", nil}, false},
		{Origin{"a", "s", "ca", "", nil}, Origin{"a", "s", "other", "", nil}, false},
		{Origin{"a", "s", "", "", nil}, Origin{"a", "t", "", "", nil}, false},
		{Origin{"a", "s", "ca", "", new("one")}, Origin{"a", "s", "ca", "", new("two")}, false},
		{Origin{"a", "s", "ca", "", new("one")}, Origin{"a", "s", "ca", "", new("")}, false},
		{Origin{"a", "s", "ca", "", new("one")}, Origin{"b", "s", "ca", "", new("one")}, true},
		{Origin{"a", "s", "ca", "", new("one")}, Origin{"a", "s", "ca", "", nil}, true},
	} {
		if c.a.Same(c.b) != c.want {
			t.Errorf("%v and %v: want %t", c.a, c.b, c.want)
		}
	}
}

func TestEachFormatOpens(t *testing.T) {
	for format := 1; format <= version; format++ {
		s := newStore(t)
		check(t, os.CopyFS(s.state, os.DirFS(fmt.Sprintf("../../testdata/store/v%d/kamend", format))))
		draft, records := sampleDraft, []Record{sampleRecord}
		if format >= 2 {
			draft.Origin.ServerName = new("prod.internal")
			records[0].Origin, records[0].Batch = draft.Origin, sampleRecord.ID
			records = append(records, records[0])
			records[1].ID, records[1].Result, records[1].Unsettled = "q4r5st", "unknown", true
		}
		equal(t, "drafts", list(t, s), []Listed{{Draft: draft, Edited: true}})
		h, err := s.LockDraft(draft.ID)
		check(t, err)
		equal(t, "the edit is there", strings.HasSuffix(buffer(t, h), "replicas: 3\n"), true)
		check(t, h.Release())
		for _, want := range records {
			r, err := s.Lookup(want.ID)
			check(t, err)
			equal(t, "record", r, want)
		}
	}
}
