package push

import (
	"context"
	"errors"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/kubeops/breakage"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/impact"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/parallel"
	"github.com/kamend/kamend/kubeops/schema"
)

// Cluster is a connection, with the look-ups that the items of a batch share.
type Cluster struct {
	*cluster.Client
	lookups *impact.Lookups
	// survey is replaced each time that a batch is prepared.
	survey atomic.Pointer[breakage.Survey]
}

// NewCluster returns a Cluster for one batch. Its look-ups are made once, and
// are not kept up to date.
func NewCluster(c *cluster.Client) *Cluster {
	return &Cluster{Client: c, lookups: impact.NewLookups(c)}
}

// Prefetch starts to fetch what the review of an object will need, so that it
// has come by the time that the user leaves the editor.
func (c *Cluster) Prefetch(ctx context.Context, target cluster.Target, live object.Object) {
	parallel.Start(func() impact.Facts { return c.lookups.Look(ctx, live) })
	parallel.Start(func() typeInfo { return c.typeInfo(ctx, target) })
	c.prefetchWorkloads(ctx, target.Ref())
}

// typeInfo is what the server says of a type, and of itself.
type typeInfo struct {
	schema *schema.Schema
	// noSchema is set if it publishes none, as against one that could not be fetched.
	noSchema      bool
	honoursDryRun bool
	minor         int
}

func (c *Cluster) typeInfo(ctx context.Context, t cluster.Target) typeInfo {
	minor := parallel.Start(func() int { return c.Minor(ctx) })
	honours := parallel.Start(func() bool { return c.HonoursDryRun(ctx, t.Type) })
	s, err := c.SchemaOf(ctx, intent.Subject{Ref: t.Ref(), Subresource: t.Subresource})
	return typeInfo{s, errors.Is(err, cluster.ErrNoSchema), honours(), minor()}
}

// SchemaOf returns the schema of what is read and written for a subject.
func (c *Cluster) SchemaOf(ctx context.Context, s intent.Subject) (*schema.Schema, error) {
	if s.Subresource == "scale" {
		return schema.Scale, nil
	}
	return c.Schema(ctx, s.Ref.GVK())
}

// otherSchemas returns those of a type's other versions that can be had.
func (c *Cluster) otherSchemas(ctx context.Context, t cluster.Type) (schemas []*schema.Schema) {
	for _, other := range c.Versions(t) {
		if other.Version == t.Version {
			continue
		}
		if s, err := c.Schema(ctx, other.GVK()); err == nil {
			schemas = append(schemas, s)
		}
	}
	return schemas
}

// getIfThere returns nil for an object that does not exist, or has no name yet.
func (c *Cluster) getIfThere(ctx context.Context, t cluster.Target) (object.Object, error) {
	if t.Name == "" {
		return nil, nil
	}
	live, err := c.Get(ctx, t)
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return live, err
}

// parentOf returns the object of a subresource, or nil if it may not be read.
func (c *Cluster) parentOf(ctx context.Context, t cluster.Target) object.Object {
	t.Subresource = ""
	parent, _ := c.Get(ctx, t)
	return parent
}
