package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/text"
)

// outdated reports whether a cached type has been retired, or has changed its
// scope. A failed request would not always show it: a type that has become
// namespaced would be listed across all namespaces. Without an answer the cache stands.
func (c *Client) outdated(ctx context.Context, t Type) bool {
	stable := BuiltIn(t.Group) && !strings.Contains(t.Version, "alpha") && !strings.Contains(t.Version, "beta")
	if stable || c.types.isRecent(t) {
		return false
	}
	data, err := share(ctx, &c.flights, t.Root(), func(ctx context.Context) ([]byte, error) {
		return c.getRaw(ctx, c.rest.Get().AbsPath(t.Root()))
	})
	if apierrors.IsNotFound(err) {
		return true
	}
	var served metav1.APIResourceList
	if err == nil && json.Unmarshal(data, &served) == nil && !slices.ContainsFunc(typesIn(t.Group, t.Version, served.APIResources), t.servedAlike) {
		return true
	}
	c.types.confirmed.Store(t.GVK(), time.Now())
	return false
}

func (t Type) servedAlike(other Type) bool {
	return t.Resource == other.Resource && t.Kind == other.Kind && t.Namespaced == other.Namespaced &&
		t.Has("status") == other.Has("status") && t.Has("scale") == other.Has("scale")
}

// isRecent reports whether the server has lately said that it serves t.
func (c *typeCache) isRecent(t Type) bool {
	c.Lock()
	defer c.Unlock()
	at, ok := c.confirmed.Load(t.GVK())
	return time.Since(c.fetched) < customMaxAge || ok && time.Since(at.(time.Time)) < customMaxAge
}

// ServedRef returns the reference of a stored draft or push in a version that
// the server still serves. If that is another version, the objects that were
// stored need only its apiVersion; where that is not sure, it returns an error
// that says why. Last is the object as it was last seen, or nil.
func (c *Client) ServedRef(ctx context.Context, ref object.Ref, last object.Object) (object.Ref, error) {
	t, err := c.TypeOf(ctx, ref.GVK())
	retired := errors.As(err, new(*UnknownTypeError))
	if other, served := c.preferredType(ref.GVK().GroupKind()); retired && served {
		t, err = other, nil
	}
	if err != nil {
		return ref, err
	}
	target := Target{Type: t, Namespace: ref.Namespace, Name: ref.Name}
	switch {
	case t.Namespaced && ref.Namespace == "":
		return ref, fmt.Errorf("%s had no namespace, but %s have one now: their definition was replaced, which deleted the old objects", ref, t)
	case !t.Namespaced && ref.Namespace != "":
		return ref, fmt.Errorf("%s was in namespace %s, but %s have none now: their definition was replaced, which deleted the old objects", ref, ref.Namespace, t)
	case retired && object.RefOf(last).Kind != "Scale" && !c.versionsAgree(ctx, t) && !c.readsAs(ctx, target, last):
		return ref, fmt.Errorf("%s is no longer served as %s, and its fields may mean something else in %s; make the change by hand, with %s edit",
			ref, ref.APIVersion, t.Version, text.Program)
	}
	return target.Ref(), nil
}

var definitions = Type{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions", Kind: "CustomResourceDefinition"}

// versionsAgree reports whether the server is known to convert t by changing
// only its apiVersion.
func (c *Client) versionsAgree(ctx context.Context, t Type) bool {
	definition, err := c.Get(ctx, Target{Type: definitions, Name: t.String()})
	return err == nil && object.String(definition, "spec", "conversion", "strategy") == "None"
}

// readsAs reports whether the live object has the same content as o, which is
// in another version: its conversion then changes nothing.
func (c *Client) readsAs(ctx context.Context, t Target, o object.Object) bool {
	content := func(o object.Object) object.Object {
		return object.Without(object.Without(object.Without(o, "apiVersion"), "metadata"), "status")
	}
	live, err := c.Get(ctx, t)
	return err == nil && object.Equal(content(live), content(o))
}

// InVersion returns o with the apiVersion of ref, if it is of that kind.
func InVersion(o object.Object, ref object.Ref) object.Object {
	if object.RefOf(o).Type() != ref.Type() {
		return o
	}
	return object.With(o, ref.APIVersion, "apiVersion")
}
