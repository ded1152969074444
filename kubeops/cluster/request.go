package cluster

import (
	"context"
	"fmt"
	"net/http"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/rest"
)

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
