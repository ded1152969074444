package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/parallel"
	"github.com/kamend/kamend/kubeops/schema"
)

// Place is one side of a comparison.
type Place struct {
	Client *cluster.Client
	// Namespace is "" for all of them.
	Namespace string
}

// Context names the place's cluster.
func (p Place) Context() string { return cmp.Or(p.Client.Info.Context, p.Client.Info.Server) }

// String names the place within a sentence.
func (p Place) String() string {
	if p.Namespace == "" {
		return "context " + p.Context()
	}
	return "context " + p.Context() + ", namespace " + p.Namespace
}

// Request says what to compare.
type Request struct {
	Here, There Place
	// Targets are objects on this side. One with no name stands for all of its
	// type that the selectors pick.
	Targets        []cluster.Target
	Labels, Fields string
}

// Swapped returns the request as seen from the other side.
func (r Request) Swapped() Request {
	r.Here, r.There, r.Targets = r.There, r.Here, slices.Clone(r.Targets)
	for i := range r.Targets {
		r.Targets[i].Namespace = cmp.Or(r.Here.Namespace, r.Targets[i].Namespace)
	}
	return r
}

// WithoutIdleNamespaces returns the request with no namespaces, if none of its types has any.
func (r Request) WithoutIdleNamespaces() Request {
	if !slices.ContainsFunc(r.Targets, func(t cluster.Target) bool { return t.Type.Namespaced }) {
		r.Here.Namespace, r.There.Namespace = "", ""
	}
	return r
}

// Comparison is what a Request found.
type Comparison struct {
	Pairs []Pair
	// LeftOut counts the listed objects that a cluster made by itself.
	LeftOut int
}

// Count returns the number of pairs with a result.
func (c Comparison) Count(result Result) (n int) {
	for _, p := range c.Pairs {
		if p.Result == result {
			n++
		}
	}
	return n
}

// Read fetches both sides and compares them. It fails if any part cannot be read.
func (r Request) Read(ctx context.Context) (all Comparison, err error) {
	type found struct {
		Comparison
		err error
	}
	for _, f := range parallel.Map(r.Targets, func(t cluster.Target) found {
		c, err := r.compare(ctx, t)
		return found{c, err}
	}) {
		if f.err != nil {
			return Comparison{}, f.err
		}
		all.Pairs, all.LeftOut = append(all.Pairs, f.Pairs...), all.LeftOut+f.LeftOut
	}
	return all, nil
}

// side is what one place has of a target.
type side struct {
	objects []object.Object
	schema  *schema.Schema
	err     error
}

func (r Request) compare(ctx context.Context, t cluster.Target) (c Comparison, err error) {
	if !t.Type.Namespaced && r.Here.Context() == r.There.Context() {
		return c, fmt.Errorf("%s are in no namespace, so they can only be compared with another context", t.Type)
	}
	if r.Here.Context() == r.There.Context() && r.Here.Namespace == r.There.Namespace {
		return c, fmt.Errorf("both sides are %s; choose another namespace or context", r.Here)
	}
	other := parallel.Start(func() side { return r.read(ctx, r.There, t) })
	here, there := r.read(ctx, r.Here, t), other()
	if err := cmp.Or(here.err, there.err); err != nil {
		return c, err
	}
	if t.Name != "" && len(here.objects)+len(there.objects) == 0 {
		return c, fmt.Errorf("there is no %s on either side", t.Ref())
	}
	both := map[object.Ref][2]object.Object{}
	for n, objects := range [][]object.Object{here.objects, there.objects} {
		for _, o := range objects {
			ref := object.RefOf(o)
			ref = cluster.Target{Type: t.Type, Namespace: cmp.Or(r.Here.Namespace, ref.Namespace), Name: ref.Name}.Ref()
			two := both[ref]
			two[n] = o
			both[ref] = two
		}
	}
	for _, ref := range slices.SortedFunc(maps.Keys(both), func(a, b object.Ref) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	}) {
		two := both[ref]
		if t.Name == "" && !slices.ContainsFunc(two[:], func(o object.Object) bool { return o != nil && !isAutomatic(o) }) {
			c.LeftOut++
			continue
		}
		if p := NewPair(ref, two[0], two[1], here.schema, there.schema); t.Name != "" || !p.isPlainDefault() {
			c.Pairs = append(c.Pairs, p)
		}
	}
	return c, nil
}

func (r Request) read(ctx context.Context, at Place, t cluster.Target) (s side) {
	gvk := t.Type.GVK()
	fields := parallel.Start(func() *schema.Schema {
		found, _ := at.Client.Schema(ctx, gvk) // without one, list items are matched by likeness
		return found
	})
	t.Namespace = cmp.Or(at.Namespace, t.Namespace)
	t.Type, s.err = at.Client.TypeOf(ctx, gvk)
	if s.err == nil {
		s.objects, s.err = r.fetch(ctx, at, t)
	}
	if s.err == nil && len(s.objects) == 0 && t.Type.Namespaced && at.Namespace != "" {
		s.err = at.Client.CheckNamespace(ctx, at.Namespace)
	}
	if s.err != nil && !errors.Is(s.err, context.Canceled) {
		// Only that side's client can explain its error.
		s.err = fmt.Errorf("in context %s: %s", at.Context(), at.Client.Explain(s.err))
	}
	s.schema = fields()
	return s
}

func (r Request) fetch(ctx context.Context, at Place, t cluster.Target) ([]object.Object, error) {
	if t.Name == "" {
		return at.Client.List(ctx, t.Type, cluster.Query{Namespace: at.Namespace, Labels: r.Labels, Fields: r.Fields})
	}
	o, err := at.Client.Get(ctx, t)
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return []object.Object{o}, err
}
