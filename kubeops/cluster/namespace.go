package cluster

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/kubeops/object"
)

// CheckNamespace keeps a misspelled namespace from passing for an empty one, if the user may look.
func (c *Client) CheckNamespace(ctx context.Context, name string) error {
	kind, err := c.TypeOf(ctx, object.Ref{APIVersion: "v1", Kind: "Namespace"}.GVK())
	if err == nil {
		_, err = c.Get(ctx, Target{Type: kind, Name: name})
	}
	if apierrors.IsNotFound(err) {
		return fmt.Errorf("there is no namespace %s", name)
	}
	return nil
}
