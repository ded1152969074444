package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kamend/kamend/kubeops/schema"
)

// ErrNoSchema says that the server publishes no schema for a kind.
var ErrNoSchema = errors.New("the server publishes no schema")

const (
	// Definitions and aggregated APIs come, go and change, so what is known
	// about them is looked up again.
	customMaxAge = 30 * time.Second
	// The server publishes a new group's schema up to a second after serving
	// it, and a changed schema much sooner.
	publishWait, republishWait, publishPause = 5 * time.Second, time.Second, 150 * time.Millisecond
)

// definitionVerbs is how discovery lists the verbs of a custom resource. Other
// types have theirs sorted.
var definitionVerbs = []string{"delete", "deletecollection", "get", "list", "patch", "create", "update", "watch"}

// groupState is what is known about one group version.
type groupState struct {
	doc *document
	// forgotten is when ForgetType was last called, and oldETag the document then.
	forgotten time.Time
	oldETag   string
	// local is whether kube-apiserver itself serves the group version.
	local      bool
	localKnown time.Time
}

type schemaCache struct {
	mu     sync.Mutex
	groups map[runtimeschema.GroupVersion]groupState
	// awaited holds when a kind's schema was last waited for in vain.
	awaited sync.Map
}

func (c *schemaCache) state(gv runtimeschema.GroupVersion) groupState {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.groups[gv]
}

func (c *schemaCache) update(gv runtimeschema.GroupVersion, change func(*groupState)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.groups == nil {
		c.groups = map[runtimeschema.GroupVersion]groupState{}
	}
	state := c.groups[gv]
	change(&state)
	c.groups[gv] = state
}

// current returns the document of gv, or nil if it must be fetched.
func (c *schemaCache) current(gv runtimeschema.GroupVersion) *document {
	state := c.state(gv)
	doc := state.doc
	if doc == nil || doc.asked.Before(state.forgotten) {
		return nil
	}
	if fixed := len(doc.Kinds) > 0 && BuiltIn(gv.Group) && !doc.FromDefinitions; !fixed && time.Since(doc.asked) > customMaxAge {
		return nil
	}
	return doc
}

// BuiltIn reports whether an API group is part of Kubernetes itself.
func BuiltIn(group string) bool {
	return scheme.Scheme.IsGroupRegistered(group) || group == "apiextensions.k8s.io" || group == "apiregistration.k8s.io"
}

// Schema returns the schema of a kind, from its group version's document alone.
// It waits for that of a custom resource whose definition is new. For any other
// kind that has none, it returns ErrNoSchema at once.
func (c *Client) Schema(ctx context.Context, gvk runtimeschema.GroupVersionKind) (*schema.Schema, error) {
	gv := gvk.GroupVersion()
	if doc := c.schemas.current(gv); doc != nil && doc.Kinds[gvk] != nil {
		return doc.Kinds[gvk], nil
	}
	key := fmt.Sprint("schema ", gvk, c.schemas.state(gv).forgotten)
	return share(ctx, &c.flights, key, func(ctx context.Context) (*schema.Schema, error) { return c.findSchema(ctx, gvk) })
}

func (c *Client) findSchema(ctx context.Context, gvk runtimeschema.GroupVersionKind) (s *schema.Schema, err error) {
	gv := gvk.GroupVersion()
	doc := c.schemas.current(gv)
	if doc == nil {
		if doc, err = c.refresh(ctx, gv); err != nil {
			return nil, err
		}
	}
	if doc.Kinds[gvk] == nil && c.mayBePublished(ctx, gvk, doc) {
		for deadline := time.Now().Add(publishWait); doc.Kinds[gvk] == nil && time.Now().Before(deadline); {
			time.Sleep(publishPause)
			if doc, err = c.refresh(ctx, gv); err != nil {
				return nil, err
			}
		}
		if doc.Kinds[gvk] == nil {
			c.schemas.awaited.Store(gvk, time.Now())
		}
	}
	if doc.Kinds[gvk] == nil {
		return nil, fmt.Errorf("%w for %s", ErrNoSchema, gvk.Kind)
	}
	return doc.Kinds[gvk], nil
}

// mayBePublished reports whether it is worth waiting for a kind that doc lacks.
func (c *Client) mayBePublished(ctx context.Context, gvk runtimeschema.GroupVersionKind, doc *document) bool {
	if at, ok := c.schemas.awaited.Load(gvk); ok && time.Since(at.(time.Time)) < customMaxAge {
		return false
	}
	if !doc.FromDefinitions && !doc.notFound {
		return false
	}
	if time.Since(c.schemas.state(gvk.GroupVersion()).forgotten) > publishWait {
		t, err := c.TypeOf(ctx, gvk)
		if err != nil || !slices.Equal(t.Verbs, definitionVerbs) {
			return false
		}
	}
	if doc.notFound && !c.publishesOpenAPI(ctx) {
		c.schemas.awaited.Store(gvk, time.Now())
		return false
	}
	return true
}

// refresh fetches and keeps the document of gv. Just after ForgetType it gives
// the server a moment to replace the old one.
func (c *Client) refresh(ctx context.Context, gv runtimeschema.GroupVersion) (*document, error) {
	state := c.schemas.state(gv)
	return share(ctx, &c.flights, fmt.Sprint("document ", gv, state.forgotten), func(ctx context.Context) (*document, error) {
		doc, err := c.fetchDocument(ctx, gv)
		for err == nil && doc.etag != "" && doc.etag == state.oldETag && doc.asked.Sub(state.forgotten) < republishWait {
			time.Sleep(publishPause)
			doc, err = c.fetchDocument(ctx, gv)
		}
		if err != nil {
			return nil, err
		}
		c.schemas.update(gv, func(s *groupState) {
			if s.forgotten.Equal(state.forgotten) {
				s.doc = doc
			}
		})
		return doc, nil
	})
}

// ViewSchema returns what tidying a kind needs: a custom resource's schema if
// it can be had, and nil at once for a built-in kind.
func (c *Client) ViewSchema(ctx context.Context, gvk runtimeschema.GroupVersionKind) *schema.Schema {
	if BuiltIn(gvk.Group) {
		return nil
	}
	s, _ := c.Schema(ctx, gvk) // without one, the view shows the defaults too
	return s
}

// ForgetType drops the cached types, and what is known about the kind's group
// version. Call it after writing the kind's definition.
func (c *Client) ForgetType(gvk runtimeschema.GroupVersionKind) {
	c.forgetTypes()
	c.schemas.awaited.Delete(gvk)
	c.schemas.update(gvk.GroupVersion(), func(s *groupState) {
		if s.doc != nil {
			s.oldETag = s.doc.etag
		}
		*s = groupState{forgotten: time.Now(), oldETag: s.oldETag}
	})
}
