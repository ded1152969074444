package store

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/kamend/kamend/kubeops/object"
)

// Past either bound the oldest records go. The one just written always stays.
const (
	MaxRecords      = 1000
	MaxHistoryBytes = 64 << 20
)

// Record is one push.
type Record struct {
	ID           string     `json:"id"`
	Time         time.Time  `json:"time"`
	Origin       Origin     `json:"origin"`
	Object       object.Ref `json:"object"`
	UID          string     `json:"uid,omitempty"`
	Subresource  string     `json:"subresource,omitempty"`
	Action       string     `json:"action"`
	Strategy     string     `json:"strategy,omitempty"`
	FieldManager string     `json:"fieldManager,omitempty"`
	Result       string     `json:"result"`
	Changes      []Change   `json:"changes"`
	// Before and After are filled in by Lookup, not by History.
	Before object.Object `json:"before,omitempty"`
	After  object.Object `json:"after,omitempty"`
	// Redacted says that a Secret's values were taken out.
	Redacted bool `json:"redacted,omitempty"`
	// Batch is shared by the records of objects that were pushed together.
	Batch string `json:"batch,omitempty"`
	// Undoes is the ID of the push that this one reverses.
	Undoes string `json:"undoes,omitempty"`
}

// Change is one changed field. An addition has no From, and a removal no To.
type Change struct {
	Path string          `json:"path"`
	From json.RawMessage `json:"from,omitempty"`
	To   json.RawMessage `json:"to,omitempty"`
}

// A record's file has two lines, so that listing need not read the objects.
type (
	summaryLine struct {
		Version int `json:"version"`
		Record
	}
	objectsLine struct {
		Before object.Object `json:"before"`
		After  object.Object `json:"after"`
	}
)

// A file's name holds its time, ID and size, so that pruning opens no file.
const stampLayout = "20060102T150405.000000000"

var historyFile = regexp.MustCompile(`^[0-9T.]+-(` + idPattern + `)-([0-9]+)\.jsonl$`)

type entry struct {
	path, id string
	size     int
}

// Record adds a push to the history. It chooses the ID, and the time if that is zero.
func (s *Store) Record(r Record) (id string, err error) {
	if id, err = s.record(r); err != nil {
		return "", fmt.Errorf("record the push in the history: %w", err)
	}
	return id, nil
}

func (s *Store) record(r Record) (string, error) {
	if !r.Redacted && slices.ContainsFunc([]object.Ref{r.Object, object.RefOf(r.Before), object.RefOf(r.After)}, isSecret) {
		return "", errors.New("a Secret's values must be taken out first")
	}
	if s.state == "" {
		return "", errNoHome
	}
	if err := os.MkdirAll(s.historyDir(), 0o700); err != nil {
		return "", err
	}
	older, temps, err := s.entries()
	if err != nil {
		return "", err
	}
	for r.ID = newID(); slices.ContainsFunc(older, func(e entry) bool { return e.id == r.ID }); {
		r.ID = newID()
	}
	if r.Time.IsZero() {
		r.Time = time.Now()
	}
	objects := objectsLine{r.Before, r.After}
	r.Before, r.After = nil, nil
	data, err := encode(summaryLine{version, r}, objects)
	if err != nil {
		return "", err
	}
	name := fmt.Sprintf("%s-%s-%d.jsonl", r.Time.UTC().Format(stampLayout), r.ID, len(data))
	if err := writeFile(filepath.Join(s.historyDir(), name), data); err != nil {
		return "", err
	}
	prune(older, len(data), temps)
	return r.ID, nil
}

// prune removes the older records that no longer fit beside a new one of size
// bytes, and what a crash left. What it fails to remove goes next time.
func prune(older []entry, size int, temps []string) {
	for i, e := range older {
		if size += e.size; i+1 >= MaxRecords || size > MaxHistoryBytes {
			_ = os.Remove(e.path)
		}
	}
	for _, path := range temps {
		if info, err := os.Lstat(path); err == nil && time.Since(info.ModTime()) > time.Hour {
			_ = os.Remove(path)
		}
	}
}

// History returns the records, newest first and without their objects, and an
// error for each that cannot be read.
func (s *Store) History() ([]Record, []error) {
	entries, _, err := s.entries()
	if err != nil {
		return nil, []error{fmt.Errorf("list the history: %w", err)}
	}
	var records []Record
	var errs []error
	for _, e := range entries {
		switch r, err := e.read(false); {
		case err == nil:
			records = append(records, r)
		case !errors.Is(err, ErrNotFound):
			errs = append(errs, err)
		}
	}
	return records, errs
}

// Lookup returns a record with its objects, or ErrNotFound.
func (s *Store) Lookup(id string) (Record, error) {
	entries, _, err := s.entries()
	if err != nil {
		return Record{}, fmt.Errorf("list the history: %w", err)
	}
	for _, e := range entries {
		if e.id == id {
			return e.read(true)
		}
	}
	return Record{}, fmt.Errorf("push %s: %w", id, ErrNotFound)
}

func (s *Store) historyDir() string { return filepath.Join(s.state, "history") }

// entries returns the records' files, newest first, and any temporary files.
func (s *Store) entries() (entries []entry, temps []string, err error) {
	if s.state == "" {
		return nil, nil, nil
	}
	dir := s.historyDir()
	files, err := os.ReadDir(dir)
	if err != nil && !isAbsent(err) {
		return nil, nil, err
	}
	for _, f := range slices.Backward(files) {
		path := filepath.Join(dir, f.Name())
		if m := historyFile.FindStringSubmatch(f.Name()); m != nil {
			size, _ := strconv.Atoi(m[2])
			entries = append(entries, entry{path, m[1], size})
		} else if strings.HasPrefix(f.Name(), tempPrefix) {
			temps = append(temps, path)
		}
	}
	return entries, temps, nil
}

func (e entry) read(withObjects bool) (Record, error) {
	f, err := os.Open(e.path)
	if isAbsent(err) {
		// Another kamend pruned it a moment ago.
		err = ErrNotFound
	}
	if err != nil {
		return Record{}, fmt.Errorf("push %s: %w", e.id, err)
	}
	defer func() { _ = f.Close() }()
	// A line that is cut short fails to decode.
	lines := bufio.NewReader(f)
	line, _ := lines.ReadBytes('\n')
	var summary summaryLine
	var objects objectsLine
	if err = decode(line, &summary); err == nil && withObjects {
		if line, _ = lines.ReadBytes('\n'); kjson.Unmarshal(line, &objects) != nil {
			err = errDamaged
		}
	}
	if err != nil {
		return Record{}, fmt.Errorf("push %s: %w (%s)", e.id, err, e.path)
	}
	r := summary.Record
	r.ID, r.Before, r.After = e.id, objects.Before, objects.After
	return r, nil
}
