package link

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// A wire relays TCP connections to a target.
type wire struct {
	address, target string
	roundTrip       atomic.Int64 // a time.Duration
	accepted        atomic.Int64

	mu       sync.Mutex
	listener net.Listener            // nil while cut
	open     map[*net.TCPConn]func() // each client, and what ends its relay
	audible  chan struct{}           // closed unless silent
	silent   bool
}

// newWire takes a port below the range that systems hand out unasked, so that
// it is still free when a cut link heals.
func newWire(target string) (*wire, error) {
	w := &wire{target: target, open: map[*net.TCPConn]func(){}, audible: make(chan struct{})}
	close(w.audible)
	var err error
	for range 50 {
		w.address = fmt.Sprintf("127.0.0.1:%d", 15000+rand.IntN(15000))
		if err = w.heal(); err == nil {
			return w, nil
		}
	}
	return nil, err
}

func (w *wire) heal() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.silent {
		w.silent = false
		close(w.audible)
	}
	if w.listener != nil {
		return nil
	}
	listener, err := net.Listen("tcp", w.address)
	if err != nil {
		return err
	}
	w.listener = listener
	go w.accept(listener)
	return nil
}

func (w *wire) silence() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.silent {
		w.silent, w.audible = true, make(chan struct{})
	}
}

func (w *wire) cut() {
	w.mu.Lock()
	if w.listener != nil {
		_ = w.listener.Close()
		w.listener = nil
	}
	w.mu.Unlock()
	w.reset()
}

// reset ends the open connections; nothing more reaches a client once it returns.
func (w *wire) reset() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for client, end := range w.open {
		_ = client.SetLinger(0)
		_ = client.Close()
		end()
	}
}

func (w *wire) accept(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		w.accepted.Add(1)
		client := conn.(*net.TCPConn)
		ctx, end := context.WithCancel(context.Background())
		w.mu.Lock()
		if w.listener != listener {
			end() // accepted just as the link was cut
		}
		w.open[client] = end
		w.mu.Unlock()
		go func() {
			w.relay(ctx, client)
			end()
			w.mu.Lock()
			defer w.mu.Unlock()
			delete(w.open, client)
		}()
	}
}

func (w *wire) relay(ctx context.Context, client net.Conn) {
	defer client.Close()
	if !pause(ctx, time.Duration(w.roundTrip.Load())) { // TCP's handshake
		return
	}
	server, err := net.Dial("tcp", w.target)
	if err != nil {
		return
	}
	defer server.Close()
	done := make(chan struct{}, 2)
	go func() { w.carry(ctx, client, server); done <- struct{}{} }()
	go func() { w.carry(ctx, server, client); done <- struct{}{} }()
	select {
	case <-done:
	case <-ctx.Done():
	}
}

// A packet is what one read gave. One with no data is the end of the stream,
// which is delayed and silenced like any other.
type packet struct {
	data []byte
	due  time.Time
}

// carry goes on reading while earlier packets wait, so delay does not add up.
func (w *wire) carry(ctx context.Context, from, to net.Conn) {
	inFlight := make(chan packet, 1<<13)
	go func() {
		buffer := make([]byte, 64<<10)
		for n := 1; n > 0; {
			n, _ = from.Read(buffer)
			select {
			case inFlight <- packet{bytes.Clone(buffer[:n]), time.Now().Add(time.Duration(w.roundTrip.Load()) / 2)}:
			case <-ctx.Done():
				return
			}
		}
	}()
	for {
		select {
		case <-ctx.Done():
			return
		case p := <-inFlight:
			if !pause(ctx, time.Until(p.due)) || !w.awaitAudible(ctx) || len(p.data) == 0 {
				return
			}
			if _, err := to.Write(p.data); err != nil {
				return
			}
		}
	}
}

func (w *wire) awaitAudible(ctx context.Context) bool {
	w.mu.Lock()
	audible := w.audible
	w.mu.Unlock()
	select {
	case <-audible:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

func pause(ctx context.Context, d time.Duration) bool {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}
