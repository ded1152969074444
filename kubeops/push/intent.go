package push

import (
	"context"
	"fmt"
	"maps"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/rules"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/tidy"
)

// Intent is what the user asks of one object, whatever state it is in by now.
// It is a change (base and mine), a file (doc), a rewrite or a deletion.
type Intent struct {
	// Ref names the object.
	Ref object.Ref

	client *cluster.Client
	target cluster.Target
	view   tidy.View
	facts  *Lookahead

	// base is the object that the user saw, and mine the same with their change.
	// With no base, mine is a new object.
	base, mine object.Object
	// copyOf is the object that a new one was made from.
	copyOf *object.Ref
	// choices settle overlaps, by path.
	choices map[string]choice
	// anyway is set once the user has asked for the change although the object
	// was deleted or replaced.
	anyway bool
	// earlier has the managedFields to which an undo hands its fields back.
	earlier object.Object

	doc *manifest.Document
	// rewrite changes an object's bookkeeping, and none of its values.
	rewrite func(live object.Object, s *schema.Schema) (object.Object, []finding.Finding, error)
	// action is set where it does not follow from the rest.
	action Action

	// source and typed are the buffer's document and its content, for placing findings.
	source *manifest.Document
	typed  object.Object
	// findings hold whatever the strategy; advice holds unless the server disagrees.
	findings, advice []finding.Finding
}

type choice struct {
	change.Overlap
	taken change.Value
}

// Lookahead is an object that is open in the editor, with what its review
// will need to know. It is fetched while the user types.
type Lookahead struct {
	// Resumed is set by the caller if the edit is a draft that is taken up again.
	Resumed bool

	client *cluster.Client
	target cluster.Target
	base   object.Object
	facts  func() facts
}

// LookAhead starts the look-ups for an edit of base.
func LookAhead(ctx context.Context, c *cluster.Client, target cluster.Target, base object.Object) *Lookahead {
	l := &Lookahead{client: c, target: target, base: base}
	l.facts = spawn(func() facts { return lookUp(ctx, c, target, base) })
	spawn(func() int { return c.Minor(ctx) })
	spawn(func() *schema.Schema { return schemaOf(ctx, c, target) })
	return l
}

// schemaOf returns nil if the server has no schema to give. Lists are then
// matched by likeness, and the dry run still checks the result.
func schemaOf(ctx context.Context, c *cluster.Client, t cluster.Target) *schema.Schema {
	if t.Subresource == "scale" {
		return schema.Scale
	}
	s, _ := c.Schema(ctx, t.Type.GVK())
	return s
}

// Show returns live as the editor shows it, but for the spelling of Secrets.
func Show(live object.Object, view tidy.View, subresource string, s *schema.Schema) object.Object {
	shown := tidy.Show(live, view, s)
	if subresource == "status" && live["status"] != nil {
		return object.With(shown, live["status"], "status")
	}
	return shown
}

// Edit reads the change from shown, as the editor got it, to the user's document.
func (l *Lookahead) Edit(ctx context.Context, view tidy.View, shown object.Object, doc *manifest.Document) (*Intent, error) {
	s := schemaOf(ctx, l.client, l.target)
	typed, err := doc.Decode(s)
	if err != nil {
		return nil, err
	}
	if tooLarge(typed) {
		return nil, &manifest.Error{File: doc.File, Line: doc.Start(), Message: errTooLarge, Limit: true}
	}
	in := &Intent{Ref: l.target.Ref(), client: l.client, target: l.target, view: view, facts: l, base: l.base, source: doc, typed: typed}
	if err := in.checkBuffer(); err != nil {
		return nil, err
	}
	for _, f := range rules.Validate(typed, s) {
		now, _ := f.Path.Get(typed)
		if was, ok := f.Path.Get(shown); !ok || !object.Equal(was, now) {
			in.advice = append(in.advice, f)
		}
	}

	shown, edited := secret.Encode(shown), secret.Encode(typed)
	mine := change.ApplyEdit(l.base, shown, edited, s)
	if secret.Is(mine) && object.IsEmpty(mine[secret.StringData]) {
		delete(mine, secret.StringData)
	}
	// People delete these out of habit, and the server would put them back.
	for _, k := range []string{"namespace", "uid", "creationTimestamp", "generation", "resourceVersion"} {
		if was := object.At(l.base, "metadata", k); was != nil && (object.IsEmpty(object.At(mine, "metadata", k)) || k == "resourceVersion") {
			mine = object.With(mine, was, "metadata", k)
		}
	}
	in.mine = tidy.WithSideEffects(l.base, shown, mine)
	in.findings = append(secretSlips(l.base, in.mine, doc), staleDefaults(l.base, shown, in.mine, s)...)
	if replicas := object.Fields("spec", "replicas"); l.target.Subresource == "scale" && object.Has(l.base, replicas) && !object.Has(in.mine, replicas) {
		in.mine = object.Put(in.mine, replicas, int64(0))
		in.findings = append(in.findings, warning(finding.Mutated, finding.Rule, replicas, "A Scale without replicas means 0: every Pod stops."))
	}

	if ref := object.RefOf(in.mine); ref.Name != in.Ref.Name || l.target.Type.Namespaced && ref.Namespace != in.Ref.Namespace {
		original := in.Ref
		in.target.Name, in.target.Namespace = ref.Name, ref.Namespace
		in.Ref, in.copyOf, in.facts = in.target.Ref(), &original, nil
		in.base, in.mine = nil, fresh(l.base, in.mine, s, true)
	}
	return in, nil
}

// checkBuffer refuses what cannot be an edit of the base at all.
func (in *Intent) checkBuffer() error {
	fail := func(p object.Path, format string, args ...any) error {
		return &manifest.Error{File: in.source.File, Line: in.source.Line(p), Message: fmt.Sprintf(format, args...)}
	}
	was, now := object.RefOf(in.base), object.RefOf(in.typed)
	name := object.Fields("metadata", "name")
	switch {
	case now.Kind != was.Kind:
		return fail(object.Fields("kind"), "the kind cannot change from %s; use kamend apply to create something else", was.Kind)
	case now.APIVersion != was.APIVersion:
		return fail(object.Fields("apiVersion"), "apiVersion cannot change from %s; open the type as TYPE.VERSION.GROUP to edit another version", was.APIVersion)
	case now.Name == "":
		return fail(name, "metadata.name is missing")
	case in.target.Subresource != "" && (now.Name != was.Name || now.Namespace != "" && now.Namespace != was.Namespace):
		return fail(name, "the name and namespace cannot change through the %s subresource", in.target.Subresource)
	}
	for key := range object.Map(in.typed, secret.Data) {
		if secret.Is(in.typed) && object.At(in.typed, secret.StringData, key) != nil {
			return fail(object.Fields(secret.Data, key), "the key %q is under both data and stringData; keep one", key)
		}
	}
	return nil
}

// fresh returns the object to create so that it is desired, given that desired
// was made from old. It keeps what the user typed, and each hidden value that
// the server would no longer fill in by itself.
func fresh(old, desired object.Object, s *schema.Schema, asCopy bool) object.Object {
	clean := tidy.Fresh(old, s, asCopy)
	changed := change.WriteInto(clean, clean, old, desired, s)
	// Under its old name, so that what was derived from the name is known as such.
	needed := tidy.Fresh(identified(desired, old), s, asCopy)
	return withoutServerMetadata(identified(change.ApplyEdit(changed, nil, needed, s), desired))
}

// withValues returns view, which is a view of whole, with the values that ops
// into whole name and that it hides.
func withValues(view, whole object.Object, ops []change.Op, s *schema.Schema) object.Object {
	for _, op := range ops {
		at := change.Translate(op.Path, whole, view, s)
		if v, ok := op.Path.Get(whole); ok && len(at) == len(op.Path) && !object.Has(view, at) {
			view = object.Put(view, at, v)
		}
	}
	return view
}

// File is the intent of a manifest. The namespace is for one that names none.
func File(c *cluster.Client, doc *manifest.Document, namespace string) *Intent {
	return &Intent{Ref: doc.Ref(), client: c, target: cluster.Target{Namespace: namespace}, view: tidy.Clean, doc: doc, source: doc}
}

// Choose returns the intent with an overlap settled in favour of one value.
// The choice lapses if either writer changes the field again.
func (in *Intent) Choose(o change.Overlap, taken change.Value) *Intent {
	out := *in
	out.choices = map[string]choice{o.Path.String(): {o, taken}}
	for path, c := range in.choices {
		if _, ok := out.choices[path]; !ok {
			out.choices[path] = c
		}
	}
	return &out
}

// After returns the intent with the choices that were made for its object among
// earlier ones, so that editing again does not ask them again.
func (in *Intent) After(earlier []*Intent) *Intent {
	out := *in
	for _, e := range earlier {
		if e.Ref == in.Ref {
			out.choices = e.choices
		}
	}
	return &out
}

// Anyway returns the intent for an object that was deleted or replaced: to
// create it again with the change, or to lay the change on its successor.
func (in *Intent) Anyway() *Intent {
	out := *in
	out.anyway = true
	return &out
}

// Changed reports whether an edit changes anything at all.
func (in *Intent) Changed() bool { return in.base == nil || !object.Equal(in.base, in.mine) }

// serverMetadata are the fields of metadata that only the server sets.
var serverMetadata = []string{
	"uid", "resourceVersion", "generation", "creationTimestamp", "selfLink", "deletionTimestamp", "deletionGracePeriodSeconds",
}

func withoutServerMetadata(o object.Object) object.Object {
	metadata := maps.Clone(object.Map(o, "metadata"))
	for _, k := range serverMetadata {
		delete(metadata, k)
	}
	return object.With(o, metadata, "metadata")
}
