package sandboxtest

import (
	"path/filepath"
	"testing"

	"github.com/kamend/kamend/kubeops/sandbox/link"
)

// Link returns a proxy to the server, for this test alone. Its clients are
// administrators.
func (e *Env) Link(t testing.TB) *link.Proxy {
	t.Helper()
	proxy, err := link.Start(e.Config, filepath.Join(e.Dir, e.uniqueName("link")+".kubeconfig"))
	must(t, err)
	t.Cleanup(proxy.Close)
	return proxy
}
