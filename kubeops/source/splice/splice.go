// Package splice changes what a YAML or JSON file says by changing as few of
// its bytes as it can. Comments, blank lines, quotes, indents, anchors and line
// endings stay, and what is added takes the file's own style.
//
// Every result is read again before it is returned, so a caller gets the
// content that it asked for or an error. Errors are of type [*manifest.Error].
// The package is pure.
package splice

import (
	"fmt"
	"slices"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

// Document is one YAML document of a file, or one value of a JSON stream.
type Document struct {
	// Content is what kubectl reads, with aliases and merge keys expanded. It is
	// nil in an empty document.
	Content any
	// Line is where the content starts, or else the document. It counts from 1.
	Line int
}

// Read returns the documents of a file, empty ones too. An empty file has one.
// Comments above the first --- are no document.
func Read(name string, data []byte) ([]Document, error) {
	f, err := open(name, data)
	if err != nil {
		return nil, err
	}
	documents := make([]Document, len(f.sources))
	for i, s := range f.sources {
		documents[i] = Document{s.Content, s.Line}
	}
	return documents, nil
}

// Rewrite returns data changed so that a document, counted from 0, reads as
// want. The schema helps to pair the items of lists, and may be nil.
func Rewrite(name string, data []byte, document int, want any, s *schema.Schema) ([]byte, error) {
	f, err := openAt(name, data, document)
	if err != nil {
		return nil, err
	}
	if object.Equal(f.sources[document].Content, want) {
		return data, nil
	}
	return f.rewrite(document, want, s)
}

// Append returns data with content as its last document. If the last one is
// empty, as in an empty file, content goes there. A new file is JSON if its name
// ends in .json.
func Append(name string, data []byte, content any) ([]byte, error) {
	f, err := open(name, data)
	if err != nil {
		return nil, err
	}
	last := len(f.sources) - 1
	if f.sources[last].Root == nil {
		return f.rewrite(last, content, nil)
	}
	if err := f.scan(); err != nil {
		return nil, err
	}
	return f.finish(f.appended(content), append(f.contents(), content), f.sources[last].Line)
}

// Delete returns data without a document, counted from 0.
func Delete(name string, data []byte, document int) ([]byte, error) {
	f, err := openAt(name, data, document)
	if err != nil {
		return nil, err
	}
	if err := f.scan(); err != nil {
		return nil, err
	}
	rest := slices.Delete(f.contents(), document, document+1)
	if len(rest) == 0 {
		rest = []any{nil}
	}
	return f.finish(f.without(document), rest, f.sources[document].Line)
}

func openAt(name string, data []byte, document int) (*file, error) {
	f, err := open(name, data)
	if err == nil && (document < 0 || document >= len(f.sources)) {
		return nil, f.refuse(0, fmt.Sprintf("there is no document %d: the file has %d", document+1, len(f.sources)))
	}
	return f, err
}
