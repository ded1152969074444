package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kamend/kamend/kubeops/schema"
)

const (
	// A definition can change, so a custom resource's schema is looked up again.
	customSchemaMaxAge = 30 * time.Second
	// A document is cached under its hash, so its age hardly matters.
	documentMaxAge = 90 * 24 * time.Hour
	// The server publishes a new definition's schema a moment after serving it.
	publishTries, publishPause = 8, 250 * time.Millisecond
)

type schemaCache struct {
	flights singleflight.Group
	sync.Mutex
	kinds   map[runtimeschema.GroupVersionKind]*schema.Schema
	fetched map[runtimeschema.GroupVersionKind]time.Time
	minor   int
}

// BuiltIn reports whether an API group is part of Kubernetes itself.
func BuiltIn(group string) bool {
	return scheme.Scheme.IsGroupRegistered(group) || group == "apiextensions.k8s.io" || group == "apiregistration.k8s.io"
}

// Schema returns the schema of a kind, from its group version's document alone.
func (c *Client) Schema(ctx context.Context, gvk runtimeschema.GroupVersionKind) (*schema.Schema, error) {
	for try := range publishTries {
		if try > 0 {
			if err := Sleep(ctx, publishPause*time.Duration(min(try-1, 1))); err != nil {
				return nil, err
			}
		}
		if s := c.schemas.lookup(gvk); s != nil {
			return s, nil
		}
		gv := gvk.GroupVersion()
		// One caller giving up must not fail the others who wait on the same fetch.
		flight := c.schemas.flights.DoChan(gv.String(), func() (any, error) {
			defer utilruntime.HandleCrash()
			return nil, c.fetchSchemas(context.WithoutCancel(ctx), gv)
		})
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case done := <-flight:
			if done.Err != nil {
				return nil, done.Err
			}
		}
	}
	return nil, fmt.Errorf("the server publishes no schema for %s", gvk.Kind)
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

func (c *schemaCache) lookup(gvk runtimeschema.GroupVersionKind) *schema.Schema {
	c.Lock()
	defer c.Unlock()
	if !BuiltIn(gvk.Group) && time.Since(c.fetched[gvk]) > customSchemaMaxAge {
		return nil
	}
	return c.kinds[gvk]
}

func (c *Client) fetchSchemas(ctx context.Context, gv runtimeschema.GroupVersion) error {
	var index struct {
		Paths map[string]struct{ ServerRelativeURL string }
	}
	if err := c.getJSON(ctx, "/openapi/v3", &index); err != nil {
		return err
	}
	path := Type{Group: gv.Group, Version: gv.Version}.Root()
	entry, ok := index.Paths[path[1:]]
	if !ok {
		return nil
	}
	_, hash, _ := strings.Cut(entry.ServerRelativeURL, "hash=")
	document, cached := bytes.CutPrefix(c.cache.read(path, documentMaxAge), []byte(hash+"\n"))
	kinds, err := schema.Parse(document)
	if !cached || hash == "" || err != nil {
		if document, err = c.getRaw(ctx, "/openapi/v3"+path); err != nil {
			return err
		}
		if kinds, err = schema.Parse(document); err != nil {
			return err
		}
		c.cache.write(path, append([]byte(hash+"\n"), document...))
	}
	c.schemas.keep(gv, kinds)
	return nil
}

func (c *schemaCache) keep(gv runtimeschema.GroupVersion, kinds schema.Kinds) {
	c.Lock()
	defer c.Unlock()
	if c.kinds == nil {
		c.kinds, c.fetched = schema.Kinds{}, map[runtimeschema.GroupVersionKind]time.Time{}
	}
	for gvk, s := range kinds {
		if gvk.GroupVersion() == gv {
			c.kinds[gvk], c.fetched[gvk] = s, time.Now()
		}
	}
}

// Minor returns the server's minor version, or 0 if it does not say.
func (c *Client) Minor(ctx context.Context) int {
	_, _, _ = c.schemas.flights.Do("/version", func() (any, error) {
		var info version.Info
		if c.KnownMinor() == 0 && c.getJSON(ctx, "/version", &info) == nil {
			c.schemas.Lock()
			defer c.schemas.Unlock()
			c.schemas.minor, _ = strconv.Atoi(strings.TrimRight(info.Minor, "+"))
		}
		return nil, nil
	})
	return c.KnownMinor()
}

// KnownMinor is Minor if the server has been asked, and otherwise 0.
func (c *Client) KnownMinor() int {
	c.schemas.Lock()
	defer c.schemas.Unlock()
	return c.schemas.minor
}

func (c *Client) getRaw(ctx context.Context, path string) ([]byte, error) {
	ctx, cancel := c.bounded(ctx)
	defer cancel()
	return c.rest.Get().AbsPath(path).SetHeader("Accept", "application/json").Do(ctx).Raw()
}

func (c *Client) getJSON(ctx context.Context, path string, into any) error {
	data, err := c.getRaw(ctx, path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}
