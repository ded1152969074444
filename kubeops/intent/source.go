package intent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/kubeops/textdiff"
)

// ImmutableMark is the comment on a field of the buffer that cannot change.
const ImmutableMark = "immutable"

// Source is the document that the user wrote, in a buffer or a file.
type Source struct {
	// Typed is its content, spelled as it is there.
	Typed object.Object
	// doc is nil for a change that was stated by paths, and has no lines.
	doc *manifest.Document
}

func readSource(doc *manifest.Document, s *schema.Schema) (*Source, error) {
	typed, err := Decode(doc, s)
	if err != nil {
		return nil, err
	}
	if tooLarge(typed) {
		return nil, &manifest.Error{File: doc.File, Line: doc.Start(), Limit: true, Message: tooLargeMessage}
	}
	return &Source{typed, doc}, nil
}

// Decode is doc.Decode, but it also refuses a Secret in which a slip may have made a key of a value.
func Decode(doc *manifest.Document, s *schema.Schema) (object.Object, error) {
	typed, err := doc.Decode(s)
	if err != nil {
		return nil, err
	}
	var strays []int
	for _, path := range secret.StrayKeys(typed) {
		strays = append(strays, doc.Line(path))
	}
	if len(strays) > 0 {
		return nil, &manifest.Error{File: doc.File, Line: slices.Min(strays), Message: strayKeyMessage}
	}
	return typed, nil
}

const strayKeyMessage = `a Secret's key may have only letters, digits, "-", "_" and "."; check this line's indentation, and the space after its colon`

const tooLargeMessage = "the object is over 3 MiB, which is more than an API server takes"

type byteCounter int

func (n *byteCounter) Write(p []byte) (int, error) {
	*n += byteCounter(len(p))
	return len(p), nil
}

func tooLarge(o object.Object) bool {
	const maxRequest = 3 << 20
	var size byteCounter
	encoder := json.NewEncoder(&size)
	encoder.SetEscapeHTML(false) // as it will be sent
	_ = encoder.Encode(o)        // content is JSON by construction
	return size > maxRequest
}

// SyntaxFinding is the finding for a document that cannot be read.
func SyntaxFinding(err *manifest.Error) finding.Finding {
	f := finding.NewError(finding.Syntax, finding.Schema, nil, text.Sentence(err.Message))
	f.Line = err.Line
	return f
}

// Typed returns the content of the user's document, or nil if there is none.
func (g Goal) Typed() object.Object {
	if g.Source == nil {
		return nil
	}
	return g.Source.Typed
}

// Locate gives findings the paths and lines that they have in the user's
// document, and drops repeats. Their paths lead into desired, which differs
// from the live object by ops. What the document lacks has its parent's line.
func (g Goal) Locate(findings []finding.Finding, desired object.Object, ops []change.Op) []finding.Finding {
	if len(findings) == 0 {
		return nil
	}
	removed := map[string]bool{}
	for _, op := range ops {
		if op.Removed {
			removed[op.Path.String()] = true
		}
	}
	seen, toSource := map[string]bool{}, change.NewTranslator(desired, g.Typed(), g.Schema)
	var located []finding.Finding
	for _, f := range findings {
		if f.Path != nil && f.Line == 0 {
			f.Path = secret.ShownPath(g.Ref, f.Path, g.Typed(), desired, g.Live)
			f.Path, f.Line = g.findInSource(f.Path, toSource, removed[f.Path.String()])
			if f.TextLine > 0 && g.hasLines() {
				f.Line = cmp.Or(g.Source.lineInText(f.Path, f.TextLine, desired), f.Line)
			}
		}
		if id := fmt.Sprint(f.Kind, f.Path, f.Message); !seen[id] {
			seen[id], located = true, append(located, f)
		}
	}
	return located
}

// hasLines reports whether there is a text for findings to point into.
func (g Goal) hasLines() bool { return g.Source != nil && g.Source.doc != nil }

// lineInText returns where a line of desired's text at path is in the document, or
// 0 if it has no line of its own. Another writer's lines may have been merged in.
func (s *Source) lineInText(path object.Path, line int, desired object.Object) int {
	start := s.doc.TextStart(path)
	typed, _ := path.Get(s.Typed)
	merged, found := path.Get(secret.Decode(desired))
	if start == 0 || !found {
		return 0
	}
	lines := func(v any) []string { return strings.Split(fmt.Sprint(v), "\n") }
	for _, l := range textdiff.Compare(lines(typed), lines(merged)) {
		if l.New == line-1 && l.Old >= 0 {
			return start + l.Old
		}
	}
	return 0
}

func (g Goal) findInSource(path object.Path, toSource *change.Translator, removed bool) (object.Path, int) {
	if !g.hasLines() {
		return path, 0
	}
	present := path
	if removed {
		present = path[:len(path)-1]
	}
	at := toSource.Translate(present)
	return append(slices.Clip(at), path[len(at):]...), g.Source.doc.Line(at)
}
