package store

import (
	"bufio"
	"fmt"
	"os"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/kamend/kamend/kubeops/object"
)

// pushFile holds one push, as lines of JSON. The small ones come first, so that a
// reader can stop early:
//
//	{"version": 2, "ids": [...]}      the IDs of its records
//	{"id": ..., "object": ...}        a summary for each
//	{"before": ..., "after": ...}     the objects for each
//
// In format 1 a file has one record, and the version is in its summary.
type pushFile struct {
	path, id string
	format1  bool
}

type (
	headLine struct {
		Version int      `json:"version"`
		IDs     []string `json:"ids"`
	}
	objectsLine struct {
		Before object.Object `json:"before"`
		After  object.Object `json:"after"`
	}
)

// depth is how much of a file is read.
type depth int

const (
	onlyIDs depth = iota
	summaries
	everything
)

func encodePush(records []Record) ([]byte, error) {
	head := headLine{Version: version}
	var summaryLines, objectLines []any
	for _, r := range records {
		head.IDs, objectLines = append(head.IDs, r.ID), append(objectLines, objectsLine{r.Before, r.After})
		r.Before, r.After = nil, nil
		summaryLines = append(summaryLines, r)
	}
	return encode(append(append([]any{head}, summaryLines...), objectLines...)...)
}

// ids returns the IDs that f answers to. A damaged file keeps the one in its name.
func (f pushFile) ids() []string {
	ids := []string{f.id}
	if !f.format1 {
		records, _ := f.read(onlyIDs)
		for _, r := range records {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

func (f pushFile) read(want depth) ([]Record, error) {
	file, err := os.Open(f.path)
	if isAbsent(err) {
		err = ErrNotFound // another kamend pruned it a moment ago
	}
	if err != nil {
		return nil, pushError(f.id, err)
	}
	defer func() { _ = file.Close() }()
	records, err := f.decode(bufio.NewReader(file), want)
	if err != nil {
		return nil, fmt.Errorf("%w (%s)", pushError(f.id, err), f.path)
	}
	return records, nil
}

// decode never passes on the JSON decoder's errors, which may quote the content.
// A line that is cut short fails to decode.
func (f pushFile) decode(lines *bufio.Reader, want depth) ([]Record, error) {
	next := func() []byte {
		line, _ := lines.ReadBytes('\n')
		return line
	}
	records, err := f.decodeHead(next())
	for i := range records {
		if !f.format1 && want >= summaries && kjson.Unmarshal(next(), &records[i]) != nil {
			return nil, errDamaged
		}
	}
	if err != nil || want < everything {
		return records, err
	}
	for i := range records {
		var objects objectsLine
		if kjson.Unmarshal(next(), &objects) != nil {
			return nil, errDamaged
		}
		records[i].Before, records[i].After = objects.Before, objects.After
	}
	return records, nil
}

func (f pushFile) decodeHead(line []byte) ([]Record, error) {
	if f.format1 {
		var only Record
		if err := decode(line, &only); err != nil {
			return nil, err
		}
		only.ID = f.id
		return []Record{only}, nil
	}
	var head headLine
	err := decode(line, &head)
	records := make([]Record, len(head.IDs))
	for i, id := range head.IDs {
		records[i].ID = id
	}
	return records, err
}
