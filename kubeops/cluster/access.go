package cluster

import (
	"cmp"
	"context"
	"encoding/json"

	authorizationv1 "k8s.io/api/authorization/v1"

	"github.com/kamend/kamend/kubeops/object"
)

// Can asks the server whether the user may use a verb on t. An empty name asks
// about the whole type. A read-only Client does not ask, and says no.
func (c *Client) Can(ctx context.Context, verb string, t Target) (bool, error) {
	if c.Info.ReadOnly {
		return false, nil
	}
	review := authorizationv1.SelfSubjectAccessReview{}
	review.APIVersion, review.Kind = "authorization.k8s.io/v1", "SelfSubjectAccessReview"
	review.Spec.ResourceAttributes = &authorizationv1.ResourceAttributes{
		Verb: verb, Group: t.Type.Group, Version: t.Type.Version, Resource: t.Type.Resource,
		Subresource: t.Subresource, Namespace: t.Ref().Namespace, Name: t.Name,
	}
	body, err := json.Marshal(review)
	if err != nil {
		return false, err
	}
	reply, err := c.do(ctx, c.rest.Post().AbsPath("/apis/authorization.k8s.io/v1/selfsubjectaccessreviews").
		SetHeader("Content-Type", "application/json").Body(body))
	return object.At(reply.Object, "status", "allowed") == true, err
}

// WhoAmI returns the user's name as the server knows it, or else as the kubeconfig does.
func (c *Client) WhoAmI(ctx context.Context) string {
	name, _, _ := c.flights.Do("who am I", func() (any, error) {
		reply, _ := c.do(ctx, c.rest.Post().AbsPath("/apis/authentication.k8s.io/v1/selfsubjectreviews").
			SetHeader("Content-Type", "application/json").Body([]byte(`{"apiVersion":"authentication.k8s.io/v1","kind":"SelfSubjectReview"}`)))
		return cmp.Or(object.String(reply.Object, "status", "userInfo", "username"), c.Info.User), nil
	})
	return name.(string)
}
