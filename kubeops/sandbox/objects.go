package sandbox

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
)

// Resource returns a client for obj's kind. A namespace that is not empty wins
// over obj's own; a cluster-scoped kind ignores both.
func (c *Cluster) Resource(namespace string, obj map[string]any) (dynamic.ResourceInterface, error) {
	u := unstructured.Unstructured{Object: obj}
	gvk := u.GroupVersionKind()
	resource, err := c.discover(gvk)
	if err != nil {
		return nil, err
	}
	client := c.Dynamic.Resource(gvk.GroupVersion().WithResource(resource.Name))
	if !resource.Namespaced {
		return client, nil
	}
	if namespace == "" {
		namespace = u.GetNamespace()
	}
	return client.Namespace(namespace), nil
}

func (c *Cluster) discover(gvk schema.GroupVersionKind) (metav1.APIResource, error) {
	if known, ok := c.resources.Load(gvk); ok {
		return known.(metav1.APIResource), nil
	}
	list, err := c.Client.Discovery().ServerResourcesForGroupVersion(gvk.GroupVersion().String())
	if err != nil {
		return metav1.APIResource{}, fmt.Errorf("looking up %s: %w", gvk, err)
	}
	for _, resource := range list.APIResources {
		if resource.Kind == gvk.Kind && !strings.Contains(resource.Name, "/") {
			c.resources.Store(gvk, resource)
			return resource, nil
		}
	}
	return metav1.APIResource{}, fmt.Errorf("the server has no %s", gvk)
}

// Create creates obj, which it does not change, and returns the stored object.
// For a CustomResourceDefinition it waits until the new kind is served.
func (c *Cluster) Create(ctx context.Context, namespace, manager string, obj map[string]any) (map[string]any, error) {
	return c.write(ctx, namespace, obj, func(r dynamic.ResourceInterface, u *unstructured.Unstructured) (*unstructured.Unstructured, error) {
		return r.Create(ctx, u, metav1.CreateOptions{FieldManager: manager})
	})
}

// Apply is like Create, by server-side apply without force.
func (c *Cluster) Apply(ctx context.Context, namespace, manager string, obj map[string]any) (map[string]any, error) {
	return c.write(ctx, namespace, obj, func(r dynamic.ResourceInterface, u *unstructured.Unstructured) (*unstructured.Unstructured, error) {
		return r.Apply(ctx, u.GetName(), u, metav1.ApplyOptions{FieldManager: manager})
	})
}

type writer func(dynamic.ResourceInterface, *unstructured.Unstructured) (*unstructured.Unstructured, error)

func (c *Cluster) write(ctx context.Context, namespace string, obj map[string]any, send writer) (map[string]any, error) {
	resource, err := c.Resource(namespace, obj)
	if err != nil {
		return nil, err
	}
	// A trip through JSON copies the object and accepts any Go number or slice in it.
	data, err := (&unstructured.Unstructured{Object: obj}).MarshalJSON()
	if err != nil {
		return nil, err
	}
	sent := &unstructured.Unstructured{}
	if err := sent.UnmarshalJSON(data); err != nil {
		return nil, err
	}
	sent.SetNamespace("") // the URL says where it goes
	stored, err := send(resource, sent)
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", sent.GetKind(), sent.GetName(), err)
	}
	if stored.GroupVersionKind() != apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition") {
		return stored.Object, nil
	}
	if err := c.awaitServed(ctx, stored.Object); err != nil {
		return nil, err
	}
	// Being established has changed it.
	if stored, err = resource.Get(ctx, stored.GetName(), metav1.GetOptions{}); err != nil {
		return nil, err
	}
	return stored.Object, nil
}

func (c *Cluster) awaitServed(ctx context.Context, definition map[string]any) error {
	var crd apiextensionsv1.CustomResourceDefinition
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(definition, &crd); err != nil {
		return err
	}
	for _, v := range crd.Spec.Versions {
		if !v.Served {
			continue
		}
		gvk := schema.GroupVersionKind{Group: crd.Spec.Group, Version: v.Name, Kind: crd.Spec.Names.Kind}
		err := Await(ctx, gvk.String(), func(ctx context.Context) error { return c.served(ctx, gvk, crd.Spec.Names.Plural) })
		if err != nil {
			return err
		}
	}
	return nil
}

// served checks each place that a client may learn of a kind from, as the
// server fills them one by one.
func (c *Cluster) served(ctx context.Context, gvk schema.GroupVersionKind, plural string) error {
	c.resources.Delete(gvk)
	if _, err := c.discover(gvk); err != nil {
		return err
	}
	_, lists, _, err := discovery.NewDiscoveryClient(c.Client.Discovery().RESTClient()).GroupsAndMaybeResources()
	if err != nil {
		return err
	}
	list := lists[gvk.GroupVersion()]
	if list == nil || !slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Name == plural }) {
		return errors.New("not in aggregated discovery")
	}
	paths, err := c.Client.Discovery().OpenAPIV3().Paths()
	if err != nil {
		return err
	}
	group := path.Join("apis", gvk.Group, gvk.Version)
	if paths[group] == nil {
		return errors.New("not in the OpenAPI index")
	}
	spec, err := paths[group].Schema(runtime.ContentTypeJSON)
	if err != nil {
		return err
	}
	if !strings.Contains(string(spec), `"/`+path.Join(group, plural)+`"`) {
		return errors.New("not in its group's OpenAPI")
	}
	_, err = c.Dynamic.Resource(gvk.GroupVersion().WithResource(plural)).List(ctx, metav1.ListOptions{Limit: 1})
	return err
}
