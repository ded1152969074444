// Package follow watches objects after a push, and says how each fares. It
// reads what package health needs, measures how long a problem has held, and
// notices when the change is reverted. It writes nothing.
package follow

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/secret"
)

const (
	// gatherFor lets a burst of changes come out as one.
	gatherFor = 50 * time.Millisecond
	// tick is how often an object that is not healthy is judged again, as time alone can change the verdict.
	tick = time.Second
)

// Watch calls publish with the progress of each item, in their order, and again
// as it changes, until ctx ends. It outlasts a cut link.
func Watch(ctx context.Context, c *cluster.Client, items []Item, publish func([]Progress)) {
	in := &inbox{arrived: make(chan struct{}, 1)}
	var secrets secrets
	for _, item := range items {
		if secret.Is(item.after) {
			secrets = append(secrets, item.before, item.after)
		}
	}
	trackers, all := make([]*tracker, len(items)), make([]Progress, len(items))
	for i, item := range items {
		trackers[i] = newTracker(item, newSources(ctx, c, in), secrets)
	}
	for {
		var again <-chan time.Time
		for i, t := range trackers {
			all[i] = t.update(time.Now())
			if again == nil && t.dependsOnTime() {
				again = time.After(tick)
			}
		}
		publish(slices.Clone(all))
		if cluster.Sleep(ctx, gatherFor) != nil {
			return
		}
		select {
		case <-in.arrived:
		case <-again:
		case <-ctx.Done():
			return
		}
		in.deliver()
	}
}

// inbox carries news from the watches' goroutines to that of Watch, which alone touches the trackers.
type inbox struct {
	arrived chan struct{}
	mu      sync.Mutex
	// waiting has the latest news of each sender.
	waiting map[*feed]func()
}

func (in *inbox) post(from *feed, news func()) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.waiting == nil {
		in.waiting = map[*feed]func(){}
	}
	in.waiting[from] = news
	select {
	case in.arrived <- struct{}{}:
	default:
	}
}

func (in *inbox) deliver() {
	in.mu.Lock()
	waiting := in.waiting
	in.waiting = nil
	in.mu.Unlock()
	for _, news := range waiting {
		news()
	}
}
