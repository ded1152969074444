package push

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/rules"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/tidy"
)

// file is a manifest made ready to push.
type file struct {
	// content holds no server state, and a Secret's values as base64.
	content object.Object
	// written is content as the user spelled it, for last-applied.
	written object.Object
	// managedFields are the owners that the file asks for, if any.
	managedFields []any
}

func (p *Plan) findTarget(ctx context.Context) bool {
	info := p.client().Info
	t, err := p.client().TypeOf(ctx, p.Ref.GVK())
	if err != nil {
		p.trouble(err)
		return false
	}
	written := p.Ref.Namespace
	p.Target = cluster.Target{Type: t, Namespace: cmp.Or(written, p.Target.Namespace), Name: p.Ref.Name}
	p.Ref = p.Target.Ref()
	switch {
	case p.Ref.Name == "":
		p.fail(finding.Invalid, finding.Rule, object.Fields("metadata", "name"), "The document has no metadata.name.")
	case t.Namespaced && info.NamespaceSet && written != "" && written != info.Namespace:
		p.fail(finding.Invalid, finding.Rule, object.Fields("metadata", "namespace"),
			fmt.Sprintf("The document is for the namespace %q, but -n says %q. Drop one of them.", written, info.Namespace))
	default:
		return true
	}
	p.Trouble = true
	return false
}

func (p *Plan) layFile() {
	typed, err := p.Intent.doc.Decode(p.schema)
	if syntax := (*manifest.Error)(nil); errors.As(err, &syntax) {
		p.Trouble, p.findings = true, append(p.findings, SyntaxFinding(syntax))
		return
	}
	if tooLarge(typed) {
		p.Trouble = true
		p.fail(finding.Invalid, finding.Rule, nil, sentence(errTooLarge))
		return
	}
	p.typed, p.advice = typed, rules.Validate(typed, p.schema)
	if ns := object.At(typed, "metadata", "namespace"); ns != nil && !object.Equal(ns, object.RefOf(typed).Namespace) {
		p.fail(finding.Invalid, finding.Schema, object.Fields("metadata", "namespace"), "A namespace must be a string.")
	}
	f := &file{}
	if tidy.IsExport(typed) {
		typed = p.tidyExport(secret.Encode(typed))
	} else if entries := object.List(typed, "metadata", "managedFields"); len(entries) > 0 {
		if f.managedFields, err = owners.Normalize(entries); err != nil {
			p.fail(finding.Invalid, finding.Owners, managedFieldsPath, sentence(err.Error()))
		}
	}
	typed = withoutServerMetadata(object.Remove(withoutLastApplied(typed), managedFieldsPath))
	if blank(typed["status"]) {
		typed = object.Without(typed, "status")
	}
	typed = object.Without(typed, "metadata", "namespace")
	if p.Ref.Namespace != "" {
		typed = object.With(typed, p.Ref.Namespace, "metadata", "namespace")
	}
	f.written, f.content = typed, secret.Encode(typed)
	p.file = f
	p.findings = append(p.findings, secretSlips(p.Live, f.content, p.Intent.doc)...)
}

// tidyExport returns what a person would have written for an exported object.
func (p *Plan) tidyExport(export object.Object) object.Object {
	clean := tidy.Show(export, tidy.Clean, p.schema)
	if p.Live == nil || uid(export) != "" && uid(export) != uid(p.Live) {
		if p.Live != nil {
			p.findings = append(p.findings, warning(finding.ConcurrentChange, finding.Rule, nil,
				"This is an export of another object of the same name, not of the live one."))
		}
		return clean
	}
	// Tidying would hide a value that the user has set back to its default.
	live, exported := tidy.Show(p.Live, tidy.Defaults, nil), tidy.Show(export, tidy.Defaults, nil)
	changed := slices.DeleteFunc(change.Diff(live, exported, p.schema), func(op change.Op) bool { return op.Added || op.Removed })
	p.oldExport = isOlder(export, p.Live)
	return withValues(clean, exported, changed, p.schema)
}

// isOlder goes by generation where there is one, since status leaves it alone.
func isOlder(export, live object.Object) bool {
	if was, ok := object.At(export, "metadata", "generation").(int64); ok {
		now, _ := object.At(live, "metadata", "generation").(int64)
		return was < now
	}
	return version(export) != "" && version(export) != version(live)
}

// desiredByFile returns what the object should come to under a strategy. The
// strategies differ in what they take the file to replace.
func (p *Plan) desiredByFile(o Options) object.Object {
	content := p.file.content
	if p.Live == nil {
		return change.ApplyEdit(nil, nil, content, p.schema)
	}
	clean := tidy.Show(p.Live, tidy.Clean, p.schema)
	var earlier object.Object
	switch o.Strategy {
	case ServerSide:
		earlier = owners.AppliedBy(p.Live, o.Manager, "")
	case ClientSide:
		earlier = secret.Encode(p.lastApplied())
	case Replace, Recreate:
		// The file replaces all but what the server and controllers fill in.
		earlier = object.Without(object.Without(tidy.Bare(p.Live, p.schema), "metadata", "ownerReferences"), "metadata", "finalizers")
	}
	covered := change.Covered(p.Live, clean, withoutLastApplied(earlier), content, p.schema)
	desired := change.ApplyFile(p.Live, covered, content, p.schema)
	if o.Strategy == ServerSide {
		// A field that the manager leaves out stays for as long as another owns it.
		index := owners.NewIndex(p.Live)
		desired = change.Revert(desired, slices.DeleteFunc(change.Diff(p.Live, desired, p.schema), func(op change.Op) bool {
			shared := slices.ContainsFunc(index.Owning(op.Path), func(m owners.Manager) bool { return m.Name != o.Manager || !m.Applies })
			return !op.Removed || !shared || p.withinAtomic(op.Path)
		}))
	}
	return tidy.WithSideEffects(p.Live, covered, desired)
}

func (p *Plan) withinAtomic(path object.Path) bool {
	for i := range path {
		if s := p.schema.At(path[:i]); s != nil && s.Atomic {
			return true
		}
	}
	return false
}

const errTooLarge = "the object is over 3 MiB, which is more than an API server takes"

func tooLarge(o object.Object) bool {
	const maxRequest = 3 << 20
	data, _ := json.Marshal(o) // content is JSON by construction
	return len(data) > maxRequest
}

// blank reports whether v holds nothing but empty values.
func blank(v any) bool {
	m, _ := v.(object.Object)
	for _, inner := range m {
		if !blank(inner) {
			return false
		}
	}
	return m != nil || object.IsEmpty(v)
}
