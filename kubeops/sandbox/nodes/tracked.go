package nodes

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
)

// How long a step may ask to wait.
const (
	// done ends the repeating.
	done time.Duration = -1
	// glance is how long a passing state stays, so that a watcher can show it.
	glance = 300 * time.Millisecond
	// retry follows a failed request, or a look for something that is missing.
	retry = 250 * time.Millisecond
	// idle waits for nothing but a change to the object.
	idle = 24 * time.Hour
)

type apiObject interface {
	runtime.Object
	metav1.Object
}

// tracked is one object, kept current by a watch.
type tracked[T apiObject] struct {
	object  atomic.Value
	changed chan struct{}
	gone    context.CancelFunc
}

func (t *tracked[T]) latest() T { return t.object.Load().(T) }

// repeat calls step whenever the object changes, or the wait that step
// returned is over, until step is done or ctx ends.
func (t *tracked[T]) repeat(ctx context.Context, step func(context.Context, T) time.Duration) {
	for ctx.Err() == nil {
		wait := step(ctx, t.latest())
		if wait == done {
			return
		}
		select {
		case <-ctx.Done():
		case <-t.changed:
		case <-time.After(wait):
		}
	}
}

// tendAll calls tend once for each object, in a goroutine of its own, with a
// context that ends when the object goes. It returns when all have ended.
func tendAll[T apiObject](ctx context.Context, client rest.Interface, resource, namespace, selector string, kind T, tend func(context.Context, *tracked[T])) {
	var tending sync.WaitGroup
	defer tending.Wait()
	known := map[types.UID]*tracked[T]{}
	see := func(obj any) {
		uid := obj.(T).GetUID()
		if t := known[uid]; t != nil {
			t.object.Store(obj)
			select {
			case t.changed <- struct{}{}:
			default:
			}
			return
		}
		ctx, cancel := context.WithCancel(ctx)
		t := &tracked[T]{changed: make(chan struct{}, 1), gone: cancel}
		t.object.Store(obj)
		known[uid] = t
		tending.Go(func() { tend(ctx, t) })
	}
	forget := func(obj any) {
		if missed, ok := obj.(cache.DeletedFinalStateUnknown); ok {
			obj = missed.Obj
		}
		if old, ok := obj.(T); ok && known[old.GetUID()] != nil {
			known[old.GetUID()].gone()
			delete(known, old.GetUID())
		}
	}
	_, controller := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewFilteredListWatchFromClient(client, resource, namespace, func(o *metav1.ListOptions) { o.LabelSelector = selector }),
		ObjectType:    kind,
		Handler: cache.ResourceEventHandlerFuncs{AddFunc: see, DeleteFunc: forget, UpdateFunc: func(old, obj any) {
			if old.(T).GetUID() != obj.(T).GetUID() {
				forget(old)
			}
			see(obj)
		}},
	})
	controller.RunWithContext(ctx)
}
