package parallel

import (
	"context"
	"sync"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// Once does the work for each key one time, however many callers ask for it.
// The zero value is ready, and safe for concurrent use.
type Once[K comparable, V any] struct {
	mu      sync.Mutex
	started map[K]*outcome[V]
}

type outcome[V any] struct {
	done  chan struct{}
	value V
}

// Start starts work, unless that has been done for key, and returns a function
// that waits for its result. The wait fails when ctx ends, but the work goes on:
// one caller giving up must not fail the others.
func (o *Once[K, V]) Start(ctx context.Context, key K, work func(context.Context) V) func() (V, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.started == nil {
		o.started = map[K]*outcome[V]{}
	}
	shared := o.started[key]
	if shared == nil {
		shared = &outcome[V]{done: make(chan struct{})}
		o.started[key] = shared
		go func() {
			defer utilruntime.HandleCrash()
			shared.value = work(context.WithoutCancel(ctx))
			close(shared.done)
		}()
	}
	return func() (none V, err error) {
		select {
		case <-shared.done:
			return shared.value, nil
		case <-ctx.Done():
			return none, ctx.Err()
		}
	}
}
