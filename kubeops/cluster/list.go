package cluster

import (
	"context"
	"strconv"

	"github.com/kamend/kamend/kubeops/object"
)

// List reads every object that q selects.
func (c *Client) List(ctx context.Context, t Type, q Query) ([]object.Object, error) {
	return c.list(ctx, t, q, "application/json")
}

// ListMetadata is List without the objects' content.
func (c *Client) ListMetadata(ctx context.Context, t Type, q Query) ([]object.Object, error) {
	return c.list(ctx, t, q, onlyMetadata)
}

// ListFirst reads at most limit of the objects that q selects, in one request.
func (c *Client) ListFirst(ctx context.Context, t Type, q Query, limit int) (objects []object.Object, more bool, err error) {
	objects, next, err := c.listPage(ctx, t, q, "application/json", limit, "")
	return objects, next != "", err
}

// FirstMetadata is ListFirst without the objects' content.
func (c *Client) FirstMetadata(ctx context.Context, t Type, q Query, limit int) (objects []object.Object, more bool, err error) {
	objects, next, err := c.listPage(ctx, t, q, onlyMetadata, limit, "")
	for _, o := range objects {
		delete(object.Map(o, "metadata"), "managedFields")
		delete(object.Map(o, "metadata"), "annotations") // a Secret's may copy its values
	}
	return objects, next != "", err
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
