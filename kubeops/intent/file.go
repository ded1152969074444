package intent

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/rules"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/kubeops/tidy"
)

// File is the intent that an object be as a manifest says.
type File struct {
	Doc *manifest.Document
	// Namespace is for a document that names none.
	Namespace string
	// OnlyNamespace is the namespace of a -n flag, or "". The document may name no other.
	OnlyNamespace string
}

// Manifest is a document made ready to push.
type Manifest struct {
	// Content holds no server state, and a Secret's values as base64.
	Content object.Object
	// Written is Content as the user spelled it, for last-applied.
	Written object.Object
	// Owners are the managedFields that the document asks for, if any.
	Owners []any
	// OldExport is set if it was exported before the object last changed.
	OldExport bool

	// export is the whole document, if Content is only what a person would have written of it.
	export object.Object
}

// Subject implements Intent.
func (f File) Subject() Subject {
	ref := f.Doc.Ref()
	ref.Namespace = cmp.Or(ref.Namespace, f.Namespace)
	return Subject{Ref: ref}
}

// Goal implements Intent.
func (f File) Goal(now State) Goal {
	g := newGoal(now, Updating)
	if now.Live == nil {
		g.Action = Creating
	}
	source, err := readSource(f.Doc, now.Schema)
	if fault, ok := f.fault(now, err); ok {
		g.CannotCheck = true
		g.add(fault)
		return g
	}
	g.Source, g.Advice = source, rules.Validate(source.Typed, now.Schema)
	g.Manifest = g.readManifest(source.Typed)
	g.Desired = g.Replacing(nil, nil)
	g.add(secretSlips(now.Live, g.Manifest.Content, f.Doc)...)
	return g
}

// fault returns the reason why the document cannot be used, given the error of reading it.
func (f File) fault(now State, readErr error) (_ finding.Finding, found bool) {
	invalid := func(field, message string) (finding.Finding, bool) {
		fault := finding.NewError(finding.Invalid, finding.Rule, object.Fields("metadata", field), message)
		fault.Line = f.Doc.Line(fault.Path)
		return fault, true
	}
	syntax, unreadable := errors.AsType[*manifest.Error](readErr)
	written := f.Doc.Ref()
	switch {
	case written.Name == "" && f.Doc.Has(object.Fields("metadata", "generateName")):
		return invalid("generateName", "The document has generateName and no name, and apply needs a name. Add metadata.name, or use kubectl create -f.")
	case written.Name == "":
		return invalid("name", "The document has no metadata.name.")
	case now.Ref.Namespace != "" && f.OnlyNamespace != "" && written.Namespace != "" && written.Namespace != f.OnlyNamespace:
		return invalid("namespace", fmt.Sprintf("The document is for the namespace %q, but -n says %q. Drop one of them.", written.Namespace, f.OnlyNamespace))
	case unreadable && syntax.Limit:
		return finding.NewError(finding.Invalid, finding.Rule, nil, text.Sentence(syntax.Message)), true
	case unreadable:
		return SyntaxFinding(syntax), true
	}
	return finding.Finding{}, false
}

func (g *Goal) readManifest(typed object.Object) *Manifest {
	m := &Manifest{}
	if ns := object.At(typed, "metadata", "namespace"); ns != nil && !object.Equal(ns, object.RefOf(typed).Namespace) {
		g.add(finding.NewError(finding.Invalid, finding.Schema, object.Fields("metadata", "namespace"), "A namespace must be a string."))
	}
	if tidy.IsExport(typed) {
		m.export = secret.Encode(typed)
		typed, m.OldExport = g.tidyExport(m.export)
	} else if entries := object.ManagedFields(typed); len(entries) > 0 {
		var err error
		m.Owners, err = owners.Normalize(entries)
		if err != nil {
			g.add(finding.NewError(finding.Invalid, finding.Owners, object.ManagedFieldsPath, text.Sentence(err.Error())))
		}
	}
	typed = object.WithoutServerMetadata(object.Remove(object.WithoutLastApplied(typed), object.ManagedFieldsPath))
	typed = object.Without(g.withoutIdleStatus(typed), "metadata", "namespace")
	if g.Ref.Namespace != "" {
		typed = object.With(typed, g.Ref.Namespace, "metadata", "namespace")
	}
	m.Written, m.Content = typed, g.fillEmpty(secret.Encode(g.withoutOverruled(typed)))
	return m
}

// withoutIdleStatus leaves out a status that the server would drop. Files often
// carry one, and kubectl applies them.
func (g *Goal) withoutIdleStatus(typed object.Object) object.Object {
	newNode := g.Live == nil && g.Ref.Type() == "Node" // the one kind that is created with its status
	switch status := typed["status"]; {
	case object.IsBlank(status):
	case !g.HasStatus || newNode:
		return typed
	case !change.Contains(g.Live, object.Object{"status": status}):
		g.add(finding.NewNote(finding.Ignored, finding.Rule, object.Fields("status"),
			"The file's status is left out, since the server would drop it. To set it, edit with --subresource status."))
	}
	return object.Without(typed, "status")
}

// withoutOverruled leaves out the values that the server would set aside. Charts
// often carry one, and kubectl applies them.
func (g *Goal) withoutOverruled(typed object.Object) object.Object {
	var ops []change.Op
	for _, o := range tidy.Overruled(g.Live, typed) {
		ops = append(ops, change.Op{Path: o.Path, From: o.Stored, Added: o.Stored == nil})
		g.add(finding.NewNote(finding.Ignored, finding.Rule, o.Path, "This has no effect: "+o.Why+"."))
	}
	return change.Revert(typed, ops)
}

// tidyExport returns what a person would have written for an exported object,
// and whether the object has changed since the export.
func (g *Goal) tidyExport(export object.Object) (written object.Object, old bool) {
	clean := tidy.Show(export, tidy.Clean, g.Schema)
	if g.Live == nil {
		return clean, false
	}
	if uid := object.UID(export); uid != "" && uid != object.UID(g.Live) {
		g.add(finding.NewWarning(finding.ConcurrentChange, finding.Rule, nil, "This is an export of another object of the same name, not of the live one."))
		return clean, false
	}
	// Tidying would hide a value that the user has set back to its default.
	live, exported := tidy.Show(g.Live, tidy.Defaults, nil), tidy.Show(export, tidy.Defaults, nil)
	changed := slices.DeleteFunc(change.Diff(live, exported, g.Schema), func(op change.Op) bool { return op.Added || op.Removed })
	return withHiddenValues(clean, exported, changed, g.Schema), isOlder(export, g.Live)
}

// isOlder goes by generation where there is one, since status leaves it alone.
func isOlder(export, live object.Object) bool {
	if was, ok := object.At(export, "metadata", "generation").(int64); ok {
		now, _ := object.At(live, "metadata", "generation").(int64)
		return was < now
	}
	return object.Version(export) != "" && object.Version(export) != object.Version(live)
}

// withHiddenValues returns view, which is a view of whole, with the values that
// ops name in whole and that the view hides.
func withHiddenValues(view, whole object.Object, ops []change.Op, s *schema.Schema) object.Object {
	var (
		finder object.Finder
		hidden []change.Op
	)
	toView := change.NewTranslator(whole, view, s)
	for _, op := range ops {
		if finder.Has(view, op.Path) {
			continue
		}
		at := toView.Translate(op.Path)
		if v, ok := finder.Get(op.Path, whole); ok && len(at) == len(op.Path) && !finder.Has(view, at) {
			hidden = append(hidden, change.Op{Path: at, From: v, Removed: true})
		}
	}
	return change.Revert(view, hidden)
}

// Replacing returns the live object once the manifest has taken the place of an
// earlier one. What earlier has and the manifest lacks is removed, but for the
// paths that stays picks. Stays may be nil.
func (g Goal) Replacing(earlier object.Object, stays func(object.Path) bool) object.Object {
	content := g.Manifest.Content
	if g.Live == nil {
		return change.ApplyEdit(nil, nil, content, g.Schema)
	}
	earlier = object.WithoutServerMetadata(object.WithoutLastApplied(earlier))
	if g.HasStatus || object.IsBlank(earlier["status"]) {
		earlier = object.Without(earlier, "status")
	}
	covered := change.Covered(g.Live, tidy.Show(g.Live, tidy.Clean, g.Schema), earlier, content, g.Schema)
	desired := change.ApplyFile(g.Live, covered, content, g.Schema)
	if export := g.Manifest.export; stays != nil || export != nil {
		finder := &object.Finder{}
		desired = change.Revert(desired, slices.DeleteFunc(change.Diff(g.Live, desired, g.Schema), func(op change.Op) bool {
			// What tidying took out of an export is not left out by its author.
			exported, inExport := finder.Get(op.Path, export)
			return !op.Removed || !(inExport && object.Equal(exported, op.From) || stays != nil && stays(op.Path))
		}))
	}
	return tidy.WithSideEffectsOfFile(g.Live, covered, content, g.withoutNeedlessMaps(g.withoutNeedlessRemovals(desired, content)))
}
