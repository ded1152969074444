package cluster

import (
	"errors"
	"net/http"
)

// ErrReadOnly is the answer of a read-only Client to any write.
var ErrReadOnly = errors.New("--read-only is set, so nothing is written")

type readsOnly struct{ next http.RoundTripper }

func (t readsOnly) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Method != http.MethodGet {
		return nil, ErrReadOnly
	}
	return t.next.RoundTrip(r)
}

// WrappedRoundTripper lets a caller reach the connections, to close dead ones.
func (t readsOnly) WrappedRoundTripper() http.RoundTripper { return t.next }
