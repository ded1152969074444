package edit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kamend/kamend/kubeops/explain"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
)

// Asked is the error for a buffer that asks for help with a ?. By then the answers
// have taken the questions' places in it, and the editor will open at the first.
type Asked struct {
	// Line is that of the first question, as the user saved it.
	Line int
	// Answers is text that is safe to print, and holds none of the objects' values.
	Answers string
	// Stuck is set once the same has been asked time and again, as a script would.
	Stuck bool
}

func (a *Asked) Error() string { return fmt.Sprintf("line %d has a ? that asks for help", a.Line) }

// answers is what a buffer remembers of its questions.
type answers struct {
	// line is where in the text the editor is to open next, or 0.
	line    int
	last    string
	repeats int
}

// answerQuestions returns nil if the text has none.
func (s *Session) answerQuestions(ctx context.Context, text []byte, headerHeight int) error {
	const mostRepeats = 4
	b := s.buffer
	questions, err := manifest.Questions(text)
	if fault, ok := errors.AsType[*manifest.Error](err); ok && fault.Line > 0 {
		fault.Line += headerHeight
	}
	if len(questions) == 0 {
		b.answers.repeats = 0
		return err
	}
	roots, earlier := map[runtimeschema.GroupVersionKind]explain.Field{}, b.earlierVersions()
	failures := map[runtimeschema.GroupVersionKind]string{}
	asked := make([]explain.Asked, len(questions))
	for i, q := range questions {
		asked[i].Question = q
		for _, version := range earlier {
			if o := sameDocument(version, q); o != nil {
				asked[i].Earlier = append(asked[i].Earlier, o)
			}
		}
		kind := q.Ref
		if (kind.Kind == "" || kind.APIVersion == "") && len(asked[i].Earlier) > 0 {
			kind = object.RefOf(asked[i].Earlier[0])
		}
		if _, known := roots[kind.GVK()]; !known {
			manual, err := s.workspace.Client.Manual(ctx, s.servedWith(kind))
			roots[kind.GVK()] = explain.Root(manual, kind)
			if err != nil {
				failures[kind.GVK()] = "No help can be had: " + s.workspace.Client.Explain(err) + "."
			}
		}
		asked[i].Root, asked[i].Unanswerable = roots[kind.GVK()], failures[kind.GVK()]
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	answered := explain.Answer(text, asked)
	top, _ := header{draft: b.Draft, info: s.workspace.Client.Info, holdsChange: true}.print(0)
	if err := b.Write(append(top, answered.Text...)); err != nil {
		return fmt.Errorf("cannot save the answer in the buffer: %w", err)
	}
	said, repeats := strings.Join(answered.Answers, "\n\n"), 0
	if said == b.answers.last {
		repeats = b.answers.repeats + 1
	}
	b.answers = answers{line: answered.Line, last: said, repeats: repeats}
	places := questions[0].Places
	return &Asked{Line: places[len(places)-1].Line + headerHeight, Answers: said, Stuck: repeats >= mostRepeats}
}

// servedWith returns the kind whose manual describes a document. A Scale is in its parent's.
func (s *Session) servedWith(document object.Ref) runtimeschema.GroupVersionKind {
	if s.buffer.Subresource == "scale" {
		return s.buffer.Objects[0].GVK()
	}
	return document.GVK()
}

// earlierVersions returns the objects as the editor last got them, and as it first did.
func (b *buffer) earlierVersions() [][]object.Object {
	given, _ := cutHeader(b.given)
	return [][]object.Object{contents(given), contents(b.first), b.Shown}
}

// contents returns nil for a text that cannot be read.
func contents(text []byte) (objects []object.Object) {
	docs, _ := manifest.Parse("", text)
	for _, doc := range docs {
		o, err := doc.Decode(nil)
		if err != nil {
			return nil
		}
		objects = append(objects, o)
	}
	return objects
}

// sameDocument returns the object that a question's document was, or nil. One that
// has no namesake was renamed, or its name is the question: it goes by its position.
func sameDocument(objects []object.Object, q manifest.Question) object.Object {
	i := slices.IndexFunc(objects, func(o object.Object) bool { return identity(object.RefOf(o)) == identity(q.Ref) })
	if i >= 0 {
		return objects[i]
	}
	if q.Document < len(objects) && (q.Ref.Kind == "" || object.RefOf(objects[q.Document]).Kind == q.Ref.Kind) {
		return objects[q.Document]
	}
	return nil
}

// onlyGainedAnswers reports whether text means what the buffer first did, after a question.
func (b *buffer) onlyGainedAnswers(text []byte) bool {
	if b.answers.last == "" {
		return false
	}
	first := contents(b.first)
	return first != nil && slices.EqualFunc(first, contents(text), func(a, b object.Object) bool { return object.Equal(a, b) })
}
