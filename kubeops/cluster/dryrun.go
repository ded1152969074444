package cluster

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/kubeops/object"
)

var apiServices = Type{Group: "apiregistration.k8s.io", Version: "v1", Resource: "apiservices", Kind: "APIService"}

// HonoursDryRun reports whether a dry run of t is known to store nothing, as it
// is for the built-in and custom resources that kube-apiserver itself serves.
// An aggregated API is another server, and some of those store a dry run. Where
// that cannot be told, the answer is no.
func (c *Client) HonoursDryRun(ctx context.Context, t Type) bool {
	if BuiltIn(t.Group) {
		return true
	}
	gv := t.GVK().GroupVersion()
	local, _ := share(ctx, &c.flights, "local "+gv.String(), func(ctx context.Context) (bool, error) {
		state := c.schemas.state(gv)
		if time.Since(state.localKnown) < customMaxAge {
			return state.local, nil
		}
		local, err := c.servedLocally(ctx, t)
		if err != nil {
			return state.local, nil // a failed look-up does not undo the last answer
		}
		c.schemas.update(gv, func(s *groupState) { s.local, s.localKnown = local, time.Now() })
		return local, nil
	})
	return local
}

// servedLocally looks first at the OpenAPI document, which every user may read
// and which a review needs anyway, and then at the APIService.
func (c *Client) servedLocally(ctx context.Context, t Type) (bool, error) {
	_, schemaErr := c.Schema(ctx, t.GVK())
	if doc := c.schemas.current(t.GVK().GroupVersion()); doc != nil && doc.FromDefinitions {
		return true, nil
	}
	service, err := c.Get(ctx, Target{Type: apiServices, Name: t.Version + "." + t.Group})
	switch {
	case err == nil:
		return service["spec"] != nil && object.At(service, "spec", "service") == nil, nil
	case !apierrors.IsForbidden(err):
		return false, err
	case errors.Is(schemaErr, ErrNoSchema):
		return false, nil
	}
	return false, schemaErr
}
