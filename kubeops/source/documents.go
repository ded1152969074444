package source

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/source/splice"
)

// Documents returns those of a YAML or JSON file, with its pending edits.
func (f Files) Documents(path string) ([]splice.Document, error) {
	data, err := f.Read(path)
	if err != nil {
		return nil, err
	}
	return splice.Read(f.Name(path), data)
}

// Rewrite returns the files with the least edit after which a document reads as want. The schema may be nil.
func (f Files) Rewrite(path string, document int, want any, s *schema.Schema) (Files, error) {
	return f.splice(path, func(name string, data []byte) ([]byte, error) { return splice.Rewrite(name, data, document, want, s) })
}

// Append returns the files with one more document in one, which may be new.
func (f Files) Append(path string, content any) (Files, error) {
	return f.splice(path, func(name string, data []byte) ([]byte, error) { return splice.Append(name, data, content) })
}

// Create returns the files with a new one, whose lines end like those of another.
func (f Files) Create(path string, content any, like string) (Files, error) {
	data, err := splice.Append(f.Name(path), nil, content)
	if err != nil {
		return f, err
	}
	if other, _ := f.Read(like); bytes.Contains(other, []byte("\r\n")) {
		data = bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))
	}
	return f.With(path, data)
}

func (f Files) splice(path string, edit func(name string, data []byte) ([]byte, error)) (Files, error) {
	data, err := f.Read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return f, err
	}
	documents, _ := splice.Read(f.Name(path), data) // the edit reports a fault
	if slices.ContainsFunc(documents, func(d splice.Document) bool { return IsEncrypted(d.Content) }) {
		return f, Encrypted(f.Name(path))
	}
	edited, err := edit(f.Name(path), data)
	if err != nil {
		return f, err
	}
	return f.With(path, edited)
}

// IsEncrypted reports whether a document is one of SOPS, whose checksum covers its plain values too.
func IsEncrypted(content any) bool {
	fields, _ := content.(object.Object)
	return object.At(fields, "sops", "mac") != nil
}

// Encrypted is the refusal to edit such a file.
func Encrypted(name string) error {
	return fmt.Errorf("%s is encrypted with SOPS, and any edit would break it. Make the change with sops.", name)
}

// Entry is an object as a file spells it.
type Entry struct {
	Object object.Object
	Path   string
	Line   int

	document int
	// item is its position in a List, or -1.
	item int
}

// Entries returns the objects of a file, and those in its Lists.
func (f Files) Entries(path string) ([]Entry, error) {
	documents, err := f.Documents(path)
	var entries []Entry
	for i, d := range documents {
		for item, o := range objectsIn(d.Content) {
			entries = append(entries, Entry{o, path, d.Line, i, item})
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry) int {
		return slices.Compare([]int{a.document, a.item}, []int{b.document, b.item})
	})
	return entries, err
}

// objectsIn returns a document's objects by their positions in its List. One that is no List is at -1.
func objectsIn(content any) map[int]object.Object {
	found := map[int]object.Object{}
	add := func(at int, v any) {
		o, _ := v.(object.Object)
		if ref := object.RefOf(o); ref.APIVersion != "" && ref.Kind != "" && ref.Name != "" {
			found[at] = o
		}
	}
	add(-1, content)
	if o, _ := content.(object.Object); strings.HasSuffix(object.String(o, "kind"), "List") && len(found) == 0 {
		for i, item := range object.List(o, "items") {
			add(i, item)
		}
	}
	return found
}

// Replace returns the files with another object in an entry's place. Nil removes
// the entry, and with it a file that held nothing else.
func (f Files) Replace(e Entry, want object.Object) (Files, error) {
	documents, err := f.Documents(e.Path)
	if err != nil {
		return f, err
	}
	hasOthers := slices.ContainsFunc(slices.Delete(slices.Clone(documents), e.document, e.document+1), func(d splice.Document) bool { return d.Content != nil })
	switch {
	case e.item >= 0:
		list, _ := documents[e.document].Content.(object.Object)
		at := object.Fields("items").Item(e.item)
		list = object.Remove(list, at)
		if want != nil {
			list = object.Put(list, at, want)
		}
		return f.Rewrite(e.Path, e.document, list, &schema.Schema{Properties: map[string]*schema.Schema{"items": {Items: Schema(object.RefOf(e.Object))}}})
	case want != nil:
		return f.Rewrite(e.Path, e.document, want, Schema(object.RefOf(want)))
	case hasOthers:
		return f.splice(e.Path, func(name string, data []byte) ([]byte, error) { return splice.Delete(name, data, e.document) })
	}
	return f.With(e.Path, nil)
}
