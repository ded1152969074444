package push

import (
	"context"
	"fmt"
	"slices"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/crd"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/rules"
	"github.com/kamend/kamend/kubeops/schema"
)

// definition is a CustomResourceDefinition that a batch creates or changes. The
// resources in that batch are read and checked by what it will say, since the
// server knows only what it says now.
type definition struct{ *Plan }

type definitions []*definition

func changedDefinitions(plans Plans) (changed definitions) {
	for _, p := range plans {
		if p != nil && p.Desired != nil && !object.Equal(object.At(p.Live, "spec", "versions"), object.At(p.Desired, "spec", "versions")) {
			changed = append(changed, &definition{p})
		}
	}
	return changed
}

func (all definitions) of(item Item) *definition {
	for _, d := range all {
		if d.Item.Cluster == item.Cluster && crd.Defines(d.Desired, item.Intent.Subject().Ref) {
			return d
		}
	}
	return nil
}

// describe returns the state of a resource with the schema that it will have.
func (d *definition) describe(now intent.State) intent.State {
	version := now.Ref.GVK().Version
	if s := schema.FromDefinition(crd.OpenAPI(d.Desired, version), d.Schema.Field("metadata")); s != nil && now.Subresource != "scale" {
		now.Schema, now.HasStatus = s, crd.HasStatus(d.Desired, version)
	}
	return now
}

// check returns what the definition will have against a trial's resource.
func (d *definition) check(t *Trial) []finding.Finding {
	p, version := t.Plan, t.Plan.Ref.GVK().Version
	if !slices.Contains(crd.Served(d.Desired), version) {
		return []finding.Finding{finding.NewError(finding.Invalid, finding.Schema, object.Fields("apiVersion"),
			fmt.Sprintf("The definition in this batch does not serve the version %s.", version))}
	}
	if p.Subresource != "" {
		return nil
	}
	update := rules.Update{Live: p.Live, Desired: t.request.Desired, Schema: p.Schema, HasStatus: p.HasStatus}
	if malformed := finding.Only(p.Advice, finding.UnknownField, finding.Invalid); len(malformed) > 0 {
		return malformed
	}
	return rules.CheckDefinition(update, crd.OpenAPI(d.Desired, version))
}

// readUnserved reads a resource whose version the server does not serve yet. The
// object may well exist, so it is read through a version that is served.
func (p *Plan) readUnserved(ctx context.Context) (intent.State, error) {
	d, gvk := p.definition, p.Ref.GVK()
	p.aim(cluster.Type{Group: gvk.Group, Version: gvk.Version, Kind: gvk.Kind, Resource: crd.Plural(d.Desired), Namespaced: crd.Namespaced(d.Desired)})
	p.unserved = true
	now := d.describe(intent.State{Subject: p.Subject})
	served := crd.Served(d.Live)
	if len(served) == 0 {
		return now, nil
	}
	older := p.Target
	older.Type.Version = served[0]
	live, err := p.Item.Cluster.getIfThere(ctx, older)
	if live != nil {
		now.Live = object.With(live, p.Ref.APIVersion, "apiVersion")
	}
	return now, err
}
