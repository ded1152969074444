package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/kamend/kamend/kubeops/object"
)

func record(t testing.TB, s *Store, records ...Record) string {
	t.Helper()
	p, err := s.NewPush(records)
	check(t, err)
	check(t, p.Close())
	return p.Records[0].ID
}

func TestAPushIsOnRecordBeforeItIsClosed(t *testing.T) {
	s := newStore(t)
	p, err := s.NewPush([]Record{{Object: web, Unsettled: true}, {Object: web, Unsettled: true, After: deployment(3)}})
	check(t, err)
	first, second := p.Records[0], p.Records[1]
	got, err := s.Lookup(second.ID)
	check(t, err)
	equal(t, "batch, unsettled and object", []any{got.Batch, got.Unsettled, got.After}, []any{first.ID, true, deployment(3)})
	_, err = s.LockPush(second.ID)
	is(t, err, ErrInUse)

	p.Records = p.Records[1:]
	check(t, p.Close())
	_, err = s.Lookup(first.ID)
	is(t, err, ErrNotFound)

	p, err = s.LockPush(second.ID)
	check(t, err)
	p.Records = nil
	check(t, p.Close())
	equal(t, "what is left", contents(t, s.state), "")
}

func TestABatchIsKeptWhole(t *testing.T) {
	s := newStore(t)
	record(t, s, make([]Record, maxPushes+50)...)
	record(t, s, Record{})
	records, errs := s.History()
	equal(t, "records and errors", []int{len(records), len(errs)}, []int{maxPushes + 51, 0})
}

func TestHistory(t *testing.T) {
	s := newStore(t)
	latest := record(t, s, Record{Object: web})
	want := sampleRecord
	want.ID = record(t, s, want)
	got, err := s.Lookup(want.ID)
	check(t, err)
	equal(t, "record", got, want)

	records, errs := s.History()
	check(t, errors.Join(errs...))
	want.Before, want.After = nil, nil
	equal(t, "newest", records[0].ID, latest)
	equal(t, "the rest", records[1:], []Record{want})
	equal(t, "in the state folder", strings.Contains(contents(t, s.state), latest), true)
	_, err = s.Lookup("../x")
	is(t, err, ErrNotFound)
}

func TestSecretMustBeRedacted(t *testing.T) {
	s := newStore(t)
	for _, r := range []Record{{Object: dbSecret}, {After: object.Object{"apiVersion": "v1", "kind": "Secret"}}} {
		if _, err := s.NewPush([]Record{r}); err == nil {
			t.Errorf("%+v was recorded", r)
		}
	}
	equal(t, "state folder", contents(t, s.state), "")
	record(t, s, Record{Object: dbSecret, Redacted: true})
	record(t, s, Record{Object: object.Ref{APIVersion: "example.com/v1", Kind: "Secret"}})
}

// plant writes a file of format 1 at the nth second, and pads it to a size.
func plant(t testing.TB, s *Store, n, size int, content string) {
	name := fmt.Sprintf("%s-%06d-%d.jsonl", noon.Add(time.Duration(n)*time.Second).Format(stampLayout), n, size)
	path := filepath.Join(s.historyDir(), name)
	check(t, errors.Join(os.MkdirAll(s.historyDir(), 0o700), os.WriteFile(path, []byte(content), 0o600), os.Truncate(path, int64(max(size, len(content))))))
}

func TestBadRecordsHideNoOthers(t *testing.T) {
	s := newStore(t)
	for n, content := range []string{"", `{"version":1,"id`, `{"version":99,"time":7}`, "{\"version\":1}\n{\"before\":"} {
		plant(t, s, n, 1, content)
	}
	records, errs := s.History()
	equal(t, "records and errors", []int{len(records), len(errs)}, []int{1, 3})
	equal(t, "asks for a newer kamend", strings.Contains(errs[0].Error(), "newer kamend"), true)
	_, err := s.Lookup(records[0].ID)
	is(t, err, errDamaged)
}

func TestHistoryIsBounded(t *testing.T) {
	for _, c := range []struct{ planted, size, kept int }{{maxPushes + 1, 1, maxPushes - 1}, {5, maxHistoryBytes / 4, 3}} {
		s := newStore(t)
		for n := range c.planted {
			plant(t, s, n, c.size, `{"version":1}`+"\n")
		}
		id := record(t, s, Record{Time: noon.Add(time.Hour)})
		records, _ := s.History()
		equal(t, "records", len(records), c.kept+1)
		equal(t, "newest and oldest", []string{records[0].ID, records[c.kept].ID}, []string{id, fmt.Sprintf("%06d", c.planted-c.kept)})
	}
}

func BenchmarkRecordInAFullHistory(b *testing.B) {
	s := newStore(b)
	for n := range maxPushes {
		plant(b, s, n, 1, `{"version":1}`)
	}
	for b.Loop() {
		record(b, s, sampleRecord)
	}
}

func BenchmarkHistoryOfLargeObjects(b *testing.B) {
	s := newStore(b)
	r := sampleRecord
	r.After = object.Object{"data": strings.Repeat("x", 1<<20)}
	for range 50 {
		record(b, s, r)
	}
	for b.Loop() {
		s.History()
	}
}
