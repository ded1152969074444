package cluster

import "net/http"

// WrappedRoundTripper lets a caller reach the connections, to close dead ones.
func (t readsOnly) WrappedRoundTripper() http.RoundTripper { return t.next }
