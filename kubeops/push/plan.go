package push

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/kubeops/tidy"
)

// Plan is an Intent laid on the object as it is now.
type Plan struct {
	Intent *Intent
	Ref    object.Ref
	Target cluster.Target
	// Live is nil if there is no such object.
	Live object.Object
	// Overlaps are where the user and another writer changed the same thing.
	// Nothing can be pushed until Intent.Choose has settled each.
	Overlaps []change.Overlap
	// Gone is set if the object was deleted, or deleted and made again, since
	// the user saw it. Nothing can be pushed but through Intent.Anyway.
	Gone bool
	// Trouble is set if the object or its type could not be read.
	Trouble bool

	schema *schema.Schema
	minor  int
	facts  func() facts
	// mine is the desired object, unless the intent is a file: what a file comes
	// to depends on the strategy.
	mine object.Object
	file *file
	// oldExport is set if the file was exported before the object last changed.
	oldExport bool
	// typed is the content of the buffer or file, as it is spelled there.
	typed            object.Object
	findings, advice []finding.Finding
}

// Prepare reads the live object and lays the intent on it. Whatever stands in
// the way becomes a finding of each Trial.
func (in *Intent) Prepare(ctx context.Context) *Plan {
	p := &Plan{
		Intent: in, Ref: in.Ref, Target: in.target, typed: in.typed,
		findings: slices.Clone(in.findings), advice: in.advice,
		facts: func() facts { return facts{} },
	}
	if in.doc != nil && !p.findTarget(ctx) || !p.read(ctx) {
		return p
	}
	if in.facts != nil {
		p.facts = in.facts.facts
	} else if p.Live != nil {
		p.facts = sync.OnceValue(func() facts { return lookUp(context.WithoutCancel(ctx), in.client, p.Target, p.Live) })
	}
	switch {
	case in.doc != nil:
		p.layFile()
	case in.rewrite != nil:
		p.layRewrite()
	case in.action == Deleting:
		p.layDeletion()
	case in.base == nil:
		p.layNew()
	default:
		p.layChange()
	}
	return p
}

func (p *Plan) client() *cluster.Client { return p.Intent.client }

// shown is the live object in the view that the user edited.
func (p *Plan) shown() object.Object {
	return Show(p.Live, p.Intent.view, p.Target.Subresource, p.schema)
}

func (p *Plan) read(ctx context.Context) bool {
	fetched := spawn(func() *schema.Schema { return schemaOf(ctx, p.client(), p.Target) })
	minor := spawn(func() int { return p.client().Minor(ctx) })
	live, err := p.client().Get(ctx, p.Target)
	if err != nil && !apierrors.IsNotFound(err) {
		p.trouble(err)
		return false
	}
	p.Live, p.schema, p.minor = live, fetched(), minor()
	return true
}

func (p *Plan) trouble(err error) {
	kind := finding.Unreachable
	if unknown := (*cluster.UnknownTypeError)(nil); errors.As(err, &unknown) {
		kind = finding.Invalid
	} else if apierrors.IsForbidden(err) {
		kind = finding.Forbidden
	}
	p.Trouble = kind != finding.Forbidden
	p.fail(kind, finding.Server, nil, sentence(p.client().Explain(err)))
}

func (p *Plan) fail(kind finding.Kind, source finding.Source, at object.Path, message string) {
	p.findings = append(p.findings, failure(kind, source, at, message))
}

func (p *Plan) layRewrite() {
	if p.Live == nil {
		p.Trouble = true
		p.fail(finding.Invalid, finding.Server, nil, fmt.Sprintf("There is no %s.", p.Ref))
		return
	}
	if p.Intent.base != nil && p.isGone() {
		return
	}
	mine, said, err := p.Intent.rewrite(p.Live, p.schema)
	if err != nil {
		p.fail(finding.Invalid, finding.Owners, nil, sentence("Cannot "+string(p.Intent.action)+": "+err.Error()))
		return
	}
	p.mine, p.findings = mine, append(p.findings, said...)
}

func (p *Plan) layDeletion() {
	if p.Live == nil || p.isGone() {
		return
	}
	if since := p.changedSince(p.Intent.base); len(since) > 0 {
		p.findings = append(p.findings, warning(finding.ConcurrentChange, finding.Server, nil,
			fmt.Sprintf("Since it was created, %s changed. That goes with it.", spell(since))))
	} else if secret.Is(p.Live) && version(p.Live) != version(p.Intent.base) {
		p.findings = append(p.findings, warning(finding.ConcurrentChange, finding.Server, nil,
			"It has been written since it was created. Its values go with it, and cannot be restored."))
	}
}

func (p *Plan) layNew() {
	name := object.Fields("metadata", "name")
	p.mine = p.Intent.mine
	switch original := p.Intent.copyOf; {
	case p.Live != nil:
		p.Live = nil
		p.fail(finding.Invalid, finding.Server, name, fmt.Sprintf("The name is taken: %s exists already, and is not overwritten. Choose another.", p.Ref))
	case original != nil:
		p.findings = append(p.findings, warning(finding.Copy, finding.Rule, name,
			fmt.Sprintf("A new name or namespace makes a copy. The original, %s, stays as it is.", original)))
	}
}

// isGone refuses the plan if the object is not the one that the user saw.
func (p *Plan) isGone() bool {
	was := "deleted"
	switch {
	case p.Intent.anyway, p.Live != nil && uid(p.Live) == uid(p.Intent.base):
		return false
	case p.Live != nil:
		was = "deleted and made again"
	}
	p.Gone = true
	p.fail(finding.ConcurrentChange, finding.Server, nil, fmt.Sprintf("%s was %s since you saw it, so the change is not pushed unasked.", p.Ref, was))
	return true
}

func (p *Plan) layChange() {
	in := p.Intent
	switch {
	case p.isGone():
		p.Live, p.mine = in.base, in.mine // so that the review can still show the edit
		return
	case p.Live == nil:
		p.mine = fresh(in.base, in.mine, p.schema, false)
		return
	}
	var chosen []object.Path
	p.mine = change.Between(in.base, in.mine, p.schema).Rebase(in.base, p.Live, p.schema, func(o change.Overlap) change.Value {
		if c, ok := in.choices[o.Path.String()]; ok && c.Theirs.Equal(o.Theirs) && c.Mine.Equal(o.Mine) {
			chosen = append(chosen, o.Path)
			whose := map[bool]string{true: "yours, which replaces theirs", false: "theirs"}[c.taken.Equal(o.Mine)]
			p.findings = append(p.findings, note(finding.ConcurrentChange, finding.Server, o.Path, "Someone else changed this too. You chose "+whose+"."))
			return c.taken
		}
		if o.Path.Under(lastAppliedPath) {
			return o.Theirs // a later apply has the better claim to it
		}
		p.Overlaps = append(p.Overlaps, o)
		p.findings = append(p.findings, p.overlapFinding(o))
		return o.Mine
	})
	if in.earlier != nil {
		p.mine = tidy.WithSideEffects(p.Live, in.base, p.mine) // an edit was settled as it was read
	}
	if in.source == nil || len(p.Overlaps) > 0 || version(p.Live) == version(in.base) {
		return
	}
	what := "the object's status or bookkeeping"
	since := slices.DeleteFunc(p.changedSince(in.base), func(path object.Path) bool { return slices.ContainsFunc(chosen, path.Overlaps) })
	if len(since) > 0 {
		what = spell(since)
	} else if chosen != nil {
		return
	}
	p.findings = append(p.findings, note(finding.ConcurrentChange, finding.Server, nil,
		fmt.Sprintf("While you edited, %s changed. That is kept, and your change is merged in.", what)))
}

// changedSince lists what others have changed in the live object's content.
func (p *Plan) changedSince(base object.Object) []object.Path {
	return change.Paths(change.Diff(tidy.Show(base, tidy.Defaults, nil), tidy.Show(p.Live, tidy.Defaults, nil), p.schema))
}

func uid(o object.Object) string     { return object.String(o, "metadata", "uid") }
func version(o object.Object) string { return object.String(o, "metadata", "resourceVersion") }

func spell(paths []object.Path) string {
	names := make([]string, len(paths))
	for i, p := range paths {
		names[i] = p.String()
	}
	return text.List(names)
}
