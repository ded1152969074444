package cluster

import (
	"context"

	"golang.org/x/sync/singleflight"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// share runs work once for all who ask under one key at the same time. One
// caller giving up does not fail the others.
func share[T any](ctx context.Context, flights *singleflight.Group, key string, work func(context.Context) (T, error)) (T, error) {
	flight := flights.DoChan(key, func() (any, error) {
		defer utilruntime.HandleCrash()
		return work(context.WithoutCancel(ctx))
	})
	select {
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	case done := <-flight:
		return done.Val.(T), done.Err
	}
}
