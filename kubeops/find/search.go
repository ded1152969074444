// Package find searches a cluster for a text. It lists many types at once, and
// keeps nothing of an object but the values that match.
package find

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/match"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

// Search says what to look for, and where.
type Search struct {
	Pattern *match.Pattern
	// Types is a list such as "deploy,cm", all of whose objects are searched. If it
	// is empty, the search is of what people edit.
	Types string
	Query cluster.Query
}

// Hit is an object that holds the text.
type Hit struct {
	Target cluster.Target
	Fields []match.Field
}

// Compare orders hits by namespace, kind and name, with what has no namespace last.
func Compare(a, b Hit) int {
	x, y := a.Target, b.Target
	place := func(t cluster.Target) string { return cmp.Or(t.Namespace, "~") }
	return cmp.Or(cmp.Compare(place(x), place(y)), cmp.Compare(x.Type.Kind, y.Type.Kind), cmp.Compare(x.Type.Group, y.Type.Group), cmp.Compare(x.Name, y.Name))
}

// Run is a search under way. It never waits for its reader, as a request would time out meanwhile.
type Run struct {
	search Search
	client *cluster.Client
	// news holds a token while there may be hits that Next has not taken.
	news chan struct{}
	done chan struct{}

	mu   sync.Mutex
	hits []Hit
	gaps Gaps
	err  error
}

// Start begins a search, which ends with ctx at the latest. Spawn starts a goroutine.
func Start(ctx context.Context, c *cluster.Client, s Search, spawn func(func())) *Run {
	r := &Run{search: s, client: c, news: make(chan struct{}, 1), done: make(chan struct{})}
	spawn(func() {
		defer close(r.done)
		r.err = r.run(ctx)
	})
	return r
}

// Next waits for hits, and returns all that are new. More is false once the search has ended.
func (r *Run) Next() (hits []Hit, more bool) {
	select {
	case <-r.news:
		more = true
	case <-r.done:
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	hits, r.hits = r.hits, nil
	return hits, more
}

// Wait returns what was not searched, or else why nothing could be.
func (r *Run) Wait() (Gaps, error) {
	<-r.done
	return r.gaps, r.err
}

func (r *Run) run(ctx context.Context) error {
	types, err := r.types(ctx)
	if err != nil {
		return err
	}
	failures := make([]error, len(types))
	var g errgroup.Group
	// A list holds its request while it waits for a schema, which needs one too.
	g.SetLimit(cluster.MaxInFlight * 3 / 4)
	for i, t := range types {
		g.Go(func() error {
			failures[i] = r.searchType(ctx, t)
			return nil
		})
	}
	_ = g.Wait() // each type's failure is kept, so that it stops no other
	for i, t := range types {
		// A type that was deleted a moment ago holds nothing.
		_, hasGone := errors.AsType[*cluster.UnknownTypeError](failures[i])
		if failures[i] != nil && (!hasGone || r.search.Types != "") {
			r.gaps.add(r.search, t, failures[i], r.client.Explain)
		}
	}
	return ctx.Err()
}

func (r *Run) types(ctx context.Context) ([]cluster.Type, error) {
	if r.search.Types != "" {
		return r.client.ResolveAll(ctx, r.search.Types)
	}
	types, err := r.client.Types(ctx)
	for _, gv := range r.client.SilentGroups() {
		group, _, _ := strings.Cut(gv, "/")
		if !isReportGroup(group) {
			r.gaps.addSilent(gv)
		}
	}
	return slices.DeleteFunc(types, func(t cluster.Type) bool { return !peopleEdit(t) }), err
}

func (r *Run) searchType(ctx context.Context, t cluster.Type) error {
	pattern, isNamed := r.search.Pattern, r.search.Types != ""
	isSecret := t.String() == "secrets"
	schemaOnce := sync.OnceValue(func() *schema.Schema {
		if isSecret || t.String() == "configmaps" {
			return nil // they have no list that a schema would give keys
		}
		s, _ := r.client.Schema(ctx, t.GVK()) // without one, items go by position
		return s
	})
	// known spares each object after the first hit a look without the schema.
	var known *schema.Schema
	return r.client.Stream(ctx, t, r.search.Query, func(item []byte) error {
		if !isSecret && !pattern.MayBeIn(item) || !isNamed && isControlled(item) {
			return nil
		}
		o, err := decode(item, t)
		switch {
		case err != nil:
			return err
		case isHelmRecord(o):
			r.noteHelmRecord(isSecret)
			return nil
		case !isNamed && isKeptByKubernetes(o):
			return nil
		}
		fields := pattern.Fields(o, known)
		if fields != nil && known == nil && schemaOnce() != nil {
			known = schemaOnce()
			fields = pattern.Fields(o, known)
		}
		if fields != nil {
			ref := object.RefOf(o)
			r.add(Hit{cluster.Target{Type: t, Namespace: ref.Namespace, Name: ref.Name}, fields})
		}
		return nil
	})
}

func decode(item []byte, t cluster.Type) (o object.Object, err error) {
	err = utiljson.Unmarshal(item, &o)
	if err == nil && o == nil {
		err = errors.New("it is null")
	}
	if err != nil {
		return nil, fmt.Errorf("an item of the server's list is no object: %w", err)
	}
	o["apiVersion"], o["kind"] = t.GVK().ToAPIVersionAndKind()
	return o, nil
}

// noteHelmRecord counts only Secrets, since no other type has all its objects decoded.
func (r *Run) noteHelmRecord(isSecret bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if isSecret {
		r.gaps.helmRecords++
	}
}

func (r *Run) add(hit Hit) {
	r.mu.Lock()
	r.hits = append(r.hits, hit)
	r.mu.Unlock()
	select {
	case r.news <- struct{}{}:
	default:
	}
}
