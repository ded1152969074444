package push

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/crd"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/impact"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/parallel"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/kubeops/text"
)

// Plan is an item's goal, for its object as it was just read.
type Plan struct {
	Item   Item
	Target cluster.Target
	intent.Goal

	typeInfo typeInfo
	// parent is the object behind a Scale, which itself names no managers.
	parent object.Object
	// definition is set if the batch also changes the definition of this kind.
	definition *definition
	// unserved is set if the server does not know the type until then.
	unserved bool
}

// Plans are those of one batch, in its order.
type Plans []*Plan

// Prepare reads the objects, and works out each item's goal. Whatever stands in
// the way becomes a finding.
func (b Batch) Prepare(ctx context.Context) Plans {
	b.renewLookups(ctx)
	// A definition is read first, since it says how to read its resources.
	plans := Plans(parallel.Map(b, func(item Item) *Plan {
		if item.Intent.Subject().Ref.Type() != crd.Type {
			return nil
		}
		return item.prepare(ctx, nil)
	}))
	definitions := changedDefinitions(plans)
	parallel.Each(len(b), func(i int) {
		if plans[i] == nil {
			plans[i] = b[i].prepare(ctx, definitions.of(b[i]))
			parallel.Start(func() impact.Facts { return plans[i].facts(ctx) })
			plans[i].prefetchUsers(ctx)
		}
	})
	plans.refuseRepeats()
	return plans
}

func (plans Plans) refuseRepeats() {
	type identity struct {
		cluster                            *Cluster
		kind, namespace, name, subresource string
	}
	seen := map[identity]bool{}
	for _, p := range plans {
		id := identity{p.Item.Cluster, p.Ref.Type(), p.Ref.Namespace, p.Ref.Name, p.Subresource}
		if seen[id] && p.Ref.Name != "" {
			p.Findings = append(p.Findings, finding.NewError(finding.Invalid, finding.Rule, object.Fields("metadata", "name"),
				fmt.Sprintf("%s is given twice. Keep one of the documents.", p.Ref)))
		}
		seen[id] = true
	}
}

// With returns the plans with other options for every item.
func (plans Plans) With(o strategy.Options) Plans {
	out := make(Plans, len(plans))
	for i, p := range plans {
		changed := *p
		changed.Item = p.Item.with(o)
		out[i] = &changed
	}
	return out
}

func (item Item) prepare(ctx context.Context, def *definition) *Plan {
	subject := item.Intent.Subject()
	p := &Plan{Item: item, definition: def}
	p.Subject, p.Action = subject, intent.Updating
	now, err := p.read(ctx)
	if err != nil {
		p.unreadable(err)
		return p
	}
	now.Answers = item.Answers
	p.Goal = item.Intent.Goal(now)
	if now.Schema == nil && p.typeInfo.noSchema {
		p.Findings = append(p.Findings, finding.NewNote(finding.Unchecked, finding.Server, nil,
			fmt.Sprintf("The server publishes no schema for %s, so kamend cannot spot a misspelled field, and matches list items by likeness.", p.Ref.Kind)))
	}
	return p
}

// reread plans the same item again, on the object as it is now.
func (p *Plan) reread(ctx context.Context) *Plan { return p.Item.prepare(ctx, p.definition) }

// read finds the target, and fetches the object and what is known of its type.
func (p *Plan) read(ctx context.Context) (intent.State, error) {
	c := p.Item.Cluster
	kind, err := c.TypeOf(ctx, p.Ref.GVK())
	if _, unknown := errors.AsType[*cluster.UnknownTypeError](err); unknown && p.definition != nil {
		return p.readUnserved(ctx)
	}
	if err != nil {
		return intent.State{}, err
	}
	p.aim(kind)
	var parent func() object.Object
	if p.Subresource == "scale" {
		parent = parallel.Start(func() object.Object { return c.parentOf(ctx, p.Target) })
	}
	info := parallel.Start(func() typeInfo { return c.typeInfo(ctx, p.Target) })
	now := intent.State{Subject: p.Subject, HasStatus: kind.Has("status")}
	now.Live, err = c.getIfThere(ctx, p.Target)
	if err != nil {
		return now, err
	}
	p.typeInfo = info()
	now.Schema = p.typeInfo.schema
	if parent != nil {
		p.parent = parent()
	}
	if p.definition != nil {
		now = p.definition.describe(now)
	}
	return now, nil
}

// aim points the plan at its object, which has no namespace if its type has none.
func (p *Plan) aim(kind cluster.Type) {
	p.Target = cluster.Target{Type: kind, Namespace: p.Ref.Namespace, Name: p.Ref.Name, Subresource: p.Subresource}
	p.Ref = p.Target.Ref()
}

func (p *Plan) unreadable(err error) {
	kind := finding.Unreachable
	if _, unknown := errors.AsType[*cluster.UnknownTypeError](err); unknown {
		kind = finding.Invalid
	} else if apierrors.IsForbidden(err) {
		kind = finding.Forbidden
	}
	p.CannotCheck = kind != finding.Forbidden
	p.Findings = append(p.Findings, finding.NewError(kind, finding.Server, nil, text.Sentence(p.Item.Cluster.Explain(err))))
}

// facts are what other objects say about this one. What may not be read is left out.
func (p *Plan) facts(ctx context.Context) impact.Facts {
	switch {
	case p.Live == nil || p.Action.KeepsValues():
		return impact.Facts{}
	case p.hasScaledParent():
		return p.Item.Cluster.lookups.Look(ctx, p.parent)
	}
	return p.Item.Cluster.lookups.Look(ctx, p.Live)
}

func (p *Plan) hasScaledParent() bool { return object.At(p.parent, "spec", "replicas") != nil }
