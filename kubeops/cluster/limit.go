package cluster

import (
	"context"
	"net/http/httptrace"
	"sync"
	"sync/atomic"
	"time"
)

// MaxInFlight is the most requests that a Client has under way at once. It is
// below the 100 streams that HTTP/2 servers allow on a connection. The live
// table's list and watch, which use REST, are not counted.
const MaxInFlight = 64

// requestTimeout bounds a request unless --request-timeout does. The API
// server gives up on a write after 34 s.
const requestTimeout = 45 * time.Second

// send runs one request when it is its turn, and only then starts its time-out.
// If the request fails before it has a connection, as with a failed login
// plugin or TLS handshake, the error says that it was never sent.
func (c *Client) send(ctx context.Context, request func(context.Context) error) error {
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
		return unsentError{ctx.Err()}
	}
	open := c.gate.pass(ctx)
	defer open()
	if c.rest.Client.Timeout == 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, requestTimeout)
		defer cancel()
	}
	var connected atomic.Bool
	err := request(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) {
		connected.Store(true)
		open()
	}}))
	if err != nil && !connected.Load() {
		return unsentError{err}
	}
	return err
}

// dialGate holds requests back while another is getting a connection, which
// they can then share. net/http would dial once for each of them, as it cannot
// know beforehand that the server speaks HTTP/2.
type dialGate struct {
	mu     sync.Mutex
	opened chan struct{} // nil unless a request is getting a connection
}

// pass returns when the caller may go on. The caller calls open when it has a
// connection or has failed.
func (g *dialGate) pass(ctx context.Context) (open func()) {
	g.mu.Lock()
	opened := g.opened
	if opened == nil {
		g.opened = make(chan struct{})
		g.mu.Unlock()
		return sync.OnceFunc(g.open)
	}
	g.mu.Unlock()
	select {
	case <-opened:
	case <-ctx.Done():
	}
	return func() {}
}

func (g *dialGate) open() {
	g.mu.Lock()
	defer g.mu.Unlock()
	close(g.opened)
	g.opened = nil
}

// Sleep waits for d, or until ctx ends.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
