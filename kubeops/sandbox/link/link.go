// Package link is a loopback proxy to an API server that can be slow, cut,
// silent or overloaded, and that records what it is asked.
//
// It has two layers. The wire carries the client's TCP bytes untouched, so TLS
// and HTTP/2 meet delay and loss as they do on a real link. Behind the wire, a
// reverse proxy ends TLS and sees each request.
package link

import (
	"crypto/rand"
	"crypto/tls"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"time"

	"k8s.io/client-go/rest"

	"github.com/kamend/kamend/kubeops/sandbox"
)

// A Proxy stands between clients and one API server.
type Proxy struct {
	// Config reaches the server through the proxy, with no client-side rate limit.
	Config *rest.Config
	// Kubeconfig is the path of a file that does the same.
	Kubeconfig string

	wire     *wire
	server   *httptest.Server
	upstream http.RoundTripper
	traffic  traffic
	// turn is shared by the requests that are at the server, and Meanwhile takes it alone.
	turn sync.RWMutex

	mu       sync.Mutex
	faults   []*fault
	requests []Request
}

// Start returns a healthy proxy whose clients act as target's user, and writes
// its kubeconfig at the path given.
func Start(target *rest.Config, kubeconfig string) (*Proxy, error) {
	address, err := url.Parse(target.Host)
	if err != nil {
		return nil, err
	}
	target = rest.CopyConfig(target)
	target.DisableCompression = true // whether to compress stays the client's choice
	p := &Proxy{Kubeconfig: kubeconfig}
	transport, err := rest.TransportFor(target)
	if err != nil {
		return nil, err
	}
	p.upstream = roundTripper(func(r *http.Request) (*http.Response, error) {
		p.turn.RLock()
		defer p.turn.RUnlock()
		return transport.RoundTrip(r)
	})
	quiet := log.New(io.Discard, "", 0) // broken connections are the point
	reverse := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(address)
			r.Out.Header.Del("Authorization")
		},
		Transport: roundTripper(p.forward),
		ErrorLog:  quiet,
	}
	// Without a token of its own, the proxy would lend its rights to anyone on the machine.
	token := rand.Text()
	p.server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+token {
			http.Error(w, "Unauthorized", http.StatusUnauthorized)
			return
		}
		reverse.ServeHTTP(w, r)
	}))
	p.server.EnableHTTP2 = true
	p.server.Config.ErrorLog = quiet
	p.server.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
	p.server.StartTLS()
	if p.wire, err = newWire(p.server.Listener.Addr().String()); err != nil {
		p.server.Close()
		return nil, err
	}
	p.Config = &rest.Config{Host: "https://" + p.wire.address, BearerToken: token, QPS: -1}
	p.Config.CAData = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.server.Certificate().Raw})
	if err := sandbox.WriteKubeconfig(kubeconfig, p.Config, "admin", ""); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// Close ends the proxy and its connections.
func (p *Proxy) Close() {
	p.wire.cut()
	p.server.CloseClientConnections()
	p.server.Close()
}

// Delay sets the round-trip time, for open connections too. A new connection
// pays one round trip for TCP's handshake. Bandwidth is not limited.
func (p *Proxy) Delay(roundTrip time.Duration) { p.wire.roundTrip.Store(int64(roundTrip)) }

// Cut resets every connection and refuses new ones until Heal.
func (p *Proxy) Cut() { p.wire.cut() }

// Silence lets nothing through, and tells neither end, until Heal. What was
// sent meanwhile then arrives, as TCP would have kept sending it.
func (p *Proxy) Silence() { p.wire.silence() }

// Heal undoes Cut and Silence. It panics if another program took the port
// while the link was cut.
func (p *Proxy) Heal() {
	if err := p.wire.heal(); err != nil {
		panic("link: " + err.Error())
	}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }
