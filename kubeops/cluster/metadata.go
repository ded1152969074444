package cluster

import (
	"context"

	"github.com/kamend/kamend/kubeops/object"
)

// FirstMetadata is ListFirst without the objects' content.
func (c *Client) FirstMetadata(ctx context.Context, t Type, q Query, limit int) (objects []object.Object, more bool, err error) {
	objects, next, err := c.listPage(ctx, t, q, onlyMetadata, limit, "")
	for _, o := range objects {
		delete(object.Map(o, "metadata"), "managedFields")
		delete(object.Map(o, "metadata"), "annotations") // a Secret's may copy its values
	}
	return objects, next != "", err
}
