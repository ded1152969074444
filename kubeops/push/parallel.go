package push

import (
	"golang.org/x/sync/errgroup"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// concurrency is how many objects are worked on at once. On a slow link it is
// round trips that cost, and HTTP/2 runs these over one connection.
const concurrency = 16

// each maps f over in, concurrently. Here and in spawn a panic first runs the
// program's crash handlers, which restore the terminal.
func each[In, Out any](in []In, f func(In) Out) []Out {
	out := make([]Out, len(in))
	var g errgroup.Group
	g.SetLimit(concurrency)
	for i := range in {
		g.Go(func() error {
			defer utilruntime.HandleCrash()
			out[i] = f(in[i])
			return nil
		})
	}
	_ = g.Wait() // no function fails
	return out
}

// spawn starts f, and returns a function that waits for its result.
func spawn[T any](f func() T) func() T {
	var result T
	done := make(chan struct{})
	go func() {
		defer utilruntime.HandleCrash()
		result = f()
		close(done)
	}()
	return func() T { <-done; return result }
}
