// Package edit is the life of an edit: the buffer, its draft, and its way to the
// push. The screens and the headless commands both go through it.
package edit

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/history"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/kubeops/text"
)

// Workspace starts sessions in one cluster.
type Workspace struct {
	Client *cluster.Client
	Store  *store.Store
}

// NewWorkspace returns a Workspace that keeps its records in the user's state folder.
func NewWorkspace(c *cluster.Client) Workspace { return Workspace{c, store.Open()} }

// History returns the record of pushes to the Workspace's cluster.
func (w Workspace) History() history.History {
	return history.History{Client: w.Client, Store: w.Store}
}

func (w Workspace) origin() store.Origin { return history.Origin(w.Client.Info) }

// Run starts a session for intents that have no buffer, such as a release.
func (w Workspace) Run(intents ...intent.Intent) *Session {
	return &Session{workspace: w, cluster: push.NewCluster(w.Client), intents: intents, recordIDs: map[*push.Trial]string{}, schemas: newSchemaFiles(w.Client)}
}

// Read returns the targets' objects, and their schemas where the server has them.
func (w Workspace) Read(ctx context.Context, targets []cluster.Target) ([]object.Object, []*schema.Schema, error) {
	objects, schemas := make([]object.Object, len(targets)), make([]*schema.Schema, len(targets))
	c := push.NewCluster(w.Client)
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(cluster.MaxInFlight)
	for i, t := range targets {
		g.Go(func() (err error) { objects[i], err = c.Get(ctx, t); return err })
		g.Go(func() error {
			schemas[i], _ = c.SchemaOf(ctx, intent.Subject{Ref: t.Ref(), Subresource: t.Subresource}) // the review says if there is none
			return nil
		})
	}
	err := g.Wait()
	return objects, schemas, err
}

// command spells a command for the user to paste, with their own connection flags.
func (w Workspace) command(words string) string {
	info := w.Client.Info
	return text.Program + " " + words + info.FlagsFor(info.Namespace)
}

func (w Workspace) target(ctx context.Context, ref object.Ref, subresource string) (cluster.Target, error) {
	t, err := w.Client.TypeOf(ctx, ref.GVK())
	return cluster.Target{Type: t, Namespace: ref.Namespace, Name: ref.Name, Subresource: subresource}, err
}

// Refusal is the error for a request that is well formed, but may not be carried out.
type Refusal string

func (r Refusal) Error() string { return string(r) }
