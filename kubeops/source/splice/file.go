package splice

import (
	"bytes"
	"errors"
	"path"
	"strings"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

// file is a parsed file. All work is done on its normalized text, and [restore]
// gives the result the encoding and line endings of data.
type file struct {
	name    string
	data    []byte
	text    text
	sources []manifest.Written
	// roots are set by scan. That of an empty document is nil.
	roots []*node
}

func open(name string, data []byte) (*file, error) {
	normal, sources, err := manifest.ParseWritten(name, data)
	if err != nil {
		return nil, err
	}
	return &file{name: name, data: data, text: text(normal), sources: sources}, nil
}

func (f *file) refuse(line int, message string) error {
	return &manifest.Error{File: f.name, Line: line, Message: message}
}

// scan finds where each value is written.
func (f *file) scan() error {
	f.roots = make([]*node, len(f.sources))
	s := scanner{}
	for i, source := range f.sources {
		if source.Root == nil {
			continue
		}
		s = scanner{text: f.text[:source.End], at: max(s.at, source.Start), json: source.JSON}
		f.roots[i] = s.document(source.Root)
		if s.lost {
			return f.refuse(f.text.number(s.at), "kamend cannot change a file with YAML written like this; change it by hand")
		}
	}
	return nil
}

func (f *file) contents() []any {
	contents := make([]any, len(f.sources))
	for i, s := range f.sources {
		contents[i] = s.Content
	}
	return contents
}

// isJSON reports whether what is added to a document must be JSON. A bare {}
// or [] is YAML too, so there the file's name decides.
func (f *file) isJSON(document int) bool {
	if root := f.roots[document]; root != nil && len(root.entries) > 0 {
		return f.sources[document].JSON
	}
	inStream := f.sharesPiece(document, document-1) || f.sharesPiece(document, document+1)
	return inStream || strings.EqualFold(path.Ext(f.name), ".json")
}

// sharesPiece reports whether two documents are values of one JSON stream.
func (f *file) sharesPiece(document, other int) bool {
	return other >= 0 && other < len(f.sources) && f.sources[other].Start == f.sources[document].Start
}

func (f *file) rewrite(document int, want any, s *schema.Schema) ([]byte, error) {
	if err := f.scan(); err != nil {
		return nil, err
	}
	contents := f.contents()
	contents[document] = want
	p := printer{style: f.styleOf(document), quoted: map[string]bool{}}
	changed := f.edited(document, want, s, p)
	data, err := f.finish(changed, contents, 0)
	if err == nil {
		return data, nil
	}
	line := f.text.number(commonPrefix(string(f.text), changed))
	// A block takes in the blank lines and indented comments that come to
	// follow it. Quotes hold such a string exactly.
	if again, err := open(f.name, []byte(changed)); err == nil && len(again.sources) == len(contents) {
		misread(again.sources[document].Content, want, p.quoted)
	}
	return f.finish(f.edited(document, want, s, p), contents, line)
}

// misread adds to found each string of want that got has differently.
func misread(got, want any, found map[string]bool) {
	switch want := want.(type) {
	case string:
		if got != want {
			found[want] = true
		}
	case object.Object:
		m, _ := got.(object.Object)
		for key, v := range want {
			misread(m[key], v, found)
		}
	case []any:
		list, _ := got.([]any)
		for i := range min(len(list), len(want)) {
			misread(list[i], want[i], found)
		}
	}
}

// finish returns the bytes of the changed text, if they read as contents.
func (f *file) finish(changed string, contents []any, line int) ([]byte, error) {
	data, err := f.restore(changed, false)
	if err != nil {
		return nil, err
	}
	again, err := open(f.name, data)
	if limit, ok := errors.AsType[*manifest.Error](err); ok && limit.Limit {
		return nil, &manifest.Error{File: f.name, Line: line, Message: "with this change, " + limit.Message, Limit: true}
	}
	if err != nil || !object.Equal(again.contents(), contents) {
		return nil, f.refuse(line, "kamend cannot write this change without altering something else in the file; make it by hand")
	}
	// kubectl ends the last line itself, but for Helm a block there would lack its last newline.
	if !bytes.HasSuffix(data, []byte("\n")) && again.scan() == nil {
		if block := again.lastBlock(); strings.HasSuffix(block, "\n") && block != f.lastBlock() {
			return f.restore(changed, true)
		}
	}
	return data, nil
}

// lastBlock returns the text of the block that the file ends in, or "".
func (f *file) lastBlock() string {
	root := f.roots[len(f.roots)-1]
	if root == nil || !root.last().isBlockText() || f.text.nextLine(root.end) < len(f.text) {
		return ""
	}
	return root.last().Value
}
