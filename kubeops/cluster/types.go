package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
)

// Type is a resource type in one API version.
type Type struct {
	Group, Version string
	// Resource is the plural name, as in URLs.
	Resource     string
	Singular     string
	Kind         string
	ShortNames   []string
	Categories   []string
	Namespaced   bool
	Verbs        []string
	Subresources []string
}

// GVK returns the group, version and kind of t.
func (t Type) GVK() schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: t.Group, Version: t.Version, Kind: t.Kind}
}

// String returns a name that is unique in the cluster, such as "deployments.apps".
func (t Type) String() string {
	return schema.GroupResource{Group: t.Group, Resource: t.Resource}.String()
}

// Root returns the URL path of the type's group version, such as "/apis/apps/v1".
func (t Type) Root() string {
	if t.Group == "" {
		return "/api/" + t.Version
	}
	return "/apis/" + t.Group + "/" + t.Version
}

// IsCalled reports whether a word is one of t's names, with no group.
func (t Type) IsCalled(word string) bool {
	word = strings.ToLower(word)
	return word == t.Resource || word == t.Singular || strings.EqualFold(word, t.Kind) || slices.Contains(t.ShortNames, word)
}

// Has reports whether t has a subresource.
func (t Type) Has(subresource string) bool { return slices.Contains(t.Subresources, subresource) }

const (
	typesKey    = "types/2"
	typesMaxAge = 6 * time.Hour
)

type typeCache struct {
	sync.Mutex
	// all holds every version of every type, in the server's order of preference.
	all     []Type
	fetched time.Time
	// silent are the group versions that failed to name their types then.
	silent []string
	// confirmed holds when the server was last asked about a cached type.
	confirmed sync.Map
}

// Types returns the preferred version of each type that can be listed, as the
// server has them now. A group that fails to answer is left out.
func (c *Client) Types(ctx context.Context) ([]Type, error) {
	all, err := c.fetchTypes(ctx, time.Now())
	return listable(all), err
}

// Versions returns a type in each version that the server was last known to serve.
func (c *Client) Versions(t Type) []Type {
	return slices.DeleteFunc(slices.Clone(c.knownTypes()), func(other Type) bool { return other.Group != t.Group || other.Resource != t.Resource })
}

// SilentGroups returns the API group versions that the last call of Types left out.
func (c *Client) SilentGroups() []string {
	c.types.Lock()
	defer c.types.Unlock()
	return slices.Sorted(slices.Values(c.types.silent))
}

// listable returns the preferred version of each type that can be listed.
func listable(types []Type) []Type {
	return slices.DeleteFunc(firstVersions(types), func(t Type) bool { return !slices.Contains(t.Verbs, "list") })
}

// firstVersions returns each type once, in the version that comes first.
func firstVersions(types []Type) []Type {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(types), func(t Type) bool {
		again := seen[t.String()]
		seen[t.String()] = true
		return again
	})
}

// checkServed tells a type that has gone since it was cached from a missing
// object: its 404 is a bare page, not a Status.
func (c *Client) checkServed(t Type, err error) error {
	if !apierrors.IsNotFound(err) || !apierrors.IsUnexpectedServerError(err) {
		return err
	}
	c.forgetTypes()
	return &UnknownTypeError{Name: t.String()}
}

func (c *Client) forgetTypes() {
	c.types.Lock()
	defer c.types.Unlock()
	c.types.all = nil
	c.cache.write(typesKey, nil)
}

func (c *Client) knownTypes() []Type {
	c.types.Lock()
	defer c.types.Unlock()
	if c.types.all == nil && json.Unmarshal(c.cache.read(typesKey, typesMaxAge), &c.types.all) != nil {
		c.types.all = nil
	}
	return c.types.all
}

// fetchTypes asks the server, unless it has answered since the given time.
func (c *Client) fetchTypes(ctx context.Context, since time.Time) ([]Type, error) {
	c.types.Lock()
	defer c.types.Unlock()
	if c.types.all != nil && c.types.fetched.After(since) {
		return c.types.all, nil
	}
	var (
		groups []*metav1.APIGroup
		lists  []*metav1.APIResourceList
	)
	err := c.send(ctx, func(ctx context.Context) (err error) {
		groups, lists, err = c.discovery.ServerGroupsAndResourcesWithContext(ctx)
		return err
	})
	if err != nil && (!discovery.IsGroupDiscoveryFailedError(err) || len(lists) == 0) {
		return c.types.all, err
	}
	c.types.all, c.types.fetched, c.types.silent = flatten(groups, lists), time.Now(), nil
	failed, _ := discovery.GroupDiscoveryFailedErrorGroups(err)
	for gv := range failed {
		c.types.silent = append(c.types.silent, gv.String())
	}
	if data, err := json.Marshal(c.types.all); err == nil {
		c.cache.write(typesKey, data)
	}
	return c.types.all, nil
}

func flatten(groups []*metav1.APIGroup, lists []*metav1.APIResourceList) []Type {
	served := map[string][]metav1.APIResource{}
	for _, list := range lists {
		served[list.GroupVersion] = list.APIResources
	}
	var types []Type
	for _, g := range groups {
		versions := append([]metav1.GroupVersionForDiscovery{g.PreferredVersion}, g.Versions...)
		for _, v := range versions {
			types = append(types, typesIn(g.Name, v.Version, served[v.GroupVersion])...)
			delete(served, v.GroupVersion)
		}
	}
	return types
}

func typesIn(group, version string, resources []metav1.APIResource) []Type {
	subresources := map[string][]string{}
	for _, r := range resources {
		if parent, sub, ok := strings.Cut(r.Name, "/"); ok {
			subresources[parent] = append(subresources[parent], sub)
		}
	}
	var types []Type
	for _, r := range resources {
		if !strings.Contains(r.Name, "/") {
			types = append(types, Type{
				Group: group, Version: version, Resource: r.Name, Kind: r.Kind,
				Singular: cmp.Or(r.SingularName, strings.ToLower(r.Kind)), ShortNames: r.ShortNames, Categories: r.Categories,
				Namespaced: r.Namespaced, Verbs: r.Verbs, Subresources: subresources[r.Name],
			})
		}
	}
	return types
}
