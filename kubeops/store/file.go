package store

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	kjson "k8s.io/apimachinery/pkg/util/json"
)

// version is the format of the records that this program writes.
const version = 2

const tempPrefix = ".tmp-"

var errDamaged = errors.New("the record is damaged")

// writeFile replaces path whole or not at all, and durably.
func writeFile(path string, data []byte) error {
	f, err := os.CreateTemp(filepath.Dir(path), tempPrefix)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err = cmp.Or(err, f.Sync(), f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		_ = os.Remove(f.Name())
		return err
	}
	// Not every system can sync a folder, and the file is in place either way.
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
	return nil
}

// encode returns each value as a line of JSON.
func encode(values ...any) ([]byte, error) {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	for _, v := range values {
		if err := enc.Encode(v); err != nil {
			return nil, err
		}
	}
	return b.Bytes(), nil
}

// decode reads a record with its integers exact. It never passes on the JSON
// decoder's errors, which may quote the content.
func decode(data []byte, record any) error {
	var head struct {
		Version int `json:"version"`
	}
	switch err := json.Unmarshal(data, &head); {
	case err == nil && head.Version > version:
		return fmt.Errorf("the record has format version %d, and needs a newer kamend", head.Version)
	case err != nil, head.Version < 1, kjson.Unmarshal(data, record) != nil:
		return errDamaged
	}
	return nil
}
