package cluster

import (
	"context"
	"fmt"
	"path/filepath"

	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kamend/kamend/kubeops/schema"
)

// Manual returns the schemas of a kind's group version with their descriptions.
// They are not kept in memory: each call reads them from the document on disk.
func (c *Client) Manual(ctx context.Context, gvk runtimeschema.GroupVersionKind) (schema.Manual, error) {
	tag, err := c.SchemaTag(ctx, gvk)
	if err != nil {
		return schema.Manual{}, err
	}
	path := documentPath(gvk.GroupVersion())
	data := c.cache.read(path, documentMaxAge)
	if etagOf(data) != tag {
		data, err = c.getRaw(ctx, c.rest.Get().AbsPath(path))
	}
	if err != nil {
		return schema.Manual{}, fmt.Errorf("reading the schema of %s: %w", gvk.Kind, err)
	}
	return schema.ParseManual(data)
}

// SchemaTag returns a text that changes whenever the kind's Manual does.
func (c *Client) SchemaTag(ctx context.Context, gvk runtimeschema.GroupVersionKind) (string, error) {
	_, err := c.Schema(ctx, gvk)
	if doc := c.schemas.state(gvk.GroupVersion()).doc; doc != nil {
		return doc.etag, err
	}
	return "", err
}

// CachePath returns the absolute path of a file in this cluster's cache folder, or
// "" if there is none. The name must be safe as a file's.
func (c *Client) CachePath(name string) string {
	if c.cache.dir == "" {
		return ""
	}
	path, _ := filepath.Abs(filepath.Join(c.cache.dir, name))
	return path
}

// WriteCached replaces the file at CachePath at once or not at all, and reports which.
func (c *Client) WriteCached(name string, data []byte) bool { return c.cache.writeFile(name, data) }
