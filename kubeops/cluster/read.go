package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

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

// Get reads an object.
func (c *Client) Get(ctx context.Context, t Target) (object.Object, error) {
	if t.Name == "" {
		return nil, fmt.Errorf("a %s needs a name", t.Type.Kind)
	}
	reply, err := c.do(ctx, c.request(http.MethodGet, t))
	return reply.Object, withNamespace(t, c.checkServed(t.Type, err))
}

// withNamespace says where an object was not found, since the wrong namespace is the usual cause.
func withNamespace(t Target, err error) error {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if ns := t.Ref().Namespace; ok && ns != "" && apierrors.IsNotFound(err) && strings.HasSuffix(status.ErrStatus.Message, strconv.Quote(t.Name)+" not found") {
		status.ErrStatus.Message += " in namespace " + ns
	}
	return err
}

// GetRef is Get for an object whose type is yet to be looked up.
func (c *Client) GetRef(ctx context.Context, ref object.Ref) (object.Object, error) {
	t, err := c.TypeOf(ctx, ref.GVK())
	if err != nil {
		return nil, err
	}
	return c.Get(ctx, Target{Type: t, Namespace: ref.Namespace, Name: ref.Name})
}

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
