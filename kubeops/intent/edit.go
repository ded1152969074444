package intent

import (
	"fmt"
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/rules"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/kubeops/tidy"
)

// Opened is an object as it was put in the editor.
type Opened struct {
	Subject
	View tidy.View
	// Base is the live object at that time, and Shown what the buffer had of it.
	Base, Shown object.Object
	Schema      *schema.Schema
}

// edit is the change that a user made in the editor.
type edit struct {
	Opened
	change           change.Set
	source           *Source
	findings, advice []finding.Finding
}

// Edit reads the change from what was opened to the document that the user
// saved. A new name or namespace asks for a copy. Changed is false if the
// document means the same as before. An error is a *manifest.Error.
func Edit(o Opened, doc *manifest.Document) (in Intent, changed bool, err error) {
	source, err := readSource(doc, o.Schema)
	if err != nil {
		return nil, false, err
	}
	if err := o.checkIdentity(source); err != nil {
		return nil, false, err
	}
	in, changed = o.editTo(source)
	return in, changed, nil
}

func (o Opened) editTo(source *Source) (in Intent, changed bool) {
	e := edit{Opened: o, source: source, advice: o.newFaults(source.Typed)}
	edited := o.withEdit(source.Typed)
	e.findings = append(secretSlips(o.Base, edited, source.doc), StaleDefaults(o.Base, secret.Encode(o.Shown), edited, o.Schema)...)
	if replicas := object.Fields("spec", "replicas"); o.Subresource == "scale" && object.Has(o.Base, replicas) && !object.Has(edited, replicas) {
		edited = object.Put(edited, replicas, int64(0))
		e.findings = append(e.findings, finding.NewWarning(finding.Mutated, finding.Rule, replicas, "A Scale without replicas means 0: every Pod stops."))
	}
	if ref := object.RefOf(edited); ref.Name != o.Ref.Name || o.Ref.Namespace != "" && ref.Namespace != o.Ref.Namespace {
		return newCopy(e, edited), true
	}
	e.change = change.Between(o.Base, edited, o.Schema)
	return e, len(e.change) > 0
}

// checkIdentity refuses a document that cannot be an edit of the base at all.
func (o Opened) checkIdentity(source *Source) error {
	fail := func(p object.Path, format string, args ...any) error {
		return &manifest.Error{File: source.doc.File, Line: source.doc.Line(p), Message: fmt.Sprintf(format, args...)}
	}
	typed := source.Typed
	was, now := object.RefOf(o.Base), object.RefOf(typed)
	name := object.Fields("metadata", "name")
	switch {
	case now.Kind != was.Kind:
		return fail(object.Fields("kind"), "the kind cannot change from %s; use kamend apply to create something else", was.Kind)
	case now.APIVersion != was.APIVersion:
		return fail(object.Fields("apiVersion"), "apiVersion cannot change from %s; open the type as TYPE.VERSION.GROUP to edit another version", was.APIVersion)
	case now.Name == "":
		return fail(name, "metadata.name is missing")
	case o.Subresource != "" && (now.Name != was.Name || now.Namespace != "" && now.Namespace != was.Namespace):
		return fail(name, "the name and namespace cannot change through the %s subresource", o.Subresource)
	}
	for key := range object.Map(typed, secret.Data) {
		if secret.Is(typed) && object.At(typed, secret.StringData, key) != nil {
			return fail(object.Fields(secret.Data, key), "the key %q is under both data and stringData; keep one", key)
		}
	}
	return nil
}

// newFaults returns what the schema has against typed, less what the buffer had
// from the start.
func (o Opened) newFaults(typed object.Object) []finding.Finding {
	return slices.DeleteFunc(rules.Validate(typed, o.Schema), func(f finding.Finding) bool {
		now, _ := f.Path.Get(typed)
		was, wasShown := f.Path.Get(o.Shown)
		return wasShown && object.Equal(was, now)
	})
}

// withEdit returns the base with the user's edit, hidden fields and all.
func (o Opened) withEdit(typed object.Object) object.Object {
	shown := secret.Encode(o.Shown)
	edited := change.ApplyEdit(o.Base, shown, secret.Encode(typed), o.Schema)
	if secret.Is(edited) && object.IsEmpty(edited[secret.StringData]) {
		edited = object.Without(edited, secret.StringData)
	}
	// People delete these out of habit, and the server would put them back.
	for _, k := range []string{"namespace", "uid", "creationTimestamp", "generation", "resourceVersion"} {
		if was := object.At(o.Base, "metadata", k); was != nil && (object.IsEmpty(object.At(edited, "metadata", k)) || k == "resourceVersion") {
			edited = object.With(edited, was, "metadata", k)
		}
	}
	return tidy.WithSideEffects(o.Base, shown, edited)
}

func (e edit) Subject() Subject { return e.Opened.Subject }

func (e edit) Goal(now State) Goal {
	g := e.startGoal(now, Updating)
	settled := g.applyChange(e.Base, e.change)
	if g.Live == nil || len(g.Overlaps) > 0 || object.Version(g.Live) == object.Version(e.Base) {
		return g
	}
	what := "the object's status or bookkeeping"
	merged := slices.DeleteFunc(now.changedSince(e.Base), change.IndexOf(settled).Touches)
	if len(merged) > 0 {
		what = text.ListOf(merged)
	} else if settled != nil {
		return g
	}
	g.add(finding.NewNote(finding.ConcurrentChange, finding.Server, nil,
		fmt.Sprintf("In the meantime, %s changed. That is kept, and your change is merged in.", what)))
	return g
}

func (e edit) startGoal(now State, action Action) Goal {
	return Goal{State: now, Action: action, View: e.View, Source: e.source, Findings: slices.Clone(e.findings), Advice: e.advice}
}
