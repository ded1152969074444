package cluster_test

import (
	"testing"

	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
	"github.com/kamend/kamend/kubeops/schema"
)

// A file must read the same with the server's schema and without it.
func TestOfflineTypesAgreeWithTheServers(t *testing.T) {
	c := connect(t, sandboxtest.Shared(t).Kubeconfig)
	types, err := c.Types(t.Context())
	must(t, err)
	seen := map[[2]*schema.Schema]bool{}
	var compare func(at string, served, offline *schema.Schema)
	compare = func(at string, served, offline *schema.Schema) {
		if served == nil || offline == nil || seen[[2]*schema.Schema{served, offline}] {
			return // client-go is newer than the server, and has dropped a few fields
		}
		seen[[2]*schema.Schema{served, offline}] = true
		if served.Type != offline.Type {
			t.Errorf("%s is %q on the server, and %q offline", at, served.Type, offline.Type)
		}
		for name, field := range served.Properties {
			compare(at+"."+name, field, offline.Field(name))
		}
		compare(at+"[]", served.Items, offline.Items)
		compare(at+".*", served.Values, offline.Values)
	}
	for _, kind := range types {
		if offline := schema.BuiltIn(kind.GVK()); offline != nil {
			served, err := c.Schema(t.Context(), kind.GVK())
			must(t, err)
			compare(kind.Kind, served, offline)
		}
	}
	if len(seen) < 500 {
		t.Errorf("compared only %d schemas", len(seen))
	}
}
