package link

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A Request is one that reached the proxy, whether or not it went further.
type Request struct {
	Method string
	URL    *url.URL
	Header http.Header
	Body   []byte
}

func (r Request) String() string { return r.Method + " " + r.URL.RequestURI() }

// A Match picks requests.
type Match func(Request) bool

// Any matches every request.
func Any(Request) bool { return true }

// Writes matches what can change an object: no read, dry run or access review.
func Writes(r Request) bool {
	if r.Method == http.MethodGet || r.Method == http.MethodHead ||
		strings.HasPrefix(r.URL.Path, "/apis/authorization.k8s.io/") || strings.HasPrefix(r.URL.Path, "/apis/authentication.k8s.io/") {
		return false
	}
	if r.Method == http.MethodDelete && len(r.Body) > 0 {
		// With options in the body, the server ignores those in the URL.
		var options struct{ DryRun []string }
		return json.Unmarshal(r.Body, &options) != nil || len(options.DryRun) == 0
	}
	return !r.URL.Query().Has("dryRun")
}

// Requests returns, in order, the requests so far that pass every match.
func (p *Proxy) Requests(matches ...Match) []Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	requests := slices.Clone(p.requests)
	for _, match := range matches {
		requests = slices.DeleteFunc(requests, func(r Request) bool { return !match(r) })
	}
	return requests
}

// An Outage is how long a cut lasts.
type Outage int

const (
	// Briefly resets the open connections and accepts new ones.
	Briefly Outage = iota
	// UntilHealed also refuses new connections, as Cut does.
	UntilHealed
)

// A fault stands in for the server on the next few requests that match.
type fault struct {
	match Match
	left  int
	serve roundTripper
}

var errCut = errors.New("the link was cut")

// Throttle answers the next n matching requests with 429, and asks the client
// to try again in a second.
func (p *Proxy) Throttle(match Match, n int) { p.Fail(match, n, http.StatusTooManyRequests) }

// Fail answers the next n matching requests with an HTTP status, in the API
// server's format. The server never sees them.
func (p *Proxy) Fail(match Match, n, code int) {
	p.add(match, n, func(r *http.Request) (*http.Response, error) {
		header, retryAfter := http.Header{"Content-Type": {"application/json"}}, 0
		if code == http.StatusTooManyRequests {
			header.Set("Retry-After", "1")
			retryAfter = 1
		}
		status := apierrors.NewGenericServerResponse(code, r.Method, schema.GroupResource{}, "", http.StatusText(code), retryAfter, false).ErrStatus
		return statusResponse(r, status, header)
	})
}

// FailAfter lets the server carry out the next matching request, and then
// answers with a bare Status, as the server does when its storage fails.
func (p *Proxy) FailAfter(match Match, code int, message string) {
	p.add(match, 1, func(r *http.Request) (*http.Response, error) {
		p.carryOut(r)
		status := metav1.Status{Status: metav1.StatusFailure, Code: int32(code), Message: message}
		return statusResponse(r, status, http.Header{"Content-Type": {"application/json"}})
	})
}

func statusResponse(r *http.Request, status metav1.Status, header http.Header) (*http.Response, error) {
	status.APIVersion, status.Kind = "v1", "Status"
	body, err := json.Marshal(status)
	if err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: int(status.Code), Header: header, Body: io.NopCloser(bytes.NewReader(body)), Request: r}, nil
}

// DeliverLate answers the next matching request with a gateway's 504, and keeps
// it. deliver passes it to the server and returns when the server is done. It
// does nothing if no request is being kept.
func (p *Proxy) DeliverLate(match Match) (deliver func()) {
	kept := make(chan *http.Request, 1)
	p.add(match, 1, func(r *http.Request) (*http.Response, error) {
		kept <- r.Clone(context.Background())
		return &http.Response{
			StatusCode: http.StatusGatewayTimeout, Header: http.Header{"Content-Type": {"text/plain"}},
			Body: io.NopCloser(strings.NewReader("upstream request timeout")), Request: r,
		}, nil
	})
	return func() {
		select {
		case r := <-kept:
			p.carryOut(r)
		default:
		}
	}
}

// carryOut sends r to the server and throws the answer away.
func (p *Proxy) carryOut(r *http.Request) {
	answer, err := p.upstream.RoundTrip(r)
	if err == nil {
		_ = answer.Body.Close()
	}
}

// CutBefore cuts the link just before the next matching request would reach the server.
func (p *Proxy) CutBefore(match Match, outage Outage) {
	p.add(match, 1, func(*http.Request) (*http.Response, error) { return nil, p.interrupt(outage) })
}

// CutAfter lets the server carry out the next matching request, and cuts the
// link before any of the answer is sent.
func (p *Proxy) CutAfter(match Match, outage Outage) {
	p.add(match, 1, func(r *http.Request) (*http.Response, error) {
		p.carryOut(r)
		return nil, p.interrupt(outage)
	})
}

// Before holds the next matching request while do runs, on another goroutine.
// Other requests pass, so a write of several steps needs Meanwhile.
func (p *Proxy) Before(match Match, do func()) {
	p.add(match, 1, func(r *http.Request) (*http.Response, error) {
		do()
		return p.upstream.RoundTrip(r)
	})
}

// Meanwhile is Before with the server to itself: do starts once the requests under
// way are answered, and all others wait for it. So none sees its work half done.
func (p *Proxy) Meanwhile(match Match, do func()) {
	p.Before(match, func() {
		p.turn.Lock()
		defer p.turn.Unlock()
		do()
	})
}

// After lets the server carry out the next matching request, and holds the
// answer while do runs, on another goroutine.
func (p *Proxy) After(match Match, do func()) {
	p.add(match, 1, func(r *http.Request) (*http.Response, error) {
		answer, err := p.upstream.RoundTrip(r)
		do()
		return answer, err
	})
}

// Clear drops the faults that are still unused, and forgets the requests so
// far. It does not heal the link.
func (p *Proxy) Clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.faults, p.requests = nil, nil
	p.traffic.clear()
}

func (p *Proxy) interrupt(outage Outage) error {
	if outage == UntilHealed {
		p.wire.cut()
	} else {
		p.wire.reset()
	}
	return errCut
}

func (p *Proxy) add(match Match, n int, serve roundTripper) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.faults = append(p.faults, &fault{match, n, serve})
}

func (p *Proxy) forward(r *http.Request) (*http.Response, error) {
	request := Request{Method: r.Method, URL: &url.URL{Path: r.URL.Path, RawQuery: r.URL.RawQuery}, Header: r.Header.Clone()}
	if r.Body != nil {
		var err error
		if request.Body, err = io.ReadAll(r.Body); err != nil {
			return nil, err
		}
		r.Body = io.NopCloser(bytes.NewReader(request.Body))
	}
	if !request.URL.Query().Has("watch") {
		p.traffic.begin()
		defer func() { p.traffic.end(time.Duration(p.wire.roundTrip.Load())) }()
	}
	return p.route(request)(r)
}

// route records a request and gives it to the oldest fault that wants it, or
// else to the server.
func (p *Proxy) route(request Request) roundTripper {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requests = append(p.requests, request)
	for _, f := range p.faults {
		if f.left > 0 && f.match(request) {
			f.left--
			return f.serve
		}
	}
	return p.upstream.RoundTrip
}
