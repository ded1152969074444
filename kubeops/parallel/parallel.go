// Package parallel runs requests at the same time: on a slow link it is round
// trips that cost. A panic first runs the program's crash handlers, which
// restore the terminal.
package parallel

import (
	"golang.org/x/sync/errgroup"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/kamend/kamend/kubeops/cluster"
)

// Each calls f for 0 to n-1, concurrently.
func Each(n int, f func(i int)) {
	var g errgroup.Group
	g.SetLimit(cluster.MaxInFlight)
	for i := range n {
		g.Go(func() error {
			defer utilruntime.HandleCrash()
			f(i)
			return nil
		})
	}
	_ = g.Wait() // no function fails
}

// Map maps f over in, concurrently.
func Map[In, Out any](in []In, f func(In) Out) []Out {
	out := make([]Out, len(in))
	Each(len(in), func(i int) { out[i] = f(in[i]) })
	return out
}

// Start starts f, and returns a function that waits for its result.
func Start[T any](f func() T) func() T {
	var result T
	done := make(chan struct{})
	go func() {
		defer utilruntime.HandleCrash()
		result = f()
		close(done)
	}()
	return func() T { <-done; return result }
}
