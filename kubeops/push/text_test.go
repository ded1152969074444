package push_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/kubeops/tidy"
)

// typed returns an edit of an object as the editor shows it, with a Secret's values as text.
func (r *rig) typed(base object.Object, old, replacement string) (in intent.Intent, buffer string) {
	subject := intent.Subject{Ref: object.RefOf(base)}
	s := must(r.cluster.SchemaOf(r.t.Context(), subject))
	shown := secret.Decode(intent.Show(base, tidy.Clean, "", s))
	buffer = strings.Replace(string(manifest.Print(shown)), old, replacement, 1)
	in, changed, err := intent.Edit(intent.Opened{Subject: subject, View: tidy.Clean, Base: base, Shown: shown, Schema: s}, must(manifest.Parse("", []byte(buffer)))[0])
	if err != nil || !changed {
		r.t.Fatalf("replacing %q changes nothing: %v\n%s", old, err, buffer)
	}
	return in, buffer
}

// sharedFile is a config file that kamend and another writer both change.
type sharedFile struct {
	*rig
	base  object.Object
	field string
}

func newSharedFile(t *testing.T, kind, field string) sharedFile {
	r := newRig(t)
	return sharedFile{r, r.Create(t, r.ns, `{apiVersion: v1, kind: `+kind+`, metadata: {name: app}, `+field+`: {app.yaml: "a: 1\nb: 1\nc: 1\nd: 1\ne: 1\n"}}`), field}
}

func (f sharedFile) text() string {
	return object.String(secret.Decode(f.Get(f.t, f.base)), f.field, "app.yaml")
}

func (f sharedFile) otherWrites(old, replacement string) {
	patch := object.Object{f.field: object.Object{"app.yaml": strings.Replace(f.text(), old, replacement, 1)}}
	f.Patch(f.t, f.base, "other", string(must(json.Marshal(patch))))
}

func (f sharedFile) is(want string) {
	f.t.Helper()
	if got := f.text(); got != want {
		f.t.Fatalf("the text is %q, want %q", got, want)
	}
}

func (f sharedFile) saysMerged(review push.Review) {
	f.t.Helper()
	said := finding.Only(review.Trials[0].Findings, finding.ConcurrentChange)
	if len(said) != 1 || !strings.Contains(said[0].Message, "Other lines of this text") {
		f.t.Errorf("the review says %+v", said)
	}
}

func TestTextMergesByLine(t *testing.T) {
	for kind, field := range map[string]string{"ConfigMap": "data", "Secret": "stringData"} {
		t.Run(kind, func(t *testing.T) {
			t.Run("while editing, after the review, and for an undo", func(t *testing.T) {
				f := newSharedFile(t, kind, field)
				edit, _ := f.typed(f.base, "a: 1", "a: 2")
				f.otherWrites("c: 1", "c: 3")
				review := f.review(strategy.Options{}, edit)
				f.saysMerged(review)
				f.otherWrites("d: 1", "d: 4")
				f.expect(f.push(review), "pushed")
				f.is("a: 2\nb: 1\nc: 3\nd: 4\ne: 1\n")

				f.otherWrites("e: 1", "e: 5")
				review = f.review(strategy.Options{}, f.undo()...)
				f.saysMerged(review)
				f.expect(f.push(review), "pushed")
				f.is("a: 1\nb: 1\nc: 3\nd: 4\ne: 5\n")
			})
			t.Run("the next line changes after the review", func(t *testing.T) {
				f := newSharedFile(t, kind, field)
				edit, _ := f.typed(f.base, "a: 1", "a: 2")
				review := f.review(strategy.Options{}, edit)
				f.otherWrites("b: 1", "b: 3")
				f.expect(f.push(review), "pushed")
				f.is("a: 2\nb: 3\nc: 1\nd: 1\ne: 1\n")
			})
			t.Run("a line is put in beside it after the review", func(t *testing.T) {
				f := newSharedFile(t, kind, field)
				edit, _ := f.typed(f.base, "a: 1", "a: 2")
				review := f.review(strategy.Options{}, edit)
				f.otherWrites("b: 1", "x: 3\nb: 1")
				f.expect(f.push(review), "refused")
				f.is("a: 1\nx: 3\nb: 1\nc: 1\nd: 1\ne: 1\n")
			})
		})
	}
}
