package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/rest"

	"github.com/kamend/kamend/kubeops/object"
)

// Target is one object, or one of its subresources.
type Target struct {
	Type        Type
	Namespace   string
	Name        string
	Subresource string
}

// Ref names the target's object.
func (t Target) Ref() object.Ref {
	ref := object.Ref{APIVersion: t.Type.GVK().GroupVersion().String(), Kind: t.Type.Kind, Name: t.Name}
	if t.Type.Namespaced {
		ref.Namespace = t.Namespace
	}
	return ref
}

// Query selects objects of one type. An empty namespace means all of them.
type Query struct{ Namespace, Labels, Fields string }

func (c *Client) request(verb string, t Target) *rest.Request {
	r := c.rest.Verb(verb).AbsPath(t.Type.Root()).Resource(t.Type.Resource).
		NamespaceIfScoped(t.Namespace, t.Type.Namespaced && t.Namespace != "").SetHeader("Accept", "application/json")
	if t.Name != "" {
		r.Name(t.Name)
	}
	if t.Subresource != "" {
		r.SubResource(t.Subresource)
	}
	return r
}

// selecting starts a request for the objects that q selects.
func (c *Client) selecting(t Type, q Query) *rest.Request {
	r := c.request(http.MethodGet, Target{Type: t, Namespace: q.Namespace})
	for name, selector := range map[string]string{"labelSelector": q.Labels, "fieldSelector": q.Fields} {
		if selector != "" {
			r.Param(name, selector)
		}
	}
	return r
}

func (c *Client) do(ctx context.Context, r *rest.Request) (Reply, error) {
	result, err := c.exchange(ctx, r)
	var reply Reply
	for _, w := range result.Warnings() {
		reply.Warnings = append(reply.Warnings, w.Text)
	}
	if err != nil {
		return reply, err
	}
	body, _ := result.Raw()
	if err := utiljson.Unmarshal(body, &reply.Object); err != nil {
		return reply, fmt.Errorf("the server's answer is not JSON: %w", err)
	}
	return reply, nil
}

func (c *Client) getRaw(ctx context.Context, r *rest.Request) ([]byte, error) {
	result, err := c.exchange(ctx, r.SetHeader("Accept", "application/json"))
	body, _ := result.Raw()
	return body, err
}

func (c *Client) exchange(ctx context.Context, r *rest.Request) (result rest.Result, err error) {
	err = c.send(ctx, func(ctx context.Context) error {
		result = r.Do(ctx)
		return result.Error()
	})
	return result, err
}

// Get reads an object.
func (c *Client) Get(ctx context.Context, t Target) (object.Object, error) {
	if t.Name == "" {
		return nil, fmt.Errorf("a %s needs a name", t.Type.Kind)
	}
	reply, err := c.do(ctx, c.request(http.MethodGet, t))
	return reply.Object, c.checkServed(t.Type, err)
}

// GetRef is Get for an object whose type is yet to be looked up.
func (c *Client) GetRef(ctx context.Context, ref object.Ref) (object.Object, error) {
	t, err := c.TypeOf(ctx, ref.GVK())
	if err != nil {
		return nil, err
	}
	return c.Get(ctx, Target{Type: t, Namespace: ref.Namespace, Name: ref.Name})
}

// ListMetadata is List without the objects' content.
func (c *Client) ListMetadata(ctx context.Context, t Type, q Query) ([]object.Object, error) {
	return c.list(ctx, t, q, onlyMetadata)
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

// List reads every object that q selects.
func (c *Client) List(ctx context.Context, t Type, q Query) ([]object.Object, error) {
	return c.list(ctx, t, q, "application/json")
}

// Names lists the names of what q selects, without fetching its content.
func (c *Client) Names(ctx context.Context, t Type, q Query) ([]string, error) {
	objects, err := c.list(ctx, t, q, onlyMetadata)
	return namesOf(objects), err
}

// FirstNames is Names for as many as one request brings.
func (c *Client) FirstNames(ctx context.Context, t Type, q Query, limit int) ([]string, error) {
	objects, _, err := c.listPage(ctx, t, q, onlyMetadata, limit, "")
	return namesOf(objects), err
}

const onlyMetadata = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"

func namesOf(objects []object.Object) []string {
	names := make([]string, len(objects))
	for i, o := range objects {
		names[i] = object.RefOf(o).Name
	}
	return names
}

// ListFirst reads at most limit of the objects that q selects, in one request.
func (c *Client) ListFirst(ctx context.Context, t Type, q Query, limit int) (objects []object.Object, more bool, err error) {
	objects, next, err := c.listPage(ctx, t, q, "application/json", limit, "")
	return objects, next != "", err
}

func (c *Client) list(ctx context.Context, t Type, q Query, accept string) ([]object.Object, error) {
	var all []object.Object
	for from := ""; ; {
		objects, next, err := c.listPage(ctx, t, q, accept, 500, from)
		if err != nil {
			return nil, err
		}
		all, from = append(all, objects...), next
		if next == "" {
			return all, nil
		}
	}
}

func (c *Client) listPage(ctx context.Context, t Type, q Query, accept string, limit int, from string) (objects []object.Object, next string, err error) {
	r := c.selecting(t, q).SetHeader("Accept", accept).Param("limit", strconv.Itoa(limit))
	if from != "" {
		r.Param("continue", from)
	}
	page, err := c.do(ctx, r)
	if err != nil {
		return nil, "", c.checkServed(t, err)
	}
	for _, item := range object.List(page.Object, "items") {
		if o, ok := item.(object.Object); ok {
			o["apiVersion"], o["kind"] = t.GVK().ToAPIVersionAndKind()
			objects = append(objects, o)
		}
	}
	return objects, object.String(page.Object, "metadata", "continue"), nil
}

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

// Sleep waits for d, or until ctx ends.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
