package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/sandbox/link"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

func TestABurstIsBoundedAndSharesOneConnection(t *testing.T) {
	env := sandboxtest.Shared(t)
	ns, proxy := env.Namespace(t), env.Link(t)
	proxy.Delay(20 * time.Millisecond)
	c := connect(t, proxy.Kubeconfig)
	held, release := context.WithCancel(t.Context())
	defer release()
	for range cluster.MaxInFlight {
		proxy.Before(link.Any, func() { <-held.Done() })
	}
	var burst sync.WaitGroup
	for range 3 * cluster.MaxInFlight {
		burst.Go(func() {
			if _, err := c.List(t.Context(), configMaps, cluster.Query{Namespace: ns}); err != nil {
				t.Error(err)
			}
		})
	}
	sandboxtest.Eventually(t, "every slot to be taken", func() error {
		if n := len(proxy.Requests()); n < cluster.MaxInFlight {
			return fmt.Errorf("%d are", n)
		}
		return nil
	})

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := c.Write(ctx, cluster.Target{Type: configMaps, Namespace: ns}, cluster.Write{Method: cluster.Create, Body: configMap("a", nil)})
	if !errors.Is(err, context.DeadlineExceeded) || !cluster.Refused(err) {
		t.Errorf("a write that gave up waiting: Refused(%v) = %v", err, cluster.Refused(err))
	}

	release()
	burst.Wait()
	if proxy.MostInFlight() != cluster.MaxInFlight || proxy.Connections() != 1 || len(proxy.Requests(link.Writes)) != 0 {
		t.Errorf("%d in flight on %d connections; writes: %v", proxy.MostInFlight(), proxy.Connections(), proxy.Requests(link.Writes))
	}
}
