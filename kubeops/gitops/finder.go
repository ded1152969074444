package gitops

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/parallel"
	"github.com/kamend/kamend/kubeops/pause"
)

// Finder reads the objects that manage others. It makes each request once, until
// it is refreshed. It is safe for concurrent use.
type Finder struct {
	client *cluster.Client
	mu     sync.Mutex
	asked  map[request]*reply
	// sought has the types that were looked for again, and releases the decoded ones.
	sought   map[kind]func()
	releases sync.Map
}

// NewFinder returns a Finder that has asked nothing yet.
func NewFinder(c *cluster.Client) *Finder {
	return &Finder{client: c, asked: map[request]*reply{}, sought: map[kind]func(){}}
}

// kind is a type by its group and plural, in whichever version the server prefers.
type kind struct{ group, resource string }

// request is for one object by name, or else for a list.
type request struct {
	kind
	name  string
	query cluster.Query
	// mayPatch asks instead whether the user may patch that object. The answer is errLocked if not.
	mayPatch bool
}

type reply struct {
	sent time.Time
	// wanted is set once somebody has waited for it.
	wanted  bool
	done    chan struct{}
	objects []object.Object
	err     error
}

// Refresh asks again, and all at once, whatever was asked more than a moment ago.
// A chain of managers that took a round trip a link then takes one in all. What nobody
// has wanted since the last time is forgotten, so a long session does not ask ever more.
func (f *Finder) Refresh(ctx context.Context, olderThan time.Duration) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for r, earlier := range f.asked {
		switch {
		case time.Since(earlier.sent) < olderThan:
		case earlier.wanted:
			f.send(ctx, r)
		default:
			delete(f.asked, r)
		}
	}
}

func (f *Finder) send(ctx context.Context, r request) {
	answer := &reply{sent: time.Now(), done: make(chan struct{})}
	f.asked[r] = answer
	parallel.Start(func() bool {
		defer close(answer.done)
		// One caller giving up must not fail the others.
		answer.objects, answer.err = f.read(context.WithoutCancel(ctx), r)
		return true
	})
}

func (f *Finder) read(ctx context.Context, r request) ([]object.Object, error) {
	t := cluster.Type{Version: "v1", Resource: r.resource, Kind: coreKinds[r.resource], Namespaced: true}
	if r.group != "" {
		served := f.served(r.kind)
		if len(served) == 0 {
			return nil, &cluster.UnknownTypeError{Name: r.resource}
		}
		t = served[0]
	}
	if r.name == "" {
		return f.client.List(ctx, t, r.query)
	}
	target := cluster.Target{Type: t, Namespace: r.query.Namespace, Name: r.name}
	if r.mayPatch {
		allowed, err := f.client.Can(ctx, "patch", target)
		if err == nil && !allowed && !f.client.Info.ReadOnly {
			err = errLocked
		}
		return nil, err
	}
	o, err := f.client.Get(ctx, target)
	return []object.Object{o}, err
}

var errLocked = errors.New("may not be patched")

var coreKinds = map[string]string{"configmaps": "ConfigMap", "secrets": "Secret"}

func (f *Finder) served(k kind) []cluster.Type {
	return f.client.Versions(cluster.Type{Group: k.group, Resource: k.resource})
}

// Keepers returns the tools that manage an object.
func (f *Finder) Keepers(ctx context.Context, live object.Object) Keepers {
	return reader{ctx: ctx, finder: f}.keepers(live)
}

// reader is a Finder for one question.
type reader struct {
	ctx    context.Context
	finder *Finder
	// view, if set, is applied to each object that is read.
	view func(object.Object) object.Object
}

func (r reader) keepers(live object.Object) Keepers {
	var searches []func() keeper
	for _, find := range tools {
		searches = append(searches, parallel.Start(func() keeper { return find(r, live) }))
	}
	var found Keepers
	for _, wait := range searches {
		if k := wait(); k != nil {
			found = append(found, k)
		}
	}
	return found
}

// start sends a request, and returns the function that waits for its answer.
func (r reader) start(q request) func() ([]object.Object, error) {
	f := r.finder
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.asked[q] == nil {
		f.send(r.ctx, q)
	}
	answer := f.asked[q]
	answer.wanted = true
	return func() ([]object.Object, error) {
		select {
		case <-answer.done:
		case <-r.ctx.Done():
			return nil, r.ctx.Err()
		}
		if answer.err != nil {
			return nil, answer.err
		}
		objects := slices.Clone(answer.objects)
		for i := range objects {
			if r.view != nil {
				objects[i] = r.view(objects[i])
			}
		}
		return objects, nil
	}
}

func (r reader) startGet(k kind, namespace, name string) func() (object.Object, error) {
	if name == "" || namespace == "" {
		return func() (object.Object, error) { return nil, errUnnamed }
	}
	wait := r.start(request{kind: k, name: name, query: cluster.Query{Namespace: namespace}})
	return func() (object.Object, error) {
		objects, err := wait()
		if err != nil {
			return nil, err
		}
		return objects[0], nil
	}
}

// startLocked asks whether the user is known to lack the right to patch an object.
func (r reader) startLocked(k kind, ref object.Ref) func() bool {
	if ref.Name == "" {
		return func() bool { return false }
	}
	wait := r.start(request{kind: k, name: ref.Name, query: cluster.Query{Namespace: ref.Namespace}, mayPatch: true})
	return func() bool {
		_, err := wait()
		return errors.Is(err, errLocked)
	}
}

func (r reader) get(k kind, namespace, name string) (object.Object, error) {
	return r.startGet(k, namespace, name)()
}

func (r reader) list(k kind, q cluster.Query) ([]object.Object, error) {
	return r.start(request{kind: k, query: q})()
}

// expect looks for a type again if the cached ones lack it, since an object bears the mark of its tool.
func (r reader) expect(k kind) {
	if len(r.finder.served(k)) == 0 {
		r.finder.lookAgain(r.ctx, k)
	}
}

func (f *Finder) lookAgain(ctx context.Context, k kind) {
	f.mu.Lock()
	once := f.sought[k]
	if once == nil {
		once = sync.OnceFunc(func() { _, _ = f.client.Resolve(ctx, k.resource+"."+k.group) })
		f.sought[k] = once
	}
	f.mu.Unlock()
	once()
}

// recordedPauses returns those in all the objects that have been read.
func (f *Finder) recordedPauses(also ...object.Object) (all []pause.Pause) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, answer := range f.asked {
		select {
		case <-answer.done:
			also = append(also, answer.objects...)
		default:
		}
	}
	for _, o := range also {
		found, _ := pause.In(o) // kamend pauses reports the damaged ones
		all = pause.Join(all, found)
	}
	return all
}
